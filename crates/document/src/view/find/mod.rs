//! Finds the passages that best answer a question, or that define a name.
//!
//! A [`Query`] holds the question's terms. `ranking` scores each chunk of the documents against
//! them, which gives the candidates, and `selection` turns the best candidates into [`Passage`]s
//! until the result is full. [`within`] does this for one document. [`across`] does it for several,
//! and has `rescoring` look closer at the best candidates first.
//!
//! A text that is no prose, such as source, a log or JSON, is cut into `records` in place of chunks.
//! `record_ranking` scores those, and `verbatim` makes their passages.
//!
//! A whole site is too large to rank for each question. The caller keeps the [`chunk_tokens`] of its
//! pages in a full-text index, and passes only the best pages to [`across`].

mod across;
mod definitions;
mod match_quality;
mod passage;
mod query;
mod question;
mod ranking;
mod record_ranking;
mod records;
mod repeats;
mod rescoring;
mod section;
mod selection;
mod term;
mod thesaurus;
mod tokens;
mod verbatim;
mod within;

pub(super) use self::within::is_only_in;
pub use self::{
    across::{CorpusMatches, TitledText, across},
    match_quality::MatchQuality,
    passage::{Passage, show},
    query::Query,
    ranking::TermStatistics,
    term::Term,
    tokens::{chunk_tokens, list_token},
    within::{DocumentMatches, within},
};
