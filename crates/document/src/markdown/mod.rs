//! Reads and writes Markdown text, and knows nothing of any other format.
//!
//! For reading, [`syntax`] splits a text into lines, blocks and headings, and [`contents`] holds
//! its sections and anchors. For writing, `builder` assembles a text piece by piece, and `escape`
//! keeps plain words from reading as markup.

pub(crate) mod builder;
pub mod contents;
pub(crate) mod escape;
mod structure;
pub mod syntax;

pub use self::escape::bracket_text;

/// Short rows are padded only while that is cheap. Markdown needs just the header to be full.
pub(crate) const MAX_PADDED_COLUMNS: usize = 32;
