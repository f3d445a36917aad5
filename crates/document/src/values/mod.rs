//! Finds the values of a JSON or YAML text, and names each by its JSON Pointer.
//!
//! A [`ValueTree`] holds only the places of values in the text. Nothing is parsed into a number or
//! written again, so a value keeps every digit and every comment as the file has it. The tree is
//! built for each view that needs it, since it would not fit in the cache beside a large text.

mod json;
mod pointer;
mod tree;
mod yaml;

pub use self::{
    json::unescaped,
    pointer::{Resolved, fragment_for},
    tree::{ValueId, ValueKind, ValueTree},
};
