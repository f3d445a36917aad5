//! Finds the list that a page is about: contents, an index, a catalogue or search results.

use std::ops::Range;

use super::{
    chances::Chances,
    hints::{CLUTTER, Hint, Set},
    outline::Outline,
    topic::Topic,
};

/// An entry has less running text than this.
const ENTRY_PROSE: u32 = 600;
/// How much running text may be a mere introduction. It is less if the page says that it is an
/// article, and less if it does not mark its main part.
const ARTICLE_INTRODUCTION: u32 = 100;
const SHORT_INTRODUCTION: u32 = 400;
const INTRODUCTION: u32 = 1500;
const SHOP_INTRODUCTION: u32 = 1000;

/// The blocks from its first entry to its last.
pub fn find(page: &Outline, topic: &Topic, chances: &Chances) -> Option<Range<usize>> {
    let finder = Finder::new(page, chances);
    let introduction = match (topic.is_article(), page.elements[0].holds_main) {
        (true, false) => ARTICLE_INTRODUCTION,
        (true, true) | (false, false) => SHORT_INTRODUCTION,
        (false, true) => INTRODUCTION,
    };
    finder
        .bare_list(introduction)
        .or_else(|| finder.goods().filter(|_| !topic.is_article()))
}

struct Finder<'a> {
    page: &'a Outline<'a>,
    chances: &'a Chances,
    /// The blocks that could be of the list: those of the main part, after the headline, that are
    /// no clutter.
    offered: Vec<usize>,
    /// For each element, the entry that it is in, or 0.
    entries: Vec<usize>,
}

impl<'a> Finder<'a> {
    fn new(page: &'a Outline, chances: &'a Chances) -> Self {
        let clutter = page.marked(CLUTTER.without(Set::of(&[Hint::Contents])));
        let main = page.nearest(|id| page.hints[id].has(Hint::MainRole));
        let is_offered = |&index: &usize| {
            let owner = page.blocks[index].owner;
            let is_clutter = clutter[owner] != 0 && !page.hints[clutter[owner]].has(Hint::Contents);
            !is_clutter && (main[owner] != 0 || !page.elements[0].holds_main)
        };
        let start = page.headline.map_or(0, |headline| headline + 1);
        let offered = (start..page.blocks.len()).filter(is_offered).collect();
        Self {
            page,
            chances,
            offered,
            entries: page.nearest(|id| is_entry(page, id)),
        }
    }

    fn is_listed(&self, index: usize) -> bool {
        let block = &self.page.blocks[index];
        self.entries[block.owner] != 0 || block.link_share() > 0.5
    }

    /// How much running text there is besides entries.
    fn prose_in(&self, blocks: Range<usize>) -> u32 {
        let likely =
            blocks.filter(|&index| self.chances.gain(index) > 0.0 && !self.is_listed(index));
        likely.map(|index| self.page.blocks[index].prose()).sum()
    }

    /// A list that outweighs all else that the page says.
    fn bare_list(&self, introduction: u32) -> Option<Range<usize>> {
        let listed: Vec<_> = self
            .offered
            .iter()
            .copied()
            .filter(|&index| self.is_listed(index))
            .collect();
        let size: u32 = listed
            .iter()
            .map(|&index| self.page.blocks[index].size)
            .sum();
        let prose = self.prose_in(0..self.page.blocks.len());
        let list = *listed.first()?..listed.last()? + 1;
        (prose < introduction && 2 * size > 3 * prose).then_some(list)
    }

    /// A shop puts its goods right under the headline, and a long text for search engines below
    /// them.
    fn goods(&self) -> Option<Range<usize>> {
        let page = self.page;
        let is_card = |id: usize| {
            is_entry(page, id) && page.elements[id].twins >= 6 && page.elements[id].blocks >= 2
        };
        let cards = page.nearest(is_card);
        let is_priced =
            |index: &usize| cards[page.blocks[*index].owner] != 0 && page.blocks[*index].is_price();
        let first = self.offered.iter().copied().find(is_priced)?;
        let grid = page.blocks_in(page.tree[cards[page.blocks[first].owner]].parent);
        let introduction =
            self.prose_in(page.headline.map_or(0, |headline| headline + 1)..grid.start);
        (introduction < SHOP_INTRODUCTION && grid.clone().filter(is_priced).count() >= 4)
            .then_some(grid)
    }
}

/// One of several alike, which leads somewhere.
fn is_entry(page: &Outline, id: usize) -> bool {
    let element = &page.elements[id];
    let is_card = element.linked > 0 && element.prose < ENTRY_PROSE && page.tree[id].tag() != "p";
    element.twins >= 3 && (is_card || element.linked * 2 > element.size)
}
