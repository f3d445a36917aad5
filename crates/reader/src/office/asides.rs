//! Text that a package keeps apart from its body, and that anydoc does not read.

use std::collections::HashSet;

use roxmltree::Node;

use crate::{
    html::Html,
    package::{Package, parse_xml},
};

const HEADERS: &str = "Headers and footers";
/// A heading, the starts of the names of the parts under it, and the elements that each hold one
/// passage.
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

/// Returns how many parts could not be read.
pub fn write(html: &mut Html, package: &mut Package) -> usize {
    let mut damaged = 0;
    let names = package.names();
    let is_odf_text = package
        .text("mimetype")
        .is_some_and(|media_type| media_type.contains("opendocument.text"));
    for (heading, starts, holders) in KINDS {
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
            // Every ODF sheet has a header that is only printed, and a large `content.xml` is
            // costly to parse again.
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
                    .filter(|node| holders.contains(&node.tag_name().name()))
                    .map(passage),
            );
        }
        let mut seen = HashSet::new();
        // A page's number alone says nothing, but a comment may be just a figure or a sign.
        let says_something = |passage: &str| match heading {
            HEADERS => passage.contains(char::is_alphabetic),
            _ => !passage.is_empty(),
        };
        passages.retain(|passage| says_something(passage) && seen.insert(passage.clone()));
        if !passages.is_empty() {
            html.element("h2", heading);
        }
        for passage in &passages {
            html.element("p", passage);
        }
    }
    damaged
}

/// A comment on a cell starts with the cell's address.
fn passage(holder: Node) -> String {
    let mut text = holder
        .attribute("ref")
        .map(|cell| format!("{cell}: "))
        .unwrap_or_default();
    for node in holder.descendants() {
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
