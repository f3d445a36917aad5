//! Tells a passage that says what another has said. Pure.

use crate::{document::outline, fetch::Passage, text};

/// Two passages repeat each other only if this is equal. One word, sign or capital letter can turn
/// a fact into its opposite, so only white space and the addresses of links are ignored.
#[derive(PartialEq)]
pub struct Wording {
    /// "Not supported" is another fact under another heading. The outermost heading does not count,
    /// as a copy of a page often has a name of its own.
    heading: Option<String>,
    words: String,
}

impl Wording {
    pub fn of(passage: &Passage) -> Self {
        Self {
            heading: passage.headings.iter().skip(1).next_back().cloned(),
            words: text::one_line(&outline::plain(&passage.markdown)),
        }
    }
}
