//! Reads a DOCX document.

mod alt_chunk;
mod blocks;
mod numbering;
mod runs;
mod styles;

use std::collections::{BTreeMap, HashSet};

use self::styles::Styles;
use super::part::Part;
use crate::{
    office::{
        appendix::Appendix,
        model::{Block, NoteKind, Style, labelled},
        text::{lists::Lists, numerals::Numerals, story::Story},
    },
    package::extension,
    xml::Element,
};

const NOTE_PARTS: [(&str, NoteKind); 3] = [
    ("footnotes", NoteKind::Footnote),
    ("endnotes", NoteKind::Endnote),
    ("comments", NoteKind::Comment),
];

/// What the stories of one document share.
struct Document<'a> {
    styles: Styles<'a>,
    lists: Lists,
    /// The notes and comments to which nothing has referred yet, by their kind and their id.
    notes: BTreeMap<(NoteKind, String), Vec<Block>>,
}

/// Reads the content of one part into a story.
struct StoryReader<'a, 'd> {
    part: &'a Part<'a>,
    document: &'a mut Document<'d>,
    appendix: &'a mut Appendix,
    story: Story,
    /// Whether a tracked change deletes the current content.
    is_deleted: bool,
}

pub fn read(main: &Part, root: &Element, appendix: &mut Appendix) -> Vec<Block> {
    let style_list = main.optional_xml("styles");
    let styles = Styles::new(&style_list);
    let mut document = Document {
        lists: numbering::read(&main.optional_xml("numbering"), &styles),
        styles,
        notes: BTreeMap::new(),
    };
    for (name, kind) in [
        ("footnotePr", NoteKind::Footnote),
        ("endnotePr", NoteKind::Endnote),
    ] {
        let setting = |setting| {
            root.find_all(name)
                .map(|own| own.get(setting))
                .find(|own| own.exists())
        };
        let numerals = setting("numFmt").and_then(|own| own.attribute("val"));
        let start = setting("numStart").and_then(|own| own.number("val"));
        appendix
            .note_labels
            .set_format(kind, numerals.map(Numerals::of_word_name), start);
    }
    // Word counts the paragraphs outside the body apart from those in it.
    let unused_lists = document.lists.by_id.clone();
    for (relationship, kind) in NOTE_PARTS {
        for part in main
            .related(relationship)
            .filter(|own| own.package.has(&own.path))
        {
            document.read_notes(&part, kind, appendix);
        }
    }
    document.lists = Lists::default();
    document.lists.by_id = unused_lists;
    let body = document.read_story(main, root, Story::default(), appendix);

    let references = root
        .descendants()
        .filter(|own| matches!(own.name(), "headerReference" | "footerReference"));
    let mut seen = HashSet::new();
    let in_order = references.filter_map(|own| main.follow(own, "id"));
    let unread = main.package.unread_parts();
    let is_running = |path: &&String| {
        ["word/header", "word/footer"]
            .iter()
            .any(|own| path.starts_with(own))
            && extension(path) == "xml"
    };
    let others = unread
        .iter()
        .filter(is_running)
        .map(|path| Part::open(main.package, path));
    for part in in_order.chain(others) {
        if seen.insert(part.path.clone()) {
            let blocks = document.read_story(&part, &part.xml(), Story::running(), appendix);
            appendix.running_text.extend(blocks);
        }
    }
    for ((kind, _), blocks) in document.notes {
        match kind {
            NoteKind::Comment => appendix.unanchored_comments.extend(blocks),
            _ => appendix.unanchored.extend(blocks),
        }
    }
    body
}

impl Document<'_> {
    fn read_story(
        &mut self,
        part: &Part,
        root: &Element,
        story: Story,
        appendix: &mut Appendix,
    ) -> Vec<Block> {
        // This is SmartArt as it is drawn.
        part.account_for(&["diagramDrawing"]);
        let mut reader = StoryReader {
            part,
            document: self,
            appendix,
            story,
            is_deleted: false,
        };
        reader.children(root, Style::default());
        reader.story.finish()
    }

    fn read_notes(&mut self, part: &Part, kind: NoteKind, appendix: &mut Appendix) {
        for note in part.xml().children() {
            // The other types are the rules above the notes.
            if note.attribute("type").is_none_or(|own| own == "normal") {
                let blocks = self.read_story(part, note, Story::default(), appendix);
                let id = note.attribute("id").unwrap_or_default().to_owned();
                let blocks = labelled(note.attribute("author").unwrap_or(""), blocks);
                self.notes.entry((kind, id)).or_default().extend(blocks);
            }
        }
    }
}

/// Returns the value of a setting such as `<w:pStyle w:val="Title"/>`.
fn value<'a>(properties: &'a Element, name: &str) -> Option<&'a str> {
    properties.get(name).attribute("val")
}

/// Returns a setting that is on unless it says otherwise, or `None` if it is absent.
fn switch(properties: &Element, name: &str) -> Option<bool> {
    let setting = Some(properties.get(name)).filter(|own| own.exists())?;
    Some(setting.flag("val").unwrap_or(true))
}
