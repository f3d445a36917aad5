//! What the formats of running text have in common: stories, fields, automatic numbers, and
//! tables that are stored as a sequence of paragraphs.

mod equation_field;
pub mod fields;
pub mod flat_tables;
pub mod lists;
pub mod note_labels;
pub mod numerals;
pub mod row_spans;
pub mod story;
