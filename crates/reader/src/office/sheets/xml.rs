//! Patches an XLSX workbook, to reveal hidden cells and to format dates. Of an ODS workbook, only
//! the name of the first sheet is needed.

use std::{borrow::Cow, sync::LazyLock};

use reader_protocol::{Caveat, FileProblem};
use regex::Regex;

use super::{PatchedWorkbook, dates::DateFormats};
use crate::{
    package::{Package, parse_xml},
    pattern::pattern,
};

static HIDDEN_ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(<(?:\w+:)?(?:row|col|sheet)(?:\s[^<>]*)?)\s(?:hidden="(?:1|true)"|state="(?:veryH|h)idden")"#,
    )
});
static BARE_FORMULA: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<c(?:\s+(?:[rs]=\S+|t=.n.))*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>"));
static ODF_SHEET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"<table:table\s(?:[^<>]*\s)?table:name="([^"]*)""#));

pub fn patch(bytes: &[u8]) -> Result<PatchedWorkbook, FileProblem> {
    let mut package = Package::open(bytes)?;
    let mut patched = PatchedWorkbook::default();
    if let Some(content) = package.text("content.xml") {
        let name = ODF_SHEET
            .captures(&content)
            .map(|found| html_escape::decode_html_entities(&found[1]).into_owned());
        return Ok(PatchedWorkbook {
            first_sheet: name,
            ..patched
        });
    }
    let Some(index) = package.text("xl/workbook.xml") else {
        return Ok(PatchedWorkbook {
            caveats: vec![Caveat::HiddenCellsLeftOut],
            ..patched
        });
    };
    // anydoc accepts some `workbook.xml` files that are not well-formed. Hidden cells must be
    // revealed in those too, so a parse error is not fatal.
    let mut dates = DateFormats::default();
    if let Some(index) = parse_xml(&index) {
        let first_sheet = index.descendants().find(|node| node.has_tag_name("sheet"));
        patched.first_sheet = first_sheet
            .and_then(|sheet| sheet.attribute("name"))
            .map(str::to_owned);
        dates = DateFormats::read(&index, &package.text("xl/styles.xml").unwrap_or_default());
    }

    let mut changed = Vec::new();
    let mut had_hidden_cells = false;
    let mut lacks_values = false;
    for name in package
        .names()
        .into_iter()
        .filter(|name| name == "xl/workbook.xml" || name.contains("/worksheets/"))
    {
        let Some(xml) = package.text(&name) else {
            continue;
        };
        lacks_values |= xml.contains("</f>") && BARE_FORMULA.is_match(&xml);
        let shown = if xml.contains("idden") {
            HIDDEN_ATTRIBUTE.replace_all(&xml, "$1")
        } else {
            Cow::from(&xml)
        };
        had_hidden_cells |= shown.len() < xml.len();
        let written = dates.format_cells(&shown);
        if written != xml {
            changed.push((name, written.into_owned()));
        }
    }
    patched
        .caveats
        .extend(had_hidden_cells.then_some(Caveat::HiddenCellsShown));
    patched
        .caveats
        .extend(lacks_values.then_some(Caveat::FormulasWithoutValues));
    patched.bytes = package.with_parts(&changed)?;
    Ok(patched)
}
