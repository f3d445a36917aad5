//! The kind of a page, which says how much of it is content and what counts as furniture there.

use std::ops::Range;

use super::{
    blocks::{Block, Kind, Person},
    chances::Chances,
    hints::CLUTTER,
    list,
    outline::Outline,
    posts::Posts,
    topic::Topic,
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
    pub fn of(page: &Outline, topic: &Topic, posts: &Posts, chances: &Chances) -> Self {
        if is_thread(page, topic, posts, chances) {
            Self::Thread
        } else if is_reference(page, topic, chances) {
            Self::Reference
        } else {
            list::find(page, topic, chances).map_or(Self::Text, Self::List)
        }
    }
}

fn is_thread(page: &Outline, topic: &Topic, posts: &Posts, chances: &Chances) -> bool {
    // A class named `Thread` and its documented members look much like one.
    let has_people = || {
        page.blocks
            .iter()
            .filter(|block| block.person == Person::Linked)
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
    let chance = posts
        .bodies
        .iter()
        .map(|&body| chances.expected(body))
        .sum::<f32>()
        / size.max(1) as f32;
    let rest: u32 = chances
        .likely(page)
        .filter(|block| posts.around[block.owner] == 0)
        .map(Block::prose)
        .sum();
    let is_about_posts = topic.is_thread() || rest < CAPTION_SIZE && size > 3 * rest;
    chance > if is_about_posts { 0.15 } else { 0.55 }
}

fn is_reference(page: &Outline, topic: &Topic, chances: &Chances) -> bool {
    if topic.is_manual() || topic.is_thread() {
        return topic.is_manual();
    }
    let is_technical = |block: &Block| {
        block.kind == Kind::Code
            || block.coded > 0
            || page.tree[block.holder].tag() == "dt"
            || block.has_identifier()
    };
    let are_technical = |blocks: Vec<&Block>| {
        let technical = blocks.iter().filter(|block| is_technical(block)).count();
        technical >= 3 && technical as f32 >= TECHNICAL_SHARE * blocks.len() as f32
    };
    let clutter = page.marked(CLUTTER);
    let uncluttered = page.blocks.iter().filter(|block| clutter[block.owner] == 0);
    are_technical(chances.likely(page).collect()) || are_technical(uncluttered.collect())
}
