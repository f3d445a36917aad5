//! All that is known of a page when the choice is made.

use super::{
    chances::Chances, genre::Genre, model::Model, operations, outline::Outline, posts::Posts,
    topic::Topic,
};
use crate::html::view::View;

/// Past these a page is a listing of data, and measuring it would take more memory than the page.
const MAX_JUDGED_NODES: usize = 1_000_000;
const MAX_JUDGED_BLOCKS: usize = 50_000;

pub struct Reading<'a> {
    pub page: Outline<'a>,
    pub topic: &'a Topic,
    pub posts: Posts,
    pub chances: Chances,
    pub genre: Genre,
    /// The blocks that start an operation of a web API.
    pub operations: Vec<usize>,
}

impl<'a> Reading<'a> {
    /// `None` if the page is too large to judge.
    pub fn new(view: &View<'a>, topic: &'a Topic, model: &Model) -> Option<Self> {
        let page = (view.tree.len() <= MAX_JUDGED_NODES).then(|| Outline::new(view, topic));
        let page = page.filter(|page| page.blocks.len() <= MAX_JUDGED_BLOCKS)?;
        let posts = Posts::find(&page, topic);
        let chances = Chances::new(&page, model.judge(&page, topic, &posts).0);
        let operations = operations::find(&page);
        let is_api = operations.len() >= 2 && !topic.is_thread() && !topic.is_article();
        let genre = if is_api {
            Genre::Reference
        } else {
            Genre::of(&page, topic, &posts, &chances)
        };
        Some(Self {
            page,
            topic,
            posts,
            chances,
            genre,
            operations,
        })
    }
}
