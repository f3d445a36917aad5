//! Tables: those that lines frame, those that tags name, and those that only white space shows.

mod aligned;
pub mod continued;
mod header;
mod lattice;
mod rows;
pub mod ruled;
pub mod tagged;
pub mod unruled;

use super::{
    block::Block,
    geometry::Rect,
    ink::unicode::is_cjk,
    lines::{self, Line, Words},
    rules::Rules,
    words::Word,
};

pub struct Found<'a> {
    pub rect: Rect,
    /// A table, or its layout if its structure is in doubt.
    pub block: Block<'a>,
}

/// What one line has in one cell.
#[derive(Clone)]
struct Entry<'a> {
    words: Vec<&'a Word>,
    rect: Rect,
    text: String,
    is_value: bool,
    /// The first and the last column that it stands in.
    first: usize,
    last: usize,
}

/// A line of a table.
#[derive(Clone)]
struct Strip<'a> {
    entries: Vec<Entry<'a>>,
    rect: Rect,
    baseline: f32,
    size: f32,
}

impl<'a> Entry<'a> {
    fn new(words: &Words<'a>, column: usize) -> Self {
        let text = lines::text_of(words);
        let solid: Vec<_> = words
            .iter()
            .copied()
            .filter(|word| !is_leader(&word.text))
            .collect();
        let rect = lines::rect_of(if solid.is_empty() { words } else { &solid });
        // A note's mark does not make a number a word.
        let unmarked: Vec<_> = words
            .iter()
            .copied()
            .filter(|word| word.size > 0.85 * words[0].size)
            .collect();
        let is_value = lines::is_value(&lines::text_of(&unmarked));
        Self {
            words: words.to_vec(),
            rect,
            is_value,
            text,
            first: column,
            last: column,
        }
    }

    fn join(&mut self, next: &Self) {
        let first = self.first.min(next.first);
        let last = self.last.max(next.last);
        *self = Self {
            last,
            ..Self::new(&[&self.words[..], &next.words[..]].concat(), first)
        };
    }

    fn is_note_mark(&self) -> bool {
        self.text.len() == 3 && self.text.starts_with(['(', '['])
    }

    fn has_digits(&self) -> bool {
        self.is_value && self.text.contains(|c: char| c.is_ascii_digit())
    }
}

impl<'a> Strip<'a> {
    /// Cuts a line at its wide gaps, after its leaders and at upright rules. No entry has its
    /// column yet.
    fn of(line: &Line<'a>, rules: &Rules) -> Self {
        let is_walled = |before: &Rect, after: &Rect| {
            let walls = rules.upright_between(before.right - 1.0, after.left + 1.0);
            walls
                .iter()
                .any(|wall| wall.covers(before.middle_y()) && wall.length() > line.size)
        };
        let mut entries: Vec<Entry> = Vec::new();
        for phrase in line.phrases() {
            let mut dots = 0;
            let pieces = phrase.chunk_by(|before, after| {
                dots = if before.text.ends_with('.') {
                    dots + before.text.len() - before.text.trim_end_matches('.').len()
                } else {
                    0
                };
                dots *= usize::from(is_leader(&before.text) || before.text.ends_with("..."));
                (dots < 4 || is_leader(&after.text)) && !is_walled(&before.rect, &after.rect)
            });
            for words in pieces {
                let entry = Entry::new(words, 0);
                match entries.last_mut() {
                    Some(last)
                        if last.belongs_with(&entry) && !is_walled(&last.rect, &entry.rect) =>
                    {
                        last.join(&entry);
                    }
                    _ => entries.push(entry),
                }
            }
        }
        Self {
            entries,
            rect: line.rect,
            baseline: line.baseline,
            size: line.size,
        }
    }

    fn stub(&self) -> Option<&Entry<'a>> {
        self.entries.first().filter(|entry| entry.first == 0)
    }

    /// Its numbers, outside the first column.
    fn values(&self) -> impl Iterator<Item = &Entry<'a>> {
        self.entries
            .iter()
            .filter(|entry| entry.first > 0 && entry.is_value)
    }
}

impl Entry<'_> {
    /// A currency sign, a bullet, a percent sign or a leader stands apart from its text, yet is no
    /// cell.
    fn belongs_with(&self, next: &Self) -> bool {
        let gap = (next.rect.left - self.rect.right) / self.words[0].size;
        let is_lone =
            |entry: &Self| entry.text.chars().count() == 1 && entry.text.starts_with(is_cjk);
        matches!(&*self.text, "$" | "€" | "£" | "¥") && next.is_value
            || matches!(&*self.text, "•" | "▪" | "●" | "·" | "◦" | "■")
                && !next.is_value
                && gap < 3.0
            || next.is_note_mark() && self.has_digits() && self.text.len() > 3 && gap < 1.0
            || next.text == "%" && self.has_digits() && gap < 1.5
            || is_leader(&next.text) && next.text.len() > 4 && !self.is_value
            || is_lone(self) && is_lone(next) && gap < 2.2
    }
}

fn is_leader(text: &str) -> bool {
    text.chars().all(|c| matches!(c, '.' | '…' | ' '))
}
