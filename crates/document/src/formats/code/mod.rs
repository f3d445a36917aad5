//! Finds the definitions in source code.
//!
//! A parser for each language would double the size of the package, and would fail on code that is
//! cut or full of macros. So [`mask`] only blanks the comments and the strings. [`head`] then knows a
//! definition by its first line, with the patterns of its [`Language`], and [`scan`] finds its end by
//! brackets and indentation.

mod callable;
mod head;
mod language;
mod languages;
mod mask;
mod scan;

pub use self::{language::Language, scan::definitions};
