//! Writes session titles and compaction summaries locally, so that they cost no gateway turn.

use document::size_of;
use serde_json::Value;

use super::{
    history_block,
    message_status::MessageStatuses,
    missing::{self, DeliveryCursor, KNOWN_TO_JIUWEN, MissingMessage, NEW_TO_JIUWEN},
};
use crate::{
    jiuwen::dsh::{Author, Message},
    net::json,
    text,
};

const TITLE_SIZE: u32 = 48;
const MAX_SUMMARY_CHARS: usize = 12_000;
const MIN_EXCERPT_CHARS: usize = 120;
/// A shorter conversation could not spare the room for [`TO_OTHER_MODELS`].
const MIN_CHARS_FOR_ADVICE: usize = 1000;

/// We cannot add a notice to another provider's reply, so its model is asked to tell the person.
const TO_OTHER_MODELS: &str = "If you lack those turns, tell the user that you have only excerpts \
    without tool results, and ask for any detail that you need.";

/// Makes a title from the person's first line. DSH's request is one message: a line of
/// instructions, and then a JSON array of the person's messages.
pub fn title(messages: &[Message]) -> String {
    let asked = messages.last().map(Message::text).unwrap_or_default();
    let listed = asked
        .match_indices("\n[")
        .find_map(|(at, _)| json::parse_lossy(&asked.as_bytes()[at..]));
    let texts = listed
        .as_ref()
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(|entry| entry["text"].as_str());
    let line = texts
        .flat_map(str::lines)
        .map(|line| line.trim_matches(['#', '>', '*', '`', ' ', '\t']))
        .find(|line| !line.is_empty());
    let line = text::one_line(line.unwrap_or("Jiuwen chat"));
    let fits =
        (1..=TITLE_SIZE as usize).rfind(|&chars| size_of(text::head(&line, chars)) <= TITLE_SIZE);
    text::shorten(&line, fits.unwrap_or(1))
}

/// Writes a summary in two parts: short excerpts of the messages that Jiuwen has, and then the
/// messages that it lacks, as complete as the room allows. DSH rejects a summary that is not
/// smaller than the text that it replaces.
pub fn summary(
    messages: &[Message],
    cursor: DeliveryCursor,
    statuses: &MessageStatuses,
    in_doubt: &[String],
) -> String {
    // The last message is DSH's instruction to summarize.
    let history = &messages[..messages.len().saturating_sub(1)];
    let mut missing = missing::find(history, cursor);
    missing
        .retain(|missing| is_conversation(missing.message) && !missing.message.is_among(in_doubt));
    let is_old = |message: &&Message| {
        let mut whole_missing = missing.iter().filter(|missing| !missing.is_partial_reply);
        is_conversation(message)
            && !whole_missing.any(|missing| std::ptr::eq(missing.message, *message))
    };
    let old: Vec<_> = history
        .iter()
        .filter(is_old)
        .map(MissingMessage::whole)
        .collect();

    let old_room = (length(&old) / 3).min(MAX_SUMMARY_CHARS);
    let mut parts = vec![KNOWN_TO_JIUWEN.to_owned()];
    parts.extend(excerpts(&old, statuses, old_room));
    if length(&old) + length(&missing) >= MIN_CHARS_FOR_ADVICE {
        parts.push(TO_OTHER_MODELS.into());
    }
    if !missing.is_empty() {
        let replaced = history.iter().filter(|message| !message.is_system());
        let replaced_chars: usize = replaced.map(|message| message.text().chars().count()).sum();
        let missing_room = (replaced_chars / 2).min(MAX_SUMMARY_CHARS);
        parts.push(NEW_TO_JIUWEN.into());
        parts.extend(excerpts(&missing, statuses, missing_room));
    }
    parts.join("\n")
}

fn is_conversation(message: &Message) -> bool {
    !matches!(message.author(), Author::Ambient | Author::Tool)
}

fn length(turns: &[MissingMessage]) -> usize {
    turns.iter().map(|turn| turn.text.chars().count()).sum()
}

/// Writes one line for each message. The newest messages get their room first.
fn excerpts(turns: &[MissingMessage], statuses: &MessageStatuses, mut room: usize) -> Vec<String> {
    let share = if length(turns) <= room {
        room
    } else {
        (room / turns.len()).max(MIN_EXCERPT_CHARS)
    };
    let mut lines = Vec::new();
    for (older, turn) in turns.iter().enumerate().rev() {
        if room == 0 {
            lines.push(format!("- {} older messages are left out", older + 1));
            break;
        }
        let unmarked = turn.text.replace(KNOWN_TO_JIUWEN, "");
        let one_line_text = text::one_line(&unmarked.replace(NEW_TO_JIUWEN, ""));
        let speaker = history_block::speaker(turn.message);
        let mark = statuses
            .stop_reason(turn.message)
            .map(|reason| format!(" (this {})", reason.phrase()));
        let line = format!(
            "- {speaker}{}: {}",
            mark.unwrap_or_default(),
            text::shorten(&one_line_text, share.min(room))
        );
        room = room.saturating_sub(line.chars().count());
        lines.push(line);
    }
    lines.reverse();
    lines
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{
        super::conversation::tests::{conversation, through},
        *,
    };

    fn summary(messages: &[Message], cursor: DeliveryCursor, in_doubt: &[String]) -> String {
        let facts = serde_json::json!({ "host": { "stoppedMessages": ["stopped"] } });
        let request = serde_json::from_value(facts).unwrap();
        super::summary(
            messages,
            cursor,
            &MessageStatuses::new(&request, &[]),
            in_doubt,
        )
    }

    #[test]
    fn a_title_is_the_start_of_the_first_message() {
        let ask = |text: &str| {
            title(&[Message::from_user(&format!(
                "Name this:\n{}",
                json!([{ "seq": 1, "text": text }])
            ))])
        };
        assert_eq!(ask("\n# Fix the  build\nIt fails."), "Fix the build");
        assert_eq!(ask(&"中".repeat(40)), format!("{}…", "中".repeat(15)));
        assert_eq!(ask(" "), "Jiuwen chat");
    }

    #[test]
    fn a_summary_is_smaller_and_says_whether_jiuwen_has_it_all() {
        let question = format!("user:{}", "why ".repeat(500));
        let answer = "because ".repeat(500);
        for (provider, is_known) in [("jiuwen", true), ("other", false)] {
            let summary = summary(
                &conversation(&[&question, &format!("{provider}:{answer}"), "user:summarize"]),
                through("gone"),
                &[],
            );
            assert_eq!(summary.contains(NEW_TO_JIUWEN), !is_known);
            assert!(
                summary.contains("user: why")
                    && summary.contains("assistant: because")
                    && summary.contains(TO_OTHER_MODELS)
                    && summary.len() < 3400
            );
        }
    }

    #[test]
    fn of_a_summary_jiuwen_is_sent_only_what_it_lacks() {
        let old_reply = format!("jiuwen:{}", "old ".repeat(100));
        let lines = [
            "user:one",
            &old_reply,
            "user:two",
            "other:new",
            "user:stopped",
            "user:sum up",
        ];
        let summary = summary(&conversation(&lines), through("one"), &[]);
        let compacted = conversation(&[&format!("compact-checkpoint:{summary}")]);
        let handed = missing::find(&compacted, through("one"));
        assert_eq!(
            handed[0].text,
            "- user: two\n- assistant: new\n- user (this was stopped by the user): stopped"
        );
    }
}
