//! A document that can be read in windows. Offsets count UTF-16 units, as JavaScript strings do.

use std::{
    hash::BuildHasher,
    ops::Range,
    sync::{Arc, OnceLock},
};

use foldhash::quality::FixedState;

use super::{
    cut::best_cut,
    index::Index,
    lines::{LineIndex, Lines},
};
use crate::{
    error::{Error, Result},
    formats::delimited,
    markdown::contents::Contents,
    text_format::TextFormat,
};

const CHECKPOINT_BYTES: usize = 4096;
/// The index of a longer text is not kept, or the two would not fit in the cache.
const MAX_INDEXED_BYTES: usize = 4 << 20;

/// The Markdown of a document with its contents, ready to be cut into windows and searched.
pub struct IndexedText {
    markdown: String,
    /// Pairs of a byte offset and a UTF-16 offset, at intervals and at the end, so that no window
    /// scans from the start.
    checkpoints: Vec<(usize, usize)>,
    /// Only the text of a file has lines.
    lines: Option<LineIndex>,
    pub contents: Contents,
    /// The search index, which the first search builds.
    index: OnceLock<Arc<Index>>,
    /// A hash of the Markdown, which is equal for copies of a document.
    pub fingerprint: u64,
}

pub struct Window<'a> {
    pub text: &'a str,
    pub bytes: Range<usize>,
    pub offset: usize,
    pub next_offset: Option<usize>,
}

/// Counts the UTF-16 code units of a text.
pub fn units(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.chars().map(char::len_utf16).sum()
    }
}

impl IndexedText {
    pub fn new(mut markdown: String, contents: Contents) -> Self {
        markdown.shrink_to_fit();
        let mut checkpoints = vec![(0, 0)];
        let mut byte = 0;
        let mut unit = 0;
        while byte < markdown.len() {
            let next = markdown.floor_char_boundary(byte + CHECKPOINT_BYTES);
            unit += units(&markdown[byte..next]);
            byte = next;
            checkpoints.push((byte, unit));
        }
        Self {
            fingerprint: FixedState::default().hash_one(&markdown),
            lines: contents
                .format
                .has_lines()
                .then(|| LineIndex::of(&markdown)),
            markdown,
            checkpoints,
            contents,
            index: OnceLock::new(),
        }
    }

    /// Returns this text with another after it, whose pages then count as those of the whole.
    #[must_use]
    pub fn followed_by(self, other: Self) -> Self {
        let (mut markdown, mut contents) = (self.markdown, self.contents);
        markdown.push_str("\n\n");
        let start = markdown.len();
        contents.page_starts = other
            .contents
            .page_starts
            .iter()
            .map(|page| page + start)
            .collect();
        contents.append(other.contents, start);
        contents.nest();
        Self::new(markdown + &other.markdown, contents)
    }

    /// Makes a text that has no sections.
    pub fn flat(markdown: String) -> Self {
        Self::new(markdown, Contents::default())
    }

    pub(super) fn index(&self) -> Arc<Index> {
        let make = || Arc::new(Index::new(&self.markdown, &self.contents));
        if self.keeps_index() {
            self.index.get_or_init(make).clone()
        } else {
            make()
        }
    }

    fn keeps_index(&self) -> bool {
        self.markdown.len() <= MAX_INDEXED_BYTES
    }

    pub fn as_str(&self) -> &str {
        &self.markdown
    }

    pub fn is_empty(&self) -> bool {
        self.markdown.is_empty()
    }

    pub fn len(&self) -> usize {
        self.offset_of(self.markdown.len())
    }

    /// Estimates the memory that the text takes, including the index that a search may add later.
    pub fn bytes_held(&self) -> usize {
        let own = self.markdown.len() + self.checkpoints.len() * 16 + self.contents.bytes_held();
        if self.keeps_index() { 2 * own } else { own }
    }

    pub fn offset_of(&self, byte: usize) -> usize {
        let (from, unit) =
            self.checkpoints[self.checkpoints.partition_point(|(at, _)| *at <= byte) - 1];
        unit + units(&self.markdown[from..byte])
    }

    /// Returns the offset that a caller means. A negative one counts from the end.
    pub fn offset_for(&self, given: isize) -> usize {
        usize::try_from(given).unwrap_or_else(|_| self.len().saturating_sub(given.unsigned_abs()))
    }

    /// Returns `None` if the text has no lines.
    pub(super) fn lines_in(&self, bytes: &Range<usize>) -> Option<Lines> {
        self.lines.as_ref()?.lines_in(&self.markdown, bytes)
    }

    /// Returns `None` if the text has no lines.
    pub(super) fn bytes_of_lines(&self, first: usize, last: usize) -> Option<Result<Range<usize>>> {
        Some(self.lines.as_ref()?.bytes_of(&self.markdown, first, last))
    }

    /// Returns the first byte of the character that holds this offset.
    fn byte_of(&self, offset: usize) -> usize {
        let (from, mut unit) =
            self.checkpoints[self.checkpoints.partition_point(|(_, at)| *at <= offset) - 1];
        let holder = self.markdown[from..].char_indices().find(|(_, c)| {
            unit += c.len_utf16();
            unit > offset
        });
        holder.map_or(self.markdown.len(), |(at, _)| from + at)
    }

    /// Returns up to `limit` characters from `offset` on, and ends them at a natural boundary.
    pub fn window(&self, offset: usize, limit: usize) -> Result<Window<'_>> {
        let total = self.len();
        if offset > total {
            return Err(Error::OffsetPastEnd { offset, total });
        }
        let start = self.byte_of(offset);
        let offset = self.offset_of(start);
        let furthest = self
            .byte_of(offset.saturating_add(limit))
            .max(self.markdown.ceil_char_boundary(start + 1));
        let is_last = furthest == self.markdown.len();
        let end = if is_last {
            furthest
        } else {
            start + self.best_cut(&self.markdown[start..furthest])
        };
        Ok(Window {
            text: &self.markdown[start..end],
            bytes: start..end,
            offset,
            next_offset: (!is_last).then(|| self.offset_of(end)),
        })
    }

    /// A record of a CSV file may have several lines, and a window should not end between them.
    fn best_cut(&self, part: &str) -> usize {
        let TextFormat::Delimited { delimiter, .. } = self.contents.format else {
            return best_cut(part);
        };
        let last = delimited::records(part, delimiter)
            .last()
            .map(|record| record.bytes.start);
        last.filter(|start| *start > part.len() / 2)
            .unwrap_or_else(|| best_cut(part))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_join_to_the_whole_and_keep_to_their_limit() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = [
            "word ",
            "中文。",
            "😀",
            "\n",
            "\n\n",
            "```\n",
            "# h\n\n",
            "é",
            "\r\n",
        ];
        for _ in 0..200 {
            let whole: String = (0..random.usize(..3000))
                .map(|_| random.choice(pieces).unwrap())
                .collect();
            let text = IndexedText::flat(whole.clone());
            let limit = random.usize(1..2000);
            let mut joined = String::new();
            let mut next = Some(0);
            while let Some(offset) = next {
                let window = text.window(offset, limit).unwrap();
                assert_eq!(window.offset, joined.encode_utf16().count());
                assert!(units(window.text) <= limit.max(2));
                joined.push_str(window.text);
                next = window.next_offset;
            }
            assert_eq!(joined, whole);
            assert_eq!(text.len(), whole.encode_utf16().count());
        }
    }

    #[test]
    fn a_window_ends_before_a_heading_and_a_fence_that_do_not_fit() {
        let intro = format!("{}\n\n", "word ".repeat(20));
        let text = IndexedText::flat(format!("{intro}## Use\n\n```\none\n\ntwo\n\nthree\n```\n"));
        assert_eq!(text.window(0, intro.len() + 25).unwrap().text, intro);
    }

    #[test]
    fn an_offset_inside_a_pair_moves_back_and_one_past_the_end_is_an_error() {
        let text = IndexedText::flat("a😀b".into());
        assert_eq!(text.window(2, 10).unwrap().text, "😀b");
        assert!(
            text.window(5, 10)
                .is_err_and(|error| error.to_string().contains("has 4 characters"))
        );
    }

    #[test]
    fn a_window_always_moves_on_and_is_at_least_half_full() {
        let text = IndexedText::flat("😀😀".into());
        assert_eq!(text.window(0, 1).unwrap().next_offset, Some(2));
        let early_gap = format!("Lead\n\n{}", "word ".repeat(40));
        assert_eq!(best_cut(&early_gap[..98]), 96);
    }

    #[test]
    fn its_weight_in_the_cache_counts_the_index_that_it_may_keep() {
        let weight = |bytes| IndexedText::flat("x".repeat(bytes)).bytes_held() / bytes;
        assert_eq!([weight(10_000), weight(MAX_INDEXED_BYTES + 1)], [2, 1]);
    }
}
