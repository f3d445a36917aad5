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

pub use self::language::language;
use self::marks::{class_has, is_line};
use crate::html::dom::{tree::Node, visible_tree::VisibleTree};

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
/// How many nodes are examined for a table's first row, or for a cell's `<pre>`.
const TABLE_REACH: usize = 8;
/// A row of a code listing has two cells: the line numbers, and the code.
const LISTING_CELLS: usize = 2;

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
            keeps_spaces(node) && is_monospaced(node)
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
    let is_preformatted = || keeps_spaces(node) || keeps_spaces(&tree[node.parent]);
    inner().any(|inner| inner.tag() == "br" || inner.is_block)
        || stands_alone && (has_lines(visible, id) || has_newline())
        || is_preformatted()
            && (inner().any(|inner| inner.text().contains('\n'))
                || has_lines(visible, id)
                || lines::has_bare_lines(visible, id))
}

fn keeps_spaces(node: &Node) -> bool {
    node.style("white-space")
        .is_some_and(|value| matches!(value, "pre" | "pre-wrap" | "break-spaces"))
        || node.class().contains("whitespace-pre") && !node.class().contains("pre-line")
}

fn is_monospaced(node: &Node) -> bool {
    let is_fixed_width = |fonts: &str| {
        ["mono", "Mono", "Consolas", "Courier"]
            .iter()
            .any(|font| fonts.contains(font))
    };
    node.style("font-family").is_some_and(is_fixed_width) || node.class().contains("font-mono")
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
    let Some(row) = visible
        .descendants(id)
        .take(TABLE_REACH)
        .find(|&inner| tree[inner].tag() == "tr")
    else {
        return false;
    };
    let cells: Vec<_> = visible
        .child_elements(row)
        .take(LISTING_CELLS + 1)
        .collect();
    let [numbers, code] = cells[..] else {
        return false;
    };
    let holds_pre = || {
        visible
            .descendants(code)
            .take(TABLE_REACH)
            .any(|inner| tree[inner].tag() == "pre")
    };
    let is_gutter = || {
        gutter::is_named(visible, numbers)
            || gutter::counts(visible, numbers).is_some_and(|run| run.start == 1)
    };
    is_gutter() && (names_code(&tree[code]) || holds_pre())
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
