//! Reads the text that the fields of a form show.

use crate::{
    html::dom::tree::{Node, Tree},
    text,
};

/// A longer list of choices, such as one of countries, is only counted.
const MAX_LISTED_CHOICES: usize = 12;
const MAX_CHOICE_CHARS: usize = 80;

/// Returns the value in a text field. A password is never shown.
pub fn value_of(node: &Node) -> Option<&str> {
    let shows_value = node.attribute("type").is_none_or(|kind| {
        [
            "", "text", "number", "url", "email", "tel", "date", "search",
        ]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(kind))
    });
    node.attribute("value").filter(|_| shows_value)
}

/// Describes a `<select>`, as in "Medium (choices: Small, Medium, Large)".
pub fn choices_of(tree: &Tree, select: usize) -> Option<String> {
    let options = || {
        tree.descendants(select)
            .filter(|&id| tree[id].tag() == "option")
    };
    let name = |id| {
        text::shorten(
            &text::one_line(&tree.label_of(id).unwrap_or_default()),
            MAX_CHOICE_CHARS,
        )
    };
    let selected = options().find(|&id| tree[id].attribute("selected").is_some());
    let shown = name(selected.or_else(|| options().next())?);
    Some(match options().count() {
        1 => shown,
        2..=MAX_LISTED_CHOICES => {
            let all: Vec<_> = options()
                .map(name)
                .filter(|name| !name.is_empty())
                .collect();
            format!("{shown} (choices: {})", all.join(", "))
        }
        count => format!("{shown} (one of {count} choices)"),
    })
}
