//! Tells neighbouring boxes, which a stylesheet sets apart, from parts of one word. We see no
//! stylesheet.

use super::{tree::Node, view::View};
use crate::text;

/// How far into a box its first or last letter is looked for.
const MAX_NODES_TO_TEXT: usize = 32;
/// How many earlier siblings are examined for one that shows text.
const SIBLING_REACH: usize = 3;
/// How many ancestors are examined for the block around a box.
const PARAGRAPH_REACH: usize = 4;

/// Whether the element's own style or utility class starts a new line.
pub fn breaks_line(node: &Node) -> bool {
    node.is_block
        || display(node).is_some_and(|kind| matches!(kind, "block" | "flex" | "grid" | "table-row"))
}

/// Whether the element's own style or utility class makes it a box.
pub fn is_box(node: &Node) -> bool {
    let has_margin = |side| {
        node.style(side)
            .is_some_and(|length| !length.starts_with(['0', '-']))
    };
    display(node).is_some()
        || ["margin-left", "margin-right", "padding-right"]
            .into_iter()
            .any(has_margin)
}

/// Whether the element makes a box of each child.
pub fn lays_out_boxes(node: &Node) -> bool {
    display(node)
        .is_some_and(|kind| kind.ends_with("flex") || kind.ends_with("grid") || kind == "table-row")
}

fn display(node: &Node) -> Option<&str> {
    let is_boxed = |kind: &&str| {
        matches!(
            *kind,
            "block" | "inline-block" | "flex" | "inline-flex" | "grid" | "inline-grid"
        ) || matches!(*kind, "table-row" | "table-cell")
    };
    let classes = node
        .classes()
        .map(|class| class.strip_prefix("d-").unwrap_or(class));
    node.style("display")
        .into_iter()
        .chain(classes)
        .find(is_boxed)
}

/// Whether a space belongs before a node that touches the text before it. Icons and other empty
/// boxes may be between.
pub fn starts_new_box(view: &View, id: usize) -> bool {
    let before = std::iter::successors(view.tree.previous_sibling(id), |&sibling| {
        view.tree.previous_sibling(sibling)
    });
    before
        .take(SIBLING_REACH)
        .find(|&sibling| view.size(sibling) > 0)
        .is_some_and(|left| are_apart(view, left, id))
}

fn are_apart(view: &View, left: usize, right: usize) -> bool {
    let tree = view.tree;
    let parent = tree[right].parent;
    let words = |id: usize| {
        view.is_shown(id)
            .then(|| tree[id].text())
            .filter(|words| !words.is_empty())
    };
    let last = (left..tree[left].end)
        .rev()
        .take(MAX_NODES_TO_TEXT)
        .find_map(words)
        .and_then(|words| words.chars().next_back());
    let first = (right..tree[right].end)
        .take(MAX_NODES_TO_TEXT)
        .find_map(words)
        .and_then(|words| words.chars().next());
    let (Some(last), Some(first)) = (last, first) else {
        return false;
    };
    if last.is_whitespace() || first.is_whitespace() {
        return false;
    }
    // A drop cap, or a heading that moves letter by letter.
    let is_letter = |id: usize, c: char| {
        c.is_alphabetic() && view.size(id) == if text::is_cjk(c) { 3 } else { 1 }
    };
    let starts_word =
        first.is_alphanumeric() || matches!(first, '/' | '#' | '@' | '$' | '€' | '£' | '¥' | '￥');
    if is_letter(left, last) && first.is_alphabetic() || !starts_word {
        return false;
    }
    let sides = [&tree[left], &tree[right]];
    if lays_out_boxes(&tree[parent]) || sides.into_iter().any(is_box) {
        return !matches!(
            last,
            '$' | '€' | '£' | '¥' | '￥' | '.' | '(' | '[' | '/' | '-'
        ) || first.is_uppercase();
    }
    let ends_word = last.is_alphanumeric() || matches!(last, ')' | '}' | '%' | '）');
    if !ends_word || !sides.into_iter().all(could_be_box) || is_in_sentence(view, left, right) {
        return false;
    }
    let is_mid_word = last.is_alphabetic() && first.is_lowercase()
        || last.is_uppercase() && first.is_uppercase()
        || last.is_ascii_digit() && first.is_ascii_digit()
        || text::is_cjk(last) && text::is_cjk(first);
    if !is_mid_word {
        return first.is_alphanumeric() || view.size(right) > 1;
    }
    // An editor cuts a paragraph into spans wherever its style changes.
    let is_paragraph = tree
        .ancestors(right)
        .take(PARAGRAPH_REACH)
        .find(|&outer| tree[outer].is_block)
        .is_some_and(|outer| tree[outer].tag() == "p");
    let is_part = |node: &Node| {
        node.tag() != "span"
            || !is_paragraph && node.attribute("style").is_none() && !node.class().is_empty()
    };
    let are_one_link =
        sides[0].tag() == "a" && sides[0].attribute("href") == sides[1].attribute("href");
    let are_bare = sides
        .into_iter()
        .all(|node| node.attributes().next().is_none())
        && tree[parent].tag() == "div";
    (sides.into_iter().any(is_part) || are_bare && !text::is_cjk(last)) && !are_one_link
}

/// Tags that only style or annotate text are never boxes.
fn could_be_box(node: &Node) -> bool {
    let is_styled_as_part =
        matches!(node.tag(), "b" | "strong" | "em" | "i" | "code") && !node.class().is_empty();
    is_styled_as_part
        || matches!(
            node.tag(),
            "span" | "a" | "time" | "small" | "data" | "cite" | "del" | "ins" | "s"
        )
        || node.tag().contains('-')
}

/// Whether bare words stand right before the pair or after it.
fn is_in_sentence(view: &View, left: usize, right: usize) -> bool {
    let tree = view.tree;
    let is_words = |id: usize| {
        id < tree.len()
            && tree[id].parent == tree[right].parent
            && tree[id].text().contains(char::is_alphabetic)
    };
    is_words(left - 1) || is_words(tree[right].end)
}
