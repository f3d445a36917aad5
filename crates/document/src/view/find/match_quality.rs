//! Judges whether the best passage of a search is likely to be about the question at all.

use super::{
    passage::Passage,
    query::{Query, Wording},
    ranking::TermStatistics,
    term::Term,
};
use crate::markdown::syntax;

/// The best passage must have this share of a wording, with each word weighed by its rarity.
const MIN_SHARED: f32 = 0.55;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MatchQuality {
    #[default]
    Good,
    /// The best passage shares little with the question.
    Weak,
    /// Most of the question's words occur nowhere in the text that was searched.
    UnknownWords,
}

impl MatchQuality {
    /// One wording that matches well is enough, since the others may be in another language.
    pub(super) fn of(
        best: &Passage,
        title: Option<&str>,
        query: &Query,
        statistics: &TermStatistics,
    ) -> Self {
        let headings = best.headings.join("\n");
        let shown = [
            title.unwrap_or(""),
            &headings,
            &syntax::plain(&best.markdown),
        ]
        .join("\n");
        let shown = shown.to_lowercase();
        let in_best = query.terms_in(&shown);
        // The words of `select_for_update` are in many passages that are not about it.
        let identifiers = query.names.iter().filter(|name| name.contains('_'));
        let mut identifiers = identifiers.map(|name| name.to_lowercase()).peekable();
        let is_shown = |name: String| {
            name.split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(|part| part.contains('_') && shown.contains(part))
        };
        let lacks_identifier =
            identifiers.peek().is_some() && !identifiers.any(is_shown) && !query.has_keywords();
        let rarities = query.weights(&statistics.rarities());
        let judge = |terms: &[usize]| {
            let share = |weigh: &dyn Fn(usize) -> f32, is_counted: &dyn Fn(usize) -> bool| {
                let weight = |term: &usize| words_in(&query.terms[*term]) * weigh(*term);
                let counted = terms.iter().filter(|term| is_counted(**term));
                counted.map(weight).sum::<f32>() / terms.iter().map(weight).sum::<f32>()
            };
            let is_in_best = |term| in_best.binary_search(&term).is_ok();
            if share(&|_| 1.0, &|term| statistics.holders[term] == 0) > 0.5 {
                Self::UnknownWords
            } else if lacks_identifier || share(&|term| rarities[term], &is_in_best) < MIN_SHARED {
                Self::Weak
            } else {
                Self::Good
            }
        };
        // The keywords are judged together, because one of them alone is easily found.
        let terms_of = |is_keyword: bool| {
            let is_of_kind = |wording: &&Wording| wording.is_keyword == is_keyword;
            let wordings = query.wordings.iter().filter(is_of_kind);
            let mut terms: Vec<_> = wordings.flat_map(|wording| wording.terms.clone()).collect();
            terms.sort_unstable();
            terms.dedup();
            terms
        };
        let whole = query
            .wordings
            .iter()
            .filter(|wording| wording.terms.len() > 1);
        let whole = whole.map(|wording| wording.terms.clone());
        let all = [terms_of(false), terms_of(true)].into_iter().chain(whole);
        let judged = all
            .filter(|terms| !terms.is_empty())
            .map(|terms| judge(&terms));
        judged.min().unwrap_or_default()
    }
}

/// The number of words that a term stands for. A Chinese word has about two characters. A pair of
/// characters counts for nothing, as it may span two words, and each of the two counts by itself.
fn words_in(term: &Term) -> f32 {
    match term {
        Term::Unspaced(characters) if characters.chars().count() > 1 => 0.0,
        Term::Unspaced(_) => 0.5,
        Term::Stem(_) | Term::Operator(_) => 1.0,
    }
}
