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
    file::{Font, Section, WordFile},
    styles::Styles,
    text::Text,
};
use super::Storage;
use crate::office::{
    appendix::Appendix,
    model::Block,
    text::{lists::Lists, story::Story},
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
