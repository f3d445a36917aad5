//! Finds the facts about a page as a whole that go beside its Markdown.
//!
//! `head` reads the title and the base URL, and `pager` finds the next page. `obstacle` and
//! `placeholders` detect that a browser would show something else.

pub mod head;
pub mod obstacle;
pub mod pager;
pub mod placeholders;
