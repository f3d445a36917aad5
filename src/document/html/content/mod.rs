//! Picks a page's main content. Two forests give each block a chance, and rules turn the chances into a choice.

mod blocks;
mod choice;
mod context;
pub mod forest;
mod hints;
pub mod outline;
pub mod posts;
mod signals;
mod story;
pub mod topic;

use std::sync::LazyLock;

use serde::Deserialize;

use self::{
    forest::{Forest, Signals},
    outline::Outline,
    posts::Posts,
    topic::Topic,
};
use super::view::View;

/// Past this a page is a listing of data, and measuring it would take more memory than the page.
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

/// Hides all but the main content. Returns a note if much running text was left out.
pub fn select(view: &mut View, topic: &Topic, model: &Model) -> Option<String> {
    let page = Outline::new(view, topic);
    let posts = Posts::find(&page, topic);
    let chances = if page.blocks.len() > MAX_JUDGED_BLOCKS {
        vec![1.0; page.blocks.len()]
    } else {
        model.judge(&page, topic, &posts).0
    };
    let choice = choice::make(&page, topic, &posts, &chances)?;
    view.retain(|id| choice.nodes[id]);
    choice.note
}
