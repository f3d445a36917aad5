//! Searches several documents at once, and ranks all their passages together.

use super::{
    match_quality::MatchQuality,
    passage::Passage,
    query::Query,
    ranking::{Candidate, TermStatistics, rank},
    rescoring::rescore,
    selection::{Admission, Render, Selection, SelectionPolicy, min_score},
};
use crate::{cancellation::Cancellation, error::Result, view::indexed_text::IndexedText};

/// Weaker chunks are only counted. A result of the largest size holds fewer than these.
const MAX_CONSIDERED: usize = 400;
/// A long chunk is narrowed to the result's limit divided by the first number, so that several fit.
/// A short one grows to its whole entry within the limit divided by the second.
const NARROWED_SHARE: usize = 8;
const GROWN_SHARE: usize = 5;
const MIN_SHARE_CHARS: usize = 500;

/// One of the documents that are searched.
pub struct TitledText<'a> {
    pub title: Option<&'a str>,
    pub text: &'a IndexedText,
}

/// The result of a search across documents. Each passage comes with the index of its document.
#[derive(Default)]
pub struct CorpusMatches {
    /// The passages, best first.
    pub passages: Vec<(usize, Passage)>,
    /// The passages that were left out because they repeat one of the others word for word.
    pub repeats: Vec<(usize, Passage)>,
    /// The number of passages that match well, and found no room.
    pub left_out: usize,
    /// The best passage did not fit, and only a part of it is here.
    pub is_cut: bool,
    pub quality: MatchQuality,
}

/// Searches the documents. The passages have at most `limit` characters once `render` has written
/// each with its label.
///
/// If the documents are the best few pages of a site, `site` is about all its pages. Their contents
/// and indexes are then quoted only for a word that the site has nowhere else.
pub fn across(
    documents: &[TitledText],
    query: &Query,
    site: Option<&TermStatistics>,
    limit: usize,
    render: Render,
    cancel: &Cancellation,
) -> Result<CorpusMatches> {
    let texts: Vec<_> = documents.iter().map(|document| document.text).collect();
    let mut ranking = rank(&texts, query, site, cancel)?;
    let mut found = CorpusMatches::default();
    let mut ranked = std::mem::take(&mut ranking.candidates);
    let lowest = min_score(&ranked);
    let is_strong = |one: &Candidate| one.is_definition || one.score >= lowest;
    let weaker = ranked.split_off(ranked.len().min(MAX_CONSIDERED));
    found.left_out = weaker.iter().filter(|one| is_strong(one)).count();
    let definitions = ranked.partition_point(|one| one.is_definition);
    rescore(&mut ranked[definitions..], &ranking, documents, query);
    let lowest = min_score(&ranked);
    let policy = SelectionPolicy {
        render,
        limit,
        drops_repeats: true,
        always_takes_first: false,
    };
    let mut selection = Selection::new(&texts, query, policy);
    let [narrowed_bytes, grown_chars] =
        [NARROWED_SHARE, GROWN_SHARE].map(|share| (limit / share).max(MIN_SHARE_CHARS));
    let mut without_room = Vec::new();
    let strong = ranked
        .iter()
        .filter(|one| one.is_definition || one.score >= lowest);
    for candidate in strong {
        let narrowed = candidate.narrowed(texts[candidate.document], query, narrowed_bytes);
        match selection.offer(
            &narrowed,
            limit,
            selection.room_within(limit).min(grown_chars),
        ) {
            Admission::Whole(_) if selection.has_only_fragment() => {
                selection.extend_best(grown_chars);
            }
            Admission::Whole(_) | Admission::Overlaps => {}
            Admission::Excerpt => found.is_cut = true,
            Admission::Repeats(passage) => found.repeats.push((candidate.document, passage)),
            Admission::NoRoom => without_room.push(narrowed),
        }
    }
    if let Some(best) = selection.selected.first() {
        let title = documents[best.document].title;
        found.quality = MatchQuality::of(&best.passage, title, query, &ranking.statistics);
    }
    if !found.is_cut {
        selection.extend_best(limit);
    }
    // The longer passage may show some of those that found no room by themselves.
    found.left_out += without_room
        .iter()
        .filter(|one| !selection.shows(one))
        .count();
    let selected = selection.selected.into_iter();
    found.passages = selected.map(|one| (one.document, one.passage)).collect();
    Ok(found)
}
