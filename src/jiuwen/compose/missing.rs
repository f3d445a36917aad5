//! Finds the messages of a DSH session that its Jiuwen session lacks.

use crate::jiuwen::{
    dsh::{Author, Message},
    session::Delivery,
};

/// The first line of a summary that we wrote. The text after it need not be sent to the Jiuwen
/// session that it describes.
pub const KNOWN_TO_JIUWEN: &str = "Excerpts of earlier turns, which JiuwenSwarm keeps in full:";
/// In a summary that we wrote, the text after this line has not been sent to Jiuwen yet.
pub const NEW_TO_JIUWEN: &str = "Later turns, which JiuwenSwarm has not seen:";

/// The point in a DSH session up to which its Jiuwen session has the messages.
#[derive(Clone, Copy)]
pub enum DeliveryCursor<'a> {
    Start,
    /// The session has every message up to the id `delivered`, and its own reply to that message.
    After {
        delivered: Option<&'a str>,
        /// If that reply was cut off, the number of its visible characters that Jiuwen has.
        reply_kept: Option<usize>,
    },
}

impl<'a> DeliveryCursor<'a> {
    pub fn of(delivery: &'a Delivery) -> Self {
        Self::After {
            delivered: delivery.delivered.as_deref(),
            reply_kept: delivery.reply_kept,
        }
    }

    /// Returns the cursor after an earlier delivery. If compaction has removed that message, all
    /// that is left comes after it.
    pub fn back_to(messages: &[Message], delivered: Option<&'a str>) -> Self {
        let is_delivered = |message: &Message| message.id.as_deref() == delivered;
        if delivered.is_none() || !messages.iter().any(is_delivered) {
            return Self::Start;
        }
        Self::After {
            delivered,
            reply_kept: None,
        }
    }
}

/// A message of which Jiuwen lacks all or a part.
pub struct MissingMessage<'m> {
    pub message: &'m Message,
    /// The part of the message's text that Jiuwen lacks.
    pub text: String,
    /// Whether the text is the remainder of a reply that was cut off.
    pub is_partial_reply: bool,
}

impl<'m> MissingMessage<'m> {
    pub fn whole(message: &'m Message) -> Self {
        let mut text = message.text();
        if message.author() == Author::Jiuwen {
            text = text.trim().into();
        }
        Self {
            message,
            text,
            is_partial_reply: false,
        }
    }

    fn missing_part(message: &'m Message) -> Self {
        let mut missing = Self::whole(message);
        if message.author() == Author::Checkpoint {
            missing.text = missing_part_of_summary(&missing.text).unwrap_or("").into();
        }
        missing
    }

    fn rest_of_reply(message: &'m Message, kept_chars: usize) -> Self {
        let Self { text, .. } = Self::whole(message);
        let mut visible_chars = text.char_indices().filter(|(_, c)| !c.is_whitespace());
        let start = visible_chars
            .nth(kept_chars)
            .map_or(text.len(), |(at, _)| at);
        Self {
            message,
            text: text[start..].into(),
            is_partial_reply: true,
        }
    }

    /// Checks whether the message is a summary that we wrote, which has only excerpts.
    pub fn is_excerpts(&self) -> bool {
        self.message.author() == Author::Checkpoint && self.message.text().contains(KNOWN_TO_JIUWEN)
    }

    fn is_empty_reply(&self) -> bool {
        self.message.author() == Author::Jiuwen && self.text.is_empty()
    }
}

pub fn find<'m>(messages: &'m [Message], cursor: DeliveryCursor) -> Vec<MissingMessage<'m>> {
    let relevant = messages
        .iter()
        .filter(|message| message.author() != Author::Ambient);
    let mut missing: Vec<_> = match cursor {
        DeliveryCursor::Start => relevant.map(MissingMessage::whole).collect(),
        DeliveryCursor::After {
            delivered,
            reply_kept,
        } => after_delivery(messages, delivered, reply_kept),
    };
    missing.retain(|entry| !entry.is_empty_reply());
    missing
}

fn after_delivery<'m>(
    messages: &'m [Message],
    delivered: Option<&str>,
    reply_kept: Option<usize>,
) -> Vec<MissingMessage<'m>> {
    let is_missing = |message: &&Message| match message.author() {
        Author::Ambient => false,
        Author::Checkpoint => missing_part_of_summary(&message.text()).is_some(),
        _ => true,
    };
    let later = &messages[end_of_delivery(messages, delivered)..];
    let mut later = later.iter().filter(is_missing).peekable();
    let reply = later.next_if(|message| message.author() == Author::Jiuwen);
    let rest_of_reply = reply
        .zip(reply_kept)
        .map(|(reply, kept)| MissingMessage::rest_of_reply(reply, kept));
    rest_of_reply
        .into_iter()
        .chain(later.map(MissingMessage::missing_part))
        .collect()
}

/// Returns the part of a summary that Jiuwen lacks. That is the whole summary if another model
/// wrote it.
fn missing_part_of_summary(summary: &str) -> Option<&str> {
    if !summary.contains(KNOWN_TO_JIUWEN) {
        return Some(summary);
    }
    let (_known, missing_part) = summary.rsplit_once(NEW_TO_JIUWEN)?;
    Some(missing_part.trim())
}

/// Returns the index after the delivered message. If compaction has removed that message, the index
/// of Jiuwen's last reply is used.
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
