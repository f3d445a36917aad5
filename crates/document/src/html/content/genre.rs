//! Detects the genre of a page, which decides how much of it is content and what counts as
//! boilerplate.

use std::ops::Range;

use super::{
    list,
    model::probabilities::Probabilities,
    page::{
        blocks::{BlockKind, ContentBlock, NameEvidence},
        cues::CLUTTER,
        posts::Posts,
        segmented::SegmentedPage,
        topic::PageTopic,
    },
};

/// With less running text than this, a page is about its posts.
const CAPTION_SIZE: u32 = 400;
/// A page with this share of code, terms and identifiers among its blocks is a manual.
const TECHNICAL_SHARE: f32 = 0.15;

#[derive(Debug, Clone, PartialEq)]
pub enum Genre {
    /// A manual, in which any line may be the one that is needed.
    Reference,
    Thread,
    /// Contents, an index, a catalogue or search results, with the blocks of the list.
    List(Range<usize>),
    Text,
}

impl Genre {
    pub fn of(
        page: &SegmentedPage,
        topic: &PageTopic,
        posts: &Posts,
        probabilities: &Probabilities,
        is_in_feed_below: &[bool],
    ) -> Self {
        if is_thread(page, topic, posts, probabilities) {
            Self::Thread
        } else if is_reference(page, topic, probabilities) {
            Self::Reference
        } else if is_in_feed_below.contains(&true) {
            Self::Text
        } else {
            list::find(page, topic, probabilities).map_or(Self::Text, Self::List)
        }
    }
}

fn is_thread(
    page: &SegmentedPage,
    topic: &PageTopic,
    posts: &Posts,
    probabilities: &Probabilities,
) -> bool {
    // The reference for a class named `Thread`, with its members, looks much like a forum thread.
    let has_people = || {
        page.blocks
            .iter()
            .filter(|block| block.person == NameEvidence::Linked)
            .count()
            >= 2
    };
    if topic.is_manual() && !has_people() {
        return false;
    }
    let size: u32 = posts
        .bodies
        .iter()
        .map(|&body| page.elements[body].size)
        .sum();
    let probability = posts
        .bodies
        .iter()
        .map(|&body| probabilities.expected(body))
        .sum::<f32>()
        / size.max(1) as f32;
    let rest: u32 = probabilities
        .likely(page)
        .filter(|block| posts.around[block.owner] == 0)
        .map(ContentBlock::prose)
        .sum();
    let is_about_posts = topic.is_thread() || rest < CAPTION_SIZE && size > 3 * rest;
    probability > if is_about_posts { 0.15 } else { 0.55 }
}

fn is_reference(page: &SegmentedPage, topic: &PageTopic, probabilities: &Probabilities) -> bool {
    if topic.is_manual() || topic.is_thread() {
        return topic.is_manual();
    }
    let is_technical = |block: &ContentBlock| {
        block.kind == BlockKind::Code
            || block.coded > 0
            || page.tree[block.block_element].tag() == "dt"
            || block.has_identifier()
    };
    let are_technical = |blocks: Vec<&ContentBlock>| {
        let technical = blocks.iter().filter(|block| is_technical(block)).count();
        technical >= 3 && technical as f32 >= TECHNICAL_SHARE * blocks.len() as f32
    };
    let clutter = page.marked(CLUTTER);
    let uncluttered = page.blocks.iter().filter(|block| clutter[block.owner] == 0);
    are_technical(probabilities.likely(page).collect()) || are_technical(uncluttered.collect())
}
