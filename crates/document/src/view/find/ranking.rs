//! Ranks the chunks of one or more documents by BM25, and puts definitions first.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    sync::Arc,
};

use super::{
    definitions,
    query::{Query, Wording},
    record_ranking::ValuePlace,
    term::Term,
    tokens::MAX_TITLES,
};
use crate::{
    cancellation::Cancellation,
    error::Result,
    view::{
        contents_chunks,
        index::{Index, JOINED_BYTES, LowercaseTexts},
        indexed_text::IndexedText,
    },
};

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
    pub(super) counts: Counts,
    /// The part of the score that comes from the kind of text, and not from its terms.
    pub(super) factor: f32,
    pub(super) entry: Option<usize>,
    pub(super) fence: Range<usize>,
    /// The value of JSON or YAML that the bytes are of.
    pub(super) value: Option<ValuePlace>,
}

impl Candidate {
    /// Makes a candidate with no score, in the only document of a search.
    pub(super) fn of_bytes(bytes: Range<usize>) -> Self {
        Self {
            document: 0,
            bytes,
            score: 0.0,
            is_definition: false,
            has_every_term: false,
            counts: Counts::new(),
            factor: 1.0,
            entry: None,
            fence: 0..0,
            value: None,
        }
    }
}

/// How common the terms of a query are in a body of text.
#[derive(Default, Clone)]
pub struct TermStatistics {
    pub chunks: usize,
    /// The number of chunks that have each term, by the term's index.
    pub holders: Vec<usize>,
}

pub struct Ranking {
    /// The candidates of all documents, best first.
    pub candidates: Vec<Candidate>,
    pub statistics: TermStatistics,
    /// The index of each document.
    pub indexes: Vec<Arc<Index>>,
}

/// The number of times that each term occurs, by the term's index. The indexes after the last term
/// stand for the phrases of the wordings. Only the terms that occur are here, so a long question
/// costs no more memory than its matches.
pub type Counts = BTreeMap<usize, u16>;

#[derive(Default, Clone)]
struct Rating {
    counts: Counts,
    factor: f32,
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

/// Ranks the chunks of the documents. If they are a few pages of a site, `site` is about all of it,
/// and their contents and indexes count only for a term that the site has nowhere else.
pub fn rank(
    documents: &[&IndexedText],
    query: &Query,
    site: Option<&TermStatistics>,
    cancel: &Cancellation,
) -> Result<Ranking> {
    let indexes: Vec<_> = documents
        .iter()
        .map(|text| index_for(text, query))
        .collect();
    let mut matches = Vec::new();
    let mut in_lists = Vec::new();
    for (document, index) in indexes.iter().enumerate() {
        let text = documents[document];
        let is_contents = site.map(|_| contents_chunks::find(text.as_str(), &index.chunks));
        for (chunk, counts) in matching_chunks(text, index, query, cancel)? {
            let found = Match {
                document,
                chunk,
                counts,
            };
            if is_contents
                .as_ref()
                .is_some_and(|is_contents| is_contents[chunk])
            {
                in_lists.push(found);
            } else {
                matches.push(found);
            }
        }
    }
    if !in_lists.is_empty() {
        let holders = TermStatistics::of(&matches, query, 0, site).holders;
        let is_only_listed = |term: &usize| *term < query.terms.len() && holders[*term] == 0;
        in_lists.retain(|found| found.counts.keys().any(is_only_listed));
        matches.extend(in_lists);
    }
    let total = indexes.iter().map(|index| index.chunks.len()).sum();
    let statistics = TermStatistics::of(&matches, query, total, site);
    let rarities = query.weights(&statistics.rarities());
    let mut ratings: Vec<_> = indexes
        .iter()
        .map(|index| vec![Rating::default(); index.chunks.len()])
        .collect();
    for found in &mut matches {
        let index = &indexes[found.document];
        let chunk = &index.chunks[found.chunk];
        let body = index.bodies.get(found.chunk);
        let is_declared = (query.wordings.iter())
            .any(|wording| !wording.is_keyword && definitions::is_in_code(body, &wording.phrase));
        let has_terms_of = |wording: &Wording| {
            let mut terms = wording.terms.iter();
            terms.all(|term| found.counts.contains_key(term))
        };
        let weight = match (is_declared, chunk.is_link_list) {
            (true, _) => DECLARED,
            (_, true) => LINK_LIST,
            _ => 1.0,
        };
        ratings[found.document][found.chunk] = Rating {
            score: weight * score(&found.counts, chunk.bytes.len(), query, &rarities),
            has_every_term: query.wordings.iter().any(has_terms_of),
            factor: weight,
            counts: std::mem::take(&mut found.counts),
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
    // An entry of an index has the name, and none of its chunks has a score.
    ranked.retain(|one| site.is_none() || one.score > 0.0);
    // Definitions keep the order that they were found in.
    let key = |one: &Candidate| {
        if one.is_definition {
            f32::MAX
        } else {
            one.score
        }
    };
    ranked.sort_by(|one, other| key(other).total_cmp(&key(one)));
    Ok(Ranking {
        candidates: ranked,
        statistics,
        indexes,
    })
}

/// Returns the index to search. Links' addresses are included only if the query is written like a
/// part of one, and is found nowhere else.
fn index_for(text: &IndexedText, query: &Query) -> Arc<Index> {
    let index = text.index();
    let is_only_in_addresses = |wording: &Wording| {
        !wording.is_keyword
            && wording.phrase.contains(['/', '.'])
            && !wording.phrase.contains(' ')
            && !index.bodies.text.contains(&wording.phrase)
            && !index.titles.text.contains(&wording.phrase)
            && definitions::asked_for(query, &text.contents, &index).is_empty()
            && text.as_str().contains(&wording.typed)
    };
    if query.wordings.iter().any(is_only_in_addresses) {
        return Arc::new(Index::with_addresses(text.as_str(), &text.contents));
    }
    index
}

fn count(
    lowercase: &LowercaseTexts,
    query: &Query,
    cancel: &Cancellation,
) -> Result<HashMap<usize, Counts>> {
    let mut counts: HashMap<usize, Counts> = HashMap::new();
    // An operator is not counted as a phrase, since only its own term tells it from a longer
    // operator.
    let has_operator = |wording: &Wording| match wording.terms[..] {
        [term] if matches!(query.terms[term], Term::Operator(_)) => query
            .matches(&lowercase.text)
            .any(|(_, found)| found == term),
        _ => false,
    };
    let phrases = (query.wordings.iter().zip(query.terms.len()..))
        .filter(|(wording, _)| !wording.phrase.is_empty() && !has_operator(wording))
        .flat_map(|(wording, place)| {
            let found = lowercase.text.match_indices(&wording.phrase);
            found.map(move |(at, _)| (at, place))
        });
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

impl TermStatistics {
    /// Counts the holders of each term and phrase. The site's counts are taken where it has them.
    fn of(matches: &[Match], query: &Query, chunks: usize, site: Option<&Self>) -> Self {
        let mut holders = vec![0; query.terms.len() + query.wordings.len()];
        for term in matches.iter().flat_map(|found| found.counts.keys()) {
            holders[*term] += 1;
        }
        let Some(site) = site else {
            return Self { chunks, holders };
        };
        for (own, in_site) in holders.iter_mut().zip(&site.holders) {
            *own = (*own).max(*in_site);
        }
        // A phrase of one word is as common as that word, though few of its holders are here.
        for (wording, place) in query.wordings.iter().zip(query.terms.len()..) {
            if let [term] = wording.terms[..] {
                holders[place] = holders[place].max(holders[term]);
            }
        }
        Self {
            chunks: chunks.max(site.chunks),
            holders,
        }
    }

    /// The inverse document frequency of each term, as BM25 has it.
    pub fn rarities(&self) -> Vec<f32> {
        let rarity = |holders: &usize| {
            let others = self.chunks.saturating_sub(*holders);
            (1.0 + (others as f32 + 0.5) / (*holders as f32 + 0.5)).ln()
        };
        self.holders.iter().map(rarity).collect()
    }
}

fn score(counts: &Counts, length: usize, query: &Query, rarities: &[f32]) -> f32 {
    let damping = 0.8 + 0.4 * length as f32 / JOINED_BYTES as f32;
    bm25(counts, 1.2, damping, query, rarities)
}

/// `saturation` is BM25's `k1`, and `damping` is that number adjusted for the chunk's length. A
/// phrase counts once, however often it occurs.
pub fn bm25(counts: &Counts, saturation: f32, damping: f32, query: &Query, weights: &[f32]) -> f32 {
    query.sum(counts.iter().map(|(term, count)| {
        let count = f32::from(*count);
        let is_phrase = *term >= query.terms.len();
        let frequency = if is_phrase {
            1.0
        } else {
            (saturation + 1.0) * count / (count + damping)
        };
        (*term, weights[*term] * frequency)
    }))
}

/// Scores the best sentence of a text. Words that stand in one sentence say more than the same
/// words spread over a passage.
pub fn best_sentence(lowercase: &str, query: &Query, rarities: &[f32]) -> f32 {
    let sentences = lowercase
        .split(['\n', '。'])
        .flat_map(|line| line.split(". "));
    let weight = |sentence: &str| {
        let terms = query.terms_in(sentence).into_iter();
        query.sum(terms.map(|term| (term, rarities[term])))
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
            counts: Counts::new(),
            factor: 1.0,
            entry: Some(entry),
            fence: 0..0,
            value: None,
        });
    }
    let is_looked_up = |name: &&String| {
        let mut wordings = query.wordings.iter();
        wordings.any(|wording| !wording.is_keyword && wording.subject == **name)
    };
    for name in query.names.iter().filter(|name| !is_looked_up(name)) {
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
        counts: rating.counts,
        factor: rating.factor,
        entry: chunk.entry,
        fence: chunk.fence.clone(),
        value: None,
    }));
    candidates
}
