//! Parses a question into its terms, its phrase and the names in it.

use std::collections::{BTreeSet, HashSet};

use aho_corasick::AhoCorasick;
use rust_stemmers::{Algorithm, Stemmer};

use crate::{note::Note, text};

/// This limit leaves room for a question with a stack trace in it. Every term within the limit
/// counts.
const MAX_QUESTION_CHARS: usize = 10_000;
/// Each name costs a pass over all titles, so any further names count only as ordinary terms.
const MAX_NAMES: usize = 32;
const STOP_WORDS: &str = "a an and are as at be by can do does for from how i in is it of on or \
    that the this to was what when where which who why with 的 了 是 吗 呢 什 么 怎 如 何 什么 怎么 如何";
/// These words only give the kind of a name: "the join function" asks for no more than "join" does.
const KIND_WORDS: &str = "function method class struct type macro operator option flag parameter \
    property attribute constant directive definition signature mean 函数 方法 类 参数 选项 运算符 \
    属性 用法 定义 是什么 怎么用";
const QUOTES: [char; 6] = ['"', '“', '”', '`', '「', '」'];

pub struct Query {
    /// The question as it was typed, on one line.
    pub typed: String,
    /// The whole question, in lower case.
    pub phrase: String,
    pub terms: Vec<Term>,
    /// The name that the question looks up, or else the whole question.
    pub subject: String,
    /// The identifiers and operators among the question's words.
    pub names: Vec<String>,
    /// Finds the start of each term. It is `None` if there is no term.
    finder: Option<AhoCorasick>,
    stemmer: Stemmer,
    is_shortened: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term {
    /// Any word with this stem.
    Stem(String),
    /// One or two characters of a script that has no spaces.
    Unspaced(String),
    Operator(String),
}

impl Query {
    pub fn new(question: &str) -> Self {
        let start = text::head(question, MAX_QUESTION_CHARS);
        let typed = text::one_line(start);
        let bare = without_marks(&typed);
        let phrase = bare.to_lowercase();
        let stemmer = Stemmer::create(Algorithm::English);
        let mut words: Vec<_> = words(&phrase).collect();
        if words.iter().any(|word| !is_listed(STOP_WORDS, word)) {
            words.retain(|word| !is_listed(STOP_WORDS, word));
        }
        let tokens = tokens(bare);
        let is_telling_operator =
            |token: &&&str| is_operator(token) && (token.len() > 1 || words.is_empty());
        let operators = tokens.iter().filter(is_telling_operator);
        let operators = operators.map(|token| Term::Operator((*token).into()));
        let words = words.iter().map(|word| {
            if word.starts_with(text::is_cjk) {
                Term::Unspaced((*word).into())
            } else {
                Term::Stem(stemmer.stem(word).into())
            }
        });
        let mut seen = HashSet::new();
        let terms: Vec<_> = operators
            .chain(words)
            .filter(|term| seen.insert(term.clone()))
            .collect();
        let names = tokens.iter().filter(|token| is_code(token)).take(MAX_NAMES);
        Self {
            subject: subject(bare, &tokens).into(),
            names: names.map(|name| (*name).into()).collect(),
            finder: AhoCorasick::new(terms.iter().map(Term::start))
                .ok()
                .filter(|_| !terms.is_empty()),
            typed,
            phrase,
            terms,
            stemmer,
            is_shortened: start.len() < question.len(),
        }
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

impl Term {
    /// Returns the prefix that every match has. Stemming may change a stem's last letter.
    fn start(&self) -> &str {
        match self {
            Self::Stem(stem) if stem.len() > 2 && stem.ends_with(['i', 'e', 'l']) => {
                &stem[..stem.len() - 1]
            }
            Self::Stem(text) | Self::Unspaced(text) | Self::Operator(text) => text,
        }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() && !text::is_cjk(c)
}

pub fn is_operator_sign(c: char) -> bool {
    "!#$%&*+-/<=>?@^|~".contains(c)
}

pub fn is_operator(token: &str) -> bool {
    !token.is_empty() && !token.contains(char::is_alphanumeric)
}

fn is_listed(list: &str, word: &str) -> bool {
    let mut listed = list.split_whitespace();
    listed.any(|other| other.eq_ignore_ascii_case(word))
}

/// Removes the quotes around a question, and the question mark that ends a sentence.
fn without_marks(typed: &str) -> &str {
    let asked = typed.trim_end_matches(['?', '？']);
    let ends_sentence = asked.ends_with(|c: char| c.is_alphanumeric() || c == ')')
        || asked.ends_with(QUOTES)
        || typed.ends_with('？');
    let text = if ends_sentence { asked } else { typed };
    let unquoted = text.trim_matches(QUOTES).trim();
    if unquoted.is_empty() { typed } else { unquoted }
}

/// Splits a question at spaces, quotes and changes of script.
fn tokens(question: &str) -> Vec<&str> {
    let is_gap = |c: char| c.is_whitespace() || QUOTES.contains(&c) || "，。、？：".contains(c);
    let mut tokens = Vec::new();
    for mut rest in question.split(is_gap) {
        while let Some(first) = rest.chars().next() {
            let length = rest.find(|c| text::is_cjk(c) != text::is_cjk(first));
            let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
            let word = token.trim_end_matches([',', '.', ';']);
            tokens.push(if is_operator(token) { token } else { word });
            rest = after;
        }
    }
    tokens
}

/// Whether a token is written like code, and not like an ordinary word.
fn is_code(token: &str) -> bool {
    let inner = token.trim_matches(|c: char| !c.is_alphanumeric());
    let has_hump = token
        .chars()
        .zip(token.chars().skip(1))
        .any(|(one, next)| one.is_lowercase() && next.is_uppercase());
    let is_path =
        inner.contains("::") || inner.contains('.') && inner.contains(char::is_alphabetic);
    let is_marked = token.contains('_') || token.ends_with("()") || token.starts_with("--");
    has_hump || is_path || is_marked || is_operator(token) && token.len() > 1
}

/// Returns the only meaningful token, or else the whole question.
fn subject<'a>(question: &'a str, tokens: &[&'a str]) -> &'a str {
    let is_filler = |token: &str| {
        is_listed(STOP_WORDS, token) || is_listed(KIND_WORDS, token.trim_start_matches('的'))
    };
    let mut telling = tokens.iter().filter(|token| !is_filler(token));
    let has_kind = tokens.iter().any(|token| is_listed(KIND_WORDS, token));
    match (telling.next(), telling.next()) {
        (Some(only), None) if has_kind || is_code(only) => only,
        _ => question,
    }
}

/// Splits a text into runs of letters and digits. CJK text has no spaces, so each character and
/// each pair of characters is a word there.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let spaced = text
        .split(|c: char| !is_in_word(c))
        .filter(|word| !word.is_empty());
    let unspaced = text
        .char_indices()
        .filter(|(_, c)| text::is_cjk(*c))
        .flat_map(|(at, c)| {
            let end = at + c.len_utf8();
            let next = text[end..]
                .chars()
                .next()
                .filter(|next| text::is_cjk(*next));
            std::iter::once(&text[at..end]).chain(next.map(|next| &text[at..end + next.len_utf8()]))
        });
    spaced.chain(unspaced)
}
