//! Reads the structure of Markdown text: its blocks, fences, headings and table of contents.

pub mod contents;
mod structure;
pub mod syntax;
