//! Reads an XLSB workbook, which has the parts of an XLSX as binary records.

use std::io::{BufReader, Read};

use super::{objects, open_sheet};
use crate::{
    bytes::Bytes,
    office::{
        appendix::Appendix,
        model::Block,
        ooxml::part::Part,
        sheet::{self, Address, Area, CellStyles, CellText, Sheet, print_header},
        text::fields::with_fragment,
    },
    package::Package,
};

const ROW: u32 = 0;
const SHARED_STRING: u32 = 19;
const FONT: u32 = 43;
const FORMAT: u32 = 44;
const CELL_STYLE: u32 = 47;
const COLUMNS: u32 = 60;
const RICH_CELL: u32 = 62;
const WORKBOOK_PROPERTIES: u32 = 153;
const SHEET: u32 = 156;
const MERGED_CELLS: u32 = 176;
const RULE_RANGES: u32 = 461;
const RULE: u32 = 463;
const HEADER_FOOTER: u32 = 479;
const HYPERLINK: u32 = 494;
const RULE_STYLE: u32 = 507;
const BEGIN_CELL_STYLES: u32 = 617;
const END_CELL_STYLES: u32 = 618;
const COMMENT_AUTHOR: u32 = 632;
const COMMENT: u32 = 635;
const COMMENT_TEXT: u32 = 637;
/// The properties of a rule's style that give a number format, by its code and by its number.
const FORMAT_PROPERTIES: [u16; 2] = [0x26, 0x29];

/// Hands the type and the body of each record of a part to `visit`.
fn for_each_record(package: &Package, path: &str, mut visit: impl FnMut(u32, &[u8])) {
    let is_whole = package.read(path, |source| {
        let mut source = BufReader::new(source);
        let mut body = Vec::new();
        while let Some(kind) = variable_integer(&mut source) {
            let length = variable_integer(&mut source)?;
            body.clear();
            let read = source
                .by_ref()
                .take(length.into())
                .read_to_end(&mut body)
                .ok();
            read.filter(|read| *read == length as usize)?;
            visit(kind, &body);
        }
        Some(())
    });
    if is_whole == Some(None) {
        package.report_damage(path);
    }
}

fn variable_integer(source: &mut impl Read) -> Option<u32> {
    let mut value = 0;
    for shift in [0, 7, 14, 21] {
        let mut byte = [0];
        source.read_exact(&mut byte).ok()?;
        value |= u32::from(byte[0] & 0x7f) << shift;
        if byte[0] < 0x80 {
            break;
        }
    }
    Some(value)
}

/// Returns the strings that follow each other from the start of some bytes.
fn strings(mut bytes: &[u8]) -> impl Iterator<Item = String> {
    std::iter::from_fn(move || {
        let length = bytes
            .first_chunk()
            .map(|count| u32::from_le_bytes(*count))?;
        let text = bytes.slice(
            4,
            if length == u32::MAX {
                0
            } else {
                2 * length as usize
            },
        );
        bytes = bytes.tail(4 + text.len());
        Some(text.utf16())
    })
}

fn string(bytes: &[u8]) -> String {
    strings(bytes).next().unwrap_or_default()
}

fn rich_string(bytes: &[u8], styles: &CellStyles) -> CellText {
    let text = bytes.slice(5, 2 * bytes.size32_at(1));
    let units: Vec<_> = text.chunks(2).map(|unit| unit.u16_at(0)).collect();
    let rest = if bytes.u8_at(0) & 1 == 0 {
        &[]
    } else {
        bytes.tail(5 + text.len())
    };
    let runs = rest.slice(4, 4 * rest.size32_at(0)).chunks(4);
    styles.rich_text(&units, runs.map(|run| (run.size16_at(0), run.size16_at(2))))
}

pub fn read(main: &Part, appendix: &mut Appendix) -> Vec<Block> {
    let package = main.package;
    let mut styles = read_styles(main);
    let mut entries = Vec::new();
    for_each_record(package, &main.path, |kind, body| match kind {
        WORKBOOK_PROPERTIES => styles.is_1904 = body.u8_at(0) & 1 != 0,
        SHEET => entries.push((
            body.u32_at(0) != 0,
            strings(body.tail(8)).collect::<Vec<_>>(),
        )),
        _ => {}
    });
    let mut shared = Vec::new();
    for path in main.targets("sharedStrings") {
        for_each_record(package, path, |kind, body| {
            shared.extend((kind == SHARED_STRING).then(|| rich_string(body, &styles)));
        });
    }
    let mut blocks = Vec::new();
    for (is_hidden, texts) in entries {
        let [id, name, ..] = &texts[..] else { continue };
        let mut sheet = Sheet::new(name, appendix);
        sheet.has_hidden_content = is_hidden;
        if let Some(part) = open_sheet(main, main.relationship(id), &mut sheet) {
            read_cells(&part, &styles, &shared, &mut sheet, appendix);
            read_comments(&part, &styles, &mut sheet);
            objects::read_drawings(&part, &mut sheet, appendix);
        }
        blocks.extend(sheet.finish(appendix));
    }
    blocks
}

fn read_styles(main: &Part) -> CellStyles {
    let mut styles = CellStyles::default();
    let mut is_for_cells = false;
    for path in main.targets("styles") {
        for_each_record(main.package, path, |kind, body| match kind {
            FONT => styles.add_binary_font(&string(body.tail(21)), body.u16_at(2), body.u16_at(6)),
            FORMAT => styles.add_format(body.u16_at(0).into(), &string(body.tail(2))),
            RULE_STYLE => styles
                .rule_sets_format
                .push(has_number_format(body.tail(6))),
            BEGIN_CELL_STYLES | END_CELL_STYLES => is_for_cells = kind == BEGIN_CELL_STYLES,
            CELL_STYLE if is_for_cells => {
                styles.add_style(body.u16_at(2).into(), body.size16_at(4));
            }
            _ => {}
        });
    }
    styles
}

/// Each property starts with its type and its whole length.
fn has_number_format(properties: &[u8]) -> bool {
    std::iter::successors(Some(properties), |rest| {
        Some(rest.tail(rest.size16_at(2).max(4)))
    })
    .take_while(|rest| !rest.is_empty())
    .any(|property| FORMAT_PROPERTIES.contains(&property.u16_at(0)))
}

fn read_cells(
    part: &Part,
    styles: &CellStyles,
    shared: &[CellText],
    sheet: &mut Sheet,
    appendix: &mut Appendix,
) {
    let mut at = Address::default();
    let mut rule_ranges = Vec::new();
    for_each_record(part.package, &part.path, |kind, body| {
        // A short cell has no column, and follows the cell before it.
        let (kind, cell) = match kind {
            1..=11 | RICH_CELL => {
                at.column = body.u32_at(0);
                (kind, body.tail(4))
            }
            12..=18 => {
                at.column = at.column.saturating_add(1);
                (kind - 11, body)
            }
            _ => (kind, body),
        };
        let (style, value) = (cell.size32_at(0) & 0xff_ffff, cell.tail(4));
        match kind {
            ROW => {
                at.row = body.u32_at(0);
                if body.u8_at(11) & 0x10 != 0 {
                    sheet.hide_rows(at.row..=at.row);
                }
            }
            2 => sheet.number(at, sheet::rk_number(value.i32_at(0)), style, styles),
            3 | 11 => sheet.plain(at, sheet::error_text(value.u8_at(0))),
            4 | 10 => sheet.plain(at, sheet::boolean_text(value.u8_at(0) != 0)),
            5 | 9 => sheet.number(at, value.f64_at(0), style, styles),
            6 | 8 => sheet.text(at, &CellText::Plain(string(value)), style, styles),
            7 => match shared.get(value.size32_at(0)) {
                Some(text) => sheet.text(at, text, style, styles),
                None => part.package.report_damage("the shared strings"),
            },
            RICH_CELL => sheet.text(at, &rich_string(value, styles), style, styles),
            COLUMNS if body.u8_at(16) & 1 != 0 => {
                sheet.hide_columns(body.u32_at(0)..=body.u32_at(4));
            }
            RULE_RANGES => rule_ranges = body.tail(12).chunks_exact(16).map(area).collect(),
            RULE if styles.rule_sets_format.get(body.size32_at(8)) == Some(&true) => {
                for range in rule_ranges.drain(..) {
                    sheet.format_conditionally(range);
                }
            }
            MERGED_CELLS => sheet.merge(area(body)),
            HYPERLINK => {
                let mut texts = strings(body.tail(16));
                if let Some(link) = texts.next().and_then(|id| part.relationship(&id)) {
                    sheet.link(
                        area(body),
                        &with_fragment(&link.target, texts.next().as_deref()),
                    );
                }
            }
            HEADER_FOOTER => appendix
                .running_text
                .extend(strings(body.tail(2)).flat_map(|code| print_header::read(&code))),
            _ => {}
        }
    });
}

fn area(bytes: &[u8]) -> Area {
    Area {
        first: Address::new(bytes.u32_at(0), bytes.u32_at(8)),
        last: Address::new(bytes.u32_at(4), bytes.u32_at(12)),
    }
}

fn read_comments(part: &Part, styles: &CellStyles, sheet: &mut Sheet) {
    // The comments below have a copy of each thread.
    part.account_for(&["threadedComment"]);
    let mut authors = Vec::new();
    let (mut author, mut at) = (0, Address::default());
    for path in part.targets("comments") {
        for_each_record(part.package, path, |kind, body| match kind {
            COMMENT_AUTHOR => authors.push(string(body)),
            COMMENT => (author, at) = (body.size32_at(0), area(body.tail(4)).first),
            COMMENT_TEXT => {
                let author = authors.get(author).map_or("", String::as_str);
                sheet.comment(at, author, rich_string(body, styles).into_blocks());
            }
            _ => {}
        });
    }
}
