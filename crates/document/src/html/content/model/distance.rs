//! Signals that measure how far each block is from an element, in the text and in the tree.

use super::forest::Signals;
use crate::html::content::page::{blocks::ContentBlock, numbers::ratio, segmented::SegmentedPage};

pub fn add(signals: &mut Signals, page: &SegmentedPage, name: &str, target: Option<usize>) {
    let id = target.unwrap_or(0);
    let target = page.elements[id];
    let common = page.nearest(|outer| page.contains(outer, id));
    let mut add = |what: &str, value: &dyn Fn(&ContentBlock) -> f32| {
        signals.add(
            format!("{name} {what}"),
            page.blocks
                .iter()
                .map(|block| if id == 0 { -1e9 } else { value(block) }),
        );
    };
    let shared = |block: &ContentBlock| page.elements[common[block.owner]];
    add("distance", &|block| {
        let offset = page.offset(block);
        offset as f32 - offset.clamp(target.offset, target.offset + target.size - 1) as f32
    });
    add("steps up", &|block| {
        (target.depth - shared(block).depth) as f32
    });
    add("steps down", &|block| {
        (page.elements[block.owner].depth - shared(block).depth) as f32
    });
    add("common share", &|block| {
        ratio(shared(block).size, page.size())
    });
    add("common prose", &|block| {
        ratio(shared(block).prose, page.elements[0].prose)
    });
}
