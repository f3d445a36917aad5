//! Holds a parsed page.
//!
//! `parse` builds nodes from the page's `tokens`, within limits on size and on CPU time (`budget`).
//! `tree` flattens them into an array, in which each element has a `style`. `visible_tree` adds which
//! nodes are shown, and carries the pairs of tabs and panels that `tabs` finds.

pub mod budget;
pub mod name_filter;
pub mod parse;
pub mod style;
pub mod tabs;
mod tokens;
pub mod tree;
pub mod visible_tree;
