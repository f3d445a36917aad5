//! Ranks the chunks of one or more documents by BM25, and puts definitions first.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    sync::Arc,
};

use super::{
    definitions,
    query::{Query, Term},
};
use crate::{
    cancellation::Cancellation,
    error::Result,
    view::{
        index::{Index, JOINED_BYTES, LowercaseTexts},
        indexed_text::IndexedText,
    },
};

/// The titles of this many entries around a chunk count as its words.
const MAX_TITLES: usize = 8;
/// A name that leads to more entries than this favours only the best of them.
const MAX_NAMED_ENTRIES: usize = 8;
/// The factor for the chunks of an entry that a name in the question leads to.
const NAMED_ENTRY: f32 = 1.5;
/// The factor for a chunk that defines the subject as source code does.
const DECLARED: f32 = 2.0;
/// The factor for a table of contents, which has all the words and none of the answers.
const LINK_LIST: f32 = 0.3;
/// The best chunks also score for their best sentence, by this share of the rarity of its terms.
const BEST_SENTENCE_WEIGHT: f32 = 0.7;
const MAX_RESCORED: usize = 200;

#[derive(Clone)]
pub struct Candidate {
    /// The index of the candidate's document among those that were searched.
    pub document: usize,
    /// The bytes of a chunk, or of the whole entry of a definition.
    pub bytes: Range<usize>,
    pub score: f32,
    pub is_definition: bool,
    pub(super) has_every_term: bool,
    pub(super) entry: Option<usize>,
    pub(super) fence: Range<usize>,
}

/// The number of times that each term occurs, by the term's index. The index after the last term
/// stands for the whole phrase. Only the terms that occur are here, so a long question costs no
/// more memory than its matches.
type Counts = BTreeMap<usize, u16>;

#[derive(Default, Clone, Copy)]
struct Rating {
    score: f32,
    has_every_term: bool,
}

struct Match {
    document: usize,
    chunk: usize,
    counts: Counts,
}

pub fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// Returns the candidates of all documents, best first.
pub fn rank(
    documents: &[&IndexedText],
    query: &Query,
    cancel: &Cancellation,
) -> Result<Vec<Candidate>> {
    let indexes: Vec<_> = documents
        .iter()
        .map(|text| index_for(text, query))
        .collect();
    let mut matches = Vec::new();
    for (document, index) in indexes.iter().enumerate() {
        let found = matching_chunks(documents[document], index, query, cancel)?;
        matches.extend(found.into_iter().map(|(chunk, counts)| Match {
            document,
            chunk,
            counts,
        }));
    }
    let total = indexes.iter().map(|index| index.chunks.len()).sum();
    let rarities = rarities(&matches, query, total);
    let mut ratings: Vec<_> = indexes
        .iter()
        .map(|index| vec![Rating::default(); index.chunks.len()])
        .collect();
    for found in &matches {
        let index = &indexes[found.document];
        let chunk = &index.chunks[found.chunk];
        let is_declared = definitions::is_in_code(index.bodies.get(found.chunk), &query.phrase);
        let weight = match (is_declared, chunk.is_link_list) {
            (true, _) => DECLARED,
            (_, true) => LINK_LIST,
            _ => 1.0,
        };
        ratings[found.document][found.chunk] = Rating {
            score: weight * score(&found.counts, chunk.bytes.len(), &rarities),
            has_every_term: found.counts.range(..query.terms.len()).count() == query.terms.len(),
        };
    }
    let score_of = |found: &Match| ratings[found.document][found.chunk].score;
    matches.sort_by(|one, other| score_of(other).total_cmp(&score_of(one)));
    for found in matches.iter().take(MAX_RESCORED) {
        let index = &indexes[found.document];
        if !index.chunks[found.chunk].is_link_list {
            let sentence_score = best_sentence(index.bodies.get(found.chunk), query, &rarities);
            ratings[found.document][found.chunk].score += BEST_SENTENCE_WEIGHT * sentence_score;
        }
    }
    let mut ranked = Vec::new();
    for (document, ratings) in ratings.into_iter().enumerate() {
        let index = &indexes[document];
        ranked.extend(candidates(
            document,
            documents[document],
            index,
            query,
            ratings,
        ));
    }
    // Definitions keep the order that they were found in.
    let key = |one: &Candidate| {
        if one.is_definition {
            f32::MAX
        } else {
            one.score
        }
    };
    ranked.sort_by(|one, other| key(other).total_cmp(&key(one)));
    Ok(ranked)
}

/// Returns the index to search. Links' addresses are included only if the query is written like a
/// part of one, and is found nowhere else.
fn index_for(text: &IndexedText, query: &Query) -> Arc<Index> {
    let index = text.index();
    let is_only_in_addresses = query.phrase.contains(['/', '.'])
        && !query.phrase.contains(' ')
        && !index.bodies.text.contains(&query.phrase)
        && !index.titles.text.contains(&query.phrase)
        && definitions::asked_for(query, &text.contents, &index).is_empty()
        && text.as_str().contains(&query.typed);
    if is_only_in_addresses {
        return Arc::new(Index::with_addresses(text.as_str(), &text.contents));
    }
    index
}

fn count(
    lowercase: &LowercaseTexts,
    query: &Query,
    cancel: &Cancellation,
) -> Result<HashMap<usize, Counts>> {
    let phrase = query.terms.len();
    let mut counts: HashMap<usize, Counts> = HashMap::new();
    // An operator is not counted as a phrase, since only its own term tells it from a longer
    // operator.
    let is_operator = matches!(query.terms[..], [Term::Operator(_)]);
    let has_operator = is_operator && query.matches(&lowercase.text).next().is_some();
    let has_phrase = !query.phrase.is_empty() && !has_operator;
    let phrases = has_phrase.then(|| lowercase.text.match_indices(&query.phrase));
    let phrases = phrases.into_iter().flatten().map(|(at, _)| (at, phrase));
    for (seen, (at, term)) in query.matches(&lowercase.text).chain(phrases).enumerate() {
        if seen % 1024 == 0 {
            cancel.check()?;
        }
        add_one(counts.entry(lowercase.index_of(at)).or_default(), term);
    }
    Ok(counts)
}

fn add_one(counts: &mut Counts, term: usize) {
    let count = counts.entry(term).or_default();
    *count = count.saturating_add(1);
}

fn matching_chunks(
    text: &IndexedText,
    index: &Index,
    query: &Query,
    cancel: &Cancellation,
) -> Result<Vec<(usize, Counts)>> {
    let mut in_bodies = count(&index.bodies, query, cancel)?;
    let in_titles = count(&index.titles, query, cancel)?;
    let entries = &text.contents.entries;
    let mut matches = Vec::new();
    for (place, chunk) in index.chunks.iter().enumerate() {
        let mut counts = in_bodies.remove(&place);
        let around = std::iter::successors(chunk.entry, |entry| entries[*entry].parent);
        // The nearest title counts twice.
        let titles = chunk.entry.into_iter().chain(around.take(MAX_TITLES));
        for in_title in titles.filter_map(|entry| in_titles.get(&entry)) {
            for term in in_title.keys() {
                add_one(counts.get_or_insert_default(), *term);
            }
        }
        matches.extend(counts.map(|counts| (place, counts)));
    }
    Ok(matches)
}

fn rarities(matches: &[Match], query: &Query, chunks: usize) -> Vec<f32> {
    let mut holders = vec![0; query.terms.len() + 1];
    for term in matches.iter().flat_map(|found| found.counts.keys()) {
        holders[*term] += 1;
    }
    let rarity =
        |holders: usize| (1.0 + ((chunks - holders) as f32 + 0.5) / (holders as f32 + 0.5)).ln();
    holders.into_iter().map(rarity).collect()
}

fn score(counts: &Counts, length: usize, rarities: &[f32]) -> f32 {
    let phrase = rarities.len() - 1;
    let damping = 0.8 + 0.4 * length as f32 / JOINED_BYTES as f32;
    let weight = |term: usize, count: f32| {
        if term == phrase {
            1.0
        } else {
            2.2 * count / (count + damping)
        }
    };
    counts
        .iter()
        .map(|(term, count)| weight(*term, f32::from(*count)) * rarities[*term])
        .sum()
}

/// Scores the best sentence of a text. Words that stand in one sentence say more than the same
/// words spread over a passage.
fn best_sentence(lowercase: &str, query: &Query, rarities: &[f32]) -> f32 {
    let sentences = lowercase
        .split(['\n', '。'])
        .flat_map(|line| line.split(". "));
    let weight = |sentence: &str| {
        let terms = query.terms_in(sentence).into_iter();
        terms.map(|term| rarities[term]).sum()
    };
    sentences.map(weight).fold(0.0, f32::max)
}

fn candidates(
    document: usize,
    text: &IndexedText,
    index: &Index,
    query: &Query,
    mut ratings: Vec<Rating>,
) -> Vec<Candidate> {
    let entries = &text.contents.entries;
    let mut candidates = Vec::new();
    for entry in definitions::asked_for(query, &text.contents, index) {
        let own = &ratings[index.chunks_in(&entries[entry].bytes)];
        candidates.push(Candidate {
            document,
            bytes: entries[entry].bytes.clone(),
            score: own.iter().map(|rating| rating.score).fold(0.0, f32::max),
            is_definition: true,
            has_every_term: true,
            entry: Some(entry),
            fence: 0..0,
        });
    }
    for name in query.names.iter().filter(|name| **name != query.subject) {
        let named = definitions::of(name, &text.contents, index);
        for entry in named.into_iter().take(MAX_NAMED_ENTRIES) {
            let own = &mut ratings[index.chunks_in(&entries[entry].bytes)];
            for rating in own {
                rating.score *= NAMED_ENTRY;
            }
        }
    }
    let matching = index
        .chunks
        .iter()
        .zip(ratings)
        .filter(|(_, rating)| rating.score > 0.0);
    candidates.extend(matching.map(|(chunk, rating)| Candidate {
        document,
        bytes: chunk.bytes.clone(),
        score: rating.score,
        is_definition: false,
        has_every_term: rating.has_every_term,
        entry: chunk.entry,
        fence: chunk.fence.clone(),
    }));
    candidates
}
