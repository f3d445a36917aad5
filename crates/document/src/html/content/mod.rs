//! Selects the main content of a page.
//!
//! 1. `page` cuts the visible tree into blocks, and measures the elements around them.
//! 2. `model` gives each block a probability of being content.
//! 3. `genre` decides whether the page is a manual, a thread, a list or a plain text. An `Analysis`
//!    holds the results so far.
//! 4. `boilerplate` marks what the markup shows to be menus, adverts and the like.
//! 5. `region` finds the one stretch of blocks that holds the content. `MainContent` is that region
//!    without its boilerplate, and all else is hidden.
//! 6. `omissions` writes a note if a substantial text was left out.

mod analysis;
mod boilerplate;
mod genre;
mod list;
mod main_content;
pub mod model;
mod omissions;
pub mod page;
mod region;

use self::{analysis::Analysis, main_content::MainContent, model::Model, page::topic::PageTopic};
use super::dom::visible_tree::VisibleTree;
use crate::note::Note;

/// Hides all but the main content. Returns a note if much besides boilerplate was left out.
pub fn select(visible: &mut VisibleTree, topic: &PageTopic, model: &Model) -> Option<Note> {
    let Some(analysis) = Analysis::new(visible, topic, model) else {
        hide_navigation(visible);
        return None;
    };
    let main_content = MainContent::find(&analysis)?;
    let nodes = main_content.nodes(&analysis.page, &visible.tabs);
    let note = omissions::note(&analysis, &main_content);
    visible.retain(|id| nodes[id]);
    note
}

/// Hides the small `<nav>` elements of a page that is too large to analyse. A large `<nav>` stays,
/// as it is the page's index.
fn hide_navigation(visible: &mut VisibleTree) {
    let is_menu =
        |&id: &usize| visible.tree[id].tag() == "nav" && visible.size(id) < visible.size(0) / 10;
    let menus: Vec<_> = visible.descendants(0).filter(is_menu).collect();
    visible.retain(|id| menus.binary_search(&id).is_err());
}
