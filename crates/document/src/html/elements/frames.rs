//! Recognizes frames. A frame shows another page, and is written as a link unless that page was
//! inlined.

use crate::{
    html::dom::tree::{Node, Tree},
    rendered,
};

/// A frame that is narrower or lower than these limits is a tracker or a button.
const MIN_WIDTH: u32 = 50;
const MIN_HEIGHT: u32 = 36;

pub fn is_frame(node: &Node) -> bool {
    matches!(node.tag(), "iframe" | "frame")
}

/// Whether a person could read something in the frame.
pub fn is_readable(node: &Node) -> bool {
    let pixels = |side| {
        let given = node.inline_style(side).or_else(|| node.attribute(side))?;
        given.trim().trim_end_matches("px").parse::<u32>().ok()
    };
    pixels("width").is_none_or(|width| width >= MIN_WIDTH)
        && pixels("height").is_none_or(|height| height >= MIN_HEIGHT)
        && !node.attribute_is("aria-hidden", "true")
}

pub fn is_inlined(tree: &Tree, id: usize) -> bool {
    tree.previous_sibling(id)
        .is_some_and(|before| tree[before].tag() == rendered::FRAME_TAG)
}

/// Returns the frame's addresses, best first. Lazy loaders and consent tools keep the real one in a
/// data attribute.
pub fn sources(node: &Node) -> impl Iterator<Item = &str> {
    ["src", "data-src", "data-lazy-src"]
        .into_iter()
        .filter_map(|name| node.attribute(name))
        .map(str::trim)
}
