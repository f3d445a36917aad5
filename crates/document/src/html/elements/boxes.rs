//! Decides whether two neighbouring inline elements are separate boxes or parts of one word.
//!
//! A stylesheet sets boxes apart. Over HTTP a linked stylesheet is not loaded, so there the decision
//! also rests on the markup.

use crate::{
    html::dom::{style::Style, tree::Node, visible_tree::VisibleTree},
    text,
};

/// The number of nodes in a box that are examined for its first or last letter.
const MAX_NODES_TO_TEXT: usize = 32;
/// How many earlier siblings are examined for one that shows text.
const SIBLING_REACH: usize = 3;
/// How many ancestors are examined for the block around a box.
const PARAGRAPH_REACH: usize = 4;

pub fn breaks_line(node: &Node) -> bool {
    node.is_block || node.style.contains(Style::BREAKS_LINE)
}

pub fn is_box(node: &Node) -> bool {
    node.style.contains(Style::BOX)
}

pub fn lays_out_boxes(node: &Node) -> bool {
    node.style.contains(Style::CHILDREN_ARE_BOXES)
}

/// Whether a space belongs before a node that touches the text before it. Icons and other empty
/// boxes may lie between the two.
pub fn starts_new_box(visible: &VisibleTree, id: usize) -> bool {
    visible
        .tree
        .previous_siblings(id)
        .take(SIBLING_REACH)
        .find(|&sibling| visible.size(sibling) > 0)
        .is_some_and(|left| are_apart(visible, left, id))
}

fn are_apart(visible: &VisibleTree, left: usize, right: usize) -> bool {
    let tree = visible.tree;
    let parent = tree[right].parent;
    let words = |id: usize| {
        visible
            .is_shown(id)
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
    // A box with a single letter is a drop cap, or a part of a heading that is animated letter by
    // letter.
    let is_letter = |id: usize, c: char| {
        c.is_alphabetic() && visible.size(id) == if text::is_cjk(c) { 3 } else { 1 }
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
    let is_known = tree[parent].style.contains(Style::COMPUTED);
    if is_known
        || !ends_word
        || !sides.into_iter().all(could_be_box)
        || is_in_sentence(visible, left, right)
    {
        return false;
    }
    let is_mid_word = last.is_alphabetic() && first.is_lowercase()
        || last.is_uppercase() && first.is_uppercase()
        || last.is_ascii_digit() && first.is_ascii_digit()
        || text::is_cjk(last) && text::is_cjk(first);
    if !is_mid_word {
        return first.is_alphanumeric() || visible.size(right) > 1;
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

/// Whether the element may be a box. Tags that only style or annotate text never are.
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

/// Whether words with no element of their own stand right before or after the two nodes.
fn is_in_sentence(visible: &VisibleTree, left: usize, right: usize) -> bool {
    let tree = visible.tree;
    let is_words = |id: usize| {
        id < tree.len()
            && tree[id].parent == tree[right].parent
            && tree[id].text().contains(char::is_alphabetic)
    };
    is_words(left - 1) || is_words(tree[right].end)
}
