//! Distinguishes a hyphen that was added to break a word at the end of a line from a hyphen that
//! belongs to the word.

use std::collections::HashSet;

use crate::pdf::page::PdfPage;

const COMPOUND_STARTS: [&str; 8] = [
    "self", "non", "well", "half", "cross", "high", "long", "short",
];

/// The words that a document uses, in lower case.
pub struct Vocabulary(HashSet<String>);

impl Vocabulary {
    pub fn of(pages: &[PdfPage]) -> Self {
        let mut known = HashSet::new();
        for layer in pages.iter().flat_map(|page| &page.layers) {
            let mut is_after_hyphen = false;
            for word in &layer.words {
                let is_half = std::mem::replace(&mut is_after_hyphen, word.text.ends_with('-'))
                    || is_after_hyphen;
                if !is_half && word.text.contains(char::is_lowercase) {
                    known.insert(normalised(&word.text));
                }
            }
        }
        Self(known)
    }

    /// Whether the two halves form one word without a hyphen. `start` ends a line with a hyphen,
    /// and `end` starts the next line.
    pub fn is_one_word(&self, start: &str, end: &str) -> bool {
        let is_between_letters = start.trim_end_matches('-').ends_with(char::is_lowercase)
            && end.starts_with(char::is_lowercase);
        let start = normalised(start);
        let end = normalised(end);
        let is_compound = || {
            start.contains(['-', '/', '.'])
                || COMPOUND_STARTS.contains(&&*start)
                || self.0.contains(&format!("{start}-{end}"))
                || start.len() > 2
                    && end.len() > 2
                    && self.0.contains(&start)
                    && self.0.contains(&end)
        };
        is_between_letters && (self.0.contains(&format!("{start}{end}")) || !is_compound())
    }
}

fn normalised(word: &str) -> String {
    word.trim_matches(|c: char| !c.is_alphanumeric())
        .to_lowercase()
}
