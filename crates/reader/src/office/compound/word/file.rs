//! The streams of a DOC file, and the header that says where its tables are.

use encoding_rs::{Encoding, UTF_16LE, WINDOWS_1252};
use reader_protocol::FileProblem;

use crate::{
    bytes::{Bytes, encoding_of_charset, encoding_of_code_page},
    office::compound::Storage,
    symbols::SymbolFont,
};

/// The tables, by their place in the header.
#[derive(Clone, Copy)]
pub enum Table {
    Styles = 1,
    FootnoteReferences = 2,
    FootnoteTexts = 3,
    CommentReferences = 4,
    CommentTexts = 5,
    CharacterPages = 12,
    ParagraphPages = 13,
    Fonts = 15,
    Settings = 31,
    Pieces = 33,
    CommentAuthors = 36,
    BodyShapes = 40,
    HeaderShapes = 41,
    EndnoteReferences = 46,
    EndnoteTexts = 47,
    Drawings = 50,
    BodyTextBoxes = 56,
    HeaderTextBoxes = 58,
    Lists = 73,
    ListInstances = 74,
}

/// The parts of the text, in the order in which they follow each other.
#[derive(Clone, Copy)]
pub enum Section {
    Body = 0,
    Footnotes = 1,
    Headers = 2,
    Comments = 4,
    Endnotes = 5,
    BodyTextBoxes = 6,
    HeaderTextBoxes = 7,
}

pub struct WordFile<'a> {
    pub main: &'a [u8],
    tables: Vec<u8>,
    pub data: Vec<u8>,
    /// Whether the file is of Word 6 or 95, which have one stream, narrower fields and no Unicode.
    pub is_old: bool,
}

pub struct Font {
    pub symbols: Option<SymbolFont>,
    pub encoding: Option<&'static Encoding>,
}

/// A list of positions, and an entry for each span between two of them.
#[derive(Clone, Copy)]
pub struct Plex<'a> {
    bytes: &'a [u8],
    entry_bytes: usize,
}

impl<'a> Plex<'a> {
    pub fn new(bytes: &'a [u8], entry_bytes: usize) -> Self {
        Self { bytes, entry_bytes }
    }

    pub fn spans(self) -> impl Iterator<Item = (std::ops::Range<usize>, &'a [u8])> {
        let count = self.bytes.len().saturating_sub(4) / (4 + self.entry_bytes);
        (0..count).map(move |index| {
            let span = self.bytes.size32_at(4 * index)..self.bytes.size32_at(4 * index + 4);
            (
                span,
                self.bytes
                    .slice(4 * count + 4 + index * self.entry_bytes, self.entry_bytes),
            )
        })
    }
}

impl<'a> WordFile<'a> {
    pub fn open(storage: Storage, main: &'a [u8]) -> Result<Self, FileProblem> {
        if main.u8_at(1) != 0xa5 && main.u8_at(1) != 0xa6 && main.u8_at(1) != 0x80 {
            return Err(FileProblem::broken("its text has no header"));
        }
        let flags = main.u16_at(0x0a);
        if flags & 0x100 != 0 {
            return Err(FileProblem::Encrypted);
        }
        let is_old = main.u16_at(2) < 106;
        let tables = if is_old {
            Some(Vec::new())
        } else {
            storage.stream(if flags & 0x200 == 0 {
                "0Table"
            } else {
                "1Table"
            })
        };
        Ok(Self {
            main,
            tables: tables.ok_or_else(|| FileProblem::broken("its table stream is missing"))?,
            data: storage.stream("Data").unwrap_or_default(),
            is_old,
        })
    }

    /// Returns the table stream from the start of a table on, and the table's length.
    pub fn table_onwards(&self, table: Table) -> (&[u8], usize) {
        let index = table as usize;
        let (stream, at) = match (self.is_old, index) {
            (false, _) => (&self.tables[..], 0x9a + 8 * index),
            (true, ..38) => (self.main, 0x58 + 8 * index),
            (true, 46 | 47 | 56 | 58) => (self.main, 0x192 + 8 * (index - 38)),
            (true, _) => return (&[], 0),
        };
        (
            stream.tail(self.main.size32_at(at)),
            self.main.size32_at(at + 4),
        )
    }

    pub fn table(&self, table: Table) -> &[u8] {
        let (bytes, length) = self.table_onwards(table);
        bytes.slice(0, length)
    }

    /// Returns the positions of a section's characters.
    pub fn section(&self, section: Section) -> std::ops::Range<usize> {
        let length = |index: usize| {
            self.main
                .size32_at(if self.is_old { 0x34 } else { 0x4c } + 4 * index)
        };
        let start = (0..section as usize).map(length).sum();
        start..start + length(section as usize)
    }

    /// Returns the encoding of text that is stored as single bytes.
    pub fn encoding(&self) -> &'static Encoding {
        let language = self.main.u16_at(6);
        let code_page = match language & 0x3ff {
            _ if !self.is_old => 1252,
            _ if self.main.u16_at(0x14) == 256 => 10000,
            0x01 | 0x29 => 1256,
            0x02 | 0x19 | 0x22 | 0x23 => 1251,
            0x04 if matches!(language, 0x0404 | 0x0c04) => 950,
            0x04 => 936,
            0x05 | 0x0e | 0x15 | 0x18 | 0x1a | 0x1b | 0x24 => 1250,
            0x08 => 1253,
            0x0d => 1255,
            0x11 => 932,
            0x12 => 949,
            0x1e => 874,
            0x1f => 1254,
            0x25..=0x27 => 1257,
            _ => 1252,
        };
        encoding_of_code_page(code_page)
    }

    pub fn fonts(&self) -> Vec<Font> {
        let mut rest = self
            .table(Table::Fonts)
            .tail(if self.is_old { 2 } else { 4 });
        let mut fonts = Vec::new();
        while !rest.is_empty() {
            let font = rest.slice(1, rest.size8_at(0));
            let name = if self.is_old {
                font.tail(5).decode_to_null(WINDOWS_1252)
            } else {
                font.tail(39).decode_to_null(UTF_16LE)
            };
            fonts.push(Font {
                symbols: SymbolFont::named(&name),
                encoding: encoding_of_charset(font.u8_at(3)).filter(|_| self.is_old),
            });
            rest = rest.tail(1 + font.len());
        }
        fonts
    }
}

/// Reads a string of UTF-16 that starts with its length, and moves past it.
pub fn take_string(rest: &mut &[u8]) -> String {
    let (own, after) = rest.split_at(rest.len().min(2 + 2 * rest.size16_at(0)));
    *rest = after;
    own.tail(2).utf16()
}
