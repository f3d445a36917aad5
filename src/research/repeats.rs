//! Tells a passage that says what another has said. Pure.

use std::collections::HashSet;

use crate::{document::outline, text};

/// The share of a passage's runs of words that another must have too.
const SAME: f32 = 0.75;
const RUN_WORDS: usize = 3;

pub struct Wording {
    runs: HashSet<String>,
    numbers: HashSet<String>,
}

impl Wording {
    pub fn of(markdown: &str) -> Self {
        let mut spaced = String::new();
        for c in outline::plain(markdown).to_lowercase().chars() {
            match c {
                _ if text::is_cjk(c) => spaced.extend([' ', c, ' ']),
                _ if c.is_alphanumeric() => spaced.push(c),
                _ => spaced.push(' '),
            }
        }
        let words: Vec<_> = spaced.split_whitespace().collect();
        let numbers = words
            .iter()
            .filter(|word| word.contains(|c: char| c.is_ascii_digit()));
        Self {
            runs: words
                .windows(RUN_WORDS.min(words.len()).max(1))
                .map(|run| run.join(" "))
                .collect(),
            numbers: numbers.map(|number| (*number).to_owned()).collect(),
        }
    }

    /// With another number it is another fact, however alike the words are.
    pub fn repeats(&self, earlier: &Self) -> bool {
        let shared = self.runs.intersection(&earlier.runs).count();
        shared as f32 >= SAME * self.runs.len() as f32 && self.numbers.is_subset(&earlier.numbers)
    }
}
