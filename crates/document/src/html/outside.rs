//! Collects what the main content leaves out of a page, so that a search can report a match there.

use super::{dom::visible_tree::VisibleTree, entries};
use crate::document::Outside;

/// `was_shown` says whether each node was visible before the main content was selected.
pub fn collect(visible: &VisibleTree, was_shown: &[bool]) -> Outside {
    let mut outside = Outside::default();
    for id in (0..visible.tree.len()).filter(|id| was_shown[*id] && !visible.is_shown(*id)) {
        let node = &visible.tree[id];
        outside
            .anchors
            .extend(entries::names_of(node).map(str::to_owned));
        let is_apart =
            node.is_block || node.tag() == "a" || node.text().starts_with(char::is_whitespace);
        if is_apart && !outside.text.ends_with(' ') {
            outside.text.push(' ');
        }
        if !node.text().trim().is_empty() {
            outside.text.push_str(node.text().trim_start());
        }
    }
    outside
}
