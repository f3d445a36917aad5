//! Patches the records of an XLS workbook, to reveal hidden cells and to replace East Asian date
//! formats.

use std::io::{self, Cursor, Read, Write};

use reader_protocol::Caveat;

use super::{
    PatchedWorkbook,
    dates::{is_asian_date, is_asian_time},
};

/// These are the record types of the [MS-XLS] specification that matter here.
const FILE_PASS: u16 = 0x002f;
const COLUMN: u16 = 0x007d;
const STYLE: u16 = 0x00e0;
const SHEET: u16 = 0x0085;
const ROW: u16 = 0x0208;

pub fn patch(bytes: &[u8]) -> io::Result<PatchedWorkbook> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes.to_vec()))?;
    let path = if file.exists("Workbook") {
        "Workbook"
    } else {
        "Book"
    };
    let mut records = Vec::new();
    file.open_stream(path)?.read_to_end(&mut records)?;
    let mut patched = PatchedWorkbook::default();
    let mut had_hidden_cells = false;
    let mut has_new_formats = false;
    let mut rest = &mut records[..];
    while let Some((&mut [kind_low, kind_high, size_low, size_high], tail)) =
        rest.split_first_chunk_mut()
    {
        let size = u16::from_le_bytes([size_low, size_high]);
        let Some((body, next)) = tail.split_at_mut_checked(size.into()) else {
            break;
        };
        rest = next;
        let (flags_at, hidden_bits) = match u16::from_le_bytes([kind_low, kind_high]) {
            FILE_PASS => return Ok(PatchedWorkbook::default()),
            STYLE => {
                has_new_formats |= replace_asian_format(body).is_some();
                continue;
            }
            COLUMN => (8, 0x01),
            ROW => (12, 0x20),
            SHEET => {
                patched.first_sheet = patched.first_sheet.or_else(|| sheet_name(body));
                (4, 0x03)
            }
            _ => continue,
        };
        if let Some(flags) = body.get_mut(flags_at) {
            had_hidden_cells |= *flags & hidden_bits != 0;
            *flags &= !hidden_bits;
        }
    }
    patched
        .caveats
        .extend(had_hidden_cells.then_some(Caveat::HiddenCellsShown));
    if had_hidden_cells || has_new_formats {
        let mut stream = file.open_stream(path)?;
        stream.write_all(&records)?;
        stream.flush()?;
        drop(stream);
        patched.bytes = Some(file.into_inner().into_inner());
    }
    Ok(patched)
}

/// Replaces a style's East Asian date or time format with a built-in format that anydoc knows.
/// Returns `None` if the style has another format.
fn replace_asian_format(style: &mut [u8]) -> Option<()> {
    const DATE: u16 = 14;
    const TIME: u16 = 21;
    let format: &mut [u8; 2] = style.get_mut(2..)?.first_chunk_mut()?;
    let known = match u16::from_le_bytes(*format) {
        own if is_asian_date(own) => DATE,
        own if is_asian_time(own) => TIME,
        _ => return None,
    };
    *format = known.to_le_bytes();
    Some(())
}

fn sheet_name(record: &[u8]) -> Option<String> {
    let encoding = match record.get(7)? {
        0 => encoding_rs::WINDOWS_1252,
        1 => encoding_rs::UTF_16LE,
        _ => return None,
    };
    Some(encoding.decode(&record[8..]).0.into_owned())
}
