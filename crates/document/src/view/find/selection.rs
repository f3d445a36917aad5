//! Fills a result with passages up to a limit on characters. Every search chooses its passages
//! here, whether it is in one document or across several.

use std::ops::Range;

use super::{
    passage::Passage,
    query::Query,
    ranking::{Candidate, overlap},
    repeats::RepeatKey,
    section,
};
use crate::view::indexed_text::{IndexedText, units};

/// A passage that scores under this share of the best score is noise.
const MIN_SCORE_SHARE: f32 = 0.35;
const FRAGMENT_BYTES: usize = 400;
const SHORT_SECTION_BYTES: usize = 3000;
/// A blank line stands between two passages.
const SEPARATOR_CHARS: usize = 2;

/// The lowest score that is no noise among these candidates.
pub fn min_score<'a>(candidates: impl IntoIterator<Item = &'a Candidate>) -> f32 {
    let scores = candidates.into_iter().map(|candidate| candidate.score);
    MIN_SCORE_SHARE * scores.fold(0.0, f32::max)
}

/// Writes a passage of the document with this index as the result will show it, with its label.
pub type Render<'a> = &'a dyn Fn(usize, &Passage) -> String;

/// The ways in which the searches differ.
pub struct SelectionPolicy<'a> {
    pub render: Render<'a>,
    /// The most characters that all rendered passages may have together.
    pub limit: usize,
    /// Pages of one site often have the same text, which is worth showing only once. Within a
    /// document, the caller wants to reach every match.
    pub drops_repeats: bool,
    /// The first passage is taken even if its label alone is over the limit, and nothing follows
    /// it if it was cut. A caller who pages through the matches then always moves on.
    pub always_takes_first: bool,
}

/// The outcome of offering a candidate.
pub enum Admission {
    /// The candidate was taken, and its passage shows these bytes.
    Whole(Range<usize>),
    /// The candidate was the first and did not fit, so an excerpt of it was taken.
    Excerpt,
    /// A passage that was taken earlier shows some of the same bytes.
    Overlaps,
    /// A passage that was taken earlier has the same words as this one.
    Repeats(Passage),
    NoRoom,
}

/// A passage that was taken.
pub struct Selected {
    /// The index of its document among those that were searched.
    pub document: usize,
    pub passage: Passage,
    candidate: Candidate,
    bytes: Range<usize>,
    /// The characters that it takes in the result.
    size: usize,
    repeat_key: Option<RepeatKey>,
}

pub struct Selection<'a> {
    documents: &'a [&'a IndexedText],
    query: &'a Query,
    policy: SelectionPolicy<'a>,
    used_chars: usize,
    /// The passages, in the order in which they were taken.
    pub selected: Vec<Selected>,
}

impl<'a> Selection<'a> {
    pub fn new(
        documents: &'a [&'a IndexedText],
        query: &'a Query,
        policy: SelectionPolicy<'a>,
    ) -> Self {
        Self {
            documents,
            query,
            policy,
            used_chars: 0,
            selected: Vec::new(),
        }
    }

    /// The number of characters that can be added before the result has `budget` of them.
    pub fn room_within(&self, budget: usize) -> usize {
        budget.saturating_sub(self.used_chars)
    }

    /// Whether a passage that was taken shows some of the candidate.
    pub fn shows(&self, candidate: &Candidate) -> bool {
        // The passage of a value does not hold its key, which may be all that matched.
        let is_taken = |other: &Selected| {
            other.document == candidate.document && other.candidate.bytes == candidate.bytes
        };
        self.overlaps(candidate.document, &candidate.bytes) || self.selected.iter().any(is_taken)
    }

    fn overlaps(&self, document: usize, bytes: &Range<usize>) -> bool {
        let mut taken = self.selected.iter();
        taken.any(|other| other.document == document && overlap(&other.bytes, bytes))
    }

    /// Takes the candidate if the result then stays within `budget` characters. The passage grows
    /// to the whole entry around it if that has at most `room_to_grow` characters.
    pub fn offer(
        &mut self,
        candidate: &Candidate,
        budget: usize,
        room_to_grow: usize,
    ) -> Admission {
        let document = candidate.document;
        let (mut passage, bytes) = candidate.passage(self.documents[document], room_to_grow);
        if self.overlaps(document, &bytes) {
            return Admission::Overlaps;
        }
        let repeat_key = self.policy.drops_repeats.then(|| RepeatKey::of(&passage));
        let is_repeat = |other: &Selected| other.repeat_key == repeat_key;
        if repeat_key.is_some() && self.selected.iter().any(is_repeat) {
            return Admission::Repeats(passage);
        }
        let mut size = units(&(self.policy.render)(document, &passage)) + SEPARATOR_CHARS;
        let mut admission = Admission::Whole(bytes.clone());
        if size > self.room_within(budget) {
            if !self.selected.is_empty() {
                return Admission::NoRoom;
            }
            let label = size - units(&passage.markdown);
            passage = passage.excerpt(self.query, self.policy.limit.saturating_sub(label));
            admission = Admission::Excerpt;
            if !self.policy.always_takes_first {
                size = label + units(&passage.markdown);
                if size > self.policy.limit {
                    return Admission::NoRoom;
                }
            }
        }
        self.used_chars += size;
        self.selected.push(Selected {
            document,
            passage,
            candidate: candidate.clone(),
            bytes,
            size,
            repeat_key,
        });
        admission
    }

    /// Whether the only passage so far is a few words of a short section, such as the question above
    /// its answer.
    pub fn has_only_fragment(&self) -> bool {
        let [best] = &self.selected[..] else {
            return false;
        };
        let document = self.documents[best.document];
        let section = section::around(document, best.candidate.entry);
        best.bytes.len() <= FRAGMENT_BYTES
            && section.is_some_and(|entry| {
                document.contents.entries[entry].bytes.len() <= SHORT_SECTION_BYTES
            })
    }

    /// Gives up to `max_added` characters of the room that is left to the rest of the best passage's
    /// section. Other passages that the longer one then holds are no longer shown by themselves.
    pub fn extend_best(&mut self, max_added: usize) {
        let Some(best) = self
            .selected
            .first()
            .filter(|best| !best.candidate.is_definition)
        else {
            return;
        };
        let place = best.document;
        let document = self.documents[place];
        let entry = section::around(document, best.candidate.entry);
        let whole = entry.map_or(0..usize::MAX, |entry| {
            document.contents.entries[entry].bytes.clone()
        });
        let others: Vec<_> = (self.selected[1..].iter())
            .filter(|other| other.document == place && overlap(&other.bytes, &whole))
            .collect();
        let spare = self.room_within(self.policy.limit).min(max_added);
        let room_of_others: usize = others.iter().map(|other| other.size).sum();
        let merged = section::widened(document, entry, &best.bytes, spare + room_of_others, |_| {
            true
        });
        let holds =
            |other: &&Selected| merged.start <= other.bytes.start && other.bytes.end <= merged.end;
        let bytes = if others.iter().all(holds) {
            merged
        } else {
            let is_free =
                |added: &Range<usize>| !others.iter().any(|other| overlap(&other.bytes, added));
            section::widened(document, entry, &best.bytes, spare, is_free)
        };
        if bytes == best.bytes {
            return;
        }
        let mut candidate = best.candidate.clone();
        if bytes.start != candidate.bytes.start {
            candidate.fence = 0..0;
        }
        if bytes.start != best.bytes.start {
            candidate.entry = entry;
        }
        candidate.bytes = bytes;
        let (passage, bytes) = candidate.passage(document, 0);
        let size = units(&(self.policy.render)(place, &passage)) + SEPARATOR_CHARS;
        let is_held = |other: &Selected| other.document == place && overlap(&other.bytes, &bytes);
        let freed: usize = self
            .selected
            .iter()
            .filter(|other| is_held(other))
            .map(|other| other.size)
            .sum();
        // The label may have grown too.
        if size > spare + freed {
            return;
        }
        let repeat_key = self.selected.remove(0).repeat_key;
        self.selected.retain(|other| !is_held(other));
        self.used_chars = self.used_chars + size - freed;
        let longer = Selected {
            document: place,
            passage,
            candidate,
            bytes,
            size,
            repeat_key,
        };
        self.selected.insert(0, longer);
    }
}
