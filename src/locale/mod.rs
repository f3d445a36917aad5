//! Words sentences for a person, in their language.
//!
//! A [`Phrase`] is the key of a sentence in the catalogues in `locale/`, with the values for its
//! `{marks}`. It is made where the fact is known, with [`phrase!`]. A [`Locale`] turns it into text
//! where the reader is known. The tests in `checks::catalogue_tests` fail until each phrase has
//! words in every catalogue.

mod catalogue;
mod sentence;

pub(crate) use self::sentence::phrase;
pub use self::{
    catalogue::{Language, Locale},
    sentence::{Phrase, PhraseValue},
};
