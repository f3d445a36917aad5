//! What `main` leaves out of a page, kept so that a lookup can say where to go instead.

use super::{entries, view::View};
use crate::document::Outside;

/// `was_shown` is by node, from before the content was chosen.
pub fn collect(view: &View, was_shown: &[bool]) -> Outside {
    let mut outside = Outside::default();
    for id in (0..view.tree.len()).filter(|id| was_shown[*id] && !view.is_shown(*id)) {
        let node = &view.tree[id];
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
