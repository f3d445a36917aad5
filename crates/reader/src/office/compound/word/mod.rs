//! Reads a DOC document, of Word 6 or later.

mod anchors;
mod file;
mod lists;
mod properties;
mod story;
mod styles;
mod text;

use reader_protocol::FileProblem;

use self::{
    anchors::Anchors,
    file::{Font, Section, Table, WordFile},
    styles::Styles,
    text::Text,
};
use super::Storage;
use crate::bytes::Bytes;
use crate::office::{
    appendix::Appendix,
    model::{Block, NoteKind},
    text::{lists::Lists, numerals::Numerals, story::Story},
};

struct Document<'a> {
    file: &'a WordFile<'a>,
    text: &'a Text<'a>,
    styles: Styles<'a>,
    fonts: Vec<Font>,
    lists: Lists,
    anchors: Anchors<'a>,
    /// The number of stories around the one that is being read.
    nesting: usize,
    appendix: &'a mut Appendix,
}

pub fn read(
    storage: Storage,
    main: &[u8],
    appendix: &mut Appendix,
) -> Result<Vec<Block>, FileProblem> {
    let file = WordFile::open(storage, main)?;
    let text = Text::read(&file);
    if text.is_cut_short {
        appendix.note_damage();
    }
    read_note_formats(file.table(Table::Settings), appendix);
    let fonts = file.fonts();
    let mut document = Document {
        file: &file,
        text: &text,
        styles: Styles::read(&file),
        lists: lists::read(&file, &fonts),
        fonts,
        anchors: Anchors::read(&file),
        nesting: 0,
        appendix,
    };
    let body = document.story(file.section(Section::Body), Story::default());
    let headers = document.story(file.section(Section::Headers), Story::running());
    document.appendix.running_text.extend(headers);
    for positions in document.anchors.take_unplaced() {
        let blocks = document.story(positions, Story::default());
        document.appendix.unanchored.extend(blocks);
    }
    Ok(body)
}

/// A first number is above two bits of flags. Word 97 added the styles at the end of the settings.
fn read_note_formats(settings: &[u8], appendix: &mut Appendix) {
    for (kind, start_at, style_at) in [(NoteKind::Footnote, 2, 492), (NoteKind::Endnote, 52, 494)] {
        let numerals = settings.get(style_at).copied().map(Numerals::of_word_code);
        let start = settings.u16_at(start_at) >> 2;
        appendix
            .note_labels
            .set_format(kind, numerals, Some(start.into()));
    }
}
