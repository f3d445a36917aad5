//! Widens a passage to more of the section that it is in.

use std::ops::Range;

use crate::{
    markdown::{contents::EntryKind, syntax},
    view::{
        contents_chunks,
        indexed_text::{IndexedText, units},
    },
};

/// Returns the nearest section that is this entry, or holds it.
pub fn around(document: &IndexedText, entry: Option<usize>) -> Option<usize> {
    let entries = &document.contents.entries;
    let mut outwards = std::iter::successors(entry, |entry| entries[*entry].parent);
    outwards.find(|entry| entries[*entry].kind == EntryKind::Section)
}

/// Returns the bytes of the blocks around a passage that fit in `room` more characters. They stay
/// within the section `entry`, and within its page of a PDF. Blocks after the passage are taken
/// first. `is_free` says whether some bytes may be taken.
pub fn widened(
    document: &IndexedText,
    entry: Option<usize>,
    passage: &Range<usize>,
    mut room: usize,
    is_free: impl Fn(&Range<usize>) -> bool,
) -> Range<usize> {
    let markdown = document.as_str();
    let contents = &document.contents;
    let entry = entry.map(|entry| &contents.entries[entry]);
    let whole = entry.map_or(0..markdown.len(), |entry| entry.bytes.clone());
    // The heading of a section is shown in the passage's label.
    let has_heading = entry.is_some();
    let blocks = syntax::blocks(&markdown[whole.clone()]).enumerate();
    let blocks: Vec<_> = blocks
        .filter(|(place, block)| !(has_heading && *place == 0 && block.heading.is_some()))
        .map(|(_, block)| {
            (
                whole.start + block.bytes.start..whole.start + block.bytes.end,
                block.heading.is_some(),
            )
        })
        .collect();
    let mut take = |added: Range<usize>| {
        let is_same_page = [added.start, added.end - 1]
            .iter()
            .all(|byte| contents.page_at(*byte) == contents.page_at(passage.start));
        let text = &markdown[added.clone()];
        let size = units(text);
        let fits =
            size <= room && is_same_page && is_free(&added) && !contents_chunks::is_links(text);
        room -= if fits { size } else { 0 };
        fits
    };
    let mut bytes = passage.clone();
    // A heading is taken only together with the block after it.
    let later = blocks
        .iter()
        .filter(|(block, is_heading)| block.end > passage.end && !is_heading);
    for (block, _) in later {
        if !take(bytes.end..block.end) {
            break;
        }
        bytes.end = block.end;
    }
    for (block, _) in blocks
        .iter()
        .rev()
        .filter(|(block, _)| block.start < passage.start)
    {
        if !take(block.start..bytes.start) {
            break;
        }
        bytes.start = block.start;
    }
    bytes
}
