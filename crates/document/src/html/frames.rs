//! A frame shows another page. Where that page is not here, its address is.

use super::tree::{Node, Tree};

/// What the browser source wraps a frame's body in, just before the frame's own element.
pub const INLINED: &str = "uplink-frame";
/// Anything smaller is a tracker or a button.
const MIN_WIDTH: u32 = 50;
const MIN_HEIGHT: u32 = 36;

pub fn is_frame(node: &Node) -> bool {
    matches!(node.tag(), "iframe" | "frame")
}

/// Whether a person could read something in it.
pub fn is_readable(node: &Node) -> bool {
    let pixels = |side| {
        let given = node.style(side).or_else(|| node.attribute(side))?;
        given.trim().trim_end_matches("px").parse::<u32>().ok()
    };
    pixels("width").is_none_or(|width| width >= MIN_WIDTH)
        && pixels("height").is_none_or(|height| height >= MIN_HEIGHT)
        && !node.attribute_is("aria-hidden", "true")
}

pub fn is_inlined(tree: &Tree, id: usize) -> bool {
    tree.previous_sibling(id)
        .is_some_and(|before| tree[before].tag() == INLINED)
}

/// Its addresses, best first. Lazy loaders and consent tools keep the real one aside.
pub fn sources(node: &Node) -> impl Iterator<Item = &str> {
    ["src", "data-src", "data-lazy-src"]
        .into_iter()
        .filter_map(|name| node.attribute(name))
        .map(str::trim)
}
