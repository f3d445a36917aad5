//! Reads the styles, the shared strings and the cells of an XLSX workbook.

use std::{borrow::Cow, sync::LazyLock};

use regex::{Captures, Regex};

use crate::{
    office::{
        appendix::Appendix,
        model::{Block, Script, Style},
        ooxml::part::Part,
        sheet::{self, Address, Area, CellStyles, CellText, Sheet, print_header},
        text::fields::with_fragment,
    },
    pattern::pattern,
    xml::{Element, XmlStream},
};

pub struct Workbook {
    styles: CellStyles,
    strings: Vec<CellText>,
    /// Whether the file asks to be calculated when it is opened. A program that cannot calculate
    /// does that, and saves 0 for each formula.
    is_uncalculated: bool,
}

impl Workbook {
    pub fn read(main: &Part, root: &Element, appendix: &mut Appendix) -> Self {
        let sheet = main.optional_xml("styles");
        let mut styles = CellStyles::default();
        styles.is_1904 = root.get("workbookPr").flag("date1904") == Some(true);
        styles.fonts = sheet.get("fonts").all("font").map(font).collect();
        for format in sheet.get("numFmts").all("numFmt") {
            if let (Some(id), Some(code)) =
                (format.number("numFmtId"), format.attribute("formatCode"))
            {
                styles.add_format(id, code);
            }
        }
        for style in sheet.get("cellXfs").all("xf") {
            styles.add_style(
                style.number("numFmtId").unwrap_or(0),
                style.number("fontId").unwrap_or(0),
            );
        }
        styles.rule_sets_format = sheet
            .get("dxfs")
            .all("dxf")
            .map(has_number_format)
            .collect();
        let mut strings = Vec::new();
        for path in main
            .targets("sharedStrings")
            .filter(|path| main.package.has(path))
            .take(1)
        {
            let read = main.package.stream(path, |xml| {
                while let Some(start) = xml.next_start() {
                    strings.extend((start.name() == "si").then(|| text(&xml.finish(start))));
                }
            });
            if read.is_none() {
                main.package.account_for(path);
                appendix.note_unread_part(path);
            }
        }
        let is_uncalculated = root.get("calcPr").flag("fullCalcOnLoad") == Some(true);
        Self {
            styles,
            strings,
            is_uncalculated,
        }
    }

    pub fn read_cells(
        &self,
        part: &Part,
        xml: &mut XmlStream,
        sheet: &mut Sheet,
        appendix: &mut Appendix,
    ) {
        // A row or a cell without an address follows the one before it.
        let mut next = Address::default();
        let mut next_row = 0;
        while let Some(start) = xml.next_start().filter(|_| !sheet.is_too_large()) {
            let index = |name| {
                start
                    .number::<u32>(name)
                    .map(|number| number.saturating_sub(1))
            };
            match start.name() {
                "c" => {
                    let cell = xml.finish(start);
                    let at = cell.attribute("r").and_then(Address::parse).unwrap_or(next);
                    next = Address::new(at.row, at.column.saturating_add(1));
                    if !cell.nodes.is_empty() && !self.read_cell(&cell, at, sheet) {
                        part.package.report_damage("the shared strings");
                    }
                }
                "row" => {
                    next = Address::new(index("r").unwrap_or(next_row), 0_u32);
                    next_row = next.row.saturating_add(1);
                    if start.flag("hidden") == Some(true) {
                        sheet.hide_rows(next.row..=next.row);
                    }
                }
                "col" if start.flag("hidden") == Some(true) => {
                    sheet.hide_columns(index("min").unwrap_or(0)..=index("max").unwrap_or(0));
                }
                "conditionalFormatting" => self.read_rules(&xml.finish(start), sheet),
                "mergeCell" => {
                    if let Some(area) = start.attribute("ref").and_then(Area::parse) {
                        sheet.merge(area);
                    }
                }
                "hyperlink" => {
                    if let (Some(area), Some(url)) = (
                        start.attribute("ref").and_then(Area::parse),
                        part.link(&start),
                    ) {
                        sheet.link(area, &with_fragment(url, start.attribute("location")));
                    }
                }
                // Excel shows this like a comment when the cell is selected.
                "dataValidation" => {
                    let area = start
                        .attribute("sqref")
                        .and_then(|all| Area::parse(all.split(' ').next()?));
                    if let (Some(area), Some(prompt)) = (area, start.attribute("prompt")) {
                        let title = start.attribute("promptTitle").unwrap_or("");
                        sheet.comment(area.first, title, vec![Block::plain(&unescaped(prompt))]);
                    }
                }
                "headerFooter" => {
                    for code in xml.finish(start).children() {
                        appendix
                            .running_text
                            .extend(print_header::read(&unescaped(code.text())));
                    }
                }
                _ => {}
            }
        }
    }

    /// A rule in an extension of the sheet holds its own style, and its ranges are an element.
    fn read_rules(&self, rules: &Element, sheet: &mut Sheet) {
        let sets_format = |rule: &Element| {
            let shared = rule
                .number("dxfId")
                .and_then(|id: usize| self.styles.rule_sets_format.get(id));
            shared == Some(&true) || has_number_format(rule.get("dxf"))
        };
        if rules.all("cfRule").any(sets_format) {
            let ranges = rules
                .attribute("sqref")
                .unwrap_or(rules.get("sqref").text());
            for area in ranges.split_whitespace().filter_map(Area::parse) {
                sheet.format_conditionally(area);
            }
        }
    }

    /// Returns whether the cell could be read, which it cannot if its shared string is missing.
    fn read_cell(&self, cell: &Element, at: Address, sheet: &mut Sheet) -> bool {
        let style = cell.number("s").unwrap_or(0);
        let (value, formula) = (cell.get("v").text(), cell.get("f"));
        let link = formula
            .text()
            .strip_prefix("HYPERLINK(\"")
            .and_then(|rest| rest.split_once('"'));
        if let Some((url, _)) =
            link.filter(|(url, rest)| rest.starts_with([',', ')']) && !url.starts_with('#'))
        {
            sheet.link(at.into(), url);
        }
        let kind = cell.attribute("t").unwrap_or("n");
        let has_no_value = value.is_empty()
            && (kind != "str" || !cell.get("v").exists())
            && !cell.get("is").exists();
        if formula.exists() && (has_no_value || self.is_uncalculated && value == "0") {
            sheet.has_formulas_without_values = true;
            sheet.plain(
                at,
                &format!(
                    "={}",
                    Some(formula.text())
                        .filter(|own| !own.is_empty())
                        .unwrap_or("…")
                ),
            );
            return true;
        }
        match (kind, value.trim().parse::<f64>()) {
            _ if cell.get("is").exists() => {
                sheet.text(at, &text(cell.get("is")), style, &self.styles);
            }
            _ if value.is_empty() => {}
            ("s", _) => match value
                .trim()
                .parse()
                .ok()
                .and_then(|index: usize| self.strings.get(index))
            {
                Some(text) => sheet.text(at, text, style, &self.styles),
                None => return false,
            },
            ("b", _) => sheet.plain(at, sheet::boolean_text(!matches!(value, "0" | "false"))),
            ("n", Ok(number)) => sheet.number(at, number, style, &self.styles),
            ("d", _) => match sheet::serial_of_iso_date(value, self.styles.is_1904)
                .filter(|_| self.styles.is_date(style))
            {
                Some(serial) => sheet.number(at, serial, style, &self.styles),
                None => sheet.plain(at, value),
            },
            _ => sheet.text(
                at,
                &CellText::Plain(unescaped(value).into()),
                style,
                &self.styles,
            ),
        }
        true
    }
}

fn has_number_format(style: &Element) -> bool {
    style.get("numFmt").exists()
}

fn font(properties: &Element) -> Style {
    let name = properties
        .get("name")
        .attribute("val")
        .or(properties.get("rFont").attribute("val"));
    let strike = properties.get("strike");
    let script = match properties.get("vertAlign").attribute("val") {
        Some("superscript") => Script::Super,
        Some("subscript") => Script::Sub,
        _ => Script::Baseline,
    };
    CellStyles::font(
        name.unwrap_or(""),
        strike.exists() && strike.flag("val") != Some(false),
        script,
    )
}

/// Reads a string, which may have runs of its own fonts.
pub fn text(string: &Element) -> CellText {
    let plain = |owner: &Element| unescaped(owner.get("t").text()).into_owned();
    if !string.get("r").exists() {
        return CellText::Plain(plain(string));
    }
    let runs = [string].into_iter().chain(string.all("r"));
    CellText::Rich(
        runs.map(|run| {
            (
                plain(run),
                Some(run.get("rPr")).filter(|own| own.exists()).map(font),
            )
        })
        .collect(),
    )
}

/// Decodes the escapes for characters that XML cannot hold, such as `_x000D_`.
fn unescaped(text: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern("_x([0-9A-Fa-f]{4})_"));
    if !text.contains("_x") {
        return text.into();
    }
    ESCAPE.replace_all(text, |found: &Captures| {
        let code = u32::from_str_radix(&found[1], 16)
            .ok()
            .and_then(char::from_u32);
        code.map_or_else(|| found[0].to_owned(), String::from)
    })
}
