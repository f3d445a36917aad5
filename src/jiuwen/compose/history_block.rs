//! Writes earlier messages as a block of JSON lines, so that a model reads them as history.

use serde::Serialize;
use serde_json::json;

use super::{message_status::StopReason, missing::MissingMessage};
use crate::jiuwen::dsh::{
    Author, Message,
    markdown::{abridge, tagged},
};

pub const MAX_CHARS: usize = 120_000;
const MAX_TOOL_RESULT_CHARS: usize = 2000;
const MAX_ACTIVITY_CHARS: usize = 6000;

const INTRO: &str = "This conversation has earlier messages that you have not seen. They follow as \
    one JSON object a line, for context only: do not answer or repeat them.";
const PARTIAL: &str = "unfinished: this is where your last reply broke off on the user's screen";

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
}

pub struct HistoryBlock {
    pub text: String,
    /// The number of oldest messages that did not fit, or fitted only in part.
    pub omitted: usize,
}

pub fn render(entries: &[HistoryEntry]) -> HistoryBlock {
    let mut lines = Vec::new();
    let mut room = MAX_CHARS;
    let mut omitted = 0;
    let mut is_any_cut = false;
    for (index, entry) in entries.iter().enumerate().rev() {
        if room < MAX_TOOL_RESULT_CHARS {
            omitted = index + 1;
            lines.push(json!({ "omitted": format!("{omitted} older messages") }).to_string());
            break;
        }
        let line = serde_json::to_string(&line(entry, room)).unwrap_or_default();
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
    }
}

fn line(
    HistoryEntry {
        missing,
        stop_reason,
    }: &HistoryEntry,
    room: usize,
) -> HistoryLine {
    let message = missing.message;
    let limit = match message.author() {
        Author::Tool => MAX_TOOL_RESULT_CHARS,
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
        activity = abridge(message.reasoning().trim(), MAX_ACTIVITY_CHARS.min(room));
    }
    HistoryLine {
        from: speaker(message),
        status,
        activity,
        text: abridge(&missing.text, limit),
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
