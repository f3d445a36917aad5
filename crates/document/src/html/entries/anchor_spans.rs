//! Finds what an anchor names if it is on no heading, term or row: a signature with its
//! description, or some other stretch of the page.

use std::{collections::HashMap, ops::Range};

use super::layout::TextLayout;
use crate::html::elements::table;

/// This many letters may come before the anchor of a signature, for its keywords and its type.
const BEFORE_NAME: u32 = 60;
const MAX_SIGNATURE_LETTERS: u32 = 600;
const MAX_PARAGRAPH_LETTERS: u32 = 3000;
/// How many siblings are examined for one of the same kind.
const SIBLING_REACH: usize = 50;

pub struct AnchorSpan {
    pub nodes: Range<usize>,
    /// The span's first block, if the anchor is at the start of that block.
    pub head: Option<usize>,
    /// Whether the span goes on after its first block, up to the next block of the same kind.
    is_open_ended: bool,
}

/// Returns a span for each anchor. Each anchor must have text after it. `sections` are the starts
/// of all sections.
pub fn find(layout: &TextLayout, anchors: &[usize], sections: &[usize]) -> Vec<AnchorSpan> {
    let mut spans: Vec<_> = anchors.iter().map(|anchor| span(layout, *anchor)).collect();
    // This holds the nodes of the next span for each tag and class that a first block has.
    let mut next_like: HashMap<(&str, &str), Range<usize>> = HashMap::new();
    for span in spans.iter_mut().rev().filter(|span| span.is_open_ended) {
        let Some(head) = span.head else { continue };
        let node = &layout.tree[head];
        let start = span.nodes.start;
        let next_section = sections.get(sections.partition_point(|other| *other <= start));
        let next_section = next_section.filter(|_| !opens_own_box(layout, head));
        let mut end = span
            .nodes
            .end
            .min(next_section.copied().unwrap_or(usize::MAX));
        let shape = (node.tag(), node.class());
        if let Some(next) = next_like.get(&shape).filter(|next| next.start < end) {
            // Signatures that follow each other share one description.
            let is_bare = layout.between(node.end, next.start) == 0 && next.start >= node.end;
            let is_shared =
                layout.between(start, next.start) == 0 || is_bare && layout.starts_with_code(head);
            end = if is_shared { next.end } else { next.start };
        }
        span.nodes.end = end;
        next_like.insert(shape, span.nodes.clone());
    }
    spans
}

fn span(layout: &TextLayout, anchor: usize) -> AnchorSpan {
    let tree = layout.tree;
    let size = |id| layout.visible.size(id);
    let closed = |id: usize, head| AnchorSpan {
        nodes: id..tree[id].end,
        head,
        is_open_ended: false,
    };
    let block = layout.first_block(anchor);
    let head = signature_table(layout, block).unwrap_or(block);
    if head > anchor && size(anchor) > size(head) {
        return closed(anchor, Some(head));
    }
    let is_at_start = layout.between(block, anchor) <= BEFORE_NAME;
    if tree[head].tag() == "li" || tree[head].tag() == "dd" {
        return closed(head, Some(head).filter(|_| is_at_start));
    }
    if !is_at_start && size(head) <= MAX_PARAGRAPH_LETTERS {
        return closed(layout.block_of(head), None);
    }
    let start = if is_at_start {
        head.min(anchor)
    } else {
        anchor
    };
    AnchorSpan {
        nodes: start..end_of_box(layout, head),
        head: Some(head),
        is_open_ended: true,
    }
}

fn signature_table(layout: &TextLayout, block: usize) -> Option<usize> {
    let outer = layout.ancestors(block);
    outer
        .take_while(|outer| layout.visible.size(*outer) <= MAX_SIGNATURE_LETTERS)
        .filter(|outer| table::is_table(&layout.tree[*outer]))
        .last()
}

/// Whether the block is the first thing in one of many similar boxes. The headings in that box then
/// belong to its span.
fn opens_own_box(layout: &TextLayout, head: usize) -> bool {
    let outer = layout.tree[layout.wrapper(head, 0)].parent;
    let is_like = |other: usize| {
        let (one, other) = (&layout.tree[outer], &layout.tree[other]);
        one.tag() == other.tag() && one.class() == other.class() && !one.class().is_empty()
    };
    let siblings = layout
        .visible
        .child_elements(layout.tree[outer].parent)
        .take(SIBLING_REACH);
    layout.between(outer, head) == 0 && siblings.filter(|other| is_like(*other)).count() > 1
}

/// Returns the end of the element that holds this block and what follows it.
fn end_of_box(layout: &TextLayout, head: usize) -> usize {
    let tree = layout.tree;
    let wrapper = layout.wrapper(head, 0);
    let is_item = |id: usize| matches!(tree[id].tag(), "li" | "dd" | "figure");
    let mut wrappers = layout.ancestors(head).take_while(|outer| *outer >= wrapper);
    let item = wrappers.find(|outer| is_item(*outer));
    tree[item.unwrap_or(tree[wrapper].parent)].end
}
