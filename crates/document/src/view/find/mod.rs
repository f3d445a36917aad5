//! Finds the passages that best answer a question, or that define a name.
//!
//! A [`Query`] holds the question's terms. `ranking` scores each chunk of the documents against
//! them, which gives the candidates, and `selection` turns the best candidates into [`Passage`]s
//! until the result is full. [`within`] does this for one document, and [`across`] for several.

mod across;
mod definitions;
mod passage;
mod query;
mod ranking;
mod repeats;
mod selection;
mod within;

pub(super) use self::within::is_only_in;
pub use self::{
    across::{CorpusMatches, TitledText, across},
    passage::{Passage, show},
    query::Query,
    within::{DocumentMatches, within},
};
