//! Reads the records of one sheet.

use encoding_rs::{UTF_16LE, WINDOWS_1252};

use super::{
    Workbook, chart,
    objects::Objects,
    records::{BEGIN, END, Record, records},
};
use crate::{
    bytes::Bytes,
    office::{
        appendix::Appendix,
        compound::office_art::Pictures,
        model::Block,
        sheet::{self, Address, Area, CellText, Sheet, print_header},
        text::fields::with_fragment,
    },
};

pub const FORMULA: u16 = 0x0006;
const HEADER: u16 = 0x0014;
const FOOTER: u16 = 0x0015;
const COLUMNS: u16 = 0x007d;
const SHORT_NUMBERS: u16 = 0x00bd;
const RICH_LABEL: u16 = 0x00d6;
const MERGED_CELLS: u16 = 0x00e5;
const SHARED_LABEL: u16 = 0x00fd;
const RULE_RANGE: u16 = 0x01b0;
const RULE: u16 = 0x01b1;
const HYPERLINK: u16 = 0x01b8;
const VALIDATION: u16 = 0x01be;
pub const NUMBER: u16 = 0x0203;
pub const LABEL: u16 = 0x0204;
pub const BOOLEAN_OR_ERROR: u16 = 0x0205;
pub const FORMULA_TEXT: u16 = 0x0207;
const ROW: u16 = 0x0208;
const SHORT_NUMBER: u16 = 0x027e;
/// Excel 2007 and later write these for the conditional rules that Excel 97 lacks.
const LATER_RULE_RANGE: u16 = 0x0879;
const LATER_RULE: u16 = 0x087a;
const CHART: u16 = 0x0020;
/// The flag of a rule's style that says that it sets a number format.
const SETS_FORMAT: u32 = 1 << 25;

/// Returns `None` if some of the sheet is missing.
pub fn read(
    stream: &[u8],
    workbook: &Workbook,
    pictures: &mut Pictures,
    sheet: &mut Sheet,
    appendix: &mut Appendix,
) -> Option<()> {
    let mut records = records(stream);
    let start = records.next().filter(|own| own.kind == BEGIN)?;
    if start.body.u16_at(2) == CHART {
        sheet.drawings.extend(chart::read(&mut records, workbook));
        return Some(());
    }
    let mut objects = Objects::default();
    // The text that a formula gives is in a later record.
    let mut formula = (Address::default(), 0);
    let mut rule_range = Area::from(Address::default());
    let (mut has_ended, mut is_whole) = (false, true);
    while let Some(record) = records.next() {
        let body = record.body;
        let (at, style) = (
            Address::new(body.u16_at(0), body.u16_at(2)),
            body.size16_at(4),
        );
        let styles = &workbook.styles;
        match record.kind {
            END => {
                has_ended = true;
                break;
            }
            BEGIN => sheet.drawings.extend(chart::read(&mut records, workbook)),
            NUMBER => sheet.number(at, body.f64_at(6), style, styles),
            SHORT_NUMBER | SHORT_NUMBERS => {
                for (cell, column) in body.tail(4).chunks_exact(6).zip(at.column..) {
                    let value = sheet::rk_number(cell.i32_at(2));
                    sheet.number(Address { column, ..at }, value, cell.size16_at(0), styles);
                }
            }
            SHARED_LABEL => match workbook.strings.get(body.size32_at(6)) {
                Some(text) => sheet.text(at, text, style, styles),
                None => is_whole = false,
            },
            LABEL | RICH_LABEL => sheet.text(at, &label(&record, workbook), style, styles),
            BOOLEAN_OR_ERROR if body.u8_at(7) == 0 => {
                sheet.plain(at, sheet::boolean_text(body.u8_at(6) != 0));
            }
            BOOLEAN_OR_ERROR => sheet.plain(at, sheet::error_text(body.u8_at(6))),
            FORMULA => match (body.u16_at(12), body.u8_at(6)) {
                (0xffff, 1) => sheet.plain(at, sheet::boolean_text(body.u8_at(8) != 0)),
                (0xffff, 2) => sheet.plain(at, sheet::error_text(body.u8_at(8))),
                (0xffff, _) => formula = (at, style),
                _ => sheet.number(at, body.f64_at(6), style, styles),
            },
            FORMULA_TEXT => sheet.text(
                formula.0,
                &workbook.cursor(&record, 0).rich_string(styles),
                formula.1,
                styles,
            ),
            ROW if body.u8_at(12) & 0x20 != 0 => sheet.hide_rows(at.row..=at.row),
            COLUMNS if body.u8_at(8) & 1 != 0 => {
                sheet.hide_columns(body.u16_at(0).into()..=body.u16_at(2).into());
            }
            MERGED_CELLS => {
                for bytes in body.tail(2).chunks_exact(8) {
                    sheet.merge(area(bytes));
                }
            }
            HYPERLINK => {
                if let Some(url) = hyperlink(body.tail(28)) {
                    sheet.link(area(body), &url);
                }
            }
            RULE_RANGE => rule_range = area(body.tail(4)),
            LATER_RULE_RANGE => rule_range = area(body.tail(16)),
            RULE if body.u32_at(6) & SETS_FORMAT != 0 => sheet.format_conditionally(rule_range),
            LATER_RULE if body.u32_at(18) > 0 && body.u32_at(22) & SETS_FORMAT != 0 => {
                sheet.format_conditionally(rule_range);
            }
            VALIDATION => read_prompt(&record, workbook, sheet),
            HEADER | FOOTER => {
                let code = workbook.cursor(&record, 0).string(workbook.length_bytes());
                appendix.running_text.extend(print_header::read(&code));
            }
            _ => objects.add(&record, workbook, sheet),
        }
    }
    objects.finish(pictures, sheet);
    (has_ended && is_whole).then_some(())
}

fn area(bytes: &[u8]) -> Area {
    Area {
        first: Address::new(bytes.u16_at(0), bytes.u16_at(4)),
        last: Address::new(bytes.u16_at(2), bytes.u16_at(6)),
    }
}

/// Reads the prompt of a rule for input, which Excel shows like a comment when its cell is selected.
fn read_prompt(record: &Record, workbook: &Workbook, sheet: &mut Sheet) {
    let mut cursor = workbook.cursor(record, 4);
    let [title, _, prompt, _] = [(); 4].map(|()| cursor.string(2).replace('\0', ""));
    for _ in 0..2 {
        let formula_bytes = cursor.number(2);
        cursor.take(2 + formula_bytes);
    }
    let areas = cursor.take(10);
    let at = Address::new(areas.u16_at(2), areas.u16_at(6));
    sheet.comment(at, &title, vec![Block::plain(&prompt)]);
}

fn label(record: &Record, workbook: &Workbook) -> CellText {
    let mut cursor = workbook.cursor(record, 6);
    let (units, _) = cursor.units_and_runs(2);
    let size = workbook.length_bytes();
    let count = if record.kind == RICH_LABEL {
        cursor.number(size)
    } else {
        0
    };
    workbook
        .styles
        .rich_text(&units, cursor.runs(count, 2 * size).into_iter())
}

/// Returns the address of a link, from its flags on. A link within the workbook has none.
fn hyperlink(link: &[u8]) -> Option<std::rc::Rc<str>> {
    let flags = link.u32_at(0);
    let mut rest = link.tail(4);
    let string = |rest: &mut &[u8]| {
        let text = rest
            .slice(4, 2 * rest.size32_at(0))
            .decode_to_null(UTF_16LE);
        *rest = &rest[rest.len().min(4 + 2 * rest.size32_at(0))..];
        text
    };
    // These are the link's text and its frame.
    for _ in [0x10, 0x80].iter().filter(|flag| flags & **flag != 0) {
        string(&mut rest);
    }
    let url = match (flags & 0x101, rest.u32_at(0)) {
        (0x101, _) => string(&mut rest),
        (1, 0x79ea_c9e0) => {
            let url = rest.slice(20, rest.size32_at(16));
            rest = rest.tail(20 + url.len());
            url.decode_to_null(UTF_16LE)
        }
        (1, 0x0303) => {
            let short = rest.slice(22, rest.size32_at(18));
            let long = rest.tail(46 + short.len());
            rest = long.tail(4 + long.size32_at(0));
            match long.size32_at(0) {
                0 => short.decode_to_null(WINDOWS_1252),
                _ => long.slice(10, long.size32_at(4)).utf16(),
            }
        }
        _ => return None,
    };
    Some(with_fragment(
        &url,
        (flags & 8 != 0).then(|| string(&mut rest)).as_deref(),
    ))
}
