//! Gives a part of a converted document that fits a limit on characters.
//!
//! [`IndexedText`] holds the Markdown. [`View::of`] takes it with a [`ViewRequest`], and gives one
//! of these:
//!
//! - a window of the text, from an offset on;
//! - the section or entry that a URL's [`Fragment`] names;
//! - the [`outline`];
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
pub mod listing;
pub mod outline;
mod select;

pub use self::{
    fragment::Fragment,
    indexed_text::{IndexedText, Window, units},
    select::{View, ViewKind, ViewRequest},
};
