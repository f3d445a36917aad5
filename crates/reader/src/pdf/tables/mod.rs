//! Detects tables, and assigns their words to rows and columns.
//!
//! There are three detectors. [`ruled`] finds tables in the grids that [`lattice`] builds from
//! crossing rules. [`tagged`] finds those that the tag tree declares. [`unruled`] finds runs of
//! lines that only white space divides into cells.
//!
//! Where no grid gives the cells, each line becomes a [`TableLine`] of [`CellText`] entries.
//! [`aligned`] infers the columns from how those entries line up, [`header`] builds the header
//! rows, and [`rows`] groups the other lines into rows. A table whose structure stays in doubt
//! keeps its layout as preformatted text. Finally, [`continued`] repeats the header of a table that
//! crosses a page break.
//!
//! As in typesetting, the stub is a table's first column, which holds the labels of the rows.

mod aligned;
pub mod continued;
mod header;
mod lattice;
mod row_spans;
mod rows;
pub mod ruled;
pub mod tagged;
pub mod unruled;

use super::{
    block::PdfBlock,
    geometry::Rect,
    graphics::unicode::is_cjk,
    lines::{self, TextLine, Words},
    rules::Rules,
    words::Word,
};

pub struct DetectedTable<'a> {
    pub rect: Rect,
    /// The table, or its preformatted layout if its structure is in doubt.
    pub block: PdfBlock<'a>,
}

/// An entry of a table: the text that one line has in one cell.
#[derive(Clone)]
struct CellText<'a> {
    words: Vec<&'a Word>,
    rect: Rect,
    text: String,
    is_value: bool,
    /// `first` and `last` are the indexes of the columns that the entry spans.
    first: usize,
    last: usize,
}

/// One line of text in a table. A row has several lines if a cell wraps.
#[derive(Clone)]
struct TableLine<'a> {
    entries: Vec<CellText<'a>>,
    rect: Rect,
    baseline: f32,
    size: f32,
}

impl<'a> CellText<'a> {
    fn new(words: &Words<'a>, column: usize) -> Self {
        let text = lines::text_of(words);
        let solid: Vec<_> = words
            .iter()
            .copied()
            .filter(|word| !is_leader(&word.text))
            .collect();
        let rect = lines::rect_of(if solid.is_empty() { words } else { &solid });
        // Smaller text is ignored, so that a number with a footnote marker still counts as a
        // number.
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

impl<'a> TableLine<'a> {
    /// Splits a line into entries at wide gaps, after dot leaders and at vertical rules. The
    /// entries are not yet assigned to columns.
    fn of(line: &TextLine<'a>, rules: &Rules) -> Self {
        let has_rule_between = |before: &Rect, after: &Rect| {
            let dividers = rules.vertical_between(before.right - 1.0, after.left + 1.0);
            dividers
                .iter()
                .any(|divider| divider.covers(before.middle_y()) && divider.length() > line.size)
        };
        let mut entries: Vec<CellText> = Vec::new();
        for phrase in line.phrases() {
            let mut dots = 0;
            let pieces = phrase.chunk_by(|before, after| {
                dots = if before.text.ends_with('.') {
                    dots + before.text.len() - before.text.trim_end_matches('.').len()
                } else {
                    0
                };
                dots *= usize::from(is_leader(&before.text) || before.text.ends_with("..."));
                (dots < 4 || is_leader(&after.text)) && !has_rule_between(&before.rect, &after.rect)
            });
            for words in pieces {
                let entry = CellText::new(words, 0);
                match entries.last_mut() {
                    Some(last)
                        if last.belongs_with(&entry)
                            && !has_rule_between(&last.rect, &entry.rect) =>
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

    fn stub(&self) -> Option<&CellText<'a>> {
        self.entries.first().filter(|entry| entry.first == 0)
    }

    /// Returns the entries outside the first column that are values.
    fn values(&self) -> impl Iterator<Item = &CellText<'a>> {
        self.entries
            .iter()
            .filter(|entry| entry.first > 0 && entry.is_value)
    }
}

impl CellText<'_> {
    /// Whether two entries are one. A currency sign, a bullet, a percent sign or a dot leader may
    /// stand apart from its text, but is not a separate cell.
    fn belongs_with(&self, next: &Self) -> bool {
        let gap = (next.rect.left - self.rect.right) / self.words[0].size;
        let is_lone =
            |entry: &Self| entry.text.chars().count() == 1 && entry.text.starts_with(is_cjk);
        matches!(&*self.text, "$" | "€" | "£" | "¥") && next.is_value
            || matches!(&*self.text, "•" | "▪" | "●" | "·" | "◦" | "■")
                && !next.is_value
                && gap < 3.0
            || matches!(&*self.text, "☐" | "☑" | "☒") && !next.is_value && gap < 1.2
            || next.is_note_mark() && self.has_digits() && self.text.len() > 3 && gap < 1.0
            || next.text == "%" && self.has_digits() && gap < 1.5
            || is_leader(&next.text) && next.text.len() > 4 && !self.is_value
            || is_lone(self) && is_lone(next) && gap < 2.2
    }
}

fn is_leader(text: &str) -> bool {
    text.chars().all(|c| matches!(c, '.' | '…' | ' '))
}
