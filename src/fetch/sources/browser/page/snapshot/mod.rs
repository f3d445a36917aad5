//! Turns the browser's snapshot of a page into HTML that records what the browser shows.
//!
//! A snapshot has each node in the order in which it is shown, shadow trees included, with its
//! computed style and the text that a stylesheet generates. `wire` reads it, `markup` writes its
//! nodes, and `style` and `contrast` give each element the attributes of [`document::rendered`].

mod contrast;
mod markup;
mod style;
mod wire;

pub use self::wire::{PROPERTIES, Snapshot};
