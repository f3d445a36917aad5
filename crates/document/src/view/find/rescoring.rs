//! Scores the best chunks of several documents again, by more than the count of their terms.
//!
//! Within one page, the terms of a question mostly lead to its answer. Across a site, hundreds of
//! chunks have them, so it also counts how close together they stand and what their page is about.

use std::collections::BTreeMap;

use super::{
    across::TitledText,
    query::Query,
    ranking::{Candidate, Ranking, best_sentence, bm25},
};
use crate::markdown::syntax::{self, LineKind};

/// The parameters of BM25. A term that a chunk repeats adds little, as an answer says its point once.
const SATURATION: f32 = 0.9;
const LENGTH_WEIGHT: f32 = 0.6;
const USUAL_BYTES: f32 = 700.0;
/// The shares by which these add to a score: the terms of the best sentence, two terms that stand
/// together as they do in the question, the terms of the page's title, and the page's best chunks.
const SENTENCE_WEIGHT: f32 = 0.5;
const PAIR_WEIGHT: f32 = 0.5;
const TITLE_WEIGHT: f32 = 0.3;
const PAGE_WEIGHT: f32 = 0.35;
/// Two terms stand together if they start within this many bytes.
const PAIR_BYTES: usize = 30;
/// This many chunks of a page make its score.
const PAGE_CHUNKS: usize = 3;
/// The score is multiplied by the share of the question that a chunk has, to this power.
const COVERAGE_POWER: f32 = 0.25;
/// A chunk that is all code loses this share. Examples have many words of a question by chance.
const CODE_PENALTY: f32 = 0.3;
/// The factor for a list of changes, which mentions everything and explains nothing.
const CHANGE_LOG: f32 = 0.7;
const CHANGE_LOG_TITLES: [&str; 9] = [
    "release",
    "changelog",
    "change log",
    "history",
    "what's new",
    "what’s new",
    "更新日志",
    "发行说明",
    "发布说明",
];
/// The factor for each better chunk of the same page, so that other pages get a place too.
const SAME_PAGE: f32 = 0.95;

struct PageSignals {
    title_score: f32,
    factor: f32,
}

/// Gives the candidates new scores, and sorts them by those. None of them is a definition.
pub fn rescore(
    candidates: &mut [Candidate],
    ranking: &Ranking,
    documents: &[TitledText],
    query: &Query,
) {
    let weights = query.weights(&ranking.statistics.rarities());
    let pages: Vec<_> = documents
        .iter()
        .map(|document| PageSignals::of(document, query, &weights))
        .collect();
    let whole_question = query.sum(weights.iter().copied().enumerate().take(query.terms.len()));
    for candidate in &mut *candidates {
        let index = &ranking.indexes[candidate.document];
        let body = index.bodies.get(index.chunks_in(&candidate.bytes).start);
        let page = &pages[candidate.document];
        // The length is that of the words, so the addresses of links do not count against a chunk.
        let damping =
            SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * body.len() as f32 / USUAL_BYTES);
        let sum = bm25(&candidate.counts, SATURATION, damping, query, &weights)
            + SENTENCE_WEIGHT * best_sentence(body, query, &weights)
            + PAIR_WEIGHT * pairs(body, query, &weights)
            + TITLE_WEIGHT * page.title_score;
        let terms = candidate
            .counts
            .keys()
            .filter(|term| **term < query.terms.len());
        // A phrase can match where none of its terms does, inside a longer word.
        let coverage =
            (query.sum(terms.map(|term| (*term, weights[*term]))) / whole_question).max(0.1);
        let markdown = &documents[candidate.document].text.as_str()[candidate.bytes.clone()];
        let code = if candidate.fence.is_empty() {
            share_of_code(markdown)
        } else {
            1.0
        };
        candidate.score = sum
            * coverage.powf(COVERAGE_POWER)
            * (1.0 - CODE_PENALTY * code)
            * page.factor
            * candidate.factor;
    }
    add_page_scores(candidates, documents.len());
}

impl PageSignals {
    fn of(document: &TitledText, query: &Query, weights: &[f32]) -> Self {
        let title = document.title.unwrap_or("").to_lowercase();
        let is_asked_for = |name: &str| {
            query
                .wordings
                .iter()
                .any(|wording| wording.phrase.contains(name))
        };
        let is_change_log = CHANGE_LOG_TITLES.iter().any(|name| title.contains(name))
            && !CHANGE_LOG_TITLES.iter().any(|name| is_asked_for(name));
        Self {
            title_score: query.sum(
                query
                    .terms_in(&title)
                    .into_iter()
                    .map(|term| (term, weights[term])),
            ),
            factor: if is_change_log { CHANGE_LOG } else { 1.0 },
        }
    }
}

/// Scores the neighbours of the question that are neighbours in the text too, in either order.
fn pairs(lowercase: &str, query: &Query, weights: &[f32]) -> f32 {
    if query.pairs.is_empty() {
        return 0.0;
    }
    let matches: Vec<_> = query.matches(lowercase).collect();
    let mut best = BTreeMap::new();
    for (place, (at, term)) in matches.iter().enumerate() {
        let near = matches[place + 1..]
            .iter()
            .take_while(|(other, _)| other.abs_diff(*at) <= PAIR_BYTES);
        for (_, other) in near {
            let [one, next] = [term, other].map(|term| query.roles[*term].stands_for);
            if let Some(pair) = query.pairs.get(&(one.min(next), one.max(next))) {
                let score: &mut f32 = best.entry(pair).or_default();
                *score = score.max(weights[*term].midpoint(weights[*other]));
            }
        }
    }
    best.values().fold(0.0, |sum, score| sum + score)
}

fn share_of_code(markdown: &str) -> f32 {
    let code = syntax::lines(markdown).filter(|line| line.kind == LineKind::Code);
    code.map(|line| line.text.len()).sum::<usize>() as f32 / markdown.len().max(1) as f32
}

fn add_page_scores(candidates: &mut [Candidate], documents: usize) {
    let best_first = |one: &Candidate, other: &Candidate| other.score.total_cmp(&one.score);
    candidates.sort_by(best_first);
    let mut page_scores = vec![0.0; documents];
    let mut ranks = Vec::with_capacity(candidates.len());
    let mut counts = vec![0; documents];
    for candidate in &*candidates {
        let rank = &mut counts[candidate.document];
        if *rank < PAGE_CHUNKS {
            page_scores[candidate.document] += candidate.score / PAGE_CHUNKS as f32;
        }
        ranks.push((*rank).min(PAGE_CHUNKS));
        *rank += 1;
    }
    for (candidate, rank) in candidates.iter_mut().zip(ranks) {
        candidate.score += PAGE_WEIGHT * page_scores[candidate.document];
        candidate.score *= SAME_PAGE.powf(rank as f32);
    }
    candidates.sort_by(best_first);
}
