//! Removes from a log what was only meant for a terminal. No line is added or removed, so each keeps
//! its number.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;

/// Matches a control sequence, a title or a link's address, any other escape, and the bell.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[(-+#][0-~]|[6-9=>DEMc])|\x07",
    )
    .expect("the pattern is valid")
});
/// Some programs go to the first column, where others write a carriage return.
static FIRST_COLUMN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[01]?G").expect("the pattern is valid"));
static PROGRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9] ?%|[0-9] ?/ ?[0-9]").expect("the pattern is valid"));

/// Returns `None` if there is nothing to remove.
pub fn without_codes(log: &str) -> Option<String> {
    let has_codes = |line: &str| {
        line.trim_end_matches(['\r', '\n'])
            .contains(['\x1b', '\r', '\x08'])
    };
    if !log.split_inclusive('\n').any(has_codes) {
        return None;
    }
    let mut clean = String::with_capacity(log.len());
    for line in log.split_inclusive('\n') {
        if has_codes(line) {
            let content = line.trim_end_matches(['\r', '\n']);
            clean.push_str(&last_drawing(content));
            clean.push_str(&line[content.len()..]);
        } else {
            clean.push_str(line);
        }
    }
    (clean != log).then_some(clean)
}

/// A text that is overwritten stays unless it plainly shows progress, since it may be the error.
fn last_drawing(line: &str) -> String {
    let line = FIRST_COLUMN.replace_all(line, "\r");
    let mut kept: Vec<Cow<str>> = Vec::new();
    for drawing in line.split('\r') {
        let text = without_backspaces(ESCAPE.replace_all(drawing, ""));
        if text.trim().is_empty() {
            continue;
        }
        kept.pop_if(|earlier| {
            PROGRESS.is_match(earlier) && !is_failure(earlier)
                || letters(earlier).eq(letters(&text))
        });
        kept.push(text);
    }
    kept.join(" ")
}

fn is_failure(text: &str) -> bool {
    let lowercase = text.to_lowercase();
    ["error", "fail", "fatal", "warn", "错误", "失败"]
        .iter()
        .any(|word| lowercase.contains(word))
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphabetic())
}

fn without_backspaces(text: Cow<str>) -> Cow<str> {
    if !text.contains('\x08') {
        return text;
    }
    let mut shown: Vec<char> = Vec::new();
    let mut cursor = 0_usize;
    for c in text.chars() {
        if c == '\x08' {
            cursor = cursor.saturating_sub(1);
            continue;
        }
        match shown.get_mut(cursor) {
            Some(place) => *place = c,
            None => shown.push(c),
        }
        cursor += 1;
    }
    shown.into_iter().collect::<String>().into()
}
