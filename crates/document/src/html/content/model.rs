//! The forests that give each block its chance of being content.

use std::sync::LazyLock;

use serde::Deserialize;

use super::{
    context,
    forest::{Forest, Signals},
    outline::Outline,
    posts::Posts,
    signals,
    topic::Topic,
};

/// Written by `npm run train`.
pub static MODEL: LazyLock<Model> = LazyLock::new(|| {
    serde_json::from_str(include_str!("model.json")).expect("a test reads the model")
});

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
