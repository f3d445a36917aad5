//! Recognizes a page that only presents an embedded document or a table. The model looks for running
//! text, so on such a page it takes whatever text is left for the content.

use super::page::{blocks::BlockKind, cues::CLUTTER, segmented::SegmentedPage};
use crate::html::{dom::visible_tree::VisibleTree, elements::embeds};

/// A page with more running text than this, in letters, has content of its own.
const MAX_PROSE: u32 = 200;

/// Takes the blocks that the markup calls clutter out of the running, if the page is a wrapper.
pub fn demote_clutter(page: &SegmentedPage, visible: &VisibleTree, probabilities: &mut [f32]) {
    let clutter = page.marked(CLUTTER);
    let is_clutter =
        |index: usize| clutter[page.blocks[index].owner] != 0 && page.headline != Some(index);
    let blocks = 0..page.blocks.len();
    let mut open = blocks.clone().filter(|&index| !is_clutter(index));
    let prose: u32 = open.clone().map(|index| page.blocks[index].prose()).sum();
    let is_document = |id: usize| embeds::document_in(page.tree, id).is_some();
    let has_table = open.any(|index| page.blocks[index].kind == BlockKind::Table);
    if prose <= MAX_PROSE && (has_table || visible.descendants(0).any(is_document)) {
        for index in blocks.filter(|&index| is_clutter(index)) {
            probabilities[index] = 0.0;
        }
    }
}
