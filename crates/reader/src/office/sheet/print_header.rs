//! Reads the header or the footer that Excel prints on each page of a sheet.

use crate::office::{model::Block, text::fields::ANY_PAGE};

/// Returns a paragraph for the left, the middle and the right part of a text such as `&LDraft&R&P`.
pub fn read(code: &str) -> Vec<Block> {
    let mut parts = vec![String::new()];
    let mut chars = code.chars().peekable();
    while let Some(c) = chars.next() {
        let last = parts.len() - 1;
        if c != '&' {
            parts[last].push(c);
            continue;
        }
        match chars.next() {
            Some('&') => parts[last].push('&'),
            Some('L' | 'C' | 'R') => parts.push(String::new()),
            Some('P' | 'N') => parts[last].push_str(ANY_PAGE),
            // These are the name of a font, its colour and its size.
            Some('"') => drop(chars.find(|c| *c == '"')),
            Some('K') => drop(chars.nth(5)),
            Some('0'..='9') => while chars.next_if(char::is_ascii_digit).is_some() {},
            // The rest are styles, or stand for the day of printing and the names of file and sheet.
            _ => {}
        }
    }
    parts.retain(|part| !is_page_number(part));
    parts.iter().map(|part| Block::plain(part)).collect()
}

/// Whether a text is the footer that a new sheet has unless its author removes it.
pub fn is_page_number(text: &str) -> bool {
    let mut words = text.split_whitespace();
    words.all(|word| matches!(word, "Page" | "of" | "/" | ANY_PAGE))
}
