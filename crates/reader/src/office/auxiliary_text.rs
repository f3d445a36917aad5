//! Reads the text that a package stores apart from its body and that anydoc ignores: headers,
//! footers, text boxes, comments and the title.

use std::collections::HashSet;

use roxmltree::Node;

use crate::{
    html::Html,
    package::{Package, parse_xml},
};

const HEADERS: &str = "Headers and footers";
/// Each row has a heading for the output, the name prefixes of the parts to search, and the names
/// of the XML elements that hold one passage each.
const KINDS: [(&str, &[&str], &[&str]); 5] = [
    (HEADERS, &["word/header", "word/footer"], &["p"]),
    (
        HEADERS,
        &["styles.xml"],
        &["header", "footer", "header-first", "footer-first"],
    ),
    ("Text boxes", &["xl/drawings/drawing"], &["p"]),
    (
        "Comments",
        &["word/comments.xml", "xl/comments", "ppt/comments/"],
        &["comment", "cm"],
    ),
    ("Comments", &["content.xml"], &["annotation"]),
];

/// Appends each kind of auxiliary text under its heading, and returns the number of parts that
/// could not be read.
pub fn write(html: &mut Html, package: &mut Package) -> usize {
    let mut damaged = 0;
    let names = package.names();
    let is_odf_text = package
        .text("mimetype")
        .is_some_and(|media_type| media_type.contains("opendocument.text"));
    for (heading, starts, elements) in KINDS {
        let mut passages = Vec::new();
        for name in names
            .iter()
            .filter(|name| starts.iter().any(|start| name.starts_with(start)))
            .filter(|name| name.rsplit('.').next() == Some("xml"))
        {
            let Some(xml) = package.text(name) else {
                damaged += 1;
                continue;
            };
            // Every OpenDocument spreadsheet has a header that appears only in print, so its styles
            // are skipped. A large `content.xml` is costly to parse again, so it is skipped unless
            // it has comments.
            if name == "styles.xml" && !is_odf_text
                || name == "content.xml" && !xml.contains(":annotation")
            {
                continue;
            }
            let Some(tree) = parse_xml(&xml) else {
                damaged += 1;
                continue;
            };
            passages.extend(
                tree.descendants()
                    .filter(|node| elements.contains(&node.tag_name().name()))
                    .map(passage),
            );
        }
        let mut seen = HashSet::new();
        // A header with only a page number is useless, but a comment may be just a number or a
        // symbol.
        let is_informative = |passage: &str| match heading {
            HEADERS => passage.contains(char::is_alphabetic),
            _ => !passage.is_empty(),
        };
        passages.retain(|passage| is_informative(passage) && seen.insert(passage.clone()));
        if !passages.is_empty() {
            html.element("h2", heading);
        }
        for passage in &passages {
            html.element("p", passage);
        }
    }
    damaged
}

/// Returns the text of an element. A comment on a cell is prefixed with the cell's address.
fn passage(element: Node) -> String {
    let mut text = element
        .attribute("ref")
        .map(|cell| format!("{cell}: "))
        .unwrap_or_default();
    for node in element.descendants() {
        let is_shown = || {
            !node
                .parent()
                .is_some_and(|parent| matches!(parent.tag_name().name(), "instrText" | "date"))
        };
        match node.tag_name().name() {
            "p" | "br" | "tab" | "s" | "line-break" => text.push(' '),
            _ if node.is_text() && is_shown() => text.push_str(node.text().unwrap_or("")),
            _ => {}
        }
    }
    text.trim().to_owned()
}

pub fn title(package: &mut Package) -> Option<String> {
    let xml = package
        .text("docProps/core.xml")
        .or_else(|| package.text("meta.xml"))?;
    let tree = parse_xml(&xml)?;
    tree.descendants()
        .find(|node| node.tag_name().name() == "title")?
        .text()
        .map(str::to_owned)
}
