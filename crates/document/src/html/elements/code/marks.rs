//! Reads the classes and attributes that a highlighter puts on an element.

use crate::html::dom::tree::Node;

pub fn is_line(node: &Node) -> bool {
    let is_line_class = |class: &str| {
        let last_word = class.rsplit(['-', '_']).next().unwrap_or(class);
        last_word == "line" && !class.contains([':', '[']) && !class.contains("pre-line")
            || class.ends_with("Line")
    };
    !node.is_text()
        && (node.attribute("data-line").is_some() && node.tag() != "code"
            || node.classes().any(is_line_class))
}

pub fn class_has(node: &Node, words: &[&str]) -> bool {
    let class = node.class();
    !class.is_empty() && {
        let folded: String = class
            .chars()
            .filter(|c| !matches!(c, '-' | '_'))
            .map(|c| c.to_ascii_lowercase())
            .collect();
        words.iter().any(|word| folded.contains(word))
    }
}

/// Returns the sign that a linked stylesheet puts before a line of a diff.
pub fn sign_of_change(node: &Node) -> Option<&str> {
    let is_marker =
        |(name, _): &(&str, &str)| name.starts_with("data-") && name.ends_with("-marker");
    let (_, sign) = node.attributes().find(is_marker)?;
    matches!(sign, "+" | "-" | " ").then_some(sign)
}
