//! What the forests made of a page's blocks, summed over its elements.

use super::{blocks::Block, outline::Outline};

pub struct Chances {
    /// For each block, the chance that it is content.
    of_blocks: Vec<f32>,
    /// For each block, what keeping it is worth. Below zero it costs.
    gains: Vec<f32>,
    /// For each element, how much content it is expected to hold.
    expected: Vec<f32>,
    /// The chance from which keeping a block pays.
    bar: f32,
}

impl Chances {
    pub fn new(page: &Outline, of_blocks: Vec<f32>) -> Self {
        let bar = bar(page, &of_blocks);
        let gains = page
            .blocks
            .iter()
            .zip(&of_blocks)
            .map(|(block, chance)| (chance - bar) * block.size as f32);
        let expected = page.totals(|index| of_blocks[index] * page.blocks[index].size as f32);
        Self {
            gains: gains.collect(),
            expected,
            bar,
            of_blocks,
        }
    }

    pub fn gain(&self, block: usize) -> f32 {
        self.gains[block]
    }

    pub fn expected(&self, id: usize) -> f32 {
        self.expected[id]
    }

    /// The share of the expected content that is in an element.
    pub fn share(&self, id: usize) -> f32 {
        self.expected[id] / self.expected[0].max(f32::MIN_POSITIVE)
    }

    /// A block's chance as a multiple of the bar, so that above 1 the forests would keep it.
    pub fn standing(&self, block: usize) -> f32 {
        self.of_blocks[block] / self.bar
    }

    /// The same for all the text in an element.
    pub fn standing_of(&self, page: &Outline, id: usize) -> f32 {
        self.expected[id] / page.elements[id].size.max(1) as f32 / self.bar
    }

    /// The blocks that the forests would keep.
    pub fn likely<'a>(&self, page: &'a Outline) -> impl Iterator<Item = &'a Block> {
        page.blocks
            .iter()
            .zip(&self.gains)
            .filter(|(_, gain)| **gain > 0.0)
            .map(|(block, _)| block)
    }
}

/// The chance from which keeping a block raises the expected F1. The more doubtful the page, the
/// lower it is.
fn bar(page: &Outline, chances: &[f32]) -> f32 {
    let mut blocks: Vec<_> = chances
        .iter()
        .zip(&page.blocks)
        .map(|(&chance, block)| (chance, block.size as f32))
        .collect();
    blocks.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let content: f32 = blocks.iter().map(|(chance, size)| chance * size).sum();
    let mut hits = 0.0;
    let mut kept = 0.0;
    let mut half_best = f32::MIN_POSITIVE;
    for (chance, size) in blocks {
        hits += chance * size;
        kept += size;
        half_best = half_best.max(hits / (kept + content));
    }
    half_best
}
