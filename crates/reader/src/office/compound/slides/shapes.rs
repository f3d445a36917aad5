//! Reads the shapes of a slide.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Page, Presentation, text::TextBox};
use crate::{
    bytes::Bytes,
    office::{
        appendix::Appendix,
        compound::office_art::{GROUP, Pictures, Record, SHAPE, SHAPE_ID},
        model::Block,
        slide::Slide,
    },
};

const DRAWING: u16 = 0x040c;
const PLACEHOLDER: u16 = 0x0bc3;
const OUTLINE_REFERENCE: u16 = 0x0f9e;
const NUMBERING: u16 = 0x0fac;
const SHAPE_TREE: u16 = 0xf002;
const TEXT_BOX: u16 = 0xf00d;
const PLACE_IN_GROUP: u16 = 0xf00f;
const CLIENT_DATA: u16 = 0xf011;
const TABLE_PROPERTY: u16 = 0x039f;

const MAX_GROUP_DEPTH: usize = 64;
const MAX_TABLE_COLUMNS: usize = 256;

pub struct SlideReader<'a, 'p> {
    pub presentation: &'a Presentation<'a>,
    pub pictures: &'a mut Pictures<'p>,
    /// The master whose text styles the page has.
    pub styles: Record<'a>,
    pub appendix: &'a mut Appendix,
}

/// Returns the kind of placeholder that a shape is, or 0.
fn placeholder(shape: Record) -> u8 {
    shape.get(CLIENT_DATA).get(PLACEHOLDER).body.u8_at(4)
}

impl SlideReader<'_, '_> {
    pub fn read(&mut self, page: &Page) -> Slide {
        let mut slide = Slide::default();
        if page.record.is_none() {
            self.appendix.note_damage();
        }
        let tree = page.record.unwrap_or_default().get(DRAWING).get(SHAPE_TREE);
        self.group(tree, page, &mut slide, 0);
        // The outline view also shows a text whose placeholder is not on the slide.
        let placed: HashSet<_> = tree
            .find_all(OUTLINE_REFERENCE)
            .iter()
            .map(|own| own.body.size32_at(0))
            .collect();
        for (_, text) in page
            .outline
            .iter()
            .enumerate()
            .filter(|(index, _)| !placed.contains(index))
        {
            slide.add(
                text.blocks(self.presentation, self.styles, self.appendix),
                text.is_title(),
            );
        }
        slide
    }

    /// Reads the text that a master puts on each of its slides.
    pub fn read_fixed_text(&mut self, master: &Page) {
        self.styles = Record::default();
        let shapes = master
            .record
            .unwrap_or_default()
            .get(DRAWING)
            .find_all(SHAPE);
        for shape in shapes
            .into_iter()
            .filter(|shape| matches!(placeholder(*shape), 0 | 9 | 10))
        {
            let (blocks, _) = self.text(shape, master);
            self.appendix.running_text.extend(blocks);
        }
    }

    fn group(&mut self, group: Record, page: &Page, slide: &mut Slide, depth: usize) {
        let is_table = group
            .get(SHAPE)
            .property(TABLE_PROPERTY)
            .is_some_and(|(flags, _)| flags & 1 != 0);
        if is_table && group.kind == GROUP {
            return slide.body.push(self.table(group, page));
        }
        for child in group.children() {
            match child.kind {
                GROUP if depth < MAX_GROUP_DEPTH => self.group(child, page, slide, depth + 1),
                _ => child
                    .find_all(SHAPE)
                    .into_iter()
                    .for_each(|shape| self.shape(shape, page, slide)),
            }
        }
    }

    fn shape(&mut self, shape: Record, page: &Page, slide: &mut Slide) {
        let is_deleted = shape.get(SHAPE_ID).body.u8_at(4) & 8 != 0;
        if is_deleted {
            return;
        }
        slide.body.extend(self.pictures.blocks_of(shape));
        let (blocks, is_title) = self.text(shape, page);
        match placeholder(shape) {
            // These are the date, the number, the footer and the header.
            7..=10 => self.appendix.running_text.extend(blocks),
            _ => slide.add(blocks, is_title),
        }
    }

    /// Returns the text of a shape, and whether that is a title.
    fn text(&mut self, shape: Record, page: &Page) -> (Vec<Block>, bool) {
        let records: Vec<_> = shape.get(TEXT_BOX).children().collect();
        let mut own = TextBox::all(&records).pop();
        if let (Some(own), Some(numbering)) =
            (&mut own, shape.get(CLIENT_DATA).find_all(NUMBERING).first())
        {
            own.numbering = numbering.body;
        }
        let reference = records.iter().find(|own| own.kind == OUTLINE_REFERENCE);
        let text = reference
            .and_then(|own| page.outline.get(own.body.size32_at(0)))
            .or(own.as_ref());
        let read = |text: &TextBox| {
            (
                text.blocks(self.presentation, self.styles, self.appendix),
                text.is_title(),
            )
        };
        text.map(read).unwrap_or_default()
    }

    /// A table is a group of rectangles, and of lines for its borders.
    fn table(&mut self, group: Record, page: &Page) -> Block {
        let mut rows: BTreeMap<i32, Vec<(i32, Vec<Block>)>> = BTreeMap::new();
        let mut columns = BTreeSet::new();
        for shape in group.find_all(SHAPE) {
            let place = shape.get(PLACE_IN_GROUP).body;
            let (left, top) = (place.i32_at(0), place.i32_at(4));
            let (blocks, _) = self.text(shape, page);
            if blocks.iter().any(Block::is_shown) {
                columns.insert(left);
                rows.entry(top).or_default().push((left, blocks));
            }
        }
        let columns: Vec<_> = columns.into_iter().take(MAX_TABLE_COLUMNS).collect();
        let row = |cells: Vec<(i32, Vec<Block>)>| {
            let mut row = vec![Vec::new(); columns.len()];
            for (left, blocks) in cells {
                row[columns.partition_point(|own| *own <= left) - 1].extend(blocks);
            }
            row
        };
        Block::Table(rows.into_values().map(row).collect())
    }
}
