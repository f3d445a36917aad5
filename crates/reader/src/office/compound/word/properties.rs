//! Reads the formatting of a DOC file, which is stored as lists of changes to a style.

use super::file::WordFile;
use crate::{
    bytes::Bytes,
    office::model::{Mark, Role, Script, Style},
};

const DELETED: u16 = 0x0800;
const BOLD: u16 = 0x0835;
const ITALIC: u16 = 0x0836;
const STRUCK: u16 = 0x0837;
const CAPITALS: u16 = 0x083b;
const HIDDEN: u16 = 0x083c;
const SPECIAL: u16 = 0x0855;
const SCRIPT: u16 = 0x2a48;
const DOUBLY_STRUCK: u16 = 0x2a53;
const POSITION: u16 = 0x4845;
pub const CHARACTER_STYLE: u16 = 0x4a30;
const FONT: u16 = 0x4a4f;
const DATA_OFFSET: u16 = 0x6a03;
const SYMBOL: u16 = 0x6a09;

const OLD_LIST_LEVEL: u16 = 0x240d;
const IN_TABLE: u16 = 0x2416;
const ENDS_ROW: u16 = 0x2417;
const ENDS_INNER_CELL: u16 = 0x244b;
const ENDS_INNER_ROW: u16 = 0x244c;
const LIST_LEVEL: u16 = 0x260a;
const OUTLINE_LEVEL: u16 = 0x2640;
const LIST: u16 = 0x460b;
/// Each of these says that more changes are in the data stream.
const MORE_IN_DATA: [u16; 3] = [0x6645, 0x6646, 0x646b];
const TABLE_DEPTH: u16 = 0x6649;
const TABS: u16 = 0xc615;
const ROW_DEFINITION: u16 = 0xd608;

/// The one-byte codes of Word 6, for the changes that are read.
#[rustfmt::skip]
const OLD_CODES: [(u8, u16); 17] = [
    (13, OLD_LIST_LEVEL), (24, IN_TABLE), (25, ENDS_ROW), (65, DELETED), (68, DATA_OFFSET), (74, SYMBOL),
    (80, CHARACTER_STYLE), (85, BOLD), (86, ITALIC), (87, STRUCK), (91, CAPITALS), (92, HIDDEN),
    (93, FONT), (101, POSITION), (104, SCRIPT), (117, SPECIAL), (190, ROW_DEFINITION),
];

fn of_old_code(code: u8) -> u16 {
    OLD_CODES
        .iter()
        .find(|own| own.0 == code)
        .map_or(0, |own| own.1)
}

/// Returns the list for one change that a piece stores as its old code and its value.
pub fn single(code: u8, value: u8, is_old: bool) -> Vec<u8> {
    match of_old_code(code) {
        0 => Vec::new(),
        _ if is_old => vec![code, value],
        own => [&own.to_le_bytes()[..], &[value]].concat(),
    }
}

/// Returns the code and the operand of each change in a list.
pub fn changes(mut list: &[u8], is_old: bool) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let (code, rest) = if is_old {
            (of_old_code(*list.first()?), &list[1..])
        } else {
            (list.u16_at(0), list.get(2..)?)
        };
        let size = match (is_old.then(|| list[0]), code >> 13) {
            _ if code == ROW_DEFINITION => Some(1 + rest.size16_at(0)),
            (None, _) if code == TABS && rest.u8_at(0) == 255 => {
                let added = 2 + 4 * rest.size8_at(1);
                Some(added + 1 + 3 * rest.size8_at(added))
            }
            (Some(old), _) => old_operand_size(old),
            (None, 0 | 1) => Some(1),
            (None, 2 | 4 | 5) => Some(2),
            (None, 3) => Some(4),
            (None, 7) => Some(3),
            (None, _) => None,
        };
        let (start, size) = size.map_or((1, rest.size8_at(0)), |size| (0, size));
        list = rest.tail(start + size);
        Some((code, rest.slice(start, size)))
    })
}

/// Returns `None` for an operand that starts with its own size.
fn old_operand_size(code: u8) -> Option<usize> {
    Some(match code {
        0 | 52 | 83 => 0,
        4..=11
        | 13
        | 14
        | 24
        | 25
        | 29
        | 37
        | 44
        | 50
        | 51
        | 65..=67
        | 71
        | 75
        | 85..=92
        | 94
        | 98
        | 100
        | 102
        | 104
        | 117..=119
        | 185
        | 186 => 1,
        2
        | 16..=19
        | 21
        | 22
        | 26..=28
        | 30..=36
        | 38..=43
        | 45..=49
        | 69
        | 72
        | 80
        | 93
        | 96
        | 97
        | 99
        | 101
        | 107
        | 109..=112
        | 121..=124
        | 182..=184
        | 189
        | 195
        | 197
        | 198 => 2,
        73 | 95 => 3,
        20 | 70 | 192 | 194 | 196 | 200 => 4,
        193 | 199 => 5,
        187 => 12,
        _ => return None,
    })
}

#[derive(Clone, Copy, Default)]
pub struct CharacterFormat {
    pub style: Style,
    pub font: usize,
    /// Whether the characters stand for something else, such as a picture or a note.
    pub is_special: bool,
    /// The font and the code of the symbol for which the character stands.
    pub symbol: Option<(usize, u16)>,
    /// The place of a picture or of a form field's settings.
    pub data_offset: Option<usize>,
}

impl CharacterFormat {
    pub fn apply(&mut self, list: &[u8], is_old: bool) {
        let base = self.style;
        for (code, operand) in changes(list, is_old) {
            let value = operand.u8_at(0);
            // The values 128 and 129 mean the same as the style, and its opposite.
            let mut toggle = |mark| {
                self.style
                    .set(mark, (value & 1 != 0) != (value >= 0x80 && base.has(mark)));
            };
            match code {
                DELETED => toggle(Mark::Deleted),
                BOLD => toggle(Mark::Bold),
                ITALIC => toggle(Mark::Italic),
                STRUCK => toggle(Mark::Struck),
                DOUBLY_STRUCK if value != 0 => toggle(Mark::Struck),
                CAPITALS => toggle(Mark::Capitals),
                HIDDEN => toggle(Mark::Hidden),
                SPECIAL => self.is_special = value & 1 != 0,
                SCRIPT => {
                    self.style.script = [Script::Super, Script::Sub]
                        .get(usize::from(value).wrapping_sub(1))
                        .copied()
                        .unwrap_or_default();
                }
                POSITION => self.style.shift(operand.i16_at(0).into()),
                FONT => self.font = operand.size16_at(0),
                DATA_OFFSET => self.data_offset = Some(operand.size32_at(0)),
                SYMBOL => {
                    let code = if is_old {
                        operand.u8_at(2).into()
                    } else {
                        operand.u16_at(2)
                    };
                    self.symbol = Some((operand.size16_at(0), code));
                }
                _ => {}
            }
        }
    }
}

#[derive(Clone, Default)]
pub struct ParagraphFormat {
    pub role: Role,
    pub list: u16,
    pub list_level: usize,
    /// The level in the form of Word 6, in which 11 is a bullet.
    pub old_list_level: u8,
    pub table_depth: usize,
    pub ends_inner_cell: bool,
    pub ends_row: bool,
    /// The left edges of the row's cells.
    pub edges: Vec<i32>,
}

impl ParagraphFormat {
    pub fn apply(&mut self, list: &[u8], file: &WordFile) {
        self.apply_nested(list, file, 2);
    }

    fn apply_nested(&mut self, list: &[u8], file: &WordFile, depth_left: u8) {
        for (code, operand) in changes(list, file.is_old) {
            let value = operand.u8_at(0);
            match code {
                IN_TABLE => {
                    self.table_depth = if value == 0 {
                        0
                    } else {
                        self.table_depth.max(1)
                    }
                }
                TABLE_DEPTH => self.table_depth = operand.size32_at(0),
                ENDS_ROW | ENDS_INNER_ROW => self.ends_row |= value != 0,
                ENDS_INNER_CELL => self.ends_inner_cell = value != 0,
                LIST => self.list = operand.i16_at(0).unsigned_abs(),
                LIST_LEVEL => self.list_level = value.into(),
                OLD_LIST_LEVEL => self.old_list_level = value,
                OUTLINE_LEVEL if self.role == Role::Body => {
                    self.role = Role::of_outline_level(value.into());
                }
                ROW_DEFINITION => {
                    let edges = operand.slice(3, 2 * operand.size8_at(2)).chunks(2);
                    self.edges = edges.map(|edge| edge.i16_at(0).into()).collect();
                }
                _ if MORE_IN_DATA.contains(&code) && depth_left > 0 => {
                    let more = file.data.tail(operand.size32_at(0));
                    self.apply_nested(more.slice(2, more.size16_at(0)), file, depth_left - 1);
                }
                _ => {}
            }
        }
    }
}
