//! Reads a PPT presentation.

mod shapes;
mod text;
mod text_properties;

use std::collections::{HashMap, HashSet};

use encoding_rs::UTF_16LE;
use reader_protocol::{Caveat, FileProblem};

use self::{shapes::SlideReader, text::TextBox};
use super::{
    Storage,
    office_art::{self, PICTURE_ENTRY, Pictures, Record},
};
use crate::{
    bytes::Bytes,
    office::{
        appendix::Appendix,
        embedded,
        model::{Block, labelled},
        slide::Slide,
        text::fields::with_fragment,
    },
    symbols::SymbolFont,
};

const DOCUMENT: u16 = 0x03e8;
const SLIDE_SETTINGS: u16 = 0x03ef;
const SLIDE_ENTRY: u16 = 0x03f3;
const SHOW_SETTINGS: u16 = 0x03f9;
const MACRO_SETTINGS: u16 = 0x0400;
const SOUND: u16 = 0x07e6;
const FONT: u16 = 0x0fb7;
const STRING: u16 = 0x0fba;
const OBJECT: u16 = 0x0fc3;
const LINK_ID: u16 = 0x0fd3;
const LINK: u16 = 0x0fd7;
const HEADERS: u16 = 0x0fd9;
const HEADER_SETTINGS: u16 = 0x0fda;
const SLIDE_LIST: u16 = 0x0ff0;
const EDIT: u16 = 0x0ff5;
const VIDEO: u16 = 0x1003;
const COMMENT: u16 = 0x2ee0;

struct Presentation<'a> {
    stream: &'a [u8],
    /// The offset of the latest version of each slide or other top-level record, by its number.
    offsets: HashMap<usize, usize>,
    document: Record<'a>,
    fonts: Vec<Option<SymbolFont>>,
    links: HashMap<u32, std::rc::Rc<str>>,
}

/// A slide, a master or a page of notes.
struct Page<'a> {
    id: u32,
    record: Option<Record<'a>>,
    /// The text of the placeholders, which the list of slides holds for the outline view.
    outline: Vec<TextBox<'a>>,
}

pub fn read(
    storage: Storage,
    stream: &[u8],
    appendix: &mut Appendix,
) -> Result<Vec<Block>, FileProblem> {
    if storage.has("PersistentStorage Directory") {
        return Err(FileProblem::OldFormat {
            program: "PowerPoint 95".into(),
        });
    }
    let user = storage.stream("Current User").unwrap_or_default();
    let presentation = Presentation::open(stream, user.size32_at(16))?;
    let picture_stream = storage.stream("Pictures").unwrap_or_default();
    let mut pictures = Pictures::new(
        presentation.document.find_all(PICTURE_ENTRY),
        &picture_stream,
    );
    let [slides, masters, notes] = [0, 1, 2].map(|list| presentation.pages(list));
    let master_of = |page: &Page| {
        let id = page.record?.get(SLIDE_SETTINGS).body.u32_at(12);
        masters.iter().find(|master| master.id == id)
    };
    let mut shown_masters = HashSet::new();
    let mut blocks = Vec::new();
    for (page, number) in slides.iter().zip(1..) {
        // A title master takes its text styles from the main one.
        let master = master_of(page);
        let styles = master
            .and_then(master_of)
            .or(master)
            .and_then(|own| own.record)
            .unwrap_or_default();
        let record = page.record.unwrap_or_default();
        let mut reader = SlideReader {
            presentation: &presentation,
            pictures: &mut pictures,
            styles,
            appendix,
        };
        let mut slide = reader.read(page);
        let settings = record.get(SLIDE_SETTINGS).body;
        if let Some(own) = notes
            .iter()
            .find(|own| own.id == settings.u32_at(16) && own.id != 0)
        {
            reader.styles = Record::default();
            let page = reader.read(own);
            slide.notes = [page.title, page.body].concat();
        }
        if let Some(master) =
            master.filter(|own| settings.u8_at(20) & 1 != 0 && shown_masters.insert(own.id))
        {
            reader.read_fixed_text(master);
        }
        add_annotations(record, &mut slide, appendix);
        blocks.extend(slide.into_blocks(number));
    }
    read_headers(presentation.document, appendix);
    presentation.read_objects(appendix);
    Ok(blocks)
}

/// Returns the string that has this instance number in a container.
fn string(container: Record, instance: u16) -> String {
    let own = container.all(STRING).find(|own| own.instance == instance);
    own.unwrap_or_default().body.decode_to_null(UTF_16LE)
}

fn add_annotations(record: Record, slide: &mut Slide, appendix: &mut Appendix) {
    slide.is_hidden = record.get(SHOW_SETTINGS).body.u8_at(10) & 4 != 0;
    for comment in record.find_all(COMMENT) {
        slide.comments.extend(labelled(
            &string(comment, 0),
            vec![Block::plain(&string(comment, 1))],
        ));
    }
    read_headers(record, appendix);
}

fn read_headers(owner: Record, appendix: &mut Appendix) {
    for headers in owner.all(HEADERS) {
        let flags = headers.get(HEADER_SETTINGS).body.u16_at(2);
        // These are a fixed date, the header and the footer, each with the flags that show it.
        let shown = [(0, 0x05), (1, 0x10), (2, 0x20)]
            .into_iter()
            .filter(|(_, own)| flags & own == *own);
        appendix
            .running_text
            .extend(shown.map(|(instance, _)| Block::plain(&string(headers, instance))));
    }
}

impl<'a> Presentation<'a> {
    /// Each save may append the records that changed, so the edits are read from the last one back.
    fn open(stream: &'a [u8], last_edit: usize) -> Result<Self, FileProblem> {
        let edit_at = |offset| Record::at(stream, offset).filter(|own| own.kind == EDIT);
        let last = edit_at(last_edit).or_else(|| {
            office_art::records(stream)
                .filter(|own| own.kind == EDIT)
                .last()
        });
        let last = last.ok_or_else(|| FileProblem::broken("its list of slides is missing"))?;
        if last.body.len() >= 32 {
            return Err(FileProblem::Encrypted);
        }
        let mut seen = HashSet::new();
        let earlier = |edit: &Record| {
            Some(edit.body.size32_at(8))
                .filter(|own| seen.insert(*own))
                .and_then(edit_at)
        };
        let mut offsets = HashMap::new();
        for edit in std::iter::successors(Some(last), earlier) {
            let mut directory = Record::at(stream, edit.body.size32_at(12))
                .unwrap_or_default()
                .body;
            while !directory.is_empty() {
                let (first, count) = (
                    directory.size32_at(0) & 0xf_ffff,
                    directory.size32_at(0) >> 20,
                );
                for (offset, number) in directory.slice(4, 4 * count).chunks(4).zip(first..) {
                    offsets.entry(number).or_insert(offset.size32_at(0));
                }
                directory = directory.tail(4 + 4 * count);
            }
        }
        let document = offsets
            .get(&last.body.size32_at(16))
            .and_then(|offset| Record::at(stream, *offset));
        let document = document.filter(|own| own.kind == DOCUMENT);
        let document =
            document.ok_or_else(|| FileProblem::broken("its list of slides is missing"))?;
        let font = |own: Record| SymbolFont::named(&own.body.slice(0, 64).decode_to_null(UTF_16LE));
        let link = |own: Record| {
            let url = Some(string(own, 1)).filter(|url| !url.is_empty())?;
            Some((
                own.get(LINK_ID).body.u32_at(0),
                with_fragment(&url, Some(&string(own, 3))),
            ))
        };
        Ok(Self {
            stream,
            offsets,
            document,
            fonts: document.find_all(FONT).into_iter().map(font).collect(),
            links: document
                .find_all(LINK)
                .into_iter()
                .filter_map(link)
                .collect(),
        })
    }

    fn record(&self, number: usize) -> Option<Record<'a>> {
        Record::at(self.stream, *self.offsets.get(&number)?)
    }

    fn pages(&self, list: u16) -> Vec<Page<'a>> {
        let lists = self
            .document
            .all(SLIDE_LIST)
            .filter(|own| own.instance == list);
        let records: Vec<_> = lists.flat_map(Record::children).collect();
        let mut numbering = text::outline_numbering(self.document);
        let page = |own: &[Record<'a>]| {
            let id = own[0].body.u32_at(12);
            let mut outline = TextBox::all(&own[1..]);
            for (text, index) in outline.iter_mut().zip(0..) {
                text.numbering = numbering.remove(&(id, index)).unwrap_or_default();
            }
            Page {
                id,
                record: self.record(own[0].body.size32_at(0)),
                outline,
            }
        };
        let entries = records.chunk_by(|_, next| next.kind != SLIDE_ENTRY);
        entries
            .filter(|own| own[0].kind == SLIDE_ENTRY)
            .map(page)
            .collect()
    }

    fn read_objects(&self, appendix: &mut Appendix) {
        for object in self.document.find_all(OBJECT) {
            match self.record(object.body.size32_at(16)) {
                Some(stored) if stored.instance == 1 => embedded::file(
                    "object",
                    &office_art::inflate(stored.body.tail(4)),
                    appendix,
                ),
                Some(stored) => embedded::file("object", stored.body, appendix),
                None => {}
            }
        }
        for media in [SOUND, VIDEO]
            .into_iter()
            .flat_map(|kind| self.document.find_all(kind))
        {
            appendix.note_unread_file(crate::package::file_name(&string(media, 0)));
        }
        if self
            .document
            .find_all(MACRO_SETTINGS)
            .iter()
            .any(|own| own.body.u32_at(4) != 0)
        {
            appendix.note(Caveat::Macros);
        }
    }
}
