//! Finds the parts of a page that are not its content, such as menus, adverts and comments.
//!
//! [`find`] classifies whole elements first (`elements`), and then single blocks (`lines`). A low
//! probability alone never makes a block boilerplate. It only decides whether the evidence in the
//! markup is believed.

mod elements;
mod kind;
mod lines;

pub use self::kind::Boilerplate;
use super::{
    analysis::Analysis,
    genre::Genre,
    page::cues::{self, Cue, CueSet},
};
use crate::html::dom::tree::Tree;

/// How many of a bar's nodes are examined for a link.
const ICON_LINK_REACH: usize = 8;

/// Returns the kind of boilerplate that each block belongs to, if any.
pub fn find(analysis: &Analysis) -> Vec<Option<Boilerplate>> {
    let page = &analysis.page;
    let classifier = elements::ElementClassifier::new(analysis);
    let mut of_elements = vec![None; page.tree.len()];
    for &id in &page.text_elements {
        of_elements[id] = of_elements[page.tree[id].parent].or_else(|| classifier.element(id));
    }
    let of_block = |index: usize| {
        of_elements[page.blocks[index].owner].or_else(|| lines::classify(analysis, index))
    };
    let mut boilerplate: Vec<_> = (0..page.blocks.len()).map(of_block).collect();
    for (kind, _) in boilerplate
        .iter_mut()
        .zip(&analysis.is_in_feed_below)
        .filter(|(_, is_feed)| **is_feed)
    {
        kind.get_or_insert(Boilerplate::Feed);
    }
    lines::mark_announced_links(analysis, &mut boilerplate);
    if analysis.genre == Genre::Thread {
        for index in
            (0..analysis.posts.bodies.len()).flat_map(|place| analysis.posts.byline(page, place))
        {
            boilerplate[index] = None;
        }
    }
    boilerplate
}

/// Whether an element that shows no text is a row of icons to share or to navigate with.
pub fn is_bar_of_icons(tree: &Tree, id: usize) -> bool {
    let holds_links = || {
        tree.descendants(id)
            .take(ICON_LINK_REACH)
            .any(|inner| tree[inner].tag() == "a")
    };
    tree[id].is_block
        && holds_links()
        && cues::of_element(&tree[id]).intersects(CueSet::of(&[Cue::Share, Cue::NavRole]))
}
