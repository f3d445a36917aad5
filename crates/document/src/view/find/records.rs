//! Cuts a text that is no prose into the records that a search compares: lines, rows or small values.

use std::ops::Range;

use crate::{
    formats::delimited,
    text_format::TextFormat,
    values::{ValueId, ValueKind, ValueTree},
};

/// A longer line, row or string is cut into pieces of the second size.
const WHOLE_RECORD_BYTES: usize = 2000;
const PIECE_BYTES: usize = 400;
/// An object or an array up to this size is one record.
const SMALL_VALUE_BYTES: usize = 500;

pub struct Record {
    /// The bytes that are searched. Those of a value start with its key.
    pub bytes: Range<usize>,
    pub value: Option<ValueId>,
}

pub fn of_text<'a>(text: &'a str, format: &TextFormat) -> impl Iterator<Item = Record> + 'a {
    let whole: Box<dyn Iterator<Item = Range<usize>>> = match format {
        TextFormat::Delimited { delimiter, .. } => {
            Box::new(delimited::records(text, *delimiter).map(|record| record.bytes))
        }
        _ => Box::new(lines(text, 0..text.len())),
    };
    whole
        .flat_map(|bytes| pieces(text, bytes))
        .map(|bytes| Record { bytes, value: None })
}

/// Each record is the largest value that is small, the key of a large one, or a line of comment.
pub fn of_values<'a>(text: &'a str, tree: &'a ValueTree) -> impl Iterator<Item = Record> + 'a {
    let is_whole = move |id: ValueId| {
        tree.kind(id) == ValueKind::Scalar
            || id != tree.root && tree.bytes(id).len() <= SMALL_VALUE_BYTES
    };
    let next = move |id: &ValueId| {
        Some(if is_whole(*id) {
            tree.after(*id)
        } else {
            id + 1
        })
        .filter(|next| *next < tree.after(0))
    };
    let values = std::iter::successors(Some(tree.root), next).map(move |id| {
        let own = tree.bytes(id);
        let key = tree.key_bytes(id).unwrap_or(own.start..own.start);
        (
            key.start.min(own.start)..if is_whole(id) { own.end } else { key.end },
            Some(id),
        )
    });
    let mut end = 0;
    values
        .chain([(text.len()..text.len(), None)])
        .flat_map(move |(bytes, value)| {
            let between = end.min(bytes.start)..bytes.start;
            end = bytes.end;
            let has_words =
                |line: &Range<usize>| text[line.clone()].contains(char::is_alphanumeric);
            let comments = lines(text, between)
                .filter(has_words)
                .flat_map(|line| pieces(text, line));
            let comments = comments.map(|bytes| Record { bytes, value: None });
            comments.chain(pieces(text, bytes).map(move |bytes| Record { bytes, value }))
        })
}

pub fn lines(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut end = within.start;
    text[within].split_inclusive('\n').map(move |line| {
        end += line.len();
        end - line.len()..end
    })
}

/// A piece ends after a space or a comma where it can, so that no word and no escape is cut.
fn pieces(text: &str, mut rest: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let is_long = rest.len() > WHOLE_RECORD_BYTES;
    std::iter::from_fn(move || {
        let mut end = rest.end;
        if is_long && rest.len() > PIECE_BYTES {
            let furthest = text.floor_char_boundary(rest.start + PIECE_BYTES);
            let half = text.floor_char_boundary(rest.start + PIECE_BYTES / 2);
            let part = &text[half..furthest];
            let after = |marks: &[char]| {
                part.rfind(marks)
                    .map(|at| text.ceil_char_boundary(half + at + 1))
            };
            end = after(&['\n', '。'])
                .or_else(|| after(&[' ', ',', ';', '，']))
                .or_else(|| {
                    part.rfind(|c: char| !c.is_alphanumeric() && c != '_')
                        .map(|at| half + at)
                })
                .unwrap_or(furthest);
        }
        let piece = rest.start..end;
        rest.start = end;
        (!piece.is_empty()).then_some(piece)
    })
}
