//! Finds source code, and rebuilds its text from a highlighter's markup.
//!
//! [`is_block`] recognizes a block of code, and [`read`] gives its [`Code`]: the lines without
//! their numbers and buttons, the language and the caption.

pub mod columns;
pub mod directory;
pub mod gutter;
mod language;
mod lines;
mod marks;

use self::marks::{class_has, is_line};
pub use self::{language::language, marks::sign_of_change};
use crate::html::dom::{style::Style, tree::Node, visible_tree::VisibleTree};

/// A file name or a language above the code is no longer than this.
const MAX_LABEL_SIZE: u32 = 80;
/// How many elements, from a box outwards, may name it as code.
const NAME_REACH: usize = 4;
/// How many nodes a title bar may put before its `<code>`.
const LABEL_REACH: usize = 100;
/// How many of a `<code>`'s nodes are examined for a line break.
const LINE_BREAK_REACH: usize = 500;
/// How many children must be lines for a box to consist of lines.
const SAMPLE_LINES: usize = 3;
/// How many of a box's nodes are examined for signs of prose or of code.
const SAMPLE_NODES: usize = 200;
/// How many nodes are examined for a cell's `<pre>` or `<code>`.
const TABLE_REACH: usize = 8;
/// A row of a code listing has at most this many cells. The last has the code, and the others have
/// line numbers, buttons or the sign of a change.
const LISTING_CELLS: usize = 5;
/// How many rows are examined for a line of code. A diff starts with rows of other kinds.
const SAMPLE_ROWS: usize = 3;

pub struct Code {
    pub text: String,
    pub language: String,
    /// A label such as a file name, which belongs above the fence.
    pub caption: Option<String>,
}

/// Whether the element is one block of code.
pub fn is_block(visible: &VisibleTree, id: usize) -> bool {
    let tree = visible.tree;
    let node = &visible.tree[id];
    match node.tag() {
        "pre" | "listing" | "xmp" | "plaintext" | "textarea" => true,
        "code" => is_multiline_code(visible, id),
        "table" => rows_are_lines(visible, id),
        "div" | "ol" | "td" => {
            let is_named = || {
                std::iter::once(id)
                    .chain(tree.ancestors(id))
                    .take(NAME_REACH)
                    .any(|near| names_code(&tree[near]))
            };
            is_preformatted(visible, id)
                || has_lines(visible, id) && (is_named() || lines_read_as_code(visible, id))
        }
        _ => false,
    }
}

pub fn read(visible: &VisibleTree, root: usize) -> Code {
    let (label, body) =
        split_label(visible, root).map_or((None, root), |(label, code)| (Some(label), code));
    let named = language(visible.tree, root);
    let labelled = label
        .as_deref()
        .and_then(|label| language::labelled(label, named.as_deref()));
    let caption = label.filter(|label| labelled.is_none() && !label.is_empty());
    Code {
        text: lines::read(visible, body),
        language: named.or(labelled).unwrap_or_default(),
        caption,
    }
}

/// A `<pre>` may hold a title bar before its `<code>`. Returns the bar's text, and the `<code>`.
fn split_label(visible: &VisibleTree, root: usize) -> Option<(String, usize)> {
    let tree = visible.tree;
    let code = visible
        .descendants(root)
        .take(LABEL_REACH)
        .find(|&inner| tree[inner].tag() == "code")?;
    let outside = visible.size(root) - visible.size(code);
    if tree[root].tag() != "pre" || !(1..=MAX_LABEL_SIZE).contains(&outside) {
        return None;
    }
    let mut words = Vec::new();
    let mut id = root + 1;
    while id < tree[root].end {
        let node = &tree[id];
        if id == code || visible.size(id) == 0 || lines::is_tool(visible, id) {
            id = node.end;
            continue;
        }
        if node.is_text() {
            let own_boxes = || {
                tree.ancestors(id)
                    .take_while(|&outer| tree[outer].end <= code)
            };
            let is_in_bar =
                own_boxes().any(|outer| tree[outer].is_block || lines::is_title_bar(&tree[outer]));
            let is_bare_language = own_boxes().next().is_some() && language::is_known(node.text());
            if !(is_in_bar || is_bare_language) || own_boxes().any(|outer| is_line(&tree[outer])) {
                return None;
            }
            words.push(node.text().trim());
        }
        id += 1;
    }
    Some((words.join(" "), code))
}

/// Whether a `<code>` with no `<pre>` is a block. It is one if it breaks its own lines, and is not
/// part of a sentence.
fn is_multiline_code(visible: &VisibleTree, id: usize) -> bool {
    let tree = visible.tree;
    let node = &visible.tree[id];
    let stands_alone = visible.size(id) == visible.size(node.parent);
    let inner = || {
        visible
            .descendants(id)
            .take(LINE_BREAK_REACH)
            .map(|inner| &tree[inner])
    };
    let has_newline = || inner().any(|inner| inner.text().trim().contains('\n'));
    inner().any(|inner| inner.tag() == "br" || inner.is_block)
        || stands_alone && (has_lines(visible, id) || has_newline())
        || keeps_spaces(node)
            && (inner().any(|inner| inner.text().contains('\n'))
                || has_lines(visible, id)
                || lines::has_bare_lines(visible, id))
}

fn keeps_spaces(node: &Node) -> bool {
    node.style.contains(Style::KEEPS_SPACES)
}

/// Whether a box is styled like a `<pre>`. A whole site may be set in that way, so a box with
/// headings, lists or wrapped paragraphs is none.
fn is_preformatted(visible: &VisibleTree, id: usize) -> bool {
    let tree = visible.tree;
    let style = tree[id].style;
    let inner = || {
        visible
            .descendants(id)
            .take(SAMPLE_NODES)
            .map(|inner| &tree[inner])
    };
    let has_indent = || inner().any(|node| node.text().trim().contains("\n "));
    let is_markup = |node: &Node| {
        node.heading_level().is_some()
            || matches!(node.tag(), "table" | "ul" | "dl" | "pre" | "img")
    };
    style.contains(Style::KEEPS_SPACES)
        && (style.contains(Style::MONOSPACED) || style.contains(Style::NEVER_WRAPS) && has_indent())
        && !inner()
            .any(|node| is_markup(node) || node.tag() == "p" && !style.contains(Style::NEVER_WRAPS))
}

fn has_lines(visible: &VisibleTree, id: usize) -> bool {
    let mut children = visible.child_elements(id).take(SAMPLE_LINES).peekable();
    let is_prose = |node: &Node| {
        node.heading_level().is_some() || matches!(node.tag(), "p" | "table" | "ul" | "dl")
    };
    children.peek().is_some()
        && children.all(|child| is_line(&visible.tree[child]))
        && !visible
            .descendants(id)
            .take(SAMPLE_NODES)
            .any(|inner| is_prose(&visible.tree[inner]) && !is_line(&visible.tree[inner]))
}

/// Whether the lines have a gutter or the signs of code. Verse has an element for each line too,
/// but has neither.
fn lines_read_as_code(visible: &VisibleTree, id: usize) -> bool {
    const SIGNS: [&str; 8] = ["{", "}", "=", ");", "()", "::", "#include", "->"];
    visible.descendants(id).take(SAMPLE_NODES).any(|inner| {
        gutter::is_named(visible, inner)
            || SIGNS
                .iter()
                .any(|sign| visible.tree[inner].text().contains(sign))
    })
}

fn rows_are_lines(visible: &VisibleTree, id: usize) -> bool {
    let tree = visible.tree;
    let mut parts = visible.child_elements(id).take(SAMPLE_ROWS);
    let Some(body) = parts.find(|&part| tree[part].tag() == "tbody") else {
        return false;
    };
    let mut rows = visible.child_elements(body).take(SAMPLE_ROWS).enumerate();
    rows.any(|(index, row)| is_line_of_listing(visible, row, index == 0))
}

fn is_line_of_listing(visible: &VisibleTree, row: usize, is_first: bool) -> bool {
    let tree = visible.tree;
    let cells: Vec<_> = visible
        .child_elements(row)
        .take(LISTING_CELLS + 1)
        .collect();
    let [numbers, ref between @ .., code] = cells[..] else {
        return false;
    };
    let holds = |tag| {
        let mut inner = visible.descendants(code).take(TABLE_REACH);
        inner.any(|inner| tree[inner].tag() == tag)
    };
    let is_named = |cell| gutter::is_named(visible, cell);
    let is_gutter = || {
        is_named(numbers)
            || is_first && gutter::counts(visible, numbers).is_some_and(|run| run.start == 1)
    };
    cells.len() <= LISTING_CELLS
        && between
            .iter()
            .all(|&cell| visible.size(cell) <= 1 || is_named(cell))
        && is_gutter()
        && (names_code(&tree[code]) || holds("pre") || is_named(numbers) && holds("code"))
}

fn names_code(node: &Node) -> bool {
    class_has(
        node,
        &[
            "code",
            "highlight",
            "syntax",
            "hljs",
            "crayon",
            "cmcontent",
            "monaco",
            "acelayer",
            "enlighter",
        ],
    )
}
