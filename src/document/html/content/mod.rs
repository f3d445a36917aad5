//! Picks a page's main content. Two forests give each block a chance, which says where the content is. That region
//! is kept whole, but for what the markup shows to be furniture, and a note names what else was left out.

mod blocks;
mod chances;
mod choice;
mod context;
pub mod forest;
mod furniture;
mod genre;
mod hints;
mod list;
mod omissions;
mod operations;
pub mod outline;
pub mod posts;
mod region;
mod signals;
mod story;
pub mod topic;

use std::sync::LazyLock;

use serde::Deserialize;

use self::{
    chances::Chances,
    choice::Choice,
    forest::{Forest, Signals},
    genre::Genre,
    outline::Outline,
    posts::Posts,
    topic::Topic,
};
use super::view::View;

/// Past these a page is a listing of data, and measuring it would take more memory than the page.
const MAX_JUDGED_NODES: usize = 1_000_000;
const MAX_JUDGED_BLOCKS: usize = 50_000;

/// Written by `npm run train`.
pub static MODEL: LazyLock<Model> =
    LazyLock::new(|| serde_json::from_str(include_str!("model.json")).expect("a test reads the model"));

#[derive(Deserialize)]
pub struct Model {
    /// Each forest after the first also sees what the one before made of the page.
    forests: Vec<Forest>,
}

impl Model {
    /// The chances, and the signals that led to them.
    pub fn judge(&self, page: &Outline, topic: &Topic, posts: &Posts) -> (Vec<f32>, Signals) {
        let mut signals = signals::measure(page, topic, posts);
        let mut chances = vec![1.0; page.blocks.len()];
        for (stage, forest) in self.forests.iter().enumerate() {
            chances = forest.predict(&signals);
            if stage == 0 {
                context::add(&mut signals, page, &chances);
            }
        }
        (chances, signals)
    }
}

/// All that is known of a page when the choice is made.
struct Reading<'a> {
    page: Outline<'a>,
    topic: &'a Topic,
    posts: Posts,
    chances: Chances,
    genre: Genre,
    /// The blocks that start an operation of a web API.
    operations: Vec<usize>,
}

impl<'a> Reading<'a> {
    /// `None` if the page is too large to judge.
    fn new(view: &View<'a>, topic: &'a Topic, model: &Model) -> Option<Self> {
        let page = (view.tree.len() <= MAX_JUDGED_NODES).then(|| Outline::new(view, topic));
        let page = page.filter(|page| page.blocks.len() <= MAX_JUDGED_BLOCKS)?;
        let posts = Posts::find(&page, topic);
        let chances = Chances::new(&page, model.judge(&page, topic, &posts).0);
        let operations = operations::find(&page);
        let is_api = operations.len() >= 2 && !topic.is_thread() && !topic.is_article();
        let genre = if is_api { Genre::Reference } else { Genre::of(&page, topic, &posts, &chances) };
        Some(Self { page, topic, posts, chances, genre, operations })
    }
}

/// Hides all but the main content. Returns a note if much else than furniture was left out.
pub fn select(view: &mut View, topic: &Topic, model: &Model) -> Option<String> {
    let Some(reading) = Reading::new(view, topic, model) else {
        hide_navigation(view);
        return None;
    };
    let choice = Choice::make(&reading)?;
    let (nodes, note) = (choice.nodes(&reading.page, &view.tabs), omissions::note(&reading, &choice));
    view.retain(|id| nodes[id]);
    note
}

/// A menu is small beside such a page. A large `<nav>` is its index.
fn hide_navigation(view: &mut View) {
    let is_menu = |&id: &usize| view.tree[id].tag() == "nav" && view.size(id) < view.size(0) / 10;
    let menus: Vec<_> = view.descendants(0).filter(is_menu).collect();
    view.retain(|id| menus.binary_search(&id).is_err());
}
