//! Gives a part of a converted document that fits a limit on characters.
//!
//! [`IndexedText`] holds the Markdown. [`View::of`] takes it with a [`ViewRequest`], and gives one
//! of these:
//!
//! - a window of the text, from an offset on;
//! - the section, the lines or the value that a URL's [`Fragment`] names;
//! - the [`outline`], which for JSON and YAML is their `shape`;
//! - the passages that match some words best, which [`find`] chooses;
//! - the lines of a list that match some words, which [`listing`] chooses.
//!
//! Offsets count UTF-16 code units, as JavaScript strings do.

mod contents_chunks;
mod cut;
pub mod find;
mod fragment;
mod index;
mod indexed_text;
mod lines;
pub mod listing;
pub mod outline;
mod part;
mod select;
mod shape;
mod table_header;

pub use self::{
    fragment::Fragment,
    indexed_text::{IndexedText, Window, units},
    lines::Lines,
    select::{View, ViewKind, ViewRequest},
};
