//! Parses the wordings of a question into their terms, their phrases and the names in them.

use std::collections::{BTreeSet, HashMap};

use aho_corasick::AhoCorasick;
use rust_stemmers::{Algorithm, Stemmer};

use super::term::{Term, is_in_word, is_operator, is_operator_sign, words};
use super::{
    question::{is_code, is_stop_word, subject, tokens, without_marks},
    thesaurus,
};
use crate::{note::Note, text};

/// This limit leaves room for a question with a stack trace in it. Every term within the limit
/// counts. The keywords have the same limit once more.
const MAX_QUESTION_CHARS: usize = 10_000;
/// Each wording costs a pass over the text, so any further ones count only by their terms.
const MAX_WORDINGS: usize = 16;
/// Each name costs a pass over all titles, so any further names count only as ordinary terms.
const MAX_NAMES: usize = 32;
/// How much these count beside a word of the question.
const KEYWORD_WEIGHT: f32 = 1.5;
const SYNONYM_WEIGHT: f32 = 0.85;
const FILLER_WEIGHT: f32 = 0.3;
/// People ask with these words, and the answer has no reason to have them.
const FILLER_WORDS: &str = "my me we our you your am there any some should could would will need want \
    make get just so if but into about after before while still also very really right up out down \
    one have has been being did not no don t s way possible use many much long see find stop give";

pub struct Query {
    /// The ways in which the question is put. There is at least one.
    pub(crate) wordings: Vec<Wording>,
    /// The terms of all wordings, each once.
    pub terms: Vec<Term>,
    /// How much each term counts, and the term that it stands for. That is itself, unless it is a
    /// synonym.
    pub(super) roles: Vec<TermRole>,
    /// The words that follow each other in a wording, with the lower index first.
    pub(super) pairs: BTreeSet<(usize, usize)>,
    /// The identifiers and operators among the words.
    pub(super) names: Vec<String>,
    /// Finds the start of each term. It is `None` if there is no term.
    finder: Option<AhoCorasick>,
    stemmer: Stemmer,
    is_shortened: bool,
}

#[derive(Clone, Copy)]
pub(super) struct TermRole {
    pub weight: f32,
    pub stands_for: usize,
}

/// The question, or one of the other ways to put it.
pub struct Wording {
    /// The wording as it was typed, on one line.
    pub typed: String,
    /// The whole wording, in lower case.
    pub phrase: String,
    /// The name that the wording looks up, or else the whole wording.
    pub subject: String,
    /// The indexes of its terms in [`Query::terms`].
    pub terms: Vec<usize>,
    /// Keywords are guesses, so an entry with their name ranks higher, but does not come first.
    pub is_keyword: bool,
}

impl Query {
    pub fn new(question: &str) -> Self {
        Self::parse(vec![question], Vec::new()).with_finder()
    }

    /// Makes a query of wordings that count alike.
    pub fn any_of(wordings: &[String]) -> Self {
        Self::parse(wordings.iter().map(String::as_str).collect(), Vec::new()).with_finder()
    }

    /// Makes a query of a question and the words that its answer is likely to have. One keyword may
    /// list several, with commas between them. Everyday words of the question also find their
    /// synonyms.
    pub fn with_keywords(question: &str, keywords: &[String]) -> Self {
        let listed = keywords
            .iter()
            .flat_map(|list| list.split(text::LIST_SEPARATORS));
        let mut query = Self::parse(vec![question], listed.collect());
        query.weigh_terms();
        query.add_synonyms();
        query.with_finder()
    }

    fn parse(questions: Vec<&str>, keywords: Vec<&str>) -> Self {
        let mut query = Self {
            wordings: Vec::new(),
            terms: Vec::new(),
            roles: Vec::new(),
            pairs: BTreeSet::new(),
            names: Vec::new(),
            finder: None,
            stemmer: Stemmer::create(Algorithm::English),
            is_shortened: false,
        };
        let mut places = HashMap::new();
        for (mut given, is_keyword) in [(questions, false), (keywords, true)] {
            given.retain(|wording| !wording.trim().is_empty());
            let rest = given.split_off(given.len().min(MAX_WORDINGS - 1)).join(" ");
            let mut chars_left = MAX_QUESTION_CHARS;
            for whole in given.into_iter().chain([rest.as_str()]) {
                let start = text::head(whole, chars_left);
                chars_left -= start.chars().count();
                query.is_shortened |= start.len() < whole.len();
                if !start.is_empty() || query.wordings.is_empty() {
                    query.add_wording(start, is_keyword, &mut places);
                }
            }
        }
        query.names.truncate(MAX_NAMES);
        let role = |stands_for| TermRole {
            weight: 1.0,
            stands_for,
        };
        query.roles = (0..query.terms.len()).map(role).collect();
        query
    }

    fn with_finder(mut self) -> Self {
        let finder = AhoCorasick::new(self.terms.iter().map(Term::start));
        self.finder = finder.ok().filter(|_| !self.terms.is_empty());
        self
    }

    fn weigh_terms(&mut self) {
        let fillers: Vec<_> = FILLER_WORDS
            .split_whitespace()
            .map(|word| Term::of_word(word, &self.stemmer))
            .collect();
        for (role, term) in self.roles.iter_mut().zip(&self.terms) {
            if fillers.contains(term) {
                role.weight = FILLER_WEIGHT;
            }
        }
        for wording in self.wordings.iter().filter(|wording| wording.is_keyword) {
            for term in &wording.terms {
                self.roles[*term].weight = KEYWORD_WEIGHT;
            }
        }
    }

    fn add_synonyms(&mut self) {
        for stands_for in self.wordings[0].terms.clone() {
            for synonym in thesaurus::synonyms(&self.terms[stands_for]) {
                if !self.terms.contains(synonym) {
                    self.terms.push(synonym.clone());
                    self.roles.push(TermRole {
                        weight: SYNONYM_WEIGHT,
                        stands_for,
                    });
                }
            }
        }
    }

    /// Returns what each term and phrase adds to a score, given how rare it is. A synonym adds less
    /// than the word that it stands for.
    pub fn weights(&self, rarities: &[f32]) -> Vec<f32> {
        let weight = |(place, rarity): (usize, &f32)| match self.roles.get(place) {
            Some(role) => role.weight * rarity.min(rarities[role.stands_for]),
            None => *rarity,
        };
        rarities.iter().enumerate().map(weight).collect()
    }

    /// Adds up the values of some terms and phrases. Of a word and its synonyms, only the best counts.
    pub fn sum(&self, values: impl Iterator<Item = (usize, f32)>) -> f32 {
        let meaning = |term: usize| self.roles.get(term).map_or(term, |role| role.stands_for);
        let mut values: Vec<_> = values.map(|(term, value)| (meaning(term), value)).collect();
        values.sort_by(|one, other| one.0.cmp(&other.0).then(other.1.total_cmp(&one.1)));
        values.dedup_by_key(|(meaning, _)| *meaning);
        values.iter().fold(0.0, |sum, (_, value)| sum + value)
    }

    /// `places` has the index of each term so far.
    fn add_wording(&mut self, given: &str, is_keyword: bool, places: &mut HashMap<Term, usize>) {
        let typed = text::one_line(given);
        let bare = without_marks(&typed);
        let phrase = text::for_search(bare);
        let mut words: Vec<_> = words(&phrase).collect();
        if words.iter().any(|word| !is_stop_word(word)) {
            words.retain(|word| !is_stop_word(word));
        }
        let tokens = tokens(bare);
        let is_telling_operator =
            |token: &&&str| is_operator(token) && (token.len() > 1 || words.is_empty());
        let operators = tokens.iter().filter(is_telling_operator);
        let operators = operators.map(|token| Term::Operator((*token).into()));
        let words = words.iter().map(|word| Term::of_word(word, &self.stemmer));
        let mut own = Vec::new();
        for term in operators.chain(words) {
            own.push(*places.entry(term).or_insert_with_key(|term| {
                self.terms.push(term.clone());
                self.terms.len() - 1
            }));
        }
        let is_stem = |term: usize| matches!(self.terms[term], Term::Stem(_));
        let pairs = own
            .windows(2)
            .map(|pair| (pair[0].min(pair[1]), pair[0].max(pair[1])));
        self.pairs
            .extend(pairs.filter(|(one, other)| one != other && is_stem(*one) && is_stem(*other)));
        own.sort_unstable();
        own.dedup();
        for name in tokens.iter().filter(|token| is_code(token)).take(MAX_NAMES) {
            if !self.names.iter().any(|known| known == name) {
                self.names.push((*name).into());
            }
        }
        self.wordings.push(Wording {
            subject: subject(bare, &tokens).into(),
            terms: own,
            is_keyword,
            phrase,
            typed,
        });
    }

    pub fn has_keywords(&self) -> bool {
        self.wordings.iter().any(|wording| wording.is_keyword)
    }

    pub fn shortening_note(&self) -> Option<Note> {
        let limit = MAX_QUESTION_CHARS;
        self.is_shortened
            .then_some(Note::QuestionShortened { limit })
    }

    /// Returns the byte and the term of each match in a text that is in lower case.
    pub fn matches<'a>(&'a self, lowercase: &'a str) -> impl Iterator<Item = (usize, usize)> + 'a {
        let starts = self.finder.iter();
        let starts = starts.flat_map(move |finder| finder.find_overlapping_iter(lowercase));
        starts
            .map(|found| (found.start(), found.pattern().as_usize()))
            .filter(|(at, term)| self.is_at(&self.terms[*term], lowercase, *at))
    }

    /// Returns the indexes of the terms that the text has, in ascending order.
    pub fn terms_in(&self, lowercase: &str) -> Vec<usize> {
        let terms: BTreeSet<_> = self.matches(lowercase).map(|(_, term)| term).collect();
        terms.into_iter().collect()
    }

    fn is_at(&self, term: &Term, lowercase: &str, at: usize) -> bool {
        let (before, rest) = lowercase.split_at(at);
        match term {
            Term::Unspaced(_) => true,
            Term::Operator(operator) => {
                !before.ends_with(is_operator_sign)
                    && !rest[operator.len()..].starts_with(is_operator_sign)
            }
            Term::Stem(_) if before.ends_with(is_in_word) => false,
            Term::Stem(stem) => {
                let word = rest.split(|c| !is_in_word(c)).next().unwrap_or("");
                word == stem || self.stemmer.stem(word) == *stem
            }
        }
    }
}
