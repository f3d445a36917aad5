//! Finds the elements that are struck out. Without the mark, an old price would read as the current
//! one.

use std::collections::HashSet;

use crate::html::dom::tree::{Node, Tree};

const DECORATION: &str = "line-through";

pub struct Strikethrough<'a> {
    /// The classes that the page's own `<style>` strikes out, wherever they are.
    classes: HashSet<&'a str>,
}

impl<'a> Strikethrough<'a> {
    pub fn read(tree: &'a Tree) -> Self {
        let sheets = tree
            .nodes()
            .filter(|node| node.is_text() && tree[node.parent].tag() == "style")
            .map(Node::text);
        let rules = sheets
            .filter(|sheet| sheet.contains(DECORATION))
            .flat_map(|sheet| sheet.split('}'));
        let striking = rules
            .filter_map(|rule| rule.rsplit_once('{'))
            .filter(|(_, body)| body.contains(DECORATION));
        let is_name = |class: &&str| {
            class
                .chars()
                .all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))
        };
        let selectors = striking.flat_map(|(selectors, _)| selectors.split(','));
        Self {
            classes: selectors
                .filter_map(|selector| selector.trim().strip_prefix('.'))
                .filter(is_name)
                .collect(),
        }
    }

    pub fn covers(&self, node: &Node) -> bool {
        let is_struck = |class: &str| {
            matches!(
                class,
                DECORATION | "text-decoration-line-through" | "strikethrough"
            ) || self.classes.contains(class)
        };
        matches!(node.tag(), "del" | "s" | "strike")
            || node.attributes().any(|(name, value)| match name {
                "style" => value.to_ascii_lowercase().contains(DECORATION),
                "class" => value.split_ascii_whitespace().any(is_struck),
                _ => false,
            })
    }
}
