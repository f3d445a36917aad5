//! Converts between the bytes of a text and its line numbers, which count from 1.

use std::ops::Range;

use memchr::memchr_iter;

use crate::error::{Error, Result};

const CHECKPOINT_BYTES: usize = 4096;

/// The lines that a view or a passage holds, in whole or in part.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lines {
    pub first: usize,
    pub last: usize,
    /// The number of lines in the whole text.
    pub total: usize,
}

/// Holds the number of line breaks before each checkpoint, so that no lookup scans from the start.
pub struct LineIndex(Vec<usize>);

impl Lines {
    /// Writes the fragment that names these lines, with its `#`.
    pub fn fragment(self) -> String {
        let Self { first, last, .. } = self;
        if first == last {
            format!("#L{first}")
        } else {
            format!("#L{first}-L{last}")
        }
    }
}

impl LineIndex {
    pub fn of(text: &str) -> Self {
        let mut breaks = vec![0];
        for chunk in text.as_bytes().chunks(CHECKPOINT_BYTES) {
            breaks.push(breaks[breaks.len() - 1] + memchr_iter(b'\n', chunk).count());
        }
        Self(breaks)
    }

    fn line_of(&self, text: &str, byte: usize) -> usize {
        let checkpoint = byte / CHECKPOINT_BYTES;
        let since = &text.as_bytes()[checkpoint * CHECKPOINT_BYTES..byte];
        1 + self.0[checkpoint] + memchr_iter(b'\n', since).count()
    }

    fn total(&self, text: &str) -> usize {
        text.len()
            .checked_sub(1)
            .map_or(0, |last| self.line_of(text, last))
    }

    /// Returns `None` for no bytes.
    pub fn lines_in(&self, text: &str, bytes: &Range<usize>) -> Option<Lines> {
        (!bytes.is_empty()).then(|| Lines {
            first: self.line_of(text, bytes.start),
            last: self.line_of(text, bytes.end - 1),
            total: self.total(text),
        })
    }

    /// Returns the bytes of the lines from `first` to `last`, which may be past the end.
    pub fn bytes_of(&self, text: &str, first: usize, last: usize) -> Result<Range<usize>> {
        let total = self.total(text);
        if first > total {
            return Err(Error::LinePastEnd { line: first, total });
        }
        Ok(self.end_of(text, first - 1)..self.end_of(text, last))
    }

    fn end_of(&self, text: &str, line: usize) -> usize {
        let Some(checkpoint) = self
            .0
            .partition_point(|breaks| *breaks < line)
            .checked_sub(1)
        else {
            return 0;
        };
        let start = text.len().min(checkpoint * CHECKPOINT_BYTES);
        let found =
            memchr_iter(b'\n', &text.as_bytes()[start..]).nth(line - self.0[checkpoint] - 1);
        found.map_or(text.len(), |at| start + at + 1)
    }
}
