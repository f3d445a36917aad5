//! Reads a range of a DOC file's text as paragraphs and tables.

use std::ops::Range;

use encoding_rs::WINDOWS_1252;
use reader_protocol::Caveat;

use super::{
    Document,
    anchors::shape_id,
    file::take_string,
    properties::{CharacterFormat, ParagraphFormat},
};
use crate::{
    bytes::Bytes,
    office::{
        compound::office_art::{self, PICTURE_ENTRY, Pictures, Record, SHAPE},
        model::{Block, Inline, ListMarker, Role, Style, labelled},
        text::{flat_tables::FlatTables, story::Story},
    },
    symbols,
};

const PICTURE: u16 = 0x01;
const CELL_END: u16 = 0x07;
const DRAWING: u16 = 0x08;
const TAB: u16 = 0x09;
const LINE_BREAK: u16 = 0x0b;
/// This is a page break, or the end of a section and of its last paragraph.
const PAGE_BREAK: u16 = 0x0c;
const PARAGRAPH_END: u16 = 0x0d;
const COLUMN_BREAK: u16 = 0x0e;
const FIELD_START: u16 = 0x13;
const FIELD_SEPARATOR: u16 = 0x14;
const FIELD_END: u16 = 0x15;
const FIXED_HYPHEN: u16 = 0x1e;

/// The list that stands for numbering in the form of Word 6.
const OLD_LIST: u16 = 2047;
const OLD_BULLET: u8 = 11;
const MAX_NESTING: usize = 16;

impl Document<'_> {
    pub(super) fn story(&mut self, positions: Range<usize>, mut story: Story) -> Vec<Block> {
        let text = self.text;
        let end = positions.end.min(text.units.len());
        let mut tables = FlatTables::default();
        let mut start = positions.start;
        self.nesting += 1;
        while start < end {
            let ends_paragraph = |at: &usize| match text.units[*at] {
                PAGE_BREAK => text.format_at(&text.paragraphs, *at).1 == at + 1,
                unit => matches!(unit, PARAGRAPH_END | CELL_END),
            };
            let last = (start..end).find(ends_paragraph).unwrap_or(end - 1);
            let (mut format, base) = self
                .styles
                .paragraph(text.format_at(&text.paragraphs, last).0);
            format.apply(&text.locate(last).0.changes, self.file);
            let mark = self.characters(start..last + 1, base, &mut story);
            start = last + 1;

            let ends_cell = text.units[last] == CELL_END || format.ends_inner_cell;
            let depth = format
                .table_depth
                .max((ends_cell || format.ends_row).into());
            if format.ends_row {
                tables.push(depth, story.take_blocks());
                tables.end_row(format.edges);
            } else if ends_cell || story.ends_at(mark) {
                let is_counted =
                    story.has_content() || mark.is_shown() && text.units[last] != PAGE_BREAK;
                story.end_paragraph(
                    format.role,
                    is_counted.then(|| self.marker(&format)).flatten(),
                );
                tables.push(depth, story.take_blocks());
                if ends_cell {
                    tables.end_cell();
                }
            }
        }
        self.nesting -= 1;
        tables.finish(story.finish())
    }

    fn marker(&mut self, format: &ParagraphFormat) -> Option<ListMarker> {
        let is_old = self.file.is_old || format.list == OLD_LIST;
        match format.old_list_level {
            _ if !is_old => {
                self.lists
                    .advance(format.list.into(), format.list_level, self.appendix)
            }
            0 | 12 if self.file.is_old => None,
            level => {
                if level != OLD_BULLET {
                    self.appendix.note(Caveat::OldNumbering);
                }
                Some(ListMarker {
                    level: 0,
                    label: String::new(),
                })
            }
        }
    }

    /// Reads the characters of a paragraph, and returns the style of the last.
    fn characters(
        &mut self,
        positions: Range<usize>,
        base: CharacterFormat,
        story: &mut Story,
    ) -> Style {
        let text = self.text;
        let mut format = base;
        let mut at = positions.start;
        while at < positions.end {
            let (piece, _) = text.locate(at);
            let (list, end) = text.format_at(&text.characters, at);
            format = self.styles.characters(base, list);
            format.apply(&piece.changes, self.file.is_old);
            let units = &text.units[at..end.min(positions.end)];
            let is_control = |unit: &u16| *unit < 0x20 && *unit != TAB;
            for own in units.chunk_by(|one, next| !is_control(one) && !is_control(next)) {
                if is_control(&own[0]) {
                    self.control(own[0], at, format, story);
                } else {
                    self.words(own, piece.is_wide, format, story);
                }
                // An author may give a note any character as its mark.
                while let Some((&reference, _)) =
                    self.anchors.notes.range(at..at + own.len()).next()
                {
                    self.note(reference, format.style, story);
                }
                at += own.len();
            }
        }
        format.style
    }

    fn words(&self, units: &[u16], is_wide: bool, format: CharacterFormat, story: &mut Story) {
        let mut style = format.style;
        if let Some((font, code)) = format
            .symbol
            .filter(|_| format.is_special || units.iter().all(|unit| *unit == 0x28))
        {
            let symbol = symbols::character(
                self.fonts.get(font).and_then(|own| own.symbols),
                code.into(),
            );
            return story.text(&symbol.repeat(units.len()), style);
        }
        let font = self.fonts.get(format.font);
        style.font = font.and_then(|own| own.symbols);
        if is_wide && !self.file.is_old {
            return story.text(&String::from_utf16_lossy(units), style);
        }

        let own = style
            .font
            .map(|_| WINDOWS_1252)
            .or(font.and_then(|own| own.encoding));
        // The font of a run is that for its Latin letters.
        let mut all = self.fonts.iter().filter_map(|own| own.encoding);
        let east_asian = all.find(|own| !own.is_single_byte()).filter(|_| is_wide);
        let encoding = own.or(east_asian).unwrap_or(self.file.encoding());
        // Among characters of two bytes, these single ones are Western quotes and dashes.
        let is_western = |unit: &u16| is_wide && (0x80..0xa0).contains(unit);
        for run in units.chunk_by(|one, next| is_western(one) == is_western(next)) {
            let bytes: Vec<_> = run
                .iter()
                .flat_map(|unit| unit.to_be_bytes())
                .filter(|byte| *byte != 0)
                .collect();
            story.text(
                &bytes.decode(if is_western(&run[0]) {
                    WINDOWS_1252
                } else {
                    encoding
                }),
                style,
            );
        }
    }

    fn control(&mut self, unit: u16, at: usize, format: CharacterFormat, story: &mut Story) {
        let style = format.style;
        match unit {
            LINE_BREAK | PAGE_BREAK | COLUMN_BREAK => story.text("\n", style),
            FIXED_HYPHEN => story.text("-", style),
            FIELD_START => story.begin_field(style),
            FIELD_SEPARATOR => story.separate_field(),
            FIELD_END => story.end_field(),
            PICTURE => {
                let data = if self.file.is_old {
                    self.file.main
                } else {
                    &self.file.data
                };
                let data = format
                    .data_offset
                    .map_or(&[][..], |offset| data.tail(offset));
                let data = data.slice(0, data.size32_at(0));
                if story.is_in_instruction() {
                    if let Some(value) = form_value(data.tail(data.size16_at(4))) {
                        story.set_field_value(&value);
                    }
                } else if style.is_shown() {
                    story.graphics(picture(data));
                }
            }
            DRAWING => {
                for shape in self.anchors.drawings.remove(&at).unwrap_or_default() {
                    let blocks = self.shape(shape, story.is_running);
                    story.anchored_graphics(blocks, style);
                }
            }
            _ => {}
        }
    }

    fn note(&mut self, reference: usize, style: Style, story: &mut Story) {
        match self.anchors.notes.remove(&reference) {
            Some(note) if self.nesting < MAX_NESTING => {
                let blocks = self.story(note.positions, Story::default());
                story.note(note.kind, labelled(&note.author, blocks), style);
            }
            _ => self.appendix.note_damage(),
        }
    }

    fn shape(&mut self, shape: Record, is_running: bool) -> Vec<Block> {
        let mut blocks = self.anchors.pictures.blocks_of(shape);
        if self.nesting < MAX_NESTING
            && let Some(positions) = self.anchors.text_boxes.remove(&shape_id(shape))
        {
            blocks.extend(self.story(
                positions,
                if is_running {
                    Story::running()
                } else {
                    Story::default()
                },
            ));
        }
        blocks
    }
}

/// Reads a picture that stands in the text. After its header come its shape and its bytes.
fn picture(data: &[u8]) -> Vec<Block> {
    let mut art = data.tail(data.size16_at(4));
    match data.u16_at(6) {
        100 => {}
        102 => art = art.tail(1 + art.size8_at(0)),
        _ => {
            let mut blocks = vec![Block::of_inlines(Role::Body, vec![Inline::picture("")])];
            blocks.extend(crate::office::metafile::text_blocks(art));
            return blocks;
        }
    }
    let entries = office_art::records(art).filter(|own| own.kind == PICTURE_ENTRY);
    let shape = office_art::records(art).find(|own| own.kind == SHAPE);
    Pictures::new(entries.collect(), &[]).blocks_of(shape.unwrap_or_default())
}

/// Returns the state of a form's check box, or the chosen entry of its drop-down list.
fn form_value(settings: &[u8]) -> Option<String> {
    /// The result is this until a person has changed the field.
    const UNCHANGED: usize = 25;
    let (kind, result) = (settings.size16_at(4) & 3, settings.size16_at(4) >> 2 & 0x1f);
    let skip_string = |rest: &mut &[u8]| {
        take_string(rest);
        *rest = &rest[rest.len().min(2)..];
    };
    let mut rest = Some(settings.tail(10)).filter(|_| settings.u32_at(0) == u32::MAX)?;
    skip_string(&mut rest);
    let result = if result == UNCHANGED {
        rest.size16_at(0)
    } else {
        result
    };
    rest = rest.tail(2);
    match kind {
        1 => Some(symbols::check_box(result != 0).into()),
        2 => {
            // These are the format, two texts of help and two macros.
            (0..5).for_each(|_| skip_string(&mut rest));
            let count = rest.size16_at(2);
            rest = rest.tail(6);
            let mut entries = (0..count).map(|_| take_string(&mut rest));
            entries.by_ref().take(result).for_each(drop);
            entries.next()
        }
        _ => None,
    }
}
