//! What the second forest knows besides: how the first judged a block's neighbours, containers and
//! look-alikes.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::{bearings, forest::Signals, numbers::first_greatest, outline::Outline};

pub fn add(signals: &mut Signals, page: &Outline, chances: &[f32]) {
    let blocks = &page.blocks;
    let expected = |index: usize| chances[index] * blocks[index].size as f32;
    let totals = page.totals(expected);
    let all = totals[0].max(1.0);
    let mean = |id: usize| totals[id] / page.elements[id].size.max(1) as f32;

    signals.add("chance", chances.iter().copied());
    for step in [-2, -1, 1, 2] {
        let at = |index: usize| {
            chances
                .get(index.wrapping_add_signed(step))
                .copied()
                .unwrap_or(0.0)
        };
        signals.add(format!("chance at {step}"), (0..blocks.len()).map(at));
    }
    let levels: Vec<_> = blocks.iter().map(|block| page.levels(block)).collect();
    for level in 0..4 {
        signals.add(
            format!("chance {level}"),
            levels.iter().map(|levels| mean(levels[level])),
        );
        signals.add(
            format!("content {level}"),
            levels.iter().map(|levels| totals[levels[level]] / all),
        );
    }
    let mut by_path: HashMap<u64, (f32, f32), RandomState> = HashMap::default();
    for (index, block) in blocks.iter().enumerate() {
        let (content, size) = by_path.entry(page.elements[block.holder].path).or_default();
        *content += expected(index);
        *size += block.size as f32;
    }
    let alike = || {
        blocks
            .iter()
            .map(|block| by_path[&page.elements[block.holder].path])
    };
    signals.add("path chance", alike().map(|(content, size)| content / size));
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
        .zip(chances)
        .filter(|(block, _)| block.size >= 40)
        .map(|(_, &chance)| chance)
        .fold(0.01, f32::max);
    signals.add("chance of best", chances.iter().map(|chance| chance / best));
    signals.add("page content", blocks.iter().map(|_| all));
    let surplus = page.totals(|index| expected(index) - 0.4 * best * blocks[index].size as f32);
    bearings::add(signals, page, "body", first_greatest(surplus.into_iter()));
}
