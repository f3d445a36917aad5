//! Numbers footnotes, endnotes and comments, so that "see note 12" in the text finds its note.

use std::collections::{HashMap, HashSet};

use super::numerals::Numerals;
use crate::office::model::NoteKind;

#[derive(Default)]
pub struct NoteLabels {
    /// The numerals and the first number that the document sets for a kind of note.
    formats: HashMap<NoteKind, (Option<Numerals>, Option<u32>)>,
    counts: HashMap<NoteKind, u32>,
    used: HashSet<String>,
}

impl NoteLabels {
    /// Only the first format counts, so an embedded document does not change the one around it.
    pub fn set_format(&mut self, kind: NoteKind, numerals: Option<Numerals>, start: Option<u32>) {
        let numerals = numerals.filter(|own| !matches!(own, Numerals::None | Numerals::Bullet));
        let start = start.filter(|own| *own > 0);
        self.formats.entry(kind).or_insert((numerals, start));
    }

    /// Each kind counts by itself, as in Word. The kind and the number stand in for a label that is
    /// taken, or that is only a sign such as `*`.
    pub fn next(&mut self, kind: NoteKind) -> String {
        let (numerals, start) = self.formats.get(&kind).copied().unwrap_or_default();
        let count = self.counts.entry(kind).or_default();
        let number = start.unwrap_or(1).saturating_add(*count);
        *count += 1;
        let (name, numerals) = match kind {
            NoteKind::Footnote => ("footnote", numerals.unwrap_or(Numerals::Decimal)),
            NoteKind::Endnote => ("endnote", numerals.unwrap_or(Numerals::LowerRoman)),
            NoteKind::Comment => return format!("comment{number}"),
        };
        let label = numerals.write(number);
        // Markdown compares labels without regard to their case.
        if label.contains(char::is_alphanumeric) && self.used.insert(label.to_lowercase()) {
            label
        } else {
            format!("{name}{number}")
        }
    }
}
