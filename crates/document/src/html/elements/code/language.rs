//! Finds the language of a block of code, from its attributes or its label.

use crate::html::dom::tree::{Node, Tree};

/// How many descendants, and how many ancestors, may name a listing's language.
const INNER_REACH: usize = 40;
const OUTER_REACH: usize = 3;

/// A label that is one of these words names a language. Any other label, such as "Output", is a
/// caption.
const KNOWN: &str = "bash c c# c++ clojure cmake cmd console cpp csharp css csv dart diff dockerfile elixir \
     erlang go golang graphql groovy haskell hcl html http ini java javascript js json jsx julia \
     kotlin latex less lua makefile markdown matlab nginx objective-c ocaml perl php plaintext \
     powershell protobuf py python r ruby rust scala scss sh shell solidity sql swift text toml \
     ts tsx typescript vue xml yaml yml zig zsh";

pub fn is_known(label: &str) -> bool {
    KNOWN
        .split(' ')
        .any(|name| name.eq_ignore_ascii_case(label))
}

/// Returns the language that a label names, if the label says nothing else.
pub fn labelled(label: &str, named: Option<&str>) -> Option<String> {
    let label = label.to_ascii_lowercase();
    (is_known(&label) || named == Some(&label)).then_some(label)
}

pub fn language(tree: &Tree, id: usize) -> Option<String> {
    let inner = tree
        .descendants(id)
        .take(INNER_REACH)
        .filter(|&inner| matches!(tree[inner].tag(), "code" | "pre"));
    let mut near = inner.chain([id]).chain(
        tree.ancestors(id)
            .take(OUTER_REACH)
            .filter(|&outer| matches!(tree[outer].tag(), "div" | "figure")),
    );
    let name = near
        .find_map(|near| named_language(&tree[near]))?
        .to_ascii_lowercase();
    (!matches!(
        name.as_str(),
        "none" | "default" | "undefined" | "plain" | "plaintext" | "nohighlight"
    ))
    .then_some(name)
}

fn named_language(node: &Node) -> Option<&str> {
    let attribute = [
        "data-language",
        "data-lang",
        "data-code-language",
        "data-enlighter-language",
        "language",
    ]
    .iter()
    .find_map(|name| node.attribute(name));
    let markers = [
        "language-",
        "lang-",
        "highlight-source-",
        "highlight-text-",
        "highlight-",
        "lang:",
        "src-",
        "sp-",
    ];
    let prefixed = || {
        node.classes().find_map(|class| {
            markers
                .iter()
                .find_map(|prefix| class.strip_prefix(prefix))
                .filter(|name| is_language(name))
        })
    };
    let brush = || {
        node.class()
            .split_once("brush:")
            .and_then(|(_, rest)| rest.trim_start().split([';', ' ']).next())
    };
    let beside_marker = || match node.classes().collect::<Vec<_>>()[..] {
        [
            "sourceCode" | "hljs" | "highlight" | "syntaxhighlighter" | "code",
            name,
            ..,
        ]
        | [name, "hljs" | "rust-example-rendered"] => Some(name),
        _ => None,
    };
    let on_pre = || node.attribute("lang").filter(|_| node.tag() == "pre");
    attribute
        .or_else(prefixed)
        .or_else(brush)
        .or_else(beside_marker)
        .or_else(on_pre)
        .filter(|name| is_language(name))
}

/// Whether a name can be that of a language. It is written after a fence, where only a plain word
/// is safe.
fn is_language(name: &str) -> bool {
    let is_markup_word = [
        "wrap",
        "pre",
        "code",
        "block",
        "container",
        "editor",
        "line",
        "notranslate",
        "cm",
        "stack",
        "layout",
    ]
    .iter()
    .any(|word| name.starts_with(word));
    (1..=20).contains(&name.len())
        && !is_markup_word
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '#' | '-' | '.'))
}
