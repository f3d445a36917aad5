//! Writes the chunks of a document as tokens, for a full-text index that the caller keeps.

use std::collections::BTreeSet;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

use super::term::{Term, is_operator_sign, words};
use crate::view::{contents_chunks, indexed_text::IndexedText};

/// The titles of this many entries around a chunk count as its words.
pub const MAX_TITLES: usize = 8;
/// A longer run of signs is a rule or a drawing, and no operator.
const MAX_OPERATOR_BYTES: usize = 4;

/// Returns the tokens of each chunk that can be evidence, with spaces between them. A chunk also has
/// the tokens of the titles above it. [`Term::token`] gives the token to look for.
///
/// The chunks that are lists of links come last, as one, with the tokens of [`list_token`]. So they
/// neither compete with the others nor make a word look common.
pub fn chunk_tokens(title: Option<&str>, text: &IndexedText) -> Vec<String> {
    let index = text.index();
    let entries = &text.contents.entries;
    let page_title = title.unwrap_or("").to_lowercase();
    let mut tokenizer = Tokenizer {
        stemmer: Stemmer::create(Algorithm::English),
        known: HashMap::default(),
    };
    let is_contents = contents_chunks::find(text.as_str(), &index.chunks);
    let mut all = Vec::new();
    let mut listed = BTreeSet::new();
    for (place, chunk) in index.chunks.iter().enumerate() {
        let body = index.bodies.get(place);
        let mut tokens = String::with_capacity(body.len());
        tokenizer.append(body, &mut tokens);
        let around = std::iter::successors(chunk.entry, |entry| entries[*entry].parent);
        // The nearest title counts twice.
        for entry in chunk.entry.into_iter().chain(around.take(MAX_TITLES)) {
            tokenizer.append(index.titles.get(entry), &mut tokens);
        }
        if is_contents[place] {
            listed.extend(tokens.split_whitespace().map(list_token));
        } else {
            tokenizer.append(&page_title, &mut tokens);
            all.push(tokens);
        }
    }
    if !listed.is_empty() {
        all.push(Vec::from_iter(listed).join(" "));
    }
    all
}

/// Returns the form that a token has in a table of contents, an index or another list of links.
pub fn list_token(token: &str) -> String {
    format!("0ls{token}")
}

struct Tokenizer<'a> {
    stemmer: Stemmer,
    /// The token of each word so far, since stemming is slow and words repeat.
    known: HashMap<&'a str, String>,
}

impl<'a> Tokenizer<'a> {
    fn append(&mut self, lowercase: &'a str, tokens: &mut String) {
        for word in words(lowercase) {
            let token = || Term::of_word(word, &self.stemmer).token();
            tokens.push_str(self.known.entry(word).or_insert_with(token));
            tokens.push(' ');
        }
        let is_markup = |signs: &str| signs.starts_with("**") || signs.starts_with("---");
        let runs = lowercase.split(|c| !is_operator_sign(c));
        let runs = runs
            .filter(|signs| (2..=MAX_OPERATOR_BYTES).contains(&signs.len()) && !is_markup(signs));
        // A single sign is in most chunks, so it counts only where it is set as code by itself.
        let singles = lowercase
            .split('`')
            .filter(|code| code.len() == 1 && code.starts_with(is_operator_sign));
        for operator in runs.chain(singles) {
            tokens.push_str(&Term::Operator(operator.into()).token());
            tokens.push(' ');
        }
    }
}
