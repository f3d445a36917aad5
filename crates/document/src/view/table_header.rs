//! Finds the header that a part of a table needs in order to be understood.

use std::ops::Range;

use super::indexed_text::IndexedText;
use crate::{markdown::syntax, text_format::TextFormat};

/// Each passage has a copy of the header, so a longer one would leave no room for them.
const MAX_LEAD_BYTES: usize = 1200;

impl IndexedText {
    /// Returns the bytes of the header of the table that goes on at this byte.
    pub(super) fn header_above(&self, byte: usize) -> Option<Range<usize>> {
        let text = self.as_str();
        match &self.contents.format {
            TextFormat::Delimited { header, .. } => {
                Some(header.clone()).filter(|header| !header.is_empty() && header.end <= byte)
            }
            format if format.is_markdown() => {
                syntax::table_header_above(text, text[..byte].rfind('\n').map_or(0, |end| end + 1))
            }
            _ => None,
        }
    }

    /// Returns the header to put before a row that starts at this byte. It is empty if there is none.
    pub(super) fn lead_of_row(&self, byte: usize) -> &str {
        let starts_row = self.as_str()[..byte].ends_with(['\n', '\r']);
        let header = starts_row.then(|| self.header_above(byte)).flatten();
        header
            .filter(|header| header.len() <= MAX_LEAD_BYTES)
            .map_or("", |header| &self.as_str()[header])
    }

    /// Returns the offset of the header above this byte, if it is too long to put before a row.
    pub(super) fn long_header_above(&self, byte: usize) -> Option<usize> {
        let header = self.header_above(byte)?;
        (header.len() > MAX_LEAD_BYTES).then(|| self.offset_of(header.start))
    }
}
