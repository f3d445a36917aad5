//! Mends an XLSX or ODS workbook.

use std::{borrow::Cow, sync::LazyLock};

use reader_protocol::{Caveat, FileProblem};
use regex::Regex;

use super::{Mended, dates::Dates};
use crate::{
    package::{Package, parse_xml},
    pattern::pattern,
};

static HIDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(<(?:\w+:)?(?:row|col|sheet)(?:\s[^<>]*)?)\s(?:hidden="(?:1|true)"|state="(?:veryH|h)idden")"#,
    )
});
static BARE_FORMULA: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<c(?:\s+(?:[rs]=\S+|t=.n.))*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>"));
static ODF_SHEET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"<table:table\s(?:[^<>]*\s)?table:name="([^"]*)""#));

pub fn mend(bytes: &[u8]) -> Result<Mended, FileProblem> {
    let mut package = Package::open(bytes)?;
    let mut mended = Mended::default();
    if let Some(content) = package.text("content.xml") {
        let name = ODF_SHEET
            .captures(&content)
            .map(|found| html_escape::decode_html_entities(&found[1]).into_owned());
        return Ok(Mended {
            first_sheet: name,
            ..mended
        });
    }
    let Some(index) = package.text("xl/workbook.xml") else {
        return Ok(Mended {
            caveats: vec![Caveat::HiddenCellsLeftOut],
            ..mended
        });
    };
    // anydoc reads some indexes that are not well-formed, so what they hide must still be shown.
    let mut dates = Dates::default();
    if let Some(index) = parse_xml(&index) {
        let first_sheet = index.descendants().find(|node| node.has_tag_name("sheet"));
        mended.first_sheet = first_sheet
            .and_then(|sheet| sheet.attribute("name"))
            .map(str::to_owned);
        dates = Dates::read(&index, &package.text("xl/styles.xml").unwrap_or_default());
    }

    let mut changed = Vec::new();
    let mut was_hiding = false;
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
            HIDING.replace_all(&xml, "$1")
        } else {
            Cow::from(&xml)
        };
        was_hiding |= shown.len() < xml.len();
        let written = dates.written_out(&shown);
        if written != xml {
            changed.push((name, written.into_owned()));
        }
    }
    mended
        .caveats
        .extend(was_hiding.then_some(Caveat::HiddenCellsShown));
    mended
        .caveats
        .extend(lacks_values.then_some(Caveat::FormulasWithoutValues));
    mended.bytes = package.with_parts(&changed)?;
    Ok(mended)
}
