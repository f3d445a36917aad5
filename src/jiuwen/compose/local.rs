//! Titles and compaction summaries, made here so that they cost no gateway turn. Pure.

use serde_json::Value;

use super::conversation::{self, KNOWN_TO_JIUWEN, Known};
use crate::{
    document::size_of,
    jiuwen::dsh::{Author, Message},
    net::json,
    text,
};

const TITLE_SIZE: u32 = 48;
const MAX_SUMMARY_CHARS: usize = 12_000;

/// DSH asks with one message: an instruction line, then a JSON array of the person's messages.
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

/// An excerpt of each turn, newest first to claim room. DSH rejects a summary that is not smaller.
pub fn summary(messages: &[Message], known: Known) -> String {
    // The last message is DSH's instruction to summarize.
    let history = &messages[..messages.len().saturating_sub(1)];
    let has_news = conversation::unseen(history, known)
        .iter()
        .any(|message| message.author() != Author::Tool);
    let spoken = history
        .iter()
        .filter(|message| !matches!(message.author(), Author::Ambient | Author::Tool));
    let turns: Vec<_> = spoken
        .map(|message| {
            (
                conversation::speaker(message),
                text::one_line(&message.text().replace(KNOWN_TO_JIUWEN, "")),
            )
        })
        .collect();
    let total_chars: usize = turns.iter().map(|(_, said)| said.chars().count()).sum();
    let mut room = (total_chars / 3).min(MAX_SUMMARY_CHARS);
    let share = (room / turns.len().max(1)).max(120);
    let mut lines = Vec::new();
    for (speaker, said) in turns.iter().rev() {
        if room == 0 {
            break;
        }
        let line = format!("- {speaker}: {}", text::shorten(said, share.min(room)));
        room = room.saturating_sub(line.chars().count());
        lines.push(line);
    }
    lines.push(
        if has_news {
            "Excerpts of earlier turns:"
        } else {
            KNOWN_TO_JIUWEN
        }
        .into(),
    );
    lines.reverse();
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{super::conversation::tests::conversation, *};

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
                Known::Through(None),
            );
            assert_eq!(summary.contains(KNOWN_TO_JIUWEN), is_known);
            assert!(
                summary.contains("user: why")
                    && summary.contains("assistant: because")
                    && summary.len() < 2200
            );
        }
    }
}
