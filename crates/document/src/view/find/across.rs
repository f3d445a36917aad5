//! Searches several documents at once, and ranks all their passages together.

use super::{
    match_quality::MatchQuality,
    passage::Passage,
    query::Query,
    ranking::{Candidate, Ranking, TermStatistics, rank},
    selection::{Admission, Render, Selection, SelectionPolicy, min_score},
};
use crate::{cancellation::Cancellation, error::Result, view::indexed_text::IndexedText};

/// The score of a passage is multiplied by this if its document's title matches the query.
const TITLE_BOOST: f32 = 1.2;
/// Weaker passages are only counted. A result of the largest size holds fewer than these.
const MAX_CONSIDERED: usize = 200;
/// A passage is kept to the result's limit divided by this where it can be, so that several fit.
const PASSAGE_SHARE: usize = 5;
const MIN_SHARE_CHARS: usize = 600;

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
/// and indexes are then never quoted.
pub fn across(
    documents: &[TitledText],
    query: &Query,
    site: Option<&TermStatistics>,
    limit: usize,
    render: Render,
    cancel: &Cancellation,
) -> Result<CorpusMatches> {
    let texts: Vec<_> = documents.iter().map(|document| document.text).collect();
    let Ranking {
        candidates: mut ranked,
        statistics,
    } = rank(&texts, query, site, cancel)?;
    boost_matching_titles(&mut ranked, documents, query);
    let lowest = min_score(&ranked);
    let policy = SelectionPolicy {
        render,
        limit,
        drops_repeats: true,
        always_takes_first: false,
    };
    let mut selection = Selection::new(&texts, query, policy);
    let mut found = CorpusMatches::default();
    let share = (limit / PASSAGE_SHARE).max(MIN_SHARE_CHARS);
    let mut without_room = Vec::new();
    let mut strong = ranked
        .iter()
        .filter(|one| one.is_definition || one.score >= lowest);
    for candidate in strong.by_ref().take(MAX_CONSIDERED) {
        let narrowed = candidate.narrowed(texts[candidate.document], query, share);
        match selection.offer(&narrowed, limit, selection.room_within(limit).min(share)) {
            Admission::Whole(_) | Admission::Overlaps => {}
            Admission::Excerpt => found.is_cut = true,
            Admission::Repeats(passage) => found.repeats.push((candidate.document, passage)),
            Admission::NoRoom => without_room.push(narrowed),
        }
    }
    found.left_out += strong.count();
    if let Some(best) = selection.selected.first() {
        let title = documents[best.document].title;
        found.quality = MatchQuality::of(&best.passage, title, query, &statistics);
    }
    if !found.is_cut {
        selection.extend_best();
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

/// Raises the scores in documents whose title has a word of the query. Such a document is about the
/// subject, where another only mentions it.
fn boost_matching_titles(ranked: &mut [Candidate], documents: &[TitledText], query: &Query) {
    let title_matches = |document: &TitledText| {
        let title = document.title.unwrap_or("").to_lowercase();
        query.matches(&title).next().is_some()
    };
    let is_boosted: Vec<_> = documents.iter().map(title_matches).collect();
    for candidate in ranked.iter_mut().filter(|one| is_boosted[one.document]) {
        candidate.score *= TITLE_BOOST;
    }
    let definitions = ranked.partition_point(|one| one.is_definition);
    ranked[definitions..].sort_by(|one, other| other.score.total_cmp(&one.score));
}
