//! Finds what hangs on a character of a DOC file: a note, a comment or a drawing with its text boxes.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use super::file::{Plex, Section, Table, WordFile, take_string};
use crate::{
    bytes::Bytes,
    office::{
        compound::office_art::{GROUP, PICTURE_ENTRY, Pictures, Record, SHAPE, SHAPE_ID},
        model::NoteKind,
    },
};

pub struct Note {
    pub kind: NoteKind,
    pub author: String,
    pub positions: Range<usize>,
}

/// Each item is taken when it is placed, so that what remains at the end has no place.
pub struct Anchors<'a> {
    /// The notes, by the position of their reference.
    pub notes: BTreeMap<usize, Note>,
    /// The shapes of each drawing, by the position of its anchor.
    pub drawings: HashMap<usize, Vec<Record<'a>>>,
    /// The positions of each text box, by the id of its shape.
    pub text_boxes: HashMap<u32, Range<usize>>,
    /// The text boxes whose shape is not known.
    loose: Vec<Range<usize>>,
    pub pictures: Pictures<'a>,
}

pub fn shape_id(shape: Record) -> u32 {
    shape.get(SHAPE_ID).body.u32_at(0)
}

/// Returns the spans of a table as positions within a section.
fn spans_in<'a>(
    file: &'a WordFile,
    table: Table,
    entry_bytes: usize,
    section: Section,
) -> impl Iterator<Item = (Range<usize>, &'a [u8])> {
    let Range { start, end } = file.section(section);
    let spans = Plex::new(file.table(table), entry_bytes).spans();
    spans.map(move |(span, entry)| (start + span.start..end.min(start + span.end), entry))
}

impl<'a> Anchors<'a> {
    pub fn read(file: &'a WordFile) -> Self {
        // The common settings come first, and then a drawing for the body and one for the headers.
        let table = file.table(Table::Drawings);
        let settings = Record::at(table, 0).unwrap_or_default();
        let mut at = 8 + settings.body.len();
        let mut shapes = HashMap::new();
        while let Some(drawing) = Record::at(table, at + 1) {
            at += 9 + drawing.body.len();
            for top in drawing.all(GROUP).flat_map(Record::children) {
                let members = top.find_all(SHAPE);
                shapes.insert(members.first().copied().map_or(0, shape_id), members);
            }
        }
        let mut anchors = Self {
            notes: read_notes(file),
            drawings: HashMap::new(),
            text_boxes: HashMap::new(),
            loose: Vec::new(),
            pictures: Pictures::new(settings.find_all(PICTURE_ENTRY), file.main),
        };
        for (table, section) in [
            (Table::BodyShapes, Section::Body),
            (Table::HeaderShapes, Section::Headers),
        ] {
            for (span, entry) in spans_in(file, table, 26, section) {
                anchors.drawings.insert(
                    span.start,
                    shapes.remove(&entry.u32_at(0)).unwrap_or_default(),
                );
            }
        }
        for (table, section) in [
            (Table::BodyTextBoxes, Section::BodyTextBoxes),
            (Table::HeaderTextBoxes, Section::HeaderTextBoxes),
        ] {
            if file.is_old || file.table(table).is_empty() {
                anchors.loose.push(file.section(section));
                continue;
            }
            // A box that was deleted keeps its entry, which is marked as free.
            for (span, entry) in
                spans_in(file, table, 22, section).filter(|(_, entry)| entry.u16_at(8) == 0)
            {
                anchors
                    .loose
                    .extend(anchors.text_boxes.insert(entry.u32_at(14), span));
            }
        }
        anchors
    }

    pub fn take_unplaced(&mut self) -> Vec<Range<usize>> {
        let notes = std::mem::take(&mut self.notes)
            .into_values()
            .map(|note| note.positions);
        let boxes = std::mem::take(&mut self.text_boxes).into_values();
        let mut all: Vec<_> = notes.chain(boxes).chain(self.loose.drain(..)).collect();
        all.sort_by_key(|positions| positions.start);
        all
    }
}

fn read_notes(file: &WordFile) -> BTreeMap<usize, Note> {
    let mut names = if file.is_old {
        &[]
    } else {
        file.table(Table::CommentAuthors)
    };
    let authors: Vec<_> =
        std::iter::from_fn(|| (!names.is_empty()).then(|| take_string(&mut names))).collect();
    let comment_bytes = if file.is_old { 20 } else { 30 };
    let kinds = [
        (
            NoteKind::Footnote,
            Table::FootnoteReferences,
            2,
            Table::FootnoteTexts,
            Section::Footnotes,
        ),
        (
            NoteKind::Endnote,
            Table::EndnoteReferences,
            2,
            Table::EndnoteTexts,
            Section::Endnotes,
        ),
        (
            NoteKind::Comment,
            Table::CommentReferences,
            comment_bytes,
            Table::CommentTexts,
            Section::Comments,
        ),
    ];
    let mut notes = BTreeMap::new();
    for (kind, references, entry_bytes, texts, section) in kinds {
        let references = Plex::new(file.table(references), entry_bytes).spans();
        for ((reference, entry), (positions, _)) in
            references.zip(spans_in(file, texts, 0, section))
        {
            let author = authors
                .get(entry.size16_at(20))
                .filter(|_| kind == NoteKind::Comment);
            notes.insert(
                reference.start,
                Note {
                    kind,
                    author: author.cloned().unwrap_or_default(),
                    positions,
                },
            );
        }
    }
    notes
}
