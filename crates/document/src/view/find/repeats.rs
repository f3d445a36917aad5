//! Detects a passage that repeats another.

use super::passage::Passage;
use crate::{markdown::syntax, text};

/// Two passages repeat each other only if their keys are equal. One word, sign or capital letter
/// can turn a fact into its opposite, so only white space and the addresses of links are ignored.
#[derive(PartialEq)]
pub struct RepeatKey {
    /// The nearest heading counts, since "Not supported" is another fact under another heading. The
    /// outermost heading does not, as a copy of a page often has a name of its own.
    heading: Option<String>,
    words: String,
}

impl RepeatKey {
    pub fn of(passage: &Passage) -> Self {
        Self {
            heading: passage.headings.iter().skip(1).next_back().cloned(),
            words: text::one_line(&syntax::plain(&passage.markdown)),
        }
    }
}
