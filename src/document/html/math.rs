//! Formulas as TeX: the page's own where it has it, else a plain reading of the MathML.

use super::tree::{Node, Tree};
use crate::text;

pub enum Math {
    Inline(String),
    Display(String),
    /// A rendering of a formula whose source stands beside it.
    Duplicate,
}

pub fn is_tex_script(node: &Node) -> bool {
    node.attribute("type").is_some_and(|kind| kind.starts_with("math/tex"))
}

/// The formula that this element stands for, if it is one.
pub fn read(tree: &Tree, id: usize) -> Option<Math> {
    let node = &tree[id];
    let has_class = |names: &[&str]| node.classes().any(|class| names.contains(&class));
    let (tex, is_display) = match node.tag() {
        "script" => (tree.text_of(id), node.attribute("type")?.contains("display")),
        "math" => from_mathml(tree, id),
        "img" if has_class(&["tex", "latex", "math", "ql-img-inline-formula"]) || node.attribute("eeimg").is_some() => {
            (node.attribute("alt")?.to_owned(), false)
        }
        "span" | "div" | "mjx-container" => {
            if let Some((_, tex)) =
                node.attributes().find(|(name, _)| matches!(*name, "data-tex" | "data-latex" | "data-math"))
            {
                (tex.to_owned(), node.is_block)
            } else if node.class().starts_with("MathJax") && has_source_beside(tree, id) {
                return Some(Math::Duplicate);
            } else if has_class(&["katex", "mwe-math-element", "MathJax"]) {
                // The MathML comes first, or right after a rendering of bounded size.
                from_mathml(tree, tree.descendants(id).take(2000).find(|&inner| tree[inner].tag() == "math")?)
            } else {
                return None;
            }
        }
        _ => return None,
    };
    let tex = text::one_line(&tex);
    let tex = tex
        .strip_prefix("{\\displaystyle ")
        .and_then(|inner| inner.strip_suffix('}'))
        .unwrap_or(&tex)
        .trim()
        .to_owned();
    Some(match (tex.is_empty(), is_display) {
        (true, _) => Math::Duplicate,
        (_, true) => Math::Display(tex),
        (_, false) => Math::Inline(tex),
    })
}

/// MathJax 2 writes a preview, a rendering and then the source in a script.
fn has_source_beside(tree: &Tree, id: usize) -> bool {
    let parent_end = tree[tree[id].parent].end;
    let siblings = std::iter::successors(Some(id), |&at| Some(tree[at].end).filter(|&next| next < parent_end));
    siblings.take(4).any(|sibling| is_tex_script(&tree[sibling]))
}

fn from_mathml(tree: &Tree, id: usize) -> (String, bool) {
    let annotation = tree.descendants(id).find(|&inner| tree[inner].attribute_is("encoding", "application/x-tex"));
    let given =
        annotation.map(|inner| tree.text_of(inner)).or_else(|| tree[id].attribute("alttext").map(str::to_owned));
    (given.unwrap_or_else(|| linearize(tree, id)), tree[id].attribute_is("display", "block"))
}

fn linearize(tree: &Tree, root: usize) -> String {
    let mut tex = String::new();
    // For each open element: where it ends, what closes it, its tag, and how many children it has had.
    let mut open: Vec<(usize, &str, &str, usize)> = Vec::new();
    let mut id = root;
    while id < tree[root].end {
        let node = &tree[id];
        if node.tag().starts_with("annotation") {
            id = node.end;
        } else if node.is_text() {
            tex.push_str(node.text().trim());
            id += 1;
        } else {
            let (before, after) = open.last_mut().map_or(("", ""), |(_, _, parent, count)| {
                *count += 1;
                around_child(parent, *count)
            });
            tex.push_str(before);
            open.push((node.end, after, "", 0));
            let is_root = node.tag() == "msqrt";
            tex.push_str(if is_root { "\\sqrt{" } else { "" });
            open.push((node.end, if is_root { "}" } else { "" }, node.tag(), 0));
            id += 1;
        }
        while let Some((_, closer, ..)) = open.pop_if(|(end, ..)| *end <= id) {
            tex.push_str(closer);
        }
    }
    tex
}

fn around_child(parent: &str, position: usize) -> (&'static str, &'static str) {
    match (parent, position) {
        ("mfrac", 1) => ("\\frac{", "}"),
        ("mfrac", _) | ("mroot", 1) => ("{", "}"),
        ("mroot", _) => ("^{1/", "}"),
        ("msup" | "mover", 2) | ("msubsup" | "munderover", 3) => ("^{", "}"),
        ("msub" | "munder" | "msubsup" | "munderover", 2) => ("_{", "}"),
        ("mtable", 2..) => (" \\\\ ", ""),
        ("mtr", 2..) => (" & ", ""),
        _ => ("", ""),
    }
}
