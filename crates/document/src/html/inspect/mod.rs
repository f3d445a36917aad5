//! Finds the facts about a page as a whole that go beside its Markdown.
//!
//! `head` reads the title and the base URL, and `pager` finds the next page. `continuation` finds
//! the controls that cut the content short, and the `counts` that show a list to be a part.
//! `obstacle`, `placeholders` and `script_redirect` detect that a browser would show something else.
//! `prices` finds a price that a browser may show struck out.

pub mod continuation;
pub mod counts;
pub mod head;
pub mod obstacle;
pub mod pager;
pub mod placeholders;
pub mod prices;
pub mod script_redirect;
