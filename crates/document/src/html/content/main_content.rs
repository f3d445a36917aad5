//! Selects the main content: one region of the page, without the boilerplate inside it.

use std::ops::Range;

use super::{
    analysis::Analysis,
    boilerplate::{self, Boilerplate},
    page::segmented::SegmentedPage,
    region,
};
use crate::html::dom::tabs::{Tabs, UnloadedTab};

/// A box that reaches outside the region keeps its pictures if this much of its text is kept.
const MIN_KEPT_SHARE: f32 = 0.7;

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
    pub fn nodes(&self, page: &SegmentedPage, tabs: &Tabs) -> Vec<bool> {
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
        for &UnloadedTab { tab, beside } in &tabs.unloaded {
            if kept[beside] > 0.0 {
                nodes[tab..page.tree[tab].end].fill(true);
            }
        }
        for id in (1..nodes.len()).rev() {
            nodes[page.tree[id].parent] |= nodes[id];
        }
        nodes
    }
}
