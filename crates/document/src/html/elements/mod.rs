//! Recognizes the elements that need special handling, such as code, tables and formulas.
//!
//! Each module answers questions about a node of the tree, and writes no Markdown. The decision on
//! what is visible, the selection of the main content and the writer all share these answers.

pub mod boxes;
pub mod code;
pub mod controls;
pub mod embeds;
pub mod fields;
pub mod footnotes;
pub mod frames;
pub mod masked_address;
pub mod math;
pub mod pictures;
pub mod table;
