//! The passages of a document that best answer a question, or that define a name. Pure.

mod choice;
mod definitions;
mod passage;
mod query;
mod ranking;

use tokio_util::sync::CancellationToken;

use self::choice::{Choice, Found};
pub use self::{
    passage::{Passage, show},
    query::Query,
    ranking::{Candidate, rank},
};
use super::text::Text;
use crate::error::Result;
use crate::note::Note;

/// A passage that scores under this share of the best is noise, unless it has every term.
const WEAKEST: f32 = 0.35;

/// From the offset `from` on, and within `limit` characters once [`show`]n. An offset inside a
/// match goes on from there through all matches. Any other gives the best few.
pub fn search(
    document: &Text,
    query: &Query,
    from: usize,
    limit: usize,
    cancel: &CancellationToken,
) -> Result<Found> {
    let start_of = |candidate: &Candidate| document.offset_of(candidate.bytes.start);
    let all = rank(&[document], query, cancel)?;
    let (ranked, earlier): (Vec<_>, Vec<_>) = all
        .iter()
        .partition(|candidate| document.offset_of(candidate.bytes.end) > from);
    let mut choice = Choice::new(document, query, limit);

    // Judged against the whole document, so that the matches are the same in each call. An entry
    // that began earlier belongs to an earlier call.
    let mut remaining = matches(&ranked, weakest_among(&all));
    remaining.retain(|one| !one.is_definition || start_of(one).max(1) >= from);
    if from > 0 && remaining.iter().any(|one| start_of(one) <= from) {
        choice.take_earliest(&remaining);
    } else {
        let weakest = weakest_among(ranked.iter().copied());
        let mut strong = ranked.clone();
        strong.retain(|one| one.is_definition || one.score >= weakest);
        choice.take_best(&strong);
    }
    let mut found = choice.finish(&remaining);
    let is_better = |candidate: &&&Candidate| {
        ranked.first().is_none_or(|best| {
            !best.is_definition && (candidate.is_definition || candidate.score > 2.0 * best.score)
        })
    };
    if let Some(best) = earlier.first().filter(is_better) {
        let offset = start_of(best);
        found.notes.push(Note::hint(format!(
            "The best match is before offset {from}, at offset {offset}. To get it, use find \
             with no offset."
        )));
    }
    Ok(found)
}

fn weakest_among<'a>(candidates: impl IntoIterator<Item = &'a Candidate>) -> f32 {
    let scores = candidates.into_iter().map(|one| one.score);
    WEAKEST * scores.fold(0.0, f32::max)
}

fn matches<'a>(ranked: &[&'a Candidate], weakest: f32) -> Vec<&'a Candidate> {
    let is_match = |one: &&Candidate| one.has_every_term || one.score >= weakest;
    ranked.iter().copied().filter(is_match).collect()
}

/// Whether the other text has the phrase, or half of the terms, that the document lacks.
pub fn is_only_in(other: &str, document: &Text, query: &Query) -> bool {
    let other = other.to_lowercase();
    let in_other = query.terms_in(&other);
    if in_other.is_empty() && !other.contains(&query.phrase) {
        return false;
    }
    let index = document.index();
    let own = [&index.bodies.text, &index.titles.text];
    if other.contains(&query.phrase) {
        return !own.iter().any(|text| text.contains(&query.phrase));
    }
    let [in_bodies, in_titles] = own.map(|text| query.terms_in(text));
    let only_there = in_other.iter().filter(|term| {
        in_bodies.binary_search(term).is_err() && in_titles.binary_search(term).is_err()
    });
    2 * only_there.count() >= query.terms.len()
}
