//! Pairs footnote references with their notes.

use std::collections::{HashMap, HashSet};

use crate::html::dom::visible_tree::VisibleTree;

/// A reference's label is cut to this length. The note's own text is not cut.
const MAX_LABEL_CHARS: usize = 20;

#[derive(Default)]
pub struct Footnotes {
    /// This map and the next give the label of each reference and of each note, by node.
    references: HashMap<usize, String>,
    notes: HashMap<usize, String>,
}

impl Footnotes {
    pub fn find(visible: &VisibleTree) -> Self {
        let tree = visible.tree;
        let references: Vec<_> = visible
            .descendants(0)
            .filter_map(|id| Some((id, referenced_id(visible, id)?)))
            .collect();
        let mut found = Self::default();
        if references.is_empty() {
            return found;
        }
        let targets: HashMap<_, _> = visible
            .descendants(0)
            .filter_map(|id| Some((tree[id].attribute("id")?, id)))
            .collect();
        let mut used = HashSet::new();
        for (link, target) in references {
            let Some(&note) = targets.get(target).filter(|&&note| {
                note > link && matches!(tree[note].tag(), "li" | "p" | "aside" | "div")
            }) else {
                continue;
            };
            let Some(text) = tree.label_of(link) else {
                continue;
            };
            let label = found.notes.entry(note).or_insert_with(|| {
                let shown: String = text
                    .chars()
                    .filter(|c| c.is_alphanumeric())
                    .take(MAX_LABEL_CHARS)
                    .collect();
                let label = if shown.is_empty() || used.contains(&shown) {
                    format!("{shown}-{}", used.len())
                } else {
                    shown
                };
                used.insert(label.clone());
                label
            });
            found.references.insert(link, label.clone());
        }
        found
    }

    pub fn reference(&self, id: usize) -> Option<&str> {
        self.references.get(&id).map(String::as_str)
    }

    pub fn note(&self, id: usize) -> Option<&str> {
        self.notes.get(&id).map(String::as_str)
    }
}

fn referenced_id<'a>(visible: &VisibleTree<'a>, id: usize) -> Option<&'a str> {
    let tree = visible.tree;
    let link = &visible.tree[id];
    if link.tag() != "a" || visible.size(id) > 12 {
        return None;
    }
    let target = link.attribute("href")?.strip_prefix('#')?;
    let is_raised = tree[link.parent].tag() == "sup"
        || tree
            .child_elements(id)
            .any(|child| tree[child].tag() == "sup");
    (is_raised || link.attribute_is("role", "doc-noteref") || link.class().contains("footnote-ref"))
        .then_some(target)
}
