//! The model's predictions for a page's blocks, and their sums over its elements.
//!
//! A relative score is a probability divided by the page's threshold. The model would keep any text
//! whose relative score is above 1.

use crate::html::content::page::{blocks::ContentBlock, segmented::SegmentedPage};

pub struct Probabilities {
    /// The probability that each block is content.
    of_blocks: Vec<f32>,
    /// The gain from keeping each block. A negative gain is a cost.
    gains: Vec<f32>,
    /// The amount of content that each element is expected to hold.
    expected: Vec<f32>,
    /// The probability above which a block is worth keeping.
    threshold: f32,
}

impl Probabilities {
    pub fn new(page: &SegmentedPage, of_blocks: Vec<f32>) -> Self {
        let threshold = threshold(page, &of_blocks);
        let gains = page
            .blocks
            .iter()
            .zip(&of_blocks)
            .map(|(block, probability)| (probability - threshold) * block.size as f32);
        let expected = page.totals(|index| of_blocks[index] * page.blocks[index].size as f32);
        Self {
            gains: gains.collect(),
            expected,
            threshold,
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

    /// The relative score of a block.
    pub fn relative_score(&self, block: usize) -> f32 {
        self.of_blocks[block] / self.threshold
    }

    /// The relative score of all the text in an element.
    pub fn relative_score_of(&self, page: &SegmentedPage, id: usize) -> f32 {
        self.expected[id] / page.elements[id].size.max(1) as f32 / self.threshold
    }

    /// The blocks that the model would keep.
    pub fn likely<'a>(&self, page: &'a SegmentedPage) -> impl Iterator<Item = &'a ContentBlock> {
        page.blocks
            .iter()
            .zip(&self.gains)
            .filter(|(_, gain)| **gain > 0.0)
            .map(|(block, _)| block)
    }
}

/// Finds the probability above which keeping a block raises the expected F1 score. The less sure
/// the model is of a page, the lower this threshold is.
fn threshold(page: &SegmentedPage, probabilities: &[f32]) -> f32 {
    let mut blocks: Vec<_> = probabilities
        .iter()
        .zip(&page.blocks)
        .map(|(&probability, block)| (probability, block.size as f32))
        .collect();
    blocks.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let content: f32 = blocks
        .iter()
        .map(|(probability, size)| probability * size)
        .sum();
    let mut hits = 0.0;
    let mut kept = 0.0;
    let mut half_best = f32::MIN_POSITIVE;
    for (probability, size) in blocks {
        hits += probability * size;
        kept += size;
        half_best = half_best.max(hits / (kept + content));
    }
    half_best
}
