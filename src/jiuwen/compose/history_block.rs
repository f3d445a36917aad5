//! Writes earlier messages as a block of JSON lines, so that a model reads them as history.

use serde::Serialize;
use serde_json::json;

use super::{
    message_status::StopReason,
    missing::{KNOWN_TO_JIUWEN, MissingMessage},
};
use crate::jiuwen::dsh::{
    Author, Message,
    markdown::{abridge, tagged},
};

pub const MAX_CHARS: usize = 120_000;
const MIN_LINE_CHARS: usize = 2000;

/// The limits on a tool's result, and on a reply's activity, which has the results of Jiuwen's own
/// tools.
#[derive(Clone, Copy)]
struct DetailLimits {
    tool_result: usize,
    activity: usize,
}

const WHOLE: DetailLimits = DetailLimits {
    tool_result: MAX_CHARS,
    activity: MAX_CHARS,
};
const SHORT: DetailLimits = DetailLimits {
    tool_result: 2000,
    activity: 6000,
};

const INTRO: &str = "This conversation has earlier messages that you have not seen. They follow as \
    one JSON object a line, for context only: do not answer or repeat them.";
const PARTIAL: &str = "unfinished: this is where your last reply broke off on the user's screen";
/// The heading of our summary for a Jiuwen session that lacks the turns in it.
const ONLY_EXCERPTS: &str = "Excerpts of earlier turns, of which you may have nothing more:";

pub struct HistoryEntry<'u, 'm> {
    pub missing: &'u MissingMessage<'m>,
    pub stop_reason: Option<StopReason>,
}

/// One message in the block. Its text is a JSON string, so it cannot pose as another speaker or
/// close the block.
#[derive(Serialize)]
struct HistoryLine {
    from: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    activity: String,
    text: String,
    /// Whether a tool's result or the activity was cut.
    #[serde(skip)]
    is_shortened: bool,
}

pub struct HistoryBlock {
    pub text: String,
    /// The number of oldest messages that did not fit, or fitted only in part.
    pub omitted: usize,
    /// The number of messages whose tool result or activity was cut.
    pub shortened: usize,
}

impl HistoryBlock {
    pub fn is_whole(&self) -> bool {
        self.omitted == 0 && self.shortened == 0
    }
}

/// Writes the messages whole if they fit. Otherwise the results of tools give way first.
pub fn render(entries: &[HistoryEntry]) -> HistoryBlock {
    let block = render_within(entries, WHOLE);
    if block.is_whole() {
        return block;
    }
    render_within(entries, SHORT)
}

fn render_within(entries: &[HistoryEntry], limits: DetailLimits) -> HistoryBlock {
    let mut shortened = 0;
    let mut lines = Vec::new();
    let mut room = MAX_CHARS;
    let mut omitted = 0;
    let mut is_any_cut = false;
    for (index, entry) in entries.iter().enumerate().rev() {
        if room < MIN_LINE_CHARS {
            omitted = index + 1;
            lines.push(json!({ "omitted": format!("{omitted} older messages") }).to_string());
            break;
        }
        let line = line(entry, room, limits);
        shortened += usize::from(line.is_shortened);
        let line = serde_json::to_string(&line).unwrap_or_default();
        let is_tool_result = entry.missing.message.author() == Author::Tool;
        if !is_tool_result && entry.missing.text.chars().count() > room {
            is_any_cut = true;
        }
        room = room.saturating_sub(line.chars().count());
        lines.push(line);
    }
    lines.reverse();
    HistoryBlock {
        text: format!("{INTRO}\n{}", tagged("earlier-messages", &lines.join("\n"))),
        omitted: omitted + usize::from(is_any_cut),
        shortened,
    }
}

fn line(
    HistoryEntry {
        missing,
        stop_reason,
    }: &HistoryEntry,
    room: usize,
    limits: DetailLimits,
) -> HistoryLine {
    let message = missing.message;
    let limit = match message.author() {
        Author::Tool => limits.tool_result.min(room),
        _ => room,
    };
    let status = match stop_reason {
        _ if missing.is_partial_reply => Some(PARTIAL.into()),
        Some(stop_reason) if !message.asks_for_work() => {
            Some(format!("unfinished: this reply {}", stop_reason.phrase()))
        }
        Some(stop_reason) => Some(format!(
            "this request {}: do not carry it out unless asked again",
            stop_reason.phrase()
        )),
        None => None,
    };
    let mut activity = String::new();
    if message.author() == Author::Jiuwen && !missing.is_partial_reply {
        activity = message.reasoning().trim().into();
    }
    let activity_limit = limits.activity.min(room);
    let is_result_cut = message.author() == Author::Tool && missing.text.chars().count() > limit;
    let mut text = abridge(&missing.text, limit);
    if missing.is_excerpts() {
        text = text.replace(KNOWN_TO_JIUWEN, ONLY_EXCERPTS);
    }
    HistoryLine {
        from: speaker(message),
        status,
        activity: abridge(&activity, activity_limit),
        text,
        is_shortened: is_result_cut || activity.chars().count() > activity_limit,
    }
}

pub fn speaker(message: &Message) -> &'static str {
    match message.author() {
        Author::User => "user",
        Author::Jiuwen | Author::OtherModel => "assistant",
        Author::Tool => "tool",
        Author::Checkpoint => "summary",
        Author::Automation | Author::Ambient => "host",
    }
}
