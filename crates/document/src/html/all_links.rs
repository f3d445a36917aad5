//! Lists every link of a page, for `Content::Links` and for a crawler.

use super::dom::tree::{Node, Tree};
use crate::{
    document::{Document, OutgoingLink},
    links::{list::LinkList, outgoing::MAX_LABEL_CHARS, resolver::LinkResolver},
    text,
};

/// A link's text is read from this many of its nodes, and is shortened in any case.
const MAX_LABEL_NODES: usize = 200;

/// How many ancestors of a link are examined for the entry that it is in.
const ENTRY_REACH: usize = 8;
/// The text of an entry is read from this many of its nodes.
const MAX_ENTRY_NODES: usize = 60;

/// Lists the page's links, including those that are hidden until a menu opens.
pub fn list(tree: &Tree, links: &LinkResolver) -> Document {
    let mut list = LinkList::default();
    for (id, reference) in references(tree) {
        if let Some(address) = links.address(reference) {
            list.add(address, &link_text(tree, id));
        }
    }
    list.into_document(links)
}

/// Returns the links to other pages. In an index, the term stands before the link or above it, so
/// the words of the entries around a link are a part of its label.
pub fn outgoing(tree: &Tree) -> Vec<OutgoingLink> {
    let is_elsewhere = |reference: &str| {
        reference
            .strip_prefix('#')
            .is_none_or(|route| route.starts_with(['/', '!']))
    };
    let links = references(tree).filter(|(_, reference)| is_elsewhere(reference));
    let link = |(id, reference): (usize, &str)| {
        let mut label = link_text(tree, id);
        for outer in tree.ancestors(id).take(ENTRY_REACH) {
            let entry = match tree[outer].tag() {
                "li" | "dt" | "tr" => Some(outer),
                "dd" => term_before(tree, outer),
                _ => None,
            };
            label.extend(entry.map(|entry| format!(" {}", own_words(tree, entry))));
        }
        OutgoingLink {
            reference: reference.into(),
            label: text::one_line(text::head(&label, MAX_LABEL_CHARS)),
        }
    };
    links.map(link).collect()
}

/// Returns the node and the address of each link, frame and embedded file.
fn references(tree: &Tree) -> impl Iterator<Item = (usize, &str)> {
    tree.nodes().enumerate().filter_map(|(id, node)| {
        let reference = match node.tag() {
            "a" | "area" => node.attribute("href"),
            "iframe" | "frame" | "embed" => node.attribute("src"),
            "object" => node.attribute("data"),
            _ => None,
        };
        Some((id, reference?.trim()))
    })
}

fn term_before(tree: &Tree, description: usize) -> Option<usize> {
    let before = tree.previous_siblings(description);
    before.take(2).find(|id| tree[*id].tag() == "dt")
}

/// Returns the text of an entry without its links and the entries inside it.
fn own_words(tree: &Tree, entry: usize) -> String {
    let mut words = String::new();
    let mut id = entry + 1;
    while id < tree[entry].end.min(entry + MAX_ENTRY_NODES) {
        let node = &tree[id];
        if matches!(
            node.tag(),
            "a" | "ul" | "ol" | "dl" | "table" | "style" | "script"
        ) {
            id = node.end.max(id + 1);
        } else {
            words.push_str(if node.is_block {
                " "
            } else {
                text::head(node.text(), MAX_LABEL_CHARS)
            });
            id += 1;
        }
    }
    words
}

fn link_text(tree: &Tree, id: usize) -> String {
    let inside = || {
        (id..tree[id].end)
            .take(MAX_LABEL_NODES)
            .map(|inner| &tree[inner])
    };
    let is_code = |node: &Node| matches!(tree[node.parent].tag(), "style" | "script");
    let words = inside().filter(|node| !is_code(node));
    let label: String = words
        .map(|node| if node.is_block { " " } else { node.text() })
        .collect();
    if !label.trim().is_empty() {
        return label;
    }
    let name = |node| {
        ["aria-label", "alt", "title"]
            .into_iter()
            .find_map(|name| Node::attribute(node, name))
    };
    inside().find_map(name).unwrap_or("").into()
}
