//! Selects the main content of a page.
//!
//! 1. `page` cuts the visible tree into blocks, and measures the elements around them.
//! 2. `model` gives each block a probability of being content. `story` lowers that of the feeds below
//!    a page's own story, and `wrapper` that of the clutter around a lone document or table.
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
mod story;
mod wrapper;

use self::{analysis::Analysis, main_content::MainContent, model::Model, page::topic::PageTopic};
use super::dom::{tree::Tree, visible_tree::VisibleTree};
use crate::note::Note;

/// The main content of a page.
pub struct Selection {
    /// Whether each node belongs to it.
    pub nodes: Vec<bool>,
    /// This is set if much besides boilerplate is left out.
    pub note: Option<Note>,
}

pub fn select(visible: &VisibleTree, topic: &PageTopic, model: &Model) -> Selection {
    let analysis = Analysis::new(visible, topic, model);
    match analysis
        .as_ref()
        .map(|analysis| (analysis, MainContent::find(analysis)))
    {
        Some((analysis, Some(main_content))) => Selection {
            nodes: main_content.nodes(&analysis.page, visible),
            note: omissions::note(analysis, &main_content),
        },
        Some(_) => Selection::whole(visible),
        None => Selection::without_menus(visible),
    }
}

impl Selection {
    fn whole(visible: &VisibleTree) -> Self {
        let nodes = vec![true; visible.tree.len()];
        Self { nodes, note: None }
    }

    /// Leaves out the small `<nav>` elements of a page that is too large to analyse. A large
    /// `<nav>` stays, as it is the page's index.
    fn without_menus(visible: &VisibleTree) -> Self {
        let tree = visible.tree;
        let mut selection = Self::whole(visible);
        for id in visible.descendants(0) {
            let is_menu = tree[id].tag() == "nav" && visible.size(id) < visible.size(0) / 10;
            selection.nodes[id] = selection.nodes[tree[id].parent] && !is_menu;
        }
        selection
    }

    /// Adds an element with all that is in it.
    pub fn keep(&mut self, tree: &Tree, id: usize) {
        self.nodes[id..tree[id].end].fill(true);
        for outer in tree.ancestors(id) {
            self.nodes[outer] = true;
        }
    }
}
