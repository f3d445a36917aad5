//! Reads an XLS workbook.

mod cells;
mod chart;
mod early;
mod objects;
mod records;

use encoding_rs::{Encoding, WINDOWS_1252};
use reader_protocol::FileProblem;

use self::records::{BEGIN, Cursor, END, Record, records};
use super::{
    default_password,
    office_art::{self, PICTURE_ENTRY, Pictures},
};
use crate::{
    bytes::{Bytes, encoding_of_code_page},
    office::{
        appendix::Appendix,
        model::{Block, Style},
        sheet::{CellStyles, CellText, Sheet},
    },
};

const DATE_SYSTEM: u16 = 0x0022;
const PASSWORD: u16 = 0x002f;
const FONT: u16 = 0x0031;
const CODE_PAGE: u16 = 0x0042;
const SHEET: u16 = 0x0085;
const CELL_STYLE: u16 = 0x00e0;
const DRAWING_GROUP: u16 = 0x00eb;
const SHARED_STRINGS: u16 = 0x00fc;
const FORMAT: u16 = 0x041e;
/// These records stay readable in an encrypted file.
const NEVER_ENCRYPTED: [u16; 7] = [BEGIN, PASSWORD, 0x00e1, 0x0138, 0x0194, 0x0195, 0x0196];

/// The kind of file in which Excel 4 bundles several sheets.
const EXCEL_4_WORKBOOK: u16 = 0x0100;
const EXCEL_97: u16 = 0x0600;
/// The version of a chart that Microsoft Graph has embedded in a document or a slide.
const GRAPH: u16 = 0x0680;

/// What the sheets of a workbook share.
#[derive(Default)]
struct Workbook {
    /// The encoding of a file from before Excel 97.
    code_page: Option<&'static Encoding>,
    styles: CellStyles,
    strings: Vec<CellText>,
    /// The offset, the name and whether it is hidden, of each sheet.
    sheets: Vec<(usize, String, bool)>,
    drawing_group: Vec<u8>,
}

/// Whether a file is the stream of a workbook with no compound file around it, as scripts export it.
pub fn is_bare_stream(bytes: &[u8]) -> bool {
    matches!(records::first(bytes), Some((kind, body)) if (kind == BEGIN || early::BEGINS.contains(&kind)) && body.len() <= 16)
}

pub fn read(mut stream: Vec<u8>, appendix: &mut Appendix) -> Result<Vec<Block>, FileProblem> {
    let version = match records::first(&stream) {
        Some((BEGIN, body)) => body.u16_at(0),
        Some((kind, body)) if early::BEGINS.contains(&kind) => {
            if body.u16_at(2) == EXCEL_4_WORKBOOK {
                return Err(FileProblem::OldFormat {
                    program: "Excel 4 workbooks".into(),
                });
            }
            return read(early::upgrade(&stream), appendix);
        }
        _ => return Err(FileProblem::broken("its workbook has no start")),
    };
    decrypt(&mut stream).ok_or(FileProblem::Encrypted)?;
    let mut workbook = Workbook {
        code_page: (version < EXCEL_97).then_some(WINDOWS_1252),
        ..Workbook::default()
    };
    records(&stream)
        .take_while(|record| record.kind != END)
        .for_each(|record| workbook.add(&record));
    if version == GRAPH {
        return Ok(chart::read_graph(&stream));
    }
    if workbook.sheets.is_empty() {
        // Some programs write one sheet with no workbook around it.
        workbook.sheets.push((0, "Sheet".into(), false));
    }
    let entries =
        office_art::records(&workbook.drawing_group).flat_map(|own| own.find_all(PICTURE_ENTRY));
    let mut pictures = Pictures::new(entries.collect(), &[]);
    let mut blocks = Vec::new();
    for (offset, name, is_hidden) in &workbook.sheets {
        let mut sheet = Sheet::new(name, appendix);
        sheet.has_hidden_content = *is_hidden;
        if cells::read(
            stream.tail(*offset),
            &workbook,
            &mut pictures,
            &mut sheet,
            appendix,
        )
        .is_none()
        {
            appendix.note_damage();
        }
        blocks.extend(sheet.finish(appendix));
    }
    Ok(blocks)
}

/// Decrypts the stream if it is encrypted. Returns `None` if that needs a password.
fn decrypt(stream: &mut [u8]) -> Option<()> {
    let password = records(stream)
        .take_while(|own| own.kind != END)
        .find(|own| own.kind == PASSWORD);
    let Some(password) = password else {
        return Some(());
    };
    let settings = Some(password.body.tail(2)).filter(|_| password.body.u16_at(0) == 1)?;
    let decrypted = default_password::decrypt_stream(settings, stream)?;
    let mut at = 0;
    while let Some((kind, body)) = records::first(stream.tail(at)) {
        let end = at + 4 + body.len();
        let start = end.min(at + if kind == SHEET { 8 } else { 4 });
        if !NEVER_ENCRYPTED.contains(&kind) {
            stream[start..end].copy_from_slice(&decrypted[start..end]);
        }
        at = end;
    }
    Some(())
}

impl Workbook {
    fn cursor<'a>(&self, record: &'a Record, offset: usize) -> Cursor<'a> {
        Cursor::new(record, offset, self.code_page)
    }

    /// The number of bytes that give the length of a string which was short before Excel 97.
    fn length_bytes(&self) -> usize {
        if self.code_page.is_some() { 1 } else { 2 }
    }

    fn add(&mut self, record: &Record) {
        let body = record.body;
        match record.kind {
            CODE_PAGE => {
                self.code_page = self
                    .code_page
                    .map(|_| encoding_of_code_page(body.u16_at(0)));
            }
            DATE_SYSTEM => self.styles.is_1904 = body.u16_at(0) == 1,
            FONT => {
                // No font has the number 4.
                self.styles
                    .fonts
                    .extend((self.styles.fonts.len() == 4).then(Style::default));
                let name = self.cursor(record, 14).string(1);
                self.styles
                    .add_binary_font(&name, body.u16_at(2), body.u16_at(8));
            }
            FORMAT => {
                let code = self.cursor(record, 2).string(self.length_bytes());
                self.styles.add_format(body.u16_at(0).into(), &code);
            }
            CELL_STYLE => self
                .styles
                .add_style(body.u16_at(2).into(), body.size16_at(0)),
            // A module of macros is listed as a sheet too.
            SHEET if body.u8_at(5) != 6 => {
                let name = self.cursor(record, 6).string(1);
                self.sheets
                    .push((body.size32_at(0), name, body.u8_at(4) & 3 != 0));
            }
            SHARED_STRINGS => {
                let mut cursor = self.cursor(record, 8);
                while !cursor.is_at_end() {
                    self.strings.push(cursor.rich_string(&self.styles));
                }
            }
            DRAWING_GROUP => self
                .drawing_group
                .extend([body, &record.rest.concat()].concat()),
            _ => {}
        }
    }
}
