//! Chooses what a passage shows of a text that is no prose.

use std::ops::Range;

use super::{ranking::Candidate, records::lines};
use crate::{text_format::TextFormat, values::ValueKind, view::indexed_text::IndexedText};

/// A line brings this much of the indented lines below it, such as its stack trace.
const CONTINUATION_BYTES: usize = 600;
/// Source has many mentions of a name, and each is shown briefly.
const SOURCE_CONTINUATION_BYTES: usize = 160;
/// A definition brings this much of the comments and attributes above it.
const PREAMBLE_BYTES: usize = 1200;
/// Only the start of a longer value is shown.
const WHOLE_VALUE_BYTES: usize = 2400;
const PREAMBLE_MARKS: [&str; 8] = ["//", "/*", "*", "#", "@", "--", "template", "["];
const DIRECTIVES: [&str; 7] = [
    "#if", "#el", "#endif", "#define", "#include", "#undef", "# define",
];

impl Candidate {
    /// The bytes that the candidate stands for, where its passage may show only their start.
    pub(super) fn whole(&self) -> Option<Range<usize>> {
        match &self.value {
            Some(place) if place.tree.kind(place.id) != ValueKind::Scalar => {
                Some(place.tree.bytes(place.id))
            }
            _ => self.is_definition.then(|| self.bytes.clone()),
        }
    }

    /// The lines below a match are added only if there is `room` for them.
    pub(super) fn verbatim_bytes(&self, document: &IndexedText, room: usize) -> Range<usize> {
        let text = document.as_str();
        if let Some(place) = &self.value {
            let value = place.tree.bytes(place.id);
            return match place.tree.kind(place.id) {
                _ if value.len() <= WHOLE_VALUE_BYTES => value,
                ValueKind::Scalar => {
                    value.start.max(self.bytes.start).min(self.bytes.end)..self.bytes.end
                }
                _ => value.start..text.floor_char_boundary(value.start + CONTINUATION_BYTES),
            };
        }
        if self.is_definition {
            return preamble_start(text, self.bytes.start)..self.start_of_definition(document).end;
        }
        let most = match document.contents.format {
            TextFormat::Lines => CONTINUATION_BYTES,
            TextFormat::Source => SOURCE_CONTINUATION_BYTES,
            _ => 0,
        };
        self.bytes.start
            ..continuation_end(
                text,
                &self.bytes,
                most.min(room.saturating_sub(self.bytes.len() + most)),
            )
    }
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn continuation_end(text: &str, line: &Range<usize>, most: usize) -> usize {
    let own = &text[line.clone()];
    let furthest = text.floor_char_boundary(line.end + most);
    let goes_on = |next: &Range<usize>| {
        let next = &text[next.clone()];
        own.ends_with('\n') && next.ends_with('\n') && indentation(next) > indentation(own)
    };
    lines(text, line.end..furthest)
        .take_while(goes_on)
        .last()
        .map_or(line.end, |last| last.end)
}

/// Finds where the comments and attributes above a definition start. In C, its type may be there too.
fn preamble_start(text: &str, start: usize) -> usize {
    let earliest = text.ceil_char_boundary(start.saturating_sub(PREAMBLE_BYTES));
    let mut above: Vec<_> = lines(text, earliest..start)
        .skip(usize::from(earliest > 0))
        .collect();
    let mut first = start;
    let mut is_in_comment = false;
    while let Some(bytes) = above.pop() {
        let line = text[bytes.clone()].trim();
        let starts_with_any = |marks: &[&str]| marks.iter().any(|mark| line.starts_with(mark));
        let is_type = bytes.end == start
            && indentation(&text[bytes.clone()]) == 0
            && line.contains(char::is_alphabetic)
            && line != "end"
            && line
                .chars()
                .all(|c| c.is_alphanumeric() || " _*&<>".contains(c));
        is_in_comment |= line.ends_with("*/") && !line.contains("/*");
        if !(is_in_comment
            || is_type
            || starts_with_any(&PREAMBLE_MARKS) && !starts_with_any(&DIRECTIVES))
        {
            break;
        }
        is_in_comment &= !line.contains("/*");
        first = bytes.start;
    }
    first
}
