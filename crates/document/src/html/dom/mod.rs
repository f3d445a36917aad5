//! Holds a parsed page.
//!
//! `parse` runs the HTML parser within limits on size and on CPU time (`budget`), and `tree`
//! flattens its result into an array, in which each element has a `style`. `visible_tree` adds which
//! nodes are shown, and carries the pairs of tabs and panels that `tabs` finds.

pub mod budget;
pub mod parse;
pub mod style;
pub mod tabs;
pub mod tree;
pub mod visible_tree;
