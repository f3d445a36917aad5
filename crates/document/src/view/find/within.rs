//! Searches one document, and says where the matches are that did not fit.

use std::collections::BTreeSet;

use super::{
    passage::{Passage, show},
    query::{Query, Wording},
    ranking::{Candidate, rank},
    record_ranking,
    selection::{Admission, Selection, SelectionPolicy, min_score},
};
use crate::{
    cancellation::Cancellation,
    error::Result,
    note::{Hint, MatchKind, Note},
    view::indexed_text::IndexedText,
};

const MAX_PASSAGES: usize = 8;
/// No more than this many candidates are tried for the room that is left.
const MAX_TRIED: usize = 4 * MAX_PASSAGES;
/// Once a name's definition is found, its mentions only fill the result up to this size.
const LOOKUP_CHARS: usize = 2400;
/// A name's other definitions, such as overloads, only fill the result up to this size.
const DEFINITIONS_CHARS: usize = 8000;
const MAX_OFFSETS_NAMED: usize = 8;

/// The result of a search in one document.
pub struct DocumentMatches {
    /// The passages, best first.
    pub passages: Vec<Passage>,
    /// The hints say where else to look.
    pub hints: Vec<Hint>,
    /// The same search from this offset gives the matches that are not here.
    pub rest_offset: Option<usize>,
    /// The note says why the passages of JSON or YAML have no pointers.
    pub note: Option<Note>,
}

/// Searches from the offset `from` on. The passages have at most `limit` characters once [`show`]
/// has written them.
///
/// An offset inside a match goes on from there through all matches. Any other offset gives the best
/// few.
pub fn within(
    document: &IndexedText,
    query: &Query,
    from: usize,
    limit: usize,
    cancel: &Cancellation,
) -> Result<DocumentMatches> {
    let start_of = |candidate: &Candidate| document.offset_of(candidate.bytes.start);
    let documents = [document];
    let (all, note) = if document.contents.format.is_markdown() {
        (rank(&documents, query, None, cancel)?.candidates, None)
    } else {
        record_ranking::rank(document, query, cancel)?
    };
    let (ranked, earlier): (Vec<_>, Vec<_>) = all
        .iter()
        .partition(|candidate| document.offset_of(candidate.bytes.end) > from);
    let policy = SelectionPolicy {
        render: &|_, passage| show(std::slice::from_ref(passage)),
        limit,
        drops_repeats: false,
        always_takes_first: true,
    };
    let mut search = DocumentSearch {
        document,
        limit,
        selection: Selection::new(&documents, query, policy),
        hints: Vec::new(),
    };

    // The scores are judged against the whole document, so that the matches are the same in each
    // call. An entry that began earlier belongs to an earlier call.
    let lowest = min_score(&all);
    let mut matches = ranked.clone();
    matches.retain(|one| one.has_every_term || one.score >= lowest);
    matches.retain(|one| !one.is_definition || start_of(one).max(1) >= from);
    if from > 0 && matches.iter().any(|one| start_of(one) <= from) {
        search.take_earliest(&matches);
    } else {
        let lowest = min_score(ranked.iter().copied());
        let mut strong = ranked.clone();
        strong.retain(|one| one.is_definition || one.score >= lowest);
        search.take_best(&strong);
    }
    let mut found = search.finish(&matches);
    found.note = note;
    let is_better = |candidate: &&&Candidate| {
        ranked.first().is_none_or(|best| {
            !best.is_definition && (candidate.is_definition || candidate.score > 2.0 * best.score)
        })
    };
    if let Some(best) = earlier.first().filter(is_better) {
        let offset = start_of(best);
        found.hints.push(Hint::BestMatchIsEarlier { from, offset });
    }
    Ok(found)
}

struct DocumentSearch<'a> {
    document: &'a IndexedText,
    limit: usize,
    selection: Selection<'a>,
    hints: Vec<Hint>,
}

impl DocumentSearch<'_> {
    /// Takes the first few candidates of a list that is ranked best first.
    fn take_best(&mut self, ranked: &[&Candidate]) {
        for (place, candidate) in ranked.iter().take(MAX_TRIED).enumerate() {
            let budget = match (ranked[0].is_definition, candidate.is_definition) {
                (true, false) => self.limit.min(LOOKUP_CHARS),
                (true, true) if place > 0 => self.limit.min(DEFINITIONS_CHARS),
                _ => self.limit,
            };
            if self.selection.selected.len() < MAX_PASSAGES && !self.selection.shows(candidate) {
                self.take(candidate, budget, self.selection.room_within(budget));
            }
        }
    }

    /// Takes as many candidates as fit, from the earliest on, so that repeated calls give them all.
    fn take_earliest(&mut self, ranked: &[&Candidate]) {
        let mut by_start: Vec<_> = ranked.iter().enumerate().collect();
        by_start.sort_by_key(|(_, candidate)| candidate.bytes.start);
        let mut ranks = Vec::new();
        for (rank, candidate) in by_start {
            if self.selection.shows(candidate) {
                continue;
            }
            // With no room to grow, a passage may fit where its whole entry does not.
            let rooms = [self.selection.room_within(self.limit), 0];
            if !(rooms.iter()).any(|room| self.take(candidate, self.limit, *room)) {
                break;
            }
            ranks.push(rank);
        }
        let selected = &mut self.selection.selected;
        let mut by_rank: Vec<_> = ranks.into_iter().zip(selected.drain(..)).collect();
        by_rank.sort_by_key(|(rank, _)| *rank);
        selected.extend(by_rank.into_iter().map(|(_, one)| one));
    }

    /// Returns whether the candidate was taken. A hint points to any part of it that is not shown.
    fn take(&mut self, candidate: &Candidate, budget: usize, room_to_grow: usize) -> bool {
        let offset_of = |byte| self.document.offset_of(byte);
        let hint = match self.selection.offer(candidate, budget, room_to_grow) {
            Admission::Whole(shown) => {
                let longer = candidate.whole().filter(|whole| shown.end < whole.end);
                longer.map(|whole| Hint::EntryGoesOn {
                    offset: offset_of(shown.start),
                    from: offset_of(shown.end),
                    to: offset_of(whole.end),
                })
            }
            Admission::Excerpt => Some(Hint::PassageCut {
                offset: self.selection.selected[0].passage.offset,
            }),
            Admission::Overlaps | Admission::Repeats(_) | Admission::NoRoom => return false,
        };
        self.hints.extend(hint);
        true
    }

    /// Adds hints about the matches that were not taken. `matches` are all the document's matches,
    /// best first.
    fn finish(mut self, matches: &[&Candidate]) -> DocumentMatches {
        let mut rest = matches.to_vec();
        rest.retain(|one| !self.selection.shows(one));
        let offset_of = |one: &&Candidate| self.document.offset_of(one.bytes.start);
        let is_lookup = matches.first().is_some_and(|best| best.is_definition);
        let other_kind = if is_lookup {
            MatchKind::Mention
        } else {
            MatchKind::Words
        };
        let mut are_all_named = true;
        for kind in [MatchKind::Definition, other_kind] {
            let is_of_kind =
                |one: &&&Candidate| one.is_definition == (kind == MatchKind::Definition);
            let others = rest.iter().filter(is_of_kind);
            let count = others.clone().count();
            let offsets: Vec<_> = others.take(MAX_OFFSETS_NAMED).map(offset_of).collect();
            are_all_named &= count == offsets.len();
            if count > 0 {
                self.hints.push(Hint::MoreMatches {
                    kind,
                    count,
                    offsets,
                });
            }
        }
        let headers = self.selection.selected.iter();
        let headers: BTreeSet<_> = headers.filter_map(|one| one.passage.long_header).collect();
        let hint_on = |offset| Hint::HeaderTooLong { offset };
        self.hints.extend(headers.into_iter().map(hint_on));
        // An offset of 0 would ask for the best ones again.
        let first_of_rest = rest.iter().map(offset_of).min().map(|first| first.max(1));
        let selected = self.selection.selected.into_iter();
        DocumentMatches {
            passages: selected.map(|one| one.passage).collect(),
            hints: self.hints,
            note: None,
            rest_offset: first_of_rest.filter(|_| !(is_lookup && are_all_named)),
        }
    }
}

/// Whether the other text has the phrase of a wording, or half of its terms, where the document
/// lacks them.
pub fn is_only_in(other: &str, document: &IndexedText, query: &Query) -> bool {
    let other = other.to_lowercase();
    let in_other = query.terms_in(&other);
    let has_phrase = |wording: &Wording| other.contains(&wording.phrase);
    if in_other.is_empty() && !query.wordings.iter().any(has_phrase) {
        return false;
    }
    let index = document.index();
    let own = [&index.bodies.text, &index.titles.text];
    let [in_bodies, in_titles] = own.map(|text| query.terms_in(text));
    query.wordings.iter().any(|wording| {
        if has_phrase(wording) {
            return !own.iter().any(|text| text.contains(&wording.phrase));
        }
        let is_only_there = |term: &&usize| {
            let [there, in_body, in_title] =
                [&in_other, &in_bodies, &in_titles].map(|terms| terms.binary_search(term).is_ok());
            there && !in_body && !in_title
        };
        let only_there = wording.terms.iter().filter(is_only_there).count();
        only_there > 0 && 2 * only_there >= wording.terms.len()
    })
}
