//! Reads what lies on top of a sheet's cells: comments, text boxes, controls and pictures.

use std::collections::HashMap;

use super::{Workbook, records::Record};
use crate::{
    bytes::Bytes,
    office::{
        compound::office_art::{self, CLIENT_ANCHOR, Pictures, SHAPE},
        model::{Block, into_inlines},
        sheet::{Address, Sheet},
    },
    symbols,
};

const COMMENT: u16 = 0x001c;
const OBJECT: u16 = 0x005d;
const DRAWING: u16 = 0x00ec;
pub const OBJECT_TEXT: u16 = 0x01b6;

const CHECK_BOX: u16 = 0x0b;
const OPTION_BUTTON: u16 = 0x0c;
const COMMENT_BOX: u16 = 0x19;
const CHECK_STATE: u16 = 0x12;

#[derive(Default)]
pub struct Objects {
    /// The OfficeArt of the sheet, which is spread over many records.
    drawing: Vec<u8>,
    /// The kind and the id of the last object, whose text may follow.
    current: (u16, u16),
    /// The cell and the sign of a check box that waits for its label.
    check_box: Option<(Address, &'static str)>,
    comment_texts: HashMap<u16, Vec<Block>>,
}

impl Objects {
    pub fn add(&mut self, record: &Record, workbook: &Workbook, sheet: &mut Sheet) {
        let body = record.body;
        match record.kind {
            DRAWING => self.drawing.extend([body, &record.rest.concat()].concat()),
            OBJECT if workbook.code_page.is_some() => {
                // Before Excel 97, a text box or a button had its text in this record.
                if matches!(body.u16_at(4), 6 | 7) {
                    let name = if body.u16_at(30) == 0 {
                        0
                    } else {
                        (1 + body.size8_at(70)).next_multiple_of(2)
                    };
                    let start = 70 + name + body.size16_at(26).next_multiple_of(2);
                    let units = workbook
                        .cursor(record, start)
                        .characters(body.size16_at(44), false);
                    sheet
                        .drawings
                        .push(Block::plain(&String::from_utf16_lossy(&units)));
                }
            }
            OBJECT => {
                self.place_check_box(Vec::new(), sheet);
                self.current = (body.u16_at(4), body.u16_at(6));
                if matches!(self.current.0, CHECK_BOX | OPTION_BUTTON) {
                    self.check_box =
                        Some((self.last_anchor(), symbols::check_box(is_checked(body))));
                }
                // Past some size, the drawing goes on in the records that continue an object.
                self.drawing.extend(record.rest.concat());
            }
            OBJECT_TEXT => {
                let (text, drawing) = object_text(record, workbook);
                self.drawing.extend(drawing);
                match self.current {
                    (COMMENT_BOX, id) => drop(self.comment_texts.insert(id, text)),
                    (CHECK_BOX | OPTION_BUTTON, _) => self.place_check_box(text, sheet),
                    _ => sheet.drawings.extend(text),
                }
            }
            COMMENT => {
                let at = Address::new(body.u16_at(0), body.u16_at(2));
                if let Some(encoding) = workbook.code_page {
                    sheet.comment(at, "", vec![Block::plain(&body.tail(6).decode(encoding))]);
                } else if let Some(text) = self.comment_texts.remove(&body.u16_at(6)) {
                    sheet.comment(at, &workbook.cursor(record, 8).string(2), text);
                }
            }
            _ => {}
        }
    }

    /// Returns the cell in which the last shape starts.
    fn last_anchor(&self) -> Address {
        let [low, high] = CLIENT_ANCHOR.to_le_bytes();
        let start = self
            .drawing
            .windows(6)
            .rposition(|own| own == [low, high, 18, 0, 0, 0]);
        let anchor = start.map_or(&[][..], |start| self.drawing.tail(start + 6));
        Address::new(anchor.u16_at(6), anchor.u16_at(2))
    }

    fn place_check_box(&mut self, label: Vec<Block>, sheet: &mut Sheet) {
        if let Some((at, sign)) = self.check_box.take() {
            sheet.plain(
                at,
                &format!(
                    "{sign} {}",
                    crate::office::model::text_of(&into_inlines(label))
                ),
            );
        }
    }

    pub fn finish(mut self, pictures: &mut Pictures, sheet: &mut Sheet) {
        self.place_check_box(Vec::new(), sheet);
        for shape in office_art::records(&self.drawing).flat_map(|own| own.find_all(SHAPE)) {
            sheet.drawings.extend(pictures.blocks_of(shape));
        }
        let mut unplaced: Vec<_> = self.comment_texts.into_iter().collect();
        unplaced.sort_by_key(|(id, _)| *id);
        sheet
            .drawings
            .extend(unplaced.into_iter().flat_map(|(_, text)| text));
    }
}

fn is_checked(mut object: &[u8]) -> bool {
    while !object.is_empty() && object.u16_at(0) != CHECK_STATE {
        object = object.tail(4 + object.size16_at(2));
    }
    object.u16_at(4) == 1
}

/// Returns the text of an object, and any OfficeArt that follows it.
pub fn object_text(record: &Record, workbook: &Workbook) -> (Vec<Block>, Vec<u8>) {
    let mut cursor = workbook.cursor(record, record.body.len());
    let units = cursor.characters(record.body.size16_at(10), false);
    let mut runs = cursor.runs(record.body.size16_at(12) / 8, 8);
    runs.pop();
    (
        workbook
            .styles
            .rich_text(&units, runs.into_iter())
            .into_blocks(),
        cursor.take(usize::MAX),
    )
}
