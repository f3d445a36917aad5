//! Picks a page's main content. Two forests give each block a chance, which says where the content
//! is. That region is kept whole, but for what the markup shows to be furniture, and a note names
//! what else was left out.

mod bearings;
mod blocks;
mod chances;
mod choice;
mod context;
pub mod forest;
mod furniture;
mod genre;
mod hints;
mod list;
mod model;
mod numbers;
mod omissions;
mod operations;
pub mod outline;
pub mod posts;
mod reading;
mod region;
mod signals;
mod story;
pub mod topic;

pub use self::model::{MODEL, Model};
use self::{choice::Choice, reading::Reading, topic::Topic};
use super::view::View;
use crate::note::Note;

/// Hides all but the main content. Returns a note if much else than furniture was left out.
pub fn select(view: &mut View, topic: &Topic, model: &Model) -> Option<Note> {
    let Some(reading) = Reading::new(view, topic, model) else {
        hide_navigation(view);
        return None;
    };
    let choice = Choice::make(&reading)?;
    let nodes = choice.nodes(&reading.page, &view.tabs);
    let note = omissions::note(&reading, &choice);
    view.retain(|id| nodes[id]);
    note
}

/// A menu is small beside such a page. A large `<nav>` is its index.
fn hide_navigation(view: &mut View) {
    let is_menu = |&id: &usize| view.tree[id].tag() == "nav" && view.size(id) < view.size(0) / 10;
    let menus: Vec<_> = view.descendants(0).filter(is_menu).collect();
    view.retain(|id| menus.binary_search(&id).is_err());
}
