//! Selects the main content: one region of the page, without the boilerplate inside it.

use std::ops::Range;

use super::{
    analysis::Analysis,
    boilerplate::{self, Boilerplate},
    page::{
        cues::{self, CLUTTER},
        segmented::SegmentedPage,
    },
    region,
};
use crate::html::{
    dom::{tabs::UnloadedTab, visible_tree::VisibleTree},
    elements::embeds,
};

/// A box that reaches outside the region keeps its pictures if this much of its text is kept.
const MIN_KEPT_SHARE: f32 = 0.7;
/// An embed may follow the content by this many blocks, as a date and a byline stand between a
/// title and its file.
const EMBED_REACH: usize = 4;
/// How many ancestors of an embed are examined for a sign of clutter.
const CLUTTER_REACH: usize = 8;

pub struct MainContent {
    /// The blocks from the first of the content to the last.
    pub region: Range<usize>,
    /// The kind of boilerplate that each block belongs to, if any.
    pub boilerplate: Vec<Option<Boilerplate>>,
}

impl MainContent {
    /// Returns `None` if no region stands out, in which case the whole page should be shown.
    pub fn find(analysis: &Analysis) -> Option<Self> {
        let boilerplate = boilerplate::find(analysis);
        let region = region::find(analysis, &boilerplate)?;
        Some(Self {
            region,
            boilerplate,
        })
    }

    pub fn keeps(&self, block: usize) -> bool {
        self.region.contains(&block) && self.boilerplate[block].is_none()
    }

    /// Returns whether each node is to be shown. Text is shown if its block is, a picture if the
    /// text around it is, and an element if anything in it is.
    pub fn nodes(&self, page: &SegmentedPage, visible: &VisibleTree) -> Vec<bool> {
        let kept =
            page.totals(|index| f32::from(self.keeps(index)) * page.blocks[index].size as f32);
        let outside = page.totals(|index| (!self.region.contains(&index)).into());
        let mut nodes = vec![false; page.tree.len()];
        for (id, node) in page.tree.nodes().enumerate() {
            let element = &page.elements[id];
            nodes[id] = if element.blocks > 0 {
                kept[id] >= MIN_KEPT_SHARE * element.size as f32
                    || kept[id] > 0.0 && outside[id] == 0.0
            } else {
                nodes[node.parent]
                    && !(element.size == 0 && boilerplate::is_bar_of_icons(page.tree, id))
            };
        }
        for (index, block) in page.blocks.iter().enumerate() {
            nodes[block.nodes.clone()].fill(self.keeps(index));
        }
        // The name of an unloaded tab is kept, as it is the only sign of what a click would bring.
        for &UnloadedTab { tab, beside } in &visible.tabs.unloaded {
            if kept[beside] > 0.0 {
                nodes[tab..page.tree[tab].end].fill(true);
            }
        }
        for id in visible.descendants(0) {
            let is_embed = embeds::kind_of(&page.tree[id]).is_some()
                || embeds::document_in(page.tree, id).is_some();
            nodes[id] |= is_embed && self.is_beside(page, id);
        }
        for id in (1..nodes.len()).rev() {
            nodes[page.tree[id].parent] |= nodes[id];
        }
        nodes
    }

    /// Whether an element with no text follows a text of the content closely, and is in no clutter.
    fn is_beside(&self, page: &SegmentedPage, id: usize) -> bool {
        let next = page.blocks_in(id).start;
        let follows = (next.saturating_sub(EMBED_REACH)..next).any(|index| self.keeps(index));
        let around = page.tree.ancestors(id).take(CLUTTER_REACH);
        let mut boxes = around.take_while(|&outer| {
            !page.blocks_in(outer).take(1).any(|index| self.keeps(index)) && !page.wraps_page(outer)
        });
        (follows || next == self.region.start)
            && !boxes.any(|outer| cues::of_element(&page.tree[outer]).intersects(CLUTTER))
    }
}
