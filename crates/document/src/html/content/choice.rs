//! Turns chances into a choice: a region of the page, whole but for its furniture.

use std::ops::Range;

use super::{
    furniture::{self, Furniture},
    outline::Outline,
    reading::Reading,
    region,
};
use crate::html::tabs::{Tabs, Unloaded};

/// A box that reaches outside the region keeps its pictures if this much of its text is kept.
const MOSTLY: f32 = 0.7;

pub struct Choice {
    /// The blocks from the first of the content to the last.
    pub region: Range<usize>,
    /// For each block, what it is part of, if that is furniture.
    pub furniture: Vec<Option<Furniture>>,
}

impl Choice {
    /// `None` if nothing stands out, so the whole page should be shown.
    pub fn make(reading: &Reading) -> Option<Self> {
        let furniture = furniture::find(reading);
        let region = region::find(reading, &furniture)?;
        Some(Self { region, furniture })
    }

    pub fn keeps(&self, block: usize) -> bool {
        self.region.contains(&block) && self.furniture[block].is_none()
    }

    /// Text follows its block, a picture follows the text around it, and an element is shown if
    /// anything in it is.
    pub fn nodes(&self, page: &Outline, tabs: &Tabs) -> Vec<bool> {
        let kept =
            page.totals(|index| f32::from(self.keeps(index)) * page.blocks[index].size as f32);
        let outside = page.totals(|index| (!self.region.contains(&index)).into());
        let mut nodes = vec![false; page.tree.len()];
        for (id, node) in page.tree.nodes().enumerate() {
            let element = &page.elements[id];
            nodes[id] = if element.blocks > 0 {
                kept[id] >= MOSTLY * element.size as f32 || kept[id] > 0.0 && outside[id] == 0.0
            } else {
                nodes[node.parent]
                    && !(element.size == 0 && furniture::is_bar_of_icons(page.tree, id))
            };
        }
        for (index, block) in page.blocks.iter().enumerate() {
            nodes[block.nodes.clone()].fill(self.keeps(index));
        }
        // Such a name is all that shows of what a click would bring.
        for &Unloaded { tab, beside } in &tabs.unloaded {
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
