//! The passages of a document that best answer a question, or that define a name. Pure.

mod definitions;
mod passage;
mod query;
mod ranking;

use std::ops::Range;

use tokio_util::sync::CancellationToken;

use self::ranking::overlap;
pub use self::{
    passage::{Passage, show},
    query::Query,
    ranking::{Candidate, rank},
};
use super::text::{Text, units};
use crate::error::Result;
use crate::note::Note;

const MAX_PASSAGES: usize = 8;
/// A passage that scores under this share of the best is noise.
const WEAKEST: f32 = 0.35;
/// Once a name's definition is found, its mentions only fill the result up to this size.
const LOOKUP_CHARS: usize = 2400;
/// And its other definitions, such as overloads, up to this one.
const DEFINITIONS_CHARS: usize = 8000;
const MAX_OFFSETS_NAMED: usize = 8;

#[derive(Default)]
pub struct Found {
    /// Best first.
    pub passages: Vec<Passage>,
    /// Where else to look.
    pub notes: Vec<Note>,
}

/// From the offset `from` on, and within `limit` characters once [`show`]n.
pub fn search(
    document: &Text,
    query: &Query,
    from: usize,
    limit: usize,
    cancel: &CancellationToken,
) -> Result<Found> {
    let start_of = |candidate: &Candidate| document.offset_of(candidate.bytes.start);
    let (ranked, earlier): (Vec<_>, Vec<_>) = rank(&[document], query, cancel)?
        .into_iter()
        .partition(|candidate| document.offset_of(candidate.bytes.end) > from);
    let mut found = choose(document, query, &ranked, limit);
    let is_better = |candidate: &&Candidate| {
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

/// Whether the other text has the phrase, or half of the terms, that the document lacks.
pub fn is_only_in(other: &str, document: &Text, query: &Query) -> bool {
    let other = other.to_lowercase();
    let in_other = query.terms_in(&other);
    if !in_other.contains(&true) && !other.contains(&query.phrase) {
        return false;
    }
    let index = document.index();
    let own = [&index.bodies.text, &index.titles.text];
    if other.contains(&query.phrase) {
        return !own.iter().any(|text| text.contains(&query.phrase));
    }
    let [in_bodies, in_titles] = own.map(|text| query.terms_in(text));
    let terms = 0..query.terms.len();
    let only_there = terms.filter(|term| in_other[*term] && !in_bodies[*term] && !in_titles[*term]);
    2 * only_there.count() >= query.terms.len()
}

fn choose(document: &Text, query: &Query, ranked: &[Candidate], limit: usize) -> Found {
    let mut found = Found::default();
    let Some(best) = ranked.first() else {
        return found;
    };
    let top_score = ranked.iter().map(|one| one.score).fold(0.0, f32::max);
    let is_worthwhile = |one: &&Candidate| one.is_definition || one.score >= WEAKEST * top_score;
    let mut taken: Vec<Range<usize>> = Vec::new();
    let mut passed_over = Vec::new();
    let mut used = 0;
    for (place, candidate) in ranked.iter().filter(is_worthwhile).enumerate() {
        if taken.iter().any(|other| candidate.overlaps(other)) {
            continue;
        }
        let budget = match (best.is_definition, candidate.is_definition) {
            (true, false) => limit.min(LOOKUP_CHARS),
            (true, true) if place > 0 => limit.min(DEFINITIONS_CHARS),
            _ => limit,
        };
        if taken.len() == MAX_PASSAGES || place >= 4 * MAX_PASSAGES {
            passed_over.push(candidate);
            continue;
        }
        let (passage, bytes) = candidate.passage(document, budget.saturating_sub(used));
        let size = units(&show(std::slice::from_ref(&passage))) + 2;
        if used + size <= budget && !taken.iter().any(|other| overlap(other, &bytes)) {
            used += size;
            found
                .notes
                .extend(rest_of_entry(document, candidate, &bytes));
            found.passages.push(passage);
            taken.push(bytes);
        } else if taken.is_empty() {
            found.notes.push(Note::hint(format!(
                "The passage is cut to fit maxChars. The whole of it is at offset {}.",
                passage.offset
            )));
            let label = size - units(&passage.markdown);
            found
                .passages
                .push(passage.excerpt(query, limit.saturating_sub(label)));
            return found;
        } else {
            passed_over.push(candidate);
        }
    }
    if best.is_definition {
        found.notes.extend(where_else(document, &passed_over));
    }
    found
}

fn rest_of_entry(document: &Text, candidate: &Candidate, shown: &Range<usize>) -> Option<Note> {
    (candidate.is_definition && shown.end < candidate.bytes.end).then(|| {
        Note::hint(format!(
            "The entry at offset {} goes on from offset {} to {}.",
            document.offset_of(shown.start),
            document.offset_of(shown.end),
            document.offset_of(candidate.bytes.end),
        ))
    })
}

fn where_else(document: &Text, passed_over: &[&Candidate]) -> Vec<Note> {
    let (definitions, mentions): (Vec<&Candidate>, Vec<&Candidate>) =
        passed_over.iter().partition(|one| one.is_definition);
    let describe = |what: &str, candidates: Vec<&Candidate>| {
        let named = candidates.iter().take(MAX_OFFSETS_NAMED);
        let offsets: Vec<_> = named
            .map(|one| document.offset_of(one.bytes.start).to_string())
            .collect();
        let count = candidates.len();
        let which = if count > offsets.len() {
            "the best "
        } else {
            ""
        };
        (count > 0).then(|| format!("{what}: {count}, {which}at offset {}.", offsets.join(", ")))
    };
    let notes = [
        describe("More entries of that name", definitions),
        describe("More passages that mention it", mentions),
    ];
    notes.into_iter().flatten().map(Note::hint).collect()
}
