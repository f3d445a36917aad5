//! Reads formulas as TeX. The page's own TeX is used where it has some, and otherwise the MathML is
//! translated.

use std::collections::HashMap;

use crate::{
    html::dom::tree::{Node, Tree},
    text,
};

/// How many nodes of a rendering may come before its MathML.
const RENDERING_NODES: usize = 2000;
/// How many siblings, from a rendering on, are examined for its source.
const SOURCE_REACH: usize = 4;

const SOURCE_ATTRIBUTES: [&str; 5] = [
    "data-tex",
    "data-latex",
    "data-math",
    "data-formula",
    "data-equation",
];
/// The classes of an image whose `alt` is TeX.
const FORMULA_IMAGES: [&str; 6] = [
    "tex",
    "latex",
    "math",
    "ql-img-inline-formula",
    "formulaInl",
    "formulaDsp",
];

pub enum Math {
    Inline(String),
    Display(String),
    /// The element is a rendering of a formula whose source stands beside it.
    Duplicate,
}

pub fn is_tex_script(node: &Node) -> bool {
    node.attribute("type")
        .is_some_and(|kind| kind.starts_with("math/tex"))
}

/// Returns the formula that this element stands for, if it is one.
pub fn read(tree: &Tree, id: usize) -> Option<Math> {
    let node = &tree[id];
    let has_class = |names: &[&str]| node.classes().any(|class| names.contains(&class));
    let (tex, is_display) = match node.tag() {
        "script" => (
            tree.text_of(id),
            node.attribute("type")?.contains("display"),
        ),
        "math" => from_mathml(tree, id),
        "span" | "div" | "section" | "mjx-container" | "svg" | "img" => {
            if let Some((_, tex)) = node
                .attributes()
                .find(|(name, _)| SOURCE_ATTRIBUTES.contains(name))
            {
                (tex.to_owned(), node.is_block)
            } else if node.tag() == "img" {
                let is_formula = has_class(&FORMULA_IMAGES) || node.attribute("eeimg").is_some();
                (
                    node.attribute("alt").filter(|_| is_formula)?.to_owned(),
                    false,
                )
            } else if node.class().starts_with("MathJax") && has_source_beside(tree, id) {
                return Some(Math::Duplicate);
            } else if has_class(&["katex", "mwe-math-element", "MathJax"]) {
                // The MathML comes first, or right after a rendering of bounded size.
                let math = tree
                    .descendants(id)
                    .take(RENDERING_NODES)
                    .find(|&inner| tree[inner].tag() == "math");
                let (tex, is_display) = match math {
                    Some(math) => from_mathml(tree, math),
                    None => (from_stripped_katex(tree, id)?, false),
                };
                (
                    tex,
                    is_display || tree[node.parent].class().contains("katex-display"),
                )
            } else {
                return None;
            }
        }
        _ => return None,
    };
    let tex = text::one_line(&tex);
    let tex = without_delimiters(&tex).trim().to_owned();
    Some(match (tex.is_empty(), is_display) {
        (true, _) => Math::Duplicate,
        (_, true) => Math::Display(tex),
        (_, false) => Math::Inline(tex),
    })
}

fn without_delimiters(tex: &str) -> &str {
    let pairs = [
        ("{\\displaystyle ", "}"),
        ("$$", "$$"),
        ("$", "$"),
        ("\\(", "\\)"),
        ("\\[", "\\]"),
    ];
    pairs
        .iter()
        .find_map(|(opener, closer)| tex.strip_prefix(opener)?.strip_suffix(closer))
        .unwrap_or(tex)
}

/// Recovers the TeX where a sanitizer has removed KaTeX's MathML tags. Their text is left: first
/// the glyphs, and then the TeX.
fn from_stripped_katex(tree: &Tree, id: usize) -> Option<String> {
    let part = |class: &str| {
        tree.child_elements(id)
            .find(|&child| tree[child].class() == class)
    };
    let source = tree.text_of(part("katex-mathml")?);
    let source = source.trim();
    // TeX has no blank line inside a formula.
    let lines: Vec<_> = source.lines().collect();
    if let Some(blank) = lines.iter().rposition(|line| line.trim().is_empty()) {
        return Some(lines[blank + 1..].join(" "));
    }
    // The rendering has the same glyphs, though not always in the same order.
    let mut drawn: HashMap<char, usize> = HashMap::new();
    for glyph in tree.text_of(part("katex-html")?).chars() {
        *drawn.entry(glyph).or_default() += 1;
    }
    let tex = source.trim_start_matches(|glyph: char| {
        match drawn.get_mut(&glyph).filter(|left| **left > 0) {
            Some(left) => {
                *left -= 1;
                true
            }
            None => glyph.is_whitespace() || !glyph.is_ascii() && !text::is_cjk(glyph),
        }
    });
    // If too little is left, there were no glyphs before the TeX.
    Some(
        if tex.chars().count() * 3 < source.chars().count() {
            source
        } else {
            tex
        }
        .to_owned(),
    )
}

/// Whether a script with the formula's source follows. MathJax 2 writes a preview, a rendering and
/// then that script.
fn has_source_beside(tree: &Tree, id: usize) -> bool {
    let parent_end = tree[tree[id].parent].end;
    let siblings = std::iter::successors(Some(id), |&at| {
        Some(tree[at].end).filter(|&next| next < parent_end)
    });
    siblings
        .take(SOURCE_REACH)
        .any(|sibling| is_tex_script(&tree[sibling]))
}

fn from_mathml(tree: &Tree, id: usize) -> (String, bool) {
    let annotation = tree
        .descendants(id)
        .find(|&inner| tree[inner].attribute_is("encoding", "application/x-tex"));
    // The alternative text may be TeX, the formula in spoken words, or a phrase that says nothing.
    let alternative = tree[id].attribute("alttext").unwrap_or("");
    let tex = match annotation {
        Some(inner) => tree.text_of(inner),
        None if alternative.contains(['\\', '^', '_']) => alternative.to_owned(),
        None => linearize(tree, id),
    };
    (
        if tex.is_empty() {
            alternative.to_owned()
        } else {
            tex
        },
        tree[id].attribute_is("display", "block"),
    )
}

fn linearize(tree: &Tree, root: usize) -> String {
    let mut tex = String::new();
    // This holds, for each open element, its end, its closing text, its tag, and the number of its
    // children so far.
    let mut open: Vec<(usize, &str, &str, usize)> = Vec::new();
    let mut id = root;
    while id < tree[root].end {
        let node = &tree[id];
        if node.tag().starts_with("annotation") {
            id = node.end;
        } else if node.is_text() {
            let symbol = node.text().trim();
            if matches!(symbol, "{" | "}" | "%" | "&" | "#") {
                tex.push('\\');
            }
            tex.push_str(symbol);
            id += 1;
        } else {
            let (before, after) = open.last_mut().map_or(("", ""), |(_, _, parent, count)| {
                *count += 1;
                around_child(parent, *count)
            });
            tex.push_str(before);
            open.push((node.end, after, "", 0));
            let (opener, closer) = around(node);
            tex.push_str(opener);
            open.push((node.end, closer, node.tag(), 0));
            id += 1;
        }
        while let Some((_, closer, ..)) = open.pop_if(|(end, ..)| *end <= id) {
            tex.push_str(closer);
        }
    }
    tex
}

fn around(node: &Node) -> (&str, &str) {
    let fence = |side, default| match node.attribute(side).unwrap_or(default) {
        "{" => "\\{",
        "}" => "\\}",
        other => other,
    };
    match node.tag() {
        "msqrt" => ("\\sqrt{", "}"),
        "mtable" => ("\\begin{matrix} ", " \\end{matrix}"),
        "mtext" => ("\\text{", "}"),
        "mfenced" => (fence("open", "("), fence("close", ")")),
        _ => ("", ""),
    }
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
        ("mfenced", 2..) => (", ", ""),
        _ => ("", ""),
    }
}
