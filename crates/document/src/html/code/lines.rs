//! Reads the text of a block of code, line for line, however its lines are marked up.

use super::{
    gutter::{self, Numeral},
    marks::{class_has, is_line},
};
use crate::html::{
    boxes,
    tree::{Node, Tree},
    view::View,
};

/// A number, and the line that it numbers.
const ROW_PARTS: usize = 2;

/// Whether each child is a line, with nothing but a stylesheet to break them: they are alike, and
/// none holds a newline.
pub fn has_bare_lines(view: &View, id: usize) -> bool {
    let tree = view.tree;
    let children = || {
        tree.children(id)
            .filter(|&child| view.is_shown(child) && !is_tool(view, child))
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
        || view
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

/// Copy buttons and tooltips that a highlighter puts among the code.
pub fn is_tool(view: &View, id: usize) -> bool {
    let node = &view.tree[id];
    let is_small =
        view.size(id) < 40 && view.size(id) < view.size(node.parent) && node.tag() != "code";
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

pub fn read(view: &View, root: usize) -> String {
    let tree = view.tree;
    let inner_code = view
        .child_elements(root)
        .find(|&child| view.size(child) == view.size(root));
    let bare_parent = [Some(root), inner_code]
        .into_iter()
        .flatten()
        .find(|&parent| has_bare_lines(view, parent));
    let mut lines = Lines::default();
    // For each open line element: where it ends, and how long the text was when it began.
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
        } else if is_skipped(view, id, root) {
            next = node.end;
        } else if node.tag() == "br" {
            lines.push("\n");
        } else if let Some(value) = numeral(view, id).filter(|_| lines.is_at_start()) {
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
        } else if open.is_empty() && is_row(view, id) {
            lines.start_line(true);
            open.push((node.end, lines.text.len()));
        } else if open.is_empty()
            && node.tag() != "td"
            && view.size(id) > 0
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

fn is_skipped(view: &View, id: usize, root: usize) -> bool {
    let tree = view.tree;
    let node = &view.tree[id];
    let is_first_cell =
        || tree[root].tag() == "table" && node.tag() == "td" && tree[node.parent].end > node.end;
    let is_bar =
        || view.size(id) < 40.min(view.size(node.parent)) && node.is_block && is_title_bar(node);
    !view.is_shown(id)
        || gutter::is_named(view, id)
        || is_first_cell()
            && tree.child_elements(node.parent).next() == Some(id)
            && gutter::counts(view, id).is_some()
        || is_tool(view, id)
        || is_bar()
}

/// The number in an inline element or a cell that holds nothing else.
fn numeral(view: &View, id: usize) -> Option<u32> {
    let tree = view.tree;
    let node = &view.tree[id];
    let is_small = (1..=6).contains(&view.size(id)) && node.end - id <= 4;
    if !is_small || is_line(node) || node.tag() == "li" || is_row(view, id) {
        return None;
    }
    let text = tree.text_of(id);
    if text.contains('\n') {
        None
    } else {
        text.trim().parse().ok()
    }
}

/// Whether the element is a box of two: a number, and the line that it numbers.
fn is_row(view: &View, id: usize) -> bool {
    let tree = view.tree;
    boxes::breaks_line(&tree[id])
        && {
            let children: Vec<_> = tree.child_elements(id).take(ROW_PARTS + 1).collect();
            matches!(children[..], [number, line] if view.size(number) + view.size(line) == view.size(id)
            && view.size(number) <= 6
            && tree[number].end - number <= 4
            && (!tree[number].is_block || tree[number].class() != tree[line].class())
            && gutter::counts(view, number).is_some_and(|run| run.len() == 1))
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
    let precedes_block = id + 1 < tree[parent].end && tree[id + 1].is_block;
    matches!(tree[parent].tag(), "table" | "tbody" | "tr" | "ol" | "ul")
        || (precedes_block && (tree[root].tag() != "pre" || tree[id].text().contains('\n')))
}

#[derive(Default)]
struct Lines {
    text: String,
    /// A line element has ended. The markup may or may not go on to give the newline itself.
    owes_break: bool,
    block_ends: Vec<usize>,
    numerals: Vec<Numeral>,
}

impl Lines {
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
