//! Finds the characters of a DOC file and their formatting.
//!
//! The text is a list of pieces, each somewhere in the main stream. Formatting is stored by the
//! offset in that stream, and not by the position in the text.

use std::ops::Range;

use super::file::{Plex, Section, Table, WordFile};
use crate::bytes::Bytes;

const PAGE_BYTES: usize = 512;
const IS_NARROW: usize = 0x4000_0000;

pub struct Piece<'a> {
    positions: Range<usize>,
    offset: usize,
    pub is_wide: bool,
    /// The formatting that a fast save has added to the piece.
    pub changes: std::borrow::Cow<'a, [u8]>,
}

/// The formatting of each range of offsets, in their order.
pub struct Formats<'a>(Vec<(Range<usize>, &'a [u8])>);

pub struct Text<'a> {
    /// The character at each position: a unit of UTF-16, or else a code of the file's code page.
    pub units: Vec<u16>,
    pieces: Vec<Piece<'a>>,
    pub characters: Formats<'a>,
    pub paragraphs: Formats<'a>,
    pub is_cut_short: bool,
}

impl<'a> Text<'a> {
    pub fn read(file: &'a WordFile) -> Self {
        let length = file.section(Section::HeaderTextBoxes).end;
        let mut units = Vec::new();
        let mut pieces = pieces(file);
        // Pieces may share their bytes, but no real text is much longer than its stream.
        let most = 4 * file.main.len();
        let whole = pieces.iter().take_while(|piece| {
            let size = 1 + usize::from(piece.is_wide);
            let follows = piece.positions.start == units.len() && units.len() < most;
            let bytes = file.main.slice(
                piece.offset,
                if follows {
                    size * piece.positions.len()
                } else {
                    0
                },
            );
            units.extend(bytes.chunks_exact(size).map(|unit| {
                if piece.is_wide {
                    unit.u16_at(0)
                } else {
                    unit[0].into()
                }
            }));
            follows
        });
        let count = whole.count();
        pieces.truncate(count);
        Self {
            is_cut_short: units.len() < length,
            units,
            pieces,
            characters: Formats::read(file, Table::CharacterPages),
            paragraphs: Formats::read(file, Table::ParagraphPages),
        }
    }

    /// Returns the piece that holds a position of [`Self::units`], and that character's offset.
    pub fn locate(&self, position: usize) -> (&Piece<'a>, usize) {
        let piece = &self.pieces[self
            .pieces
            .partition_point(|own| own.positions.start <= position)
            - 1];
        (
            piece,
            piece.offset + (position - piece.positions.start) * piece.size(),
        )
    }

    /// Returns the formatting at a position, and the position at which that or its piece ends.
    pub fn format_at(&self, formats: &Formats<'a>, position: usize) -> (&'a [u8], usize) {
        let (piece, offset) = self.locate(position);
        let (format, end) = match formats
            .0
            .get(formats.0.partition_point(|own| own.0.end <= offset))
        {
            Some((range, format)) if range.start <= offset => (*format, range.end),
            Some((range, _)) => (&[][..], range.start),
            None => (&[][..], usize::MAX / 2),
        };
        let end = position + (end - offset).div_ceil(piece.size());
        (format, end.min(piece.positions.end).max(position + 1))
    }
}

impl Piece<'_> {
    fn size(&self) -> usize {
        1 + usize::from(self.is_wide)
    }
}

fn pieces<'a>(file: &'a WordFile) -> Vec<Piece<'a>> {
    let mut rest = file.table(Table::Pieces);
    // An East Asian Word 6 or 95 has two bytes for each character, in its own code page.
    let is_old_wide = file.main.u16_at(0x0a) & 0x1000 != 0 && file.is_old;
    if rest.is_empty() {
        let (start, end) = (file.main.size32_at(0x18), file.main.size32_at(0x1c));
        let length = file.section(Section::HeaderTextBoxes).end + 1;
        let is_wide = is_old_wide || !file.is_old && end.saturating_sub(start) >= 2 * (length - 1);
        return vec![Piece {
            positions: 0..length,
            offset: start,
            is_wide,
            changes: Vec::new().into(),
        }];
    }
    let mut changes = Vec::new();
    while rest.u8_at(0) == 1 {
        changes.push(rest.slice(3, rest.size16_at(1)));
        rest = rest.tail(3 + rest.size16_at(1));
    }
    let piece = |(positions, entry): (Range<usize>, &[u8])| {
        let (offset, change) = (entry.size32_at(2), entry.size16_at(6));
        let is_narrow = offset & IS_NARROW != 0;
        Piece {
            positions,
            offset: if is_narrow {
                (offset ^ IS_NARROW) / 2
            } else {
                offset
            },
            is_wide: if file.is_old { is_old_wide } else { !is_narrow },
            changes: match change & 1 {
                0 => super::properties::single(entry.u8_at(6) >> 1, entry.u8_at(7), file.is_old)
                    .into(),
                _ => changes.get(change >> 1).copied().unwrap_or_default().into(),
            },
        }
    };
    Plex::new(rest.slice(5, rest.size32_at(1)), 8)
        .spans()
        .map(piece)
        .collect()
}

impl<'a> Formats<'a> {
    fn read(file: &'a WordFile, table: Table) -> Self {
        let is_paragraphs = matches!(table, Table::ParagraphPages);
        let entries = Plex::new(file.table(table), if file.is_old { 2 } else { 4 }).spans();
        let number = |(_, entry): (_, &[u8])| {
            if file.is_old {
                entry.size16_at(0)
            } else {
                entry.size32_at(0) & 0x3f_ffff
            }
        };
        let mut pages: Vec<_> = entries.map(number).collect();
        if file.is_old {
            // Word 6 may list only the first pages. The others follow them.
            let at = 0x18a + 2 * usize::from(is_paragraphs);
            let next = pages
                .last()
                .map_or(file.main.size16_at(at), |last| last + 1);
            let missing = file.main.size16_at(at + 4).saturating_sub(pages.len());
            pages.extend(next..next + missing);
        }
        pages.sort_unstable();
        pages.dedup();
        let entry_bytes = match (is_paragraphs, file.is_old) {
            (false, _) => 1,
            (true, true) => 7,
            (true, false) => 13,
        };
        let mut formats = Vec::new();
        for page in pages
            .into_iter()
            .map(|number| file.main.slice(number * PAGE_BYTES, PAGE_BYTES))
        {
            let list = page.slice(0, 4 + page.size8_at(PAGE_BYTES - 1) * (4 + entry_bytes));
            for (range, entry) in Plex::new(list, entry_bytes)
                .spans()
                .filter(|own| !own.0.is_empty())
            {
                let own = if entry.u8_at(0) == 0 {
                    &[]
                } else {
                    page.tail(2 * entry.size8_at(0))
                };
                let format = match (is_paragraphs, own.size8_at(0)) {
                    (false, length) => own.slice(1, length),
                    (true, words) if file.is_old => own.slice(1, 2 * words),
                    (true, 0) => own.slice(2, 2 * own.size8_at(1)),
                    (true, words) => own.slice(1, 2 * words - 1),
                };
                formats.push((range, format));
            }
        }
        formats.sort_by_key(|(range, _)| range.start);
        Self(formats)
    }
}
