//! Keeps superscripts apart from the text before them. anydoc reads raised text as plain text,
//! which turns 10² into 102, so raised numbers are rewritten with Unicode's superscript characters.

use std::{borrow::Cow, sync::LazyLock};

use reader_protocol::FileProblem;
use regex::{Captures, Regex};

use crate::{package::Package, pattern::pattern};

/// Matches a raised run. The first group reaches from the superscript property to the start of the
/// text, and the second group is the text.
static OOXML_RUN: LazyLock<Regex> = LazyLock::new(|| {
    let in_word_or_excel =
        r#"val="superscript"\s*/>(?:\s*<[^<>]*/>)*\s*</(?:w:)?rPr>\s*<(?:w:)?t(?:\s[^<>]*)?>"#;
    let in_slides =
        r#"<a:rPr[^<>]*\sbaseline="[1-9][^<>]*(?:/>|>(?:<[^<>]*/>|</?a:solidFill>)*</a:rPr>)<a:t>"#;
    pattern(&format!("({in_word_or_excel}|{in_slides})([^<]*)"))
});
static ODF_STYLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"style:name="([^"]+)"[^<>]*>\s*<[^<>]*style:text-position="(?:super|[1-9])"#)
});

/// Returns a copy of the package with its superscripts rewritten, or `None` if it has no
/// superscripts.
pub fn mark(bytes: &[u8]) -> Result<Option<Vec<u8>>, FileProblem> {
    let mut package = Package::open(bytes)?;
    let mut changed = Vec::new();
    for name in package
        .names()
        .into_iter()
        .filter(|name| name.rsplit('.').next() == Some("xml"))
    {
        let Some(xml) = package.text(&name) else {
            continue;
        };
        let marked = if name == "content.xml" {
            odf_runs(&xml).map_or(Cow::from(&xml), |runs| runs.replace_all(&xml, raised))
        } else {
            OOXML_RUN.replace_all(&xml, raised)
        };
        if let Cow::Owned(marked) = marked {
            changed.push((name, marked));
        }
    }
    package.with_parts(&changed)
}

fn odf_runs(content: &str) -> Option<Regex> {
    let styles: Vec<_> = ODF_STYLE
        .captures_iter(content)
        .map(|style| regex::escape(&style[1]))
        .collect();
    let runs = format!(
        r#"(<text:span text:style-name="(?:{})">)([^<]*)"#,
        styles.join("|")
    );
    (!styles.is_empty())
        .then(|| Regex::new(&runs).ok())
        .flatten()
}

fn raised(run: &Captures) -> String {
    let markup = &run[1];
    let text = &run[2];
    let raise = |c: char| {
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ "
            .chars()
            .nth("0123456789+-−() ".chars().position(|plain| plain == c)?)
    };
    match text.chars().map(raise).collect::<Option<String>>() {
        Some(text) => format!("{markup}{text}"),
        // Raised letters without digits, such as the "st" of "1st", read correctly as plain text.
        None if text.contains(|c: char| c.is_ascii_digit()) => format!("{markup}^({text})"),
        None => run[0].into(),
    }
}
