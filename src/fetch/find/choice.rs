//! Chooses the passages of one result, and says where the other matches are.

use std::ops::Range;

use super::{
    passage::{Passage, show},
    query::Query,
    ranking::{Candidate, overlap},
};
use crate::{
    fetch::text::{Text, units},
    note::Note,
};

const MAX_PASSAGES: usize = 8;
/// Past this many candidates, none is tried for the room that is left.
const MAX_TRIED: usize = 4 * MAX_PASSAGES;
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
    /// The same search from this offset gives the matches that are not here.
    pub rest_offset: Option<usize>,
}

pub struct Choice<'a> {
    document: &'a Text,
    query: &'a Query,
    limit: usize,
    used: usize,
    /// The bytes of each passage.
    taken: Vec<Range<usize>>,
    found: Found,
}

impl<'a> Choice<'a> {
    /// The result stays within `limit` characters once it is [`show`]n.
    pub fn new(document: &'a Text, query: &'a Query, limit: usize) -> Self {
        Self {
            document,
            query,
            limit,
            used: 0,
            taken: Vec::new(),
            found: Found::default(),
        }
    }

    /// The first few of candidates that are ranked best first.
    pub fn take_best(&mut self, ranked: &[&Candidate]) {
        for (place, candidate) in ranked.iter().take(MAX_TRIED).enumerate() {
            let budget = match (ranked[0].is_definition, candidate.is_definition) {
                (true, false) => self.limit.min(LOOKUP_CHARS),
                (true, true) if place > 0 => self.limit.min(DEFINITIONS_CHARS),
                _ => self.limit,
            };
            if self.taken.len() < MAX_PASSAGES && !self.shows(candidate) {
                self.take(candidate, budget, budget.saturating_sub(self.used));
            }
        }
    }

    /// As many as fit, from the earliest on, so that call after call gives them all.
    pub fn take_earliest(&mut self, ranked: &[&Candidate]) {
        let mut by_start: Vec<_> = ranked.iter().enumerate().collect();
        by_start.sort_by_key(|(_, candidate)| candidate.bytes.start);
        let mut ranks = Vec::new();
        for (rank, candidate) in by_start {
            if self.shows(candidate) {
                continue;
            }
            // With no room to grow, it may fit where its whole entry does not.
            let rooms = [self.limit.saturating_sub(self.used), 0];
            if !(rooms.iter()).any(|room| self.take(candidate, self.limit, *room)) {
                break;
            }
            ranks.push(rank);
        }
        let mut passages: Vec<_> = ranks
            .into_iter()
            .zip(self.found.passages.drain(..))
            .collect();
        passages.sort_by_key(|(rank, _)| *rank);
        self.found.passages = passages.into_iter().map(|(_, passage)| passage).collect();
    }

    /// `matches` are all that there are, best first.
    pub fn finish(mut self, matches: &[&Candidate]) -> Found {
        let rest: Vec<_> = matches.iter().filter(|one| !self.shows(one)).collect();
        let offset_of = |one: &&&Candidate| self.document.offset_of(one.bytes.start);
        let is_lookup = matches.first().is_some_and(|best| best.is_definition);
        let verb = if is_lookup { "mention it" } else { "match" };
        let mut are_all_named = true;
        for (is_definition, what) in [
            (true, "More entries of that name".into()),
            (false, format!("More passages that {verb}")),
        ] {
            let others = rest.iter().filter(|one| one.is_definition == is_definition);
            let count = others.clone().count();
            let named = others.take(MAX_OFFSETS_NAMED).map(offset_of);
            let offsets: Vec<_> = named.map(|offset| offset.to_string()).collect();
            are_all_named &= count == offsets.len();
            let which = if count > offsets.len() {
                "the best "
            } else {
                ""
            };
            self.found.notes.extend((count > 0).then(|| {
                Note::hint(format!(
                    "{what}: {count}, {which}at offset {}.",
                    offsets.join(", ")
                ))
            }));
        }
        if !(is_lookup && are_all_named) {
            // An offset of 0 would ask for the best ones again.
            self.found.rest_offset = rest.iter().map(offset_of).min().map(|first| first.max(1));
        }
        self.found
    }

    fn shows(&self, candidate: &Candidate) -> bool {
        self.taken.iter().any(|bytes| candidate.overlaps(bytes))
    }

    /// Returns whether it fitted. The first passage always does, if need be as an excerpt.
    fn take(&mut self, candidate: &Candidate, budget: usize, room_to_grow: usize) -> bool {
        let (mut passage, bytes) = candidate.passage(self.document, room_to_grow);
        let size = units(&show(std::slice::from_ref(&passage))) + 2;
        if self.used + size <= budget && !self.taken.iter().any(|other| overlap(other, &bytes)) {
            let rest = rest_of_entry(self.document, candidate, &bytes);
            self.found.notes.extend(rest);
        } else if self.taken.is_empty() {
            self.found.notes.push(Note::hint(format!(
                "The passage is cut to fit maxChars. The whole of it is at offset {}.",
                passage.offset
            )));
            let label = size - units(&passage.markdown);
            passage = passage.excerpt(self.query, self.limit.saturating_sub(label));
        } else {
            return false;
        }
        self.used += size;
        self.found.passages.push(passage);
        self.taken.push(bytes);
        true
    }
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
