//! Gathers everything that is known of a page before its main content is selected.

use super::{
    genre::Genre,
    model::{Model, probabilities::Probabilities},
    page::{feeds, operations, posts::Posts, segmented::SegmentedPage, topic::PageTopic},
    story, wrapper,
};
use crate::html::dom::visible_tree::VisibleTree;

/// A page with more nodes or blocks than these limits is a listing of data, and measuring it would
/// take more memory than the page.
const MAX_JUDGED_NODES: usize = 1_000_000;
const MAX_JUDGED_BLOCKS: usize = 50_000;

pub struct Analysis<'a> {
    pub page: SegmentedPage<'a>,
    pub topic: &'a PageTopic,
    pub posts: Posts,
    /// Whether each block is in a feed below the page's own story.
    pub is_in_feed_below: Vec<bool>,
    pub probabilities: Probabilities,
    pub genre: Genre,
    /// The blocks that start an operation of a web API.
    pub operations: Vec<usize>,
}

impl<'a> Analysis<'a> {
    /// Returns `None` if the page is too large to analyse.
    pub fn new(visible: &VisibleTree<'a>, topic: &'a PageTopic, model: &Model) -> Option<Self> {
        let page =
            (visible.tree.len() <= MAX_JUDGED_NODES).then(|| SegmentedPage::new(visible, topic));
        let page = page.filter(|page| page.blocks.len() <= MAX_JUDGED_BLOCKS)?;
        let posts = Posts::find(&page, topic);
        let feeds = feeds::find(&page, topic);
        let (mut of_blocks, _) = model.predict(&page, topic, &posts, &feeds);
        let is_in_feed_below = story::demote_feeds(&page, topic, &feeds, &mut of_blocks);
        wrapper::demote_clutter(&page, visible, &mut of_blocks);
        let probabilities = Probabilities::new(&page, of_blocks);
        let operations = operations::find(&page);
        let is_api = operations.len() >= 2 && !topic.is_thread() && !topic.is_article();
        let genre = if is_api {
            Genre::Reference
        } else {
            Genre::of(&page, topic, &posts, &probabilities, &is_in_feed_below)
        };
        Some(Self {
            page,
            topic,
            posts,
            is_in_feed_below,
            probabilities,
            genre,
            operations,
        })
    }
}
