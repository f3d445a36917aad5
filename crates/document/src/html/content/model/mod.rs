//! The trained model, which gives each block its probability of being content.
//!
//! A [`Model`] is two forests of decision trees, stored in `model.json`. The first reads the
//! measurements of `signals`. The second also reads those of `context`, which come from the first
//! forest's predictions.

mod article;
mod context;
mod distance;
pub mod forest;
pub mod probabilities;
mod signals;
mod story;

use std::sync::LazyLock;

use serde::Deserialize;

use self::forest::{Forest, Signals};
use super::page::{feeds::Feed, posts::Posts, segmented::SegmentedPage, topic::PageTopic};

/// The model that ships with the crate. `npm run train` writes it.
pub static MODEL: LazyLock<Model> = LazyLock::new(|| {
    serde_json::from_str(include_str!("model.json")).expect("a test reads the model")
});

#[derive(Deserialize)]
pub struct Model {
    /// Each forest after the first also sees the first forest's predictions.
    forests: Vec<Forest>,
}

impl Model {
    /// Returns the probability of each block, and the signals that led to the probabilities.
    pub fn predict(
        &self,
        page: &SegmentedPage,
        topic: &PageTopic,
        posts: &Posts,
        feeds: &[Feed],
    ) -> (Vec<f32>, Signals) {
        let mut signals = signals::measure(page, topic, posts);
        story::add(&mut signals, page, topic, feeds);
        let mut probabilities = vec![1.0; page.blocks.len()];
        for (stage, forest) in self.forests.iter().enumerate() {
            probabilities = forest.predict(&signals);
            if stage == 0 {
                context::add(&mut signals, page, &probabilities);
            }
        }
        (probabilities, signals)
    }
}
