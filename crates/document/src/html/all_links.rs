//! Lists every link of a page, for `Content::Links`.

use super::dom::tree::{Node, Tree};
use crate::{
    document::Document,
    links::{list::LinkList, resolver::LinkResolver},
};

/// A link's text is read from this many of its nodes, and is shortened in any case.
const MAX_LABEL_NODES: usize = 200;

/// Lists the page's links, including those that are hidden until a menu opens.
pub fn list(tree: &Tree, links: &LinkResolver) -> Document {
    let mut list = LinkList::default();
    for (id, node) in tree.nodes().enumerate() {
        let reference = match node.tag() {
            "a" | "area" => node.attribute("href"),
            "iframe" | "frame" => node.attribute("src"),
            _ => None,
        };
        if let Some(address) = reference.and_then(|reference| links.address(reference.trim())) {
            list.add(address, &link_text(tree, id));
        }
    }
    list.into_document(links)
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
