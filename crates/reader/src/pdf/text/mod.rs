//! Running text: paragraphs, lists and headings.

pub mod headings;
pub mod hyphens;
pub mod paragraphs;

/// What most of a document's text is like.
pub struct Body {
    pub size: f32,
    pub is_monospace: bool,
}
