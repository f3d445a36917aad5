//! The messages of a DSH session that its Jiuwen session lacks. Pure.

use crate::jiuwen::{
    dsh::{Author, INTERRUPTED, Message},
    session::Delivery,
};

/// Opens a summary that need not be sent to the Jiuwen session which it describes.
pub const KNOWN_TO_JIUWEN: &str = "Excerpts of earlier turns, which JiuwenSwarm keeps in full:";
/// What follows this in such a summary must be sent after all.
pub const NEW_TO_JIUWEN: &str = "Later turns, which JiuwenSwarm has not seen:";

/// How much of a DSH session its Jiuwen session has.
#[derive(Clone, Copy)]
pub enum Known<'a> {
    Nothing,
    /// Everything up to the message with this id, and its own reply to that.
    Through {
        delivered: Option<&'a str>,
        /// If that reply did not end: how many of its letters.
        reply_kept: Option<usize>,
    },
}

impl<'a> Known<'a> {
    pub fn of(delivery: &'a Delivery) -> Self {
        Self::Through {
            delivered: delivery.delivered.as_deref(),
            reply_kept: delivery.reply_kept,
        }
    }
}

pub struct Unseen<'m> {
    pub message: &'m Message,
    /// What Jiuwen lacks of it.
    pub text: String,
    /// It is the rest of a reply that did not end.
    pub is_partial_reply: bool,
}

impl<'m> Unseen<'m> {
    pub fn whole(message: &'m Message) -> Self {
        let mut text = message.text();
        if message.author() == Author::Jiuwen {
            text = text.replace(INTERRUPTED, "").trim().into();
        }
        Self {
            message,
            text,
            is_partial_reply: false,
        }
    }

    fn news(message: &'m Message) -> Self {
        let mut unseen = Self::whole(message);
        if message.author() == Author::Checkpoint {
            unseen.text = news_in_summary(&unseen.text).unwrap_or("").into();
        }
        unseen
    }

    fn rest_of_reply(message: &'m Message, kept_letters: usize) -> Self {
        let Self { text, .. } = Self::whole(message);
        let mut letters = text.char_indices().filter(|(_, c)| !c.is_whitespace());
        let start = letters.nth(kept_letters).map_or(text.len(), |(at, _)| at);
        Self {
            message,
            text: text[start..].into(),
            is_partial_reply: true,
        }
    }

    fn is_empty_reply(&self) -> bool {
        self.message.author() == Author::Jiuwen && self.text.is_empty()
    }
}

pub fn find<'m>(messages: &'m [Message], known: Known) -> Vec<Unseen<'m>> {
    let spoken = messages
        .iter()
        .filter(|message| message.author() != Author::Ambient);
    let mut unseen: Vec<_> = match known {
        Known::Nothing => spoken.map(Unseen::whole).collect(),
        Known::Through {
            delivered,
            reply_kept,
        } => after_delivery(messages, delivered, reply_kept),
    };
    unseen.retain(|entry| !entry.is_empty_reply());
    unseen
}

fn after_delivery<'m>(
    messages: &'m [Message],
    delivered: Option<&str>,
    reply_kept: Option<usize>,
) -> Vec<Unseen<'m>> {
    let is_news = |message: &&Message| match message.author() {
        Author::Ambient => false,
        Author::Checkpoint => news_in_summary(&message.text()).is_some(),
        _ => true,
    };
    let later = &messages[end_of_delivery(messages, delivered)..];
    let mut later = later.iter().filter(is_news).peekable();
    let reply = later.next_if(|message| message.author() == Author::Jiuwen);
    let rest_of_reply = reply
        .zip(reply_kept)
        .map(|(reply, kept)| Unseen::rest_of_reply(reply, kept));
    rest_of_reply
        .into_iter()
        .chain(later.map(Unseen::news))
        .collect()
}

/// All of a summary that another model wrote.
fn news_in_summary(summary: &str) -> Option<&str> {
    if !summary.contains(KNOWN_TO_JIUWEN) {
        return Some(summary);
    }
    let (_known, news) = summary.rsplit_once(NEW_TO_JIUWEN)?;
    Some(news.trim())
}

/// If compaction has taken the delivered message away, Jiuwen's last reply shows the place.
fn end_of_delivery(messages: &[Message], delivered: Option<&str>) -> usize {
    let is_delivered =
        |message: &Message| delivered.is_some() && message.id.as_deref() == delivered;
    let is_reply =
        |message: &Message| message.author() == Author::Jiuwen && !message.text().is_empty();
    match messages.iter().rposition(is_delivered) {
        Some(place) => place + 1,
        None => messages.iter().rposition(is_reply).unwrap_or(0),
    }
}
