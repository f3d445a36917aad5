//! The extra signals of the second forest: how the first forest scored a block's neighbours, its
//! containers and the blocks like it.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::{distance, forest::Signals};
use crate::html::content::page::{numbers::first_greatest, segmented::SegmentedPage};

pub fn add(signals: &mut Signals, page: &SegmentedPage, probabilities: &[f32]) {
    let blocks = &page.blocks;
    let expected = |index: usize| probabilities[index] * blocks[index].size as f32;
    let totals = page.totals(expected);
    let all = totals[0].max(1.0);
    let mean = |id: usize| totals[id] / page.elements[id].size.max(1) as f32;

    signals.add("probability", probabilities.iter().copied());
    for step in [-2, -1, 1, 2] {
        let at = |index: usize| {
            probabilities
                .get(index.wrapping_add_signed(step))
                .copied()
                .unwrap_or(0.0)
        };
        signals.add(format!("probability at {step}"), (0..blocks.len()).map(at));
    }
    let levels: Vec<_> = blocks.iter().map(|block| page.levels(block)).collect();
    for level in 0..4 {
        signals.add(
            format!("probability {level}"),
            levels.iter().map(|levels| mean(levels[level])),
        );
        signals.add(
            format!("content {level}"),
            levels.iter().map(|levels| totals[levels[level]] / all),
        );
    }
    let mut by_path: HashMap<u64, (f32, f32), RandomState> = HashMap::default();
    for (index, block) in blocks.iter().enumerate() {
        let (content, size) = by_path
            .entry(page.elements[block.block_element].path)
            .or_default();
        *content += expected(index);
        *size += block.size as f32;
    }
    let alike = || {
        blocks
            .iter()
            .map(|block| by_path[&page.elements[block.block_element].path])
    };
    signals.add(
        "path probability",
        alike().map(|(content, size)| content / size),
    );
    signals.add("path content", alike().map(|(content, _)| content / all));

    let mut before = 0.0;
    signals.add(
        "content before",
        (0..blocks.len()).map(|index| {
            before += expected(index);
            (before - expected(index) / 2.0) / all
        }),
    );
    let best = blocks
        .iter()
        .zip(probabilities)
        .filter(|(block, _)| block.size >= 40)
        .map(|(_, &probability)| probability)
        .fold(0.01, f32::max);
    signals.add(
        "probability of best",
        probabilities.iter().map(|probability| probability / best),
    );
    signals.add("page content", blocks.iter().map(|_| all));
    let surplus = page.totals(|index| expected(index) - 0.4 * best * blocks[index].size as f32);
    distance::add(signals, page, "body", first_greatest(surplus.into_iter()));
}
