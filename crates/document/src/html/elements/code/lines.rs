//! Reads the text of a block of code, line for line, however its lines are marked up.

use super::{
    gutter::{self, Numeral},
    marks::{class_has, is_line, sign_of_change},
};
use crate::html::{
    dom::{
        tree::{Node, Tree},
        visible_tree::VisibleTree,
    },
    elements::boxes,
};

/// A numbered row has two parts: a number, and the line that it numbers.
const ROW_PARTS: usize = 2;

/// Whether each child is a line that only a stylesheet breaks. Such children are alike, and none
/// holds a newline.
pub fn has_bare_lines(visible: &VisibleTree, id: usize) -> bool {
    let tree = visible.tree;
    let children = || {
        tree.children(id)
            .filter(|&child| visible.is_shown(child) && !is_tool(visible, child))
    };
    let Some(first) = children().next().map(|first| &tree[first]) else {
        return false;
    };
    let is_alike = |node: &Node| {
        node.tag() == first.tag()
            && node.class() == first.class()
            && node.attribute("style") == first.attribute("style")
    };
    if !matches!(first.tag(), "code" | "span")
        || children().nth(1).is_none()
        || !children().all(|child| is_alike(&tree[child]))
        || visible
            .descendants(id)
            .any(|inner| tree[inner].text().contains('\n'))
    {
        return false;
    }
    // Tokens of one colour are alike too. A token is one word, or has one space before it or after
    // it.
    let is_token = |child: usize| {
        let text = tree.text_of(child);
        let has_one_space_before = text.starts_with(' ') && !text.starts_with("  ");
        has_one_space_before || text.ends_with(' ')
    };
    let is_phrase = |child: usize| {
        tree.child_elements(child).next().is_some()
            || tree.text_of(child).trim_end().contains(char::is_whitespace)
    };
    first.tag() == "code" || children().any(is_phrase) && !children().any(is_token)
}

/// Whether the element is a copy button or a tooltip that a highlighter put among the code.
pub fn is_tool(visible: &VisibleTree, id: usize) -> bool {
    let node = &visible.tree[id];
    let is_small = visible.size(id) < 40
        && visible.size(id) < visible.size(node.parent)
        && node.tag() != "code";
    node.tag() == "button"
        || node
            .attribute("role")
            .is_some_and(|role| matches!(role, "button" | "tooltip"))
        || node
            .classes()
            .any(|class| matches!(class, "twoslash-popup-container" | "ttc"))
        || is_small
            && class_has(node, &["copy", "clipboard", "hljsbutton"])
            && !node.class().contains("copyright")
}

pub fn is_title_bar(node: &Node) -> bool {
    class_has(
        node,
        &["toolbar", "codeheader", "languagelabel", "filename"],
    )
}

pub fn read(visible: &VisibleTree, root: usize) -> String {
    let tree = visible.tree;
    let inner_code = visible
        .child_elements(root)
        .find(|&child| visible.size(child) == visible.size(root));
    let bare_parent = [Some(root), inner_code]
        .into_iter()
        .flatten()
        .find(|&parent| has_bare_lines(visible, parent));
    let mut lines = CodeLines::default();
    // This holds, for each open line element, its end and the length of the text when it began.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut id = root + 1;
    while id < tree[root].end && !tree.budget.is_spent() {
        let node = &tree[id];
        let mut next = id + 1;
        if node.is_text() {
            // Between rows and blocks, source formatting is not part of the code.
            let is_formatting =
                node.text().trim_ascii().is_empty() && is_between_blocks(tree, id, root);
            lines.push(if is_formatting { "" } else { node.text() });
        } else if is_skipped(visible, id, root) {
            next = node.end;
        } else if let Some(sign) = sign_of_change(node) {
            lines.push(sign);
        } else if node.tag() == "br" {
            lines.push("\n");
        } else if let Some(value) = numeral(visible, id).filter(|_| lines.is_at_start()) {
            lines.push_numeral(
                value,
                &tree.text_of(id),
                is_boxed(tree, id),
                node.is_block && open.is_empty(),
            );
            next = node.end;
        } else if is_line(node)
            || matches!(node.tag(), "tr" | "li")
            || bare_parent == Some(node.parent)
        {
            lines.start_line(open.is_empty() && node.is_block);
            open.push((node.end, lines.text.len()));
        } else if open.is_empty() && is_row(visible, id) {
            lines.start_line(true);
            open.push((node.end, lines.text.len()));
        } else if open.is_empty()
            && node.tag() != "td"
            && visible.size(id) > 0
            && boxes::breaks_line(node)
        {
            lines.start_line(true);
            lines.block_ends.push(node.end);
        }
        id = next;
        while let Some((_, start)) = open.pop_if(|(end, _)| *end <= id) {
            lines.owes_break |=
                open.is_empty() && (lines.text.len() == start || !lines.text.ends_with('\n'));
        }
        while lines.block_ends.pop_if(|end| *end <= id).is_some() {
            lines.owes_break |= !lines.text.ends_with('\n');
        }
    }
    let text = gutter::strip(lines.text, &lines.numerals)
        .replace('\u{a0}', " ")
        .replace(['\u{200b}', '\r'], "");
    let first_line = text[..text.len() - text.trim_start().len()]
        .rfind('\n')
        .map_or(0, |newline| newline + 1);
    text[first_line..].trim_end().to_owned()
}

fn is_skipped(visible: &VisibleTree, id: usize, root: usize) -> bool {
    let tree = visible.tree;
    let node = &visible.tree[id];
    let is_first_cell =
        || tree[root].tag() == "table" && node.tag() == "td" && tree[node.parent].end > node.end;
    let is_bar = || {
        visible.size(id) < 40.min(visible.size(node.parent)) && node.is_block && is_title_bar(node)
    };
    // A stylesheet generates prompts and line numbers, so that they are not copied with the code.
    let is_decoration = node.is_generated()
        && (sign_of_change(&tree[node.parent]).is_some()
            || !matches!(tree[id + 1].text().trim(), "+" | "-"));
    !visible.is_shown(id)
        || is_decoration
        || gutter::is_named(visible, id)
        || is_first_cell()
            && tree.child_elements(node.parent).next() == Some(id)
            && gutter::counts(visible, id).is_some()
        || is_tool(visible, id)
        || is_bar()
}

/// Returns the number in an inline element or a cell that holds nothing else.
fn numeral(visible: &VisibleTree, id: usize) -> Option<u32> {
    let tree = visible.tree;
    let node = &visible.tree[id];
    let is_small = (1..=6).contains(&visible.size(id)) && node.end - id <= 4;
    if !is_small || is_line(node) || node.tag() == "li" || is_row(visible, id) {
        return None;
    }
    let text = tree.text_of(id);
    if text.contains('\n') {
        None
    } else {
        text.trim().parse().ok()
    }
}

/// Whether the element is a box with two children: a number, and the line that it numbers.
fn is_row(visible: &VisibleTree, id: usize) -> bool {
    let tree = visible.tree;
    boxes::breaks_line(&tree[id])
        && {
            let children: Vec<_> = tree.child_elements(id).take(ROW_PARTS + 1).collect();
            matches!(children[..], [number, line] if visible.size(number) + visible.size(line) == visible.size(id)
            && visible.size(number) <= 6
            && tree[number].end - number <= 4
            && (!tree[number].is_block || tree[number].class() != tree[line].class())
            && gutter::counts(visible, number).is_some_and(|run| run.len() == 1))
        }
}

fn is_boxed(tree: &Tree, id: usize) -> bool {
    let node = &tree[id];
    node.is_block
        || node.tag() == "a"
        || node.attribute_is("aria-hidden", "true")
        || boxes::is_box(node)
        || boxes::lays_out_boxes(&tree[node.parent])
}

fn is_between_blocks(tree: &Tree, id: usize, root: usize) -> bool {
    let parent = tree[id].parent;
    // The cell of a listing may be indented around its one element.
    let wraps_element = tree[root].tag() == "table"
        && tree[parent].tag() == "td"
        && tree[id].text().contains('\n')
        && tree.child_elements(parent).nth(1).is_none()
        && tree
            .children(parent)
            .take(4)
            .all(|child| tree[child].text().trim_ascii().is_empty());
    let precedes_block = id + 1 < tree[parent].end && tree[id + 1].is_block;
    matches!(tree[parent].tag(), "table" | "tbody" | "tr" | "ol" | "ul")
        || wraps_element
        || (precedes_block && (tree[root].tag() != "pre" || tree[id].text().contains('\n')))
}

#[derive(Default)]
struct CodeLines {
    text: String,
    /// Whether a line element has ended and its newline is still to be written. The markup may or
    /// may not go on to give the newline itself.
    owes_break: bool,
    block_ends: Vec<usize>,
    numerals: Vec<Numeral>,
}

impl CodeLines {
    fn push(&mut self, text: &str) {
        if !text.is_empty() && std::mem::take(&mut self.owes_break) && !text.starts_with('\n') {
            self.text.push('\n');
        }
        self.text.push_str(text);
    }

    fn push_numeral(&mut self, value: u32, text: &str, is_boxed: bool, is_own_line: bool) {
        self.push(text);
        self.numerals.push(Numeral {
            value,
            text: self.text.len() - text.len()..self.text.len(),
            is_boxed,
        });
        self.owes_break = is_own_line;
    }

    fn is_at_start(&self) -> bool {
        self.owes_break || self.text.is_empty() || self.text.ends_with('\n')
    }

    fn start_line(&mut self, is_block: bool) {
        if std::mem::take(&mut self.owes_break)
            || (is_block && !self.text.is_empty() && !self.text.ends_with('\n'))
        {
            self.text.push('\n');
        }
    }
}
