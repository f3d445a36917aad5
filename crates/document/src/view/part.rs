//! Finds the part of a text that a fragment names: an entry, some lines or a value.

use std::ops::Range;

use super::{fragment::Fragment, indexed_text::IndexedText};
use crate::{
    cancellation::Cancellation,
    document::Outside,
    error::Result,
    note::Note,
    values::{Resolved, ValueId, ValueTree},
};

pub enum Part {
    /// There is no fragment, or it names nothing and the note says why.
    Whole(Option<Note>),
    Entry(Range<usize>),
    Lines(Range<usize>),
    Value(ValueTree, ValueId),
    /// The pointer names nothing. This is the last value on its way that exists.
    MissingValue(ValueTree, ValueId),
}

pub fn named_by(
    fragment: Option<&Fragment>,
    text: &IndexedText,
    outside: &Outside,
    cancel: &Cancellation,
) -> Result<Part> {
    let Some(fragment) = fragment else {
        return Ok(Part::Whole(None));
    };
    let format = &text.contents.format;
    let lines = fragment.lines();
    if let Some(bytes) = lines.and_then(|(first, last)| text.bytes_of_lines(first, last)) {
        return bytes.map(Part::Lines);
    }
    if format.has_pointers() {
        return Ok(match ValueTree::parse(text.as_str(), format, cancel)? {
            Err(note) => Part::Whole(Some(note)),
            Ok(tree) if tree.is_empty() => Part::Whole(Some(Note::FragmentUnknown)),
            Ok(tree) => match tree.resolve(text.as_str(), fragment.pointer()) {
                Resolved::Value(id) => Part::Value(tree, id),
                Resolved::Missing { nearest } => Part::MissingValue(tree, nearest),
            },
        });
    }
    if fragment.is_top() {
        return Ok(Part::Whole(None));
    }
    Ok(
        match fragment
            .locate(&text.contents)
            .filter(|bytes| !bytes.is_empty())
        {
            Some(bytes) => Part::Entry(bytes),
            // A route is data for a page's scripts, and a file has none.
            None if fragment.is_guess() && format.is_markdown() => Part::Whole(None),
            None if fragment.is_among(&outside.anchors) => Part::Whole(Some(Note::FragmentOutside)),
            None if lines.is_some() => Part::Whole(Some(Note::NoLines)),
            None => Part::Whole(Some(Note::FragmentUnknown)),
        },
    )
}

/// Returns the whole text, as a value if it is one.
pub fn top_value(text: &IndexedText, cancel: &Cancellation) -> Result<Part> {
    let format = &text.contents.format;
    if !format.has_pointers() {
        return Ok(Part::Whole(None));
    }
    Ok(match ValueTree::parse(text.as_str(), format, cancel)? {
        Err(note) => Part::Whole(Some(note)),
        Ok(tree) if tree.is_empty() => Part::Whole(None),
        Ok(tree) => {
            let root = tree.root;
            Part::Value(tree, root)
        }
    })
}
