//! Reads OfficeArt, the tree of records in which DOC, XLS and PPT store their shapes and pictures.
//! All other records of a PPT file have the same form.

use std::io::Read;

use encoding_rs::UTF_16LE;
use flate2::read::ZlibDecoder;

use crate::{
    bytes::Bytes,
    office::{
        metafile,
        model::{Block, Inline, Role},
    },
};

pub const GROUP: u16 = 0xf003;
pub const SHAPE: u16 = 0xf004;
pub const PICTURE_ENTRY: u16 = 0xf007;
pub const SHAPE_ID: u16 = 0xf00a;
pub const CLIENT_ANCHOR: u16 = 0xf010;
const PROPERTY_TABLES: [u16; 3] = [0xf00b, 0xf121, 0xf122];
const METAFILES: [u16; 2] = [0xf01a, 0xf01b];
/// PowerPoint keeps newer records in this one, which it does not mark as a container.
const TAG_DATA: u16 = 0x138b;

const WORD_ART: u16 = 0x00c0;
const PICTURE: u16 = 0x0104;
const FILL_TYPE: u16 = 0x0180;
const FILL_PICTURE: u16 = 0x0186;
const DESCRIPTION: u16 = 0x0381;

const MAX_INFLATED_BYTES: u64 = 128 << 20;

#[derive(Clone, Copy, Default)]
pub struct Record<'a> {
    pub kind: u16,
    pub instance: u16,
    is_container: bool,
    pub body: &'a [u8],
}

/// Returns the records that follow each other in some bytes.
pub fn records(mut bytes: &[u8]) -> impl Iterator<Item = Record<'_>> + Clone {
    std::iter::from_fn(move || {
        let record = Record::at(bytes, 0)?;
        bytes = bytes.tail(8 + record.body.len());
        Some(record)
    })
}

impl<'a> Record<'a> {
    pub fn at(stream: &'a [u8], offset: usize) -> Option<Self> {
        let head = stream.tail(offset).first_chunk::<8>()?;
        Some(Self {
            kind: head.u16_at(2),
            instance: head.u16_at(0) >> 4,
            is_container: head[0] & 0xf == 0xf || head.u16_at(2) == TAG_DATA,
            body: stream.slice(offset + 8, head.size32_at(4)),
        })
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        records(if self.is_container { self.body } else { &[] })
    }

    pub fn all(self, kind: u16) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |own| own.kind == kind)
    }

    /// Returns the first child of this kind, or else an empty record.
    pub fn get(self, kind: u16) -> Self {
        self.all(kind).next().unwrap_or_default()
    }

    /// Returns the records of this kind inside this one, and this one if it is of that kind.
    pub fn find_all(self, kind: u16) -> Vec<Self> {
        let mut found = Vec::from_iter((self.kind == kind).then_some(self));
        let mut open = vec![self.children()];
        while let Some(siblings) = open.last_mut() {
            match siblings.next() {
                Some(record) if record.kind == kind => found.push(record),
                Some(record) => open.push(record.children()),
                None => drop(open.pop()),
            }
        }
        found
    }

    /// Returns a shape's property as a number, and as the bytes that follow the table if it has any.
    pub fn property(self, id: u16) -> Option<(usize, &'a [u8])> {
        for table in self
            .children()
            .filter(|own| PROPERTY_TABLES.contains(&own.kind))
        {
            let entries = table.body.slice(0, 6 * usize::from(table.instance));
            let mut offset = entries.len();
            for entry in entries.chunks(6) {
                let length = if entry.u16_at(0) & 0x8000 == 0 {
                    0
                } else {
                    entry.size32_at(2)
                };
                if entry.u16_at(0) & 0x3fff == id {
                    return Some((entry.size32_at(2), table.body.slice(offset, length)));
                }
                offset += length;
            }
        }
        None
    }

    fn text_property(self, id: u16) -> String {
        self.property(id)
            .unwrap_or_default()
            .1
            .decode_to_null(UTF_16LE)
    }
}

/// The pictures of a file, which shapes name by their number.
#[derive(Default)]
pub struct Pictures<'a> {
    /// An entry is taken when its text has been given, so that a repeated logo gives it once.
    entries: Vec<Option<Record<'a>>>,
    /// The stream that holds the pictures which are not in their entries.
    stream: &'a [u8],
}

impl<'a> Pictures<'a> {
    pub fn new(entries: Vec<Record<'a>>, stream: &'a [u8]) -> Self {
        Self {
            entries: entries.into_iter().map(Some).collect(),
            stream,
        }
    }

    /// Returns what a shape shows besides its text box: WordArt, or a picture and the text in that.
    pub fn blocks_of(&mut self, shape: Record) -> Vec<Block> {
        let is_filled = shape.property(FILL_TYPE).is_some_and(|(kind, _)| kind == 3);
        let picture = shape
            .property(PICTURE)
            .or(shape.property(FILL_PICTURE).filter(|_| is_filled));
        let Some((number, _)) = picture else {
            let text = Some(shape.text_property(WORD_ART)).filter(|text| !text.is_empty());
            return text.iter().map(|text| Block::plain(text)).collect();
        };
        let mut blocks = vec![Block::of_inlines(
            Role::Body,
            vec![Inline::picture(&shape.text_property(DESCRIPTION))],
        )];
        // A picture in Word's text has one entry of its own, whatever its number says.
        let index = if self.entries.len() == 1 {
            0
        } else {
            number.wrapping_sub(1)
        };
        if let Some(entry) = self.entries.get_mut(index).and_then(Option::take) {
            blocks.extend(metafile::text_blocks(
                &self.metafile(entry).unwrap_or_default(),
            ));
        }
        blocks
    }

    fn metafile(&self, entry: Record) -> Option<Vec<u8>> {
        let inside = Record::at(entry.body, 36 + entry.body.size8_at(33));
        let picture = inside.or_else(|| Record::at(self.stream, entry.body.size32_at(28)))?;
        let header = picture
            .body
            .tail(if picture.instance & 1 == 0 { 16 } else { 32 });
        METAFILES
            .contains(&picture.kind)
            .then(|| match header.u8_at(32) {
                0 => inflate(header.tail(34)),
                _ => header.tail(34).to_vec(),
            })
    }
}

/// Returns as much as can be inflated. PowerPoint leaves out the end of the compressed stream.
pub fn inflate(compressed: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = ZlibDecoder::new(compressed)
        .take(MAX_INFLATED_BYTES)
        .read_to_end(&mut bytes);
    bytes
}
