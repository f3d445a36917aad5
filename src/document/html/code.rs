//! Rebuilds source code from whatever a highlighter made of it.

use super::{
    tree::{Node, Tree},
    view::View,
};

pub struct Code {
    pub text: String,
    pub language: String,
}

/// Whether the element is one block of code.
pub fn is_block(view: &View, id: usize) -> bool {
    let (tree, node) = (view.tree, &view.tree[id]);
    match node.tag() {
        "pre" | "listing" | "xmp" | "plaintext" => true,
        "code" => is_multiline_code(view, id),
        "table" => rows_are_lines(view, id),
        "div" | "ol" | "td" => {
            let keeps_spaces = node.style("white-space") == Some("pre")
                && node.style("font-family").is_some_and(|font| font.contains("mono"));
            keeps_spaces
                || (has_lines(view, id)
                    && std::iter::once(id).chain(tree.ancestors(id)).take(4).any(|near| names_code(&tree[near])))
        }
        _ => false,
    }
}

/// A `<code>` with no `<pre>` counts if it breaks its own lines, and is not part of a sentence.
fn is_multiline_code(view: &View, id: usize) -> bool {
    let tree = view.tree;
    let stands_alone = view.size(id) == view.size(tree[id].parent);
    let breaks_line =
        |node: &Node| node.tag() == "br" || node.is_block || (stands_alone && node.text().trim().contains('\n'));
    (stands_alone && has_lines(view, id)) || view.descendants(id).take(500).any(|inner| breaks_line(&tree[inner]))
}

fn has_lines(view: &View, id: usize) -> bool {
    let mut children = view.child_elements(id).take(3).peekable();
    children.peek().is_some() && children.all(|child| is_line(&view.tree[child]))
}

fn rows_are_lines(view: &View, id: usize) -> bool {
    let tree = view.tree;
    let Some(row) = view.descendants(id).take(8).find(|&inner| tree[inner].tag() == "tr") else { return false };
    let cells: Vec<_> = view.child_elements(row).take(3).collect();
    matches!(cells[..], [numbers, code] if is_gutter(view, numbers) && (names_code(&tree[code]) || holds_pre(view, code)))
}

fn holds_pre(view: &View, id: usize) -> bool {
    view.descendants(id).take(8).any(|inner| view.tree[inner].tag() == "pre")
}

fn class_has(node: &Node, words: &[&str]) -> bool {
    let class = node.class();
    !class.is_empty() && {
        let folded: String =
            class.chars().filter(|c| !matches!(c, '-' | '_')).map(|c| c.to_ascii_lowercase()).collect();
        words.iter().any(|word| folded.contains(word))
    }
}

fn names_code(node: &Node) -> bool {
    class_has(node, &["code", "highlight", "syntax", "hljs", "crayon", "cmcontent", "monaco", "acelayer", "enlighter"])
}

fn is_line(node: &Node) -> bool {
    let is_line_class = |class: &str| {
        let last_word = class.rsplit(['-', '_']).next().unwrap_or(class);
        last_word == "line" && !class.contains([':', '[']) && !class.contains("pre-line") || class.ends_with("Line")
    };
    !node.is_text()
        && (node.attribute("data-line").is_some() && node.tag() != "code" || node.classes().any(is_line_class))
}

/// Line numbers: named so and holding only digits, or a cell that counts upward.
fn is_gutter(view: &View, id: usize) -> bool {
    let (tree, node) = (view.tree, &view.tree[id]);
    let is_named =
        class_has(node, &["lineno", "linenum", "linenr", "gutter", "numbering", "lnnumbers", "blobnum", "crayonnums"])
            || node.classes().any(|class| matches!(class, "ln" | "lnt" | "lnr"))
            || node.style("user-select").or_else(|| node.style("-webkit-user-select")) == Some("none")
            || node.classes().any(|class| class == "select-none");
    if !is_named && node.tag() != "td" {
        return false;
    }
    let texts = || view.descendants(id).map(|inner| tree[inner].text());
    if !texts()
        .all(|text| text.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || matches!(c, '.' | ':' | '|')))
    {
        return false;
    }
    let numbers: Vec<u32> = texts().flat_map(str::split_whitespace).filter_map(|number| number.parse().ok()).collect();
    // A numbered line that is blank, or a whole block that happens to hold only digits, is still code.
    (is_named && !is_line(node) && !matches!(node.tag(), "code" | "ol"))
        || (node.tag() == "td"
            && numbers.first() == Some(&1)
            && numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
            && tree[node.parent].end > node.end)
}

/// Copy buttons, toolbars and tooltips that a highlighter puts among the code.
fn is_furniture(view: &View, id: usize) -> bool {
    let node = &view.tree[id];
    let is_named = || class_has(node, &["copy", "clipboard", "toolbar", "hljsbutton", "codeheader", "languagelabel"]);
    node.tag() == "button"
        || node.attribute_is("role", "button")
        || node.attribute_is("role", "tooltip")
        || node.classes().any(|class| class == "twoslash-popup-container")
        || (view.size(id) < 40 && view.size(id) < view.size(node.parent) && node.tag() != "code" && is_named())
}

pub fn read(view: &View, root: usize) -> Code {
    let tree = view.tree;
    let mut lines = Lines::default();
    // For each open line element: where it ends, and how long the text was when it began.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut id = root + 1;
    while id < tree[root].end && !tree.budget.is_spent() {
        let node = &tree[id];
        let mut next = id + 1;
        if node.is_text() {
            // Between rows and blocks, source formatting is not part of the code.
            let is_formatting = node.text().trim_ascii().is_empty() && is_between_blocks(tree, id, root);
            lines.push(if is_formatting { "" } else { node.text() });
        } else if !view.is_shown(id) || is_gutter(view, id) || is_furniture(view, id) {
            next = node.end;
        } else if node.tag() == "br" {
            lines.push("\n");
        } else if is_line(node) || matches!(node.tag(), "tr" | "li") {
            lines.start_line(open.is_empty() && node.is_block);
            open.push((node.end, lines.text.len()));
        } else if node.is_block && node.tag() != "td" && view.size(id) > 0 && open.is_empty() {
            lines.start_line(true);
            lines.block_ends.push(node.end);
        }
        id = next;
        while let Some((_, start)) = open.pop_if(|(end, _)| *end <= id) {
            lines.owes_break |= open.is_empty() && (lines.text.len() == start || !lines.text.ends_with('\n'));
        }
        while lines.block_ends.pop_if(|end| *end <= id).is_some() {
            lines.owes_break |= !lines.text.ends_with('\n');
        }
    }
    let text = lines.text.replace('\u{a0}', " ").replace(['\u{200b}', '\r'], "");
    let first_line = text[..text.len() - text.trim_start().len()].rfind('\n').map_or(0, |newline| newline + 1);
    Code { text: text[first_line..].trim_end().to_owned(), language: language(tree, root).unwrap_or_default() }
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
}

impl Lines {
    fn push(&mut self, text: &str) {
        if !text.is_empty() && std::mem::take(&mut self.owes_break) && !text.starts_with('\n') {
            self.text.push('\n');
        }
        self.text.push_str(text);
    }

    fn start_line(&mut self, is_block: bool) {
        if std::mem::take(&mut self.owes_break) || (is_block && !self.text.is_empty() && !self.text.ends_with('\n')) {
            self.text.push('\n');
        }
    }
}

pub fn language(tree: &Tree, id: usize) -> Option<String> {
    let inner = tree.descendants(id).take(40).filter(|&inner| matches!(tree[inner].tag(), "code" | "pre"));
    let mut near = inner
        .chain([id])
        .chain(tree.ancestors(id).take(3).filter(|&outer| matches!(tree[outer].tag(), "div" | "figure")));
    let name = near.find_map(|near| named_language(&tree[near]))?.to_ascii_lowercase();
    (!matches!(name.as_str(), "none" | "default" | "undefined" | "plain" | "plaintext" | "nohighlight")).then_some(name)
}

fn named_language(node: &Node) -> Option<&str> {
    let attribute = ["data-language", "data-lang", "data-code-language", "data-enlighter-language", "language"]
        .iter()
        .find_map(|name| node.attribute(name));
    let markers = ["language-", "lang-", "highlight-source-", "highlight-text-", "highlight-", "lang:", "src-", "sp-"];
    let prefixed = || {
        node.classes().find_map(|class| {
            markers.iter().find_map(|prefix| class.strip_prefix(prefix)).filter(|name| is_language(name))
        })
    };
    let brush = || node.class().split_once("brush:").and_then(|(_, rest)| rest.trim_start().split([';', ' ']).next());
    let beside_marker = || match node.classes().collect::<Vec<_>>()[..] {
        ["sourceCode" | "hljs" | "highlight" | "syntaxhighlighter" | "code", name, ..]
        | [name, "hljs" | "rust-example-rendered"] => Some(name),
        _ => None,
    };
    let on_pre = || node.attribute("lang").filter(|_| node.tag() == "pre");
    attribute.or_else(prefixed).or_else(brush).or_else(beside_marker).or_else(on_pre).filter(|name| is_language(name))
}

/// The name goes after a fence, where only a plain word is safe.
fn is_language(name: &str) -> bool {
    let is_markup_word =
        ["wrap", "pre", "code", "block", "container", "editor", "line", "notranslate", "cm", "stack", "layout"]
            .iter()
            .any(|word| name.starts_with(word));
    (1..=20).contains(&name.len())
        && !is_markup_word
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '#' | '-' | '.'))
}
