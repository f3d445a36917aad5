//! Resolves and lists the links of a document, whatever its format.
//!
//! `style` defines how an address is written: absolute, short or not at all. `resolver` applies a
//! style to each reference in a document, and `list` collects the results into a list of links.

pub mod list;
pub mod outgoing;
pub mod resolver;
pub mod style;
