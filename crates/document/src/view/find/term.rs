//! The terms that a search matches, and how a text is split into them.

use rust_stemmers::Stemmer;

use crate::text;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term {
    /// Any word with this stem.
    Stem(String),
    /// One or two characters of a script that has no spaces.
    Unspaced(String),
    Operator(String),
}

impl Term {
    /// Makes the term of a word that is in lower case.
    pub(super) fn of_word(word: &str, stemmer: &Stemmer) -> Self {
        if word.starts_with(text::is_cjk) {
            Self::Unspaced(word.into())
        } else {
            Self::Stem(stemmer.stem(word).into())
        }
    }

    /// Returns the prefix that every match has. Stemming may change a stem's last letter.
    pub(super) fn start(&self) -> &str {
        match self {
            Self::Stem(stem) if stem.len() > 2 && stem.ends_with(['i', 'e', 'l']) => {
                &stem[..stem.len() - 1]
            }
            Self::Stem(text) | Self::Unspaced(text) | Self::Operator(text) => text,
        }
    }

    /// Writes the term for a full-text index. A token has no ASCII character but letters and digits.
    pub fn token(&self) -> String {
        match self {
            Self::Stem(text) | Self::Unspaced(text) => text.clone(),
            Self::Operator(signs) => signs
                .bytes()
                .fold("0op".into(), |token, sign| token + &sign.to_string()),
        }
    }
}

pub fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() && !text::is_cjk(c)
}

pub fn is_operator_sign(c: char) -> bool {
    matches!(
        c,
        '!' | '#'
            | '$'
            | '%'
            | '&'
            | '*'
            | '+'
            | '-'
            | '/'
            | '<'
            | '='
            | '>'
            | '?'
            | '@'
            | '^'
            | '|'
            | '~'
    )
}

pub fn is_operator(token: &str) -> bool {
    !token.is_empty() && !token.contains(char::is_alphanumeric)
}

/// Splits a text into runs of letters and digits. CJK text has no spaces, so each character and
/// each pair of characters is a word there.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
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
