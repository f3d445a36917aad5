//! Formats the dates and times of an XLSX sheet as the sheet shows them.

use std::{borrow::Cow, collections::HashMap, sync::LazyLock};

use regex::{Captures, Regex};
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use crate::{package::parse_xml, pattern::pattern};

/// Matches a numeric cell. The groups are its attributes and its value.
static CELL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<c(\s[^<>/]*)>(?:<f[^<>]*/>|<f[^<]*</f>)?<v>([0-9.eE+]+)</v></c>"));

/// Whether this is a built-in date format that only East Asian versions of Excel have. anydoc would
/// give such a date as a count of days.
pub fn is_asian_date(format: u16) -> bool {
    matches!(format, 27..=36 | 50..=58) && !is_asian_time(format)
}

pub fn is_asian_time(format: u16) -> bool {
    matches!(format, 32..=35 | 55 | 56)
}

#[derive(Default)]
pub struct DateFormats {
    /// The number format of each style that shows a date or a time, by the style's index.
    formats: HashMap<String, NumberFormat>,
    options: FormatOptions,
}

impl DateFormats {
    pub fn read(workbook: &roxmltree::Document, styles: &str) -> Self {
        let Some(styles) = parse_xml(styles) else {
            return Self::default();
        };
        let children_of = |name: &'static str| {
            let lists = styles
                .root_element()
                .children()
                .filter(move |node| node.has_tag_name(name));
            lists
                .flat_map(|list| list.children())
                .filter(roxmltree::Node::is_element)
        };
        let own_codes: HashMap<_, _> = children_of("numFmts")
            .map(|code| (code.attribute("numFmtId"), code.attribute("formatCode")))
            .collect();
        let format_of = |style: roxmltree::Node| {
            let id = style.attribute("numFmtId");
            let code = own_codes
                .get(&id)
                .copied()
                .flatten()
                .or_else(|| built_in(id?.parse().ok()?))?;
            // These codes depend on the locale: the system's long date, and the names of weekdays
            // and eras in other languages. Such cells are left to anydoc.
            let is_local = ["[$-F", "[$-x", "[DBNum", "aaa", "gg"]
                .iter()
                .any(|mark| code.contains(mark));
            NumberFormat::parse(code)
                .ok()
                .filter(|format| format.is_date_format() && !is_local)
        };
        let formats = children_of("cellXfs").zip(0_usize..);
        let is_1904 = workbook
            .descendants()
            .any(|node| matches!(node.attribute("date1904"), Some("1" | "true")));
        let date_system = if is_1904 {
            DateSystem::Date1904
        } else {
            DateSystem::Date1900
        };
        Self {
            formats: formats
                .filter_map(|(style, index)| Some((index.to_string(), format_of(style)?)))
                .collect(),
            options: FormatOptions {
                date_system,
                ..FormatOptions::default()
            },
        }
    }

    /// Returns the sheet's XML with each date cell replaced by a text cell.
    pub fn format_cells<'a>(&self, sheet: &'a str) -> Cow<'a, str> {
        if self.formats.is_empty() {
            return sheet.into();
        }
        CELL.replace_all(sheet, |cell: &Captures| {
            self.as_text(&cell[1], &cell[2])
                .unwrap_or_else(|| cell[0].into())
        })
    }

    fn as_text(&self, attributes: &str, number: &str) -> Option<String> {
        let attribute = |start: &str| attributes.split_once(start)?.1.split('"').next();
        let format = self
            .formats
            .get(attribute(" s=\"")?)
            .filter(|_| matches!(attribute(" t=\""), None | Some("n")))?;
        let shown = Some(format.format(number.parse().ok()?, &self.options))
            .filter(|shown| !shown.is_empty())?;
        let place = attribute(" r=\"")
            .map(|place| format!(" r=\"{place}\""))
            .unwrap_or_default();
        Some(format!(
            "<c{place} t=\"inlineStr\"><is><t>{}</t></is></c>",
            html_escape::encode_text(&shown)
        ))
    }
}

/// Returns the code of a built-in date or time format. A format that depends on the viewer's locale
/// is replaced by ISO 8601.
fn built_in(format: u16) -> Option<&'static str> {
    match format {
        15..=21 => ssfmt::format_code_from_id(format.into()),
        _ if is_asian_date(format) => Some("yyyy-mm-dd"),
        _ if is_asian_time(format) => Some("hh:mm:ss"),
        _ => None,
    }
}
