//! Signals that tell a page's subject from what merely follows it.
//!
//! A thread's posts and a listing's cards start right below the headline. Comments and teasers look
//! just like them, but start after an article.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::{distance, forest::Signals};
use crate::html::content::page::{
    blocks::NameEvidence, cues::CLUTTER, numbers::ratio, posts::Posts, segmented::SegmentedPage,
};

pub fn add(signals: &mut Signals, page: &SegmentedPage, posts: &Posts) {
    let blocks = &page.blocks;
    let start = page.headline.map_or(0, |headline| headline + 1);
    let clutter = page.marked(CLUTTER);
    let prose_of = |index: usize| {
        if index >= start && clutter[blocks[index].owner] == 0 {
            blocks[index].prose()
        } else {
            0
        }
    };
    // This measures the prose between the headline and each block.
    let mut sum = 0;
    let prose_before: Vec<_> = (0..blocks.len())
        .map(|index| {
            sum += prose_of(index);
            sum - prose_of(index)
        })
        .collect();
    let firsts = first_blocks(page);

    // This records how often each template is used, and its first block.
    let mut template_uses: HashMap<u64, (u32, usize), RandomState> = HashMap::default();
    for &id in page
        .text_elements
        .iter()
        .filter(|&&id| page.elements[id].blocks > 0)
    {
        template_uses
            .entry(page.elements[id].path)
            .or_insert((0, firsts[id]))
            .0 += 1;
    }
    let uses_of = |id: usize| {
        template_uses
            .get(&page.elements[id].path)
            .copied()
            .unwrap_or((1, 0))
    };
    let levels: Vec<_> = blocks.iter().map(|block| page.levels(block)).collect();
    signals.add(
        "article prose",
        prose_before.iter().map(|&prose| prose as f32),
    );
    signals.add(
        "article prose before path",
        blocks
            .iter()
            .map(|block| prose_before[uses_of(block.block_element).1] as f32),
    );
    for level in 0..3 {
        let around = || levels.iter().map(|levels| levels[level]);
        let alike: Vec<_> = around().map(uses_of).collect();
        signals.add(
            format!("template uses {level}"),
            alike.iter().map(|&(count, _)| count as f32),
        );
        signals.add(
            format!("article prose before template {level}"),
            alike.iter().map(|&(_, first)| prose_before[first] as f32),
        );
        let openers = || around().map(|id| &blocks[firsts[id]]);
        signals.add(
            format!("opening link {level}"),
            openers().map(|block| block.linked as f32),
        );
    }

    let lead = (start..blocks.len())
        .find(|&index| prose_of(index) >= 150)
        .map(|index| levels[index][0]);
    distance::add(signals, page, "lead", lead);
    let people = blocks
        .iter()
        .filter(|block| block.person == NameEvidence::Linked)
        .count();
    let lead_prose = lead.map_or(0, |id| page.elements[id].prose);
    for (name, value) in [
        ("lead prose", lead_prose as f32),
        ("lead share", ratio(lead_prose, page.elements[0].prose)),
        (
            "lead template uses",
            lead.map_or(0.0, |id| uses_of(id).0 as f32),
        ),
        (
            "article prose before posts",
            posts
                .bodies
                .first()
                .map_or(-1.0, |&body| prose_before[firsts[body]] as f32),
        ),
        ("people", people as f32),
    ] {
        signals.add(name, blocks.iter().map(|_| value));
    }
}

/// Returns the first block of each element that holds any.
fn first_blocks(page: &SegmentedPage) -> Vec<usize> {
    let mut firsts = vec![page.blocks.len().saturating_sub(1); page.tree.len()];
    for (index, block) in page.blocks.iter().enumerate().rev() {
        firsts[block.owner] = index;
    }
    for &id in page.text_elements.iter().rev() {
        let parent = page.tree[id].parent;
        firsts[parent] = firsts[parent].min(firsts[id]);
    }
    firsts
}
