//! Recognizes what a page shows that is not text: embedded files, players and canvases.

use super::frames;
use crate::{
    html::dom::tree::{Node, Tree},
    text,
};

/// How many of an element's nodes are examined for its address or its description.
const INNER_REACH: usize = 32;
const MAX_NAME_CHARS: usize = 120;
const DOCUMENT_ENDINGS: [&str; 10] = [
    "pdf", "doc", "docx", "xls", "xlsx", "ppt", "pptx", "odt", "ods", "odp",
];

#[derive(Clone, Copy, PartialEq)]
pub enum EmbedKind {
    File,
    Video,
    Audio,
    Canvas,
}

pub fn kind_of(node: &Node) -> Option<EmbedKind> {
    match node.tag() {
        "embed" | "object" => Some(EmbedKind::File),
        "video" => Some(EmbedKind::Video),
        "audio" => Some(EmbedKind::Audio),
        "canvas" => Some(EmbedKind::Canvas),
        _ => None,
    }
}

/// Whether a person would take the element for a part of the page. A tiny one is a tracker, and a
/// silent video in a loop is a background.
pub fn is_content(node: &Node) -> bool {
    let has = |name| node.attribute(name).is_some();
    let is_background = node.tag() == "video" && has("autoplay") && has("loop") && !has("controls");
    (node.tag() == "audio" || frames::is_readable(node)) && !is_background
}

/// Returns the element's addresses, best first.
pub fn sources(tree: &Tree, id: usize) -> impl Iterator<Item = &str> {
    let nodes = (id..tree[id].end)
        .take(INNER_REACH)
        .map(|inner| &tree[inner]);
    let addresses = nodes.filter_map(|node| match node.tag() {
        "object" => node.attribute("data"),
        "embed" | "video" | "audio" | "source" | "iframe" | "frame" => frames::sources(node).next(),
        "param" if node.attribute_is("name", "src") || node.attribute_is("name", "movie") => {
            node.attribute("value")
        }
        _ => None,
    });
    addresses.map(str::trim)
}

/// Returns the words that stand for the element, such as "Video: The harbour at dawn".
pub fn label(tree: &Tree, id: usize, kind: EmbedKind) -> String {
    let node = &tree[id];
    let given = ["title", "aria-label"]
        .into_iter()
        .find_map(|name| node.attribute(name));
    // What a canvas holds describes it. What a player holds only says that it does not work.
    let described = || tree.label_of(id).filter(|_| kind == EmbedKind::Canvas);
    let name = given.map(String::from).or_else(described);
    let name = text::shorten(&text::one_line(&name.unwrap_or_default()), MAX_NAME_CHARS);
    let what = match kind {
        EmbedKind::File => "Embedded file",
        EmbedKind::Video => "Video",
        EmbedKind::Audio => "Audio",
        EmbedKind::Canvas => "Canvas",
    };
    if name.is_empty() {
        what.into()
    } else {
        format!("{what}: {name}")
    }
}

/// Returns the address of the document that an element shows, also through a viewer such as pdf.js.
pub fn document_in(tree: &Tree, id: usize) -> Option<DocumentAddress<'_>> {
    let node = &tree[id];
    if kind_of(node) != Some(EmbedKind::File) && !frames::is_frame(node) {
        return None;
    }
    let source = sources(tree, id).next()?;
    if has_document_ending(source) || node.attribute_is("type", "application/pdf") {
        return Some(DocumentAddress {
            source,
            in_viewer: None,
        });
    }
    let (_, query) = source.split('#').next()?.split_once('?')?;
    let mut parameters = url::form_urlencoded::parse(query.as_bytes());
    let (_, file) = parameters.find(|(name, value)| {
        matches!(&**name, "file" | "url" | "src") && has_document_ending(value)
    })?;
    let in_viewer = Some(file.into_owned());
    Some(DocumentAddress { source, in_viewer })
}

pub struct DocumentAddress<'a> {
    pub source: &'a str,
    /// If `source` is a viewer, this is the document, relative to it.
    pub in_viewer: Option<String>,
}

fn has_document_ending(address: &str) -> bool {
    let path = address.split(['?', '#']).next().unwrap_or(address);
    path.rsplit_once('.').is_some_and(|(_, ending)| {
        DOCUMENT_ENDINGS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(ending))
    })
}
