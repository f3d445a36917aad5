//! Finds the structure of the text outside tables.
//!
//! [`paragraphs`] groups the lines of a column into paragraphs, list items and code. [`headings`]
//! then decides, for the whole document, which paragraphs are headings. Both compare text with the
//! [`BodyStyle`]. [`hyphens`] decides whether a hyphen at the end of a line is kept when the lines
//! are joined.

pub mod headings;
pub mod hyphens;
pub mod paragraphs;

/// The style of most of a document's text.
pub struct BodyStyle {
    pub size: f32,
    pub is_monospace: bool,
}
