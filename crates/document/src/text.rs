//! Small string helpers.

use std::ops::BitOr;

/// The title of a document or of a heading is shortened to this many characters.
pub const MAX_TITLE_CHARS: usize = 300;

/// The characters that people put between the entries of a list that they type as one string.
pub const LIST_SEPARATORS: [char; 6] = [',', '，', '、', ';', '；', '\n'];

/// Joins the words with single spaces, so that outside text cannot start a line of its own.
pub fn one_line(text: &str) -> String {
    // Most texts are one line already, which is much quicker to check than to build.
    if is_spaced_ascii(text.trim_ascii().as_bytes()) {
        return text.trim_ascii().to_owned();
    }
    let mut line = String::with_capacity(text.len());
    for word in text.split(|c: char| c.is_whitespace() || c.is_control()) {
        if !word.is_empty() && !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}

/// Whether the bytes are all printable ASCII, with no two spaces in a row. It has no early exit, so
/// that the compiler can use vector instructions.
fn is_spaced_ascii(bytes: &[u8]) -> bool {
    let is_printable = bytes
        .iter()
        .fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    is_printable
        && !pairs
            .map(|pair| pair == (&b' ', &b' '))
            .fold(false, BitOr::bitor)
}

/// Returns the first `limit` characters.
pub fn head(text: &str, limit: usize) -> &str {
    text.char_indices()
        .nth(limit)
        .map_or(text, |(end, _)| &text[..end])
}

/// Returns at most `limit` characters, which end in an ellipsis if any were cut.
pub fn shorten(text: &str, limit: usize) -> String {
    if head(text, limit).len() == text.len() {
        return text.to_owned();
    }
    format!("{}…", head(text, limit.saturating_sub(1)).trim_end())
}

/// Whether the character belongs to a script written without spaces between words, or to Hangul.
pub fn is_cjk(c: char) -> bool {
    matches!(
        c,
        '\u{3040}'..='\u{30ff}'
            | '\u{3400}'..='\u{9fff}'
            | '\u{ac00}'..='\u{d7af}'
            | '\u{f900}'..='\u{faff}'
            | '\u{20000}'..='\u{323af}'
    )
}

/// Returns a run of backticks that is longer than any in `code`, and at least `least` long.
pub fn fence_for(code: &str, least: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// Returns a text as it is searched: in lower case, and with CO₂ as CO2, which is how it is typed.
pub fn for_search(text: &str) -> String {
    let is_lowered = |c: char| ('₀'..='₉').contains(&c);
    let lowercase = text.to_lowercase();
    if lowercase.is_ascii() || !lowercase.contains(is_lowered) {
        return lowercase;
    }
    let digit = |c: char| char::from_digit(c as u32 - '₀' as u32, 10).unwrap_or(c);
    lowercase
        .chars()
        .map(|c| if is_lowered(c) { digit(c) } else { c })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortening_never_splits_a_character() {
        assert_eq!(shorten("😀😀😀😀", 3), "😀😀…");
        assert_eq!(shorten("中文", 2), "中文");
    }

    #[test]
    fn one_line_removes_every_kind_of_line_break() {
        assert_eq!(one_line(" a\r\nb\u{2028}c\u{85}d\u{1b}e "), "a b c d e");
    }
}
