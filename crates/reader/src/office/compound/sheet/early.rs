//! Rewrites a sheet of Excel 2, 3 or 4 with the records of Excel 5. Report programs still export
//! these formats.

use super::{
    CELL_STYLE, FORMAT,
    cells::{BOOLEAN_OR_ERROR, FORMULA, FORMULA_TEXT, LABEL, NUMBER},
    records::{BEGIN, records},
};
use crate::bytes::Bytes;

/// The record that starts a sheet in each of the three versions.
pub const BEGINS: [u16; 3] = [0x0009, 0x0209, 0x0409];

pub fn upgrade(stream: &[u8]) -> Vec<u8> {
    let is_excel_2 = stream.u16_at(0) == BEGINS[0];
    let mut upgraded = Vec::new();
    let mut formats = 0_u16;
    let mut write = |kind: u16, fields: &[&[u8]]| {
        let body = fields.concat();
        let length = u16::try_from(body.len()).unwrap_or(u16::MAX);
        upgraded.extend(
            [
                &kind.to_le_bytes(),
                &length.to_le_bytes(),
                body.slice(0, length.into()),
            ]
            .concat(),
        );
    };
    for record in records(stream) {
        let body = record.body;
        // A cell of Excel 2 names its number format itself, so each format gets a style of its number.
        let cell = [body.slice(0, 4), &[body.u8_at(5) & 0x3f, 0]].concat();
        match record.kind {
            kind if BEGINS.contains(&kind) => write(BEGIN, &[&[0, 5], body.slice(2, 2)]),
            // Formats have no numbers, and count in their order.
            0x001e | FORMAT => {
                let number = formats.to_le_bytes();
                write(
                    FORMAT,
                    &[
                        &number,
                        body.tail(if record.kind == FORMAT { 2 } else { 0 }),
                    ],
                );
                if is_excel_2 {
                    write(CELL_STYLE, &[&[0, 0], &number]);
                }
                formats = formats.saturating_add(1);
            }
            0x0243 | 0x0443 => write(CELL_STYLE, &[&[0, 0, body.u8_at(1), 0]]),
            0x0206 | 0x0406 => write(FORMULA, &[body]),
            0x0002 => write(NUMBER, &[&cell, &f64::from(body.u16_at(7)).to_le_bytes()]),
            0x0003 => write(NUMBER, &[&cell, body.tail(7)]),
            0x0004 => write(LABEL, &[&cell, &[body.u8_at(7), 0], body.tail(8)]),
            0x0005 => write(BOOLEAN_OR_ERROR, &[&cell, body.tail(7)]),
            0x0006 => write(FORMULA, &[&cell, body.tail(7)]),
            0x0007 => write(FORMULA_TEXT, &[&[body.u8_at(0), 0], body.tail(1)]),
            // The fonts of Excel 2 have another layout.
            super::FONT => {}
            kind => write(kind, &[body]),
        }
    }
    upgraded
}
