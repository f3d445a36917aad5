//! Signals that set what a page is about apart from what merely follows it.
//!
//! A thread's posts and a listing's cards start right below the headline. Comments and teasers look
//! just like them, but start after a story.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::{
    bearings, blocks::Person, forest::Signals, hints::CLUTTER, numbers::ratio, outline::Outline,
    posts::Posts,
};

pub fn add(signals: &mut Signals, page: &Outline, posts: &Posts) {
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
    // The prose between the headline and each block.
    let mut sum = 0;
    let told: Vec<_> = (0..blocks.len())
        .map(|index| {
            sum += prose_of(index);
            sum - prose_of(index)
        })
        .collect();
    let firsts = first_blocks(page);

    // For each template: how often it is used, and where first.
    let mut kin: HashMap<u64, (u32, usize), RandomState> = HashMap::default();
    for &id in page
        .filled
        .iter()
        .filter(|&&id| page.elements[id].blocks > 0)
    {
        kin.entry(page.elements[id].path)
            .or_insert((0, firsts[id]))
            .0 += 1;
    }
    let kin_of = |id: usize| kin.get(&page.elements[id].path).copied().unwrap_or((1, 0));
    let levels: Vec<_> = blocks.iter().map(|block| page.levels(block)).collect();
    signals.add("told", told.iter().map(|&prose| prose as f32));
    signals.add(
        "told before path",
        blocks
            .iter()
            .map(|block| told[kin_of(block.holder).1] as f32),
    );
    for level in 0..3 {
        let around = || levels.iter().map(|levels| levels[level]);
        let alike: Vec<_> = around().map(kin_of).collect();
        signals.add(
            format!("kin {level}"),
            alike.iter().map(|&(count, _)| count as f32),
        );
        signals.add(
            format!("told before kin {level}"),
            alike.iter().map(|&(_, first)| told[first] as f32),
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
    bearings::add(signals, page, "lead", lead);
    let people = blocks
        .iter()
        .filter(|block| block.person == Person::Linked)
        .count();
    let lead_prose = lead.map_or(0, |id| page.elements[id].prose);
    for (name, value) in [
        ("lead prose", lead_prose as f32),
        ("lead share", ratio(lead_prose, page.elements[0].prose)),
        ("lead kin", lead.map_or(0.0, |id| kin_of(id).0 as f32)),
        (
            "told before posts",
            posts
                .bodies
                .first()
                .map_or(-1.0, |&body| told[firsts[body]] as f32),
        ),
        ("people", people as f32),
    ] {
        signals.add(name, blocks.iter().map(|_| value));
    }
}

/// For each element that holds blocks, the first of them.
fn first_blocks(page: &Outline) -> Vec<usize> {
    let mut firsts = vec![page.blocks.len().saturating_sub(1); page.tree.len()];
    for (index, block) in page.blocks.iter().enumerate().rev() {
        firsts[block.owner] = index;
    }
    for &id in page.filled.iter().rev() {
        let parent = page.tree[id].parent;
        firsts[parent] = firsts[parent].min(firsts[id]);
    }
    firsts
}
