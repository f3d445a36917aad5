//! The evidence that a part of a page is not its content. A low chance alone is never evidence: it
//! only decides whether what the markup says is believed.

mod boxes;
mod lines;

use super::{
    genre::Genre,
    hints::{self, Hint, Set},
    reading::Reading,
};
use crate::html::tree::{Node, Tree};

/// How many of a bar's nodes are examined for a link.
const ICON_LINK_REACH: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Furniture {
    /// Navigation, a consent dialog, a share bar, an advert, buttons and the like.
    Chrome,
    /// Links and teasers that lead to other pages.
    Onward,
    /// A sidebar or an `<aside>`.
    Margin,
    Comments,
    /// A form, a gallery, a box about the author, or a copy for other screens.
    Trimming,
}

/// Standings, from what the forests would leave out to what they are sure is no content. The weaker
/// a piece of evidence is, the lower the standing must be for it to count.
const UNLIKELY: f32 = 1.0;
const DOUBTED: f32 = 0.7;
const REJECTED: f32 = 0.3;

/// For each block, the furniture that it is part of.
pub fn find(reading: &Reading) -> Vec<Option<Furniture>> {
    let page = &reading.page;
    let judge = boxes::Judge::new(reading);
    let mut of_elements = vec![None; page.tree.len()];
    for &id in &page.filled {
        of_elements[id] = of_elements[page.tree[id].parent].or_else(|| judge.element(id));
    }
    let of_block = |index: usize| {
        of_elements[page.blocks[index].owner].or_else(|| lines::judge(reading, index))
    };
    let mut furniture: Vec<_> = (0..page.blocks.len()).map(of_block).collect();
    lines::mark_announced_links(reading, &mut furniture);
    if reading.genre == Genre::Thread {
        for index in
            (0..reading.posts.bodies.len()).flat_map(|place| reading.posts.byline(page, place))
        {
            furniture[index] = None;
        }
    }
    furniture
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
        && hints::of_element(&tree[id]).meets(Set::of(&[Hint::Share, Hint::NavRole]))
}

/// Whether the element is one of those that an author writes a text with.
#[rustfmt::skip]
pub fn is_flow(node: &Node) -> bool {
    node.heading_level().is_some()
        || !node.is_block && !node.tag().contains('-')
        || matches!(
            node.tag(),
            "p" | "ul" | "ol" | "li" | "dl" | "dt" | "dd" | "pre" | "blockquote" | "figure" | "figcaption" | "details"
                | "summary" | "section" | "table" | "tbody" | "tr" | "td" | "th"
        )
}
