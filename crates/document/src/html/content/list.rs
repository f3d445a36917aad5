//! Finds the list that a page is about: contents, an index, a catalogue or search results.

use std::ops::Range;

use super::{
    model::probabilities::Probabilities,
    page::{
        cues::{CLUTTER, Cue, CueSet},
        segmented::SegmentedPage,
        topic::PageTopic,
    },
};

/// An entry has less running text than this.
const ENTRY_PROSE: u32 = 600;
/// These limits say how much running text may be a mere introduction to a list. The limit is lower
/// if the page claims to be an article, and lower if it does not mark its main part.
const ARTICLE_INTRODUCTION: u32 = 100;
const SHORT_INTRODUCTION: u32 = 400;
const INTRODUCTION: u32 = 1500;
const SHOP_INTRODUCTION: u32 = 1000;

/// Returns the blocks from the list's first entry to its last.
pub fn find(
    page: &SegmentedPage,
    topic: &PageTopic,
    probabilities: &Probabilities,
) -> Option<Range<usize>> {
    let finder = ListFinder::new(page, probabilities);
    let introduction = match (topic.is_article(), page.elements[0].holds_main) {
        (true, false) => ARTICLE_INTRODUCTION,
        (true, true) | (false, false) => SHORT_INTRODUCTION,
        (false, true) => INTRODUCTION,
    };
    finder
        .bare_list(introduction)
        .or_else(|| finder.product_grid().filter(|_| !topic.is_article()))
}

struct ListFinder<'a> {
    page: &'a SegmentedPage<'a>,
    probabilities: &'a Probabilities,
    /// The blocks that could belong to the list: those in the main part, after the headline, that
    /// are no clutter.
    eligible: Vec<usize>,
    /// The entry that each element is in, or 0 if it is in none.
    entries: Vec<usize>,
}

impl<'a> ListFinder<'a> {
    fn new(page: &'a SegmentedPage, probabilities: &'a Probabilities) -> Self {
        let clutter = page.marked(CLUTTER.without(CueSet::of(&[Cue::Contents])));
        let main = page.nearest(|id| page.cues[id].has(Cue::MainRole));
        let is_eligible = |&index: &usize| {
            let owner = page.blocks[index].owner;
            let is_clutter = clutter[owner] != 0 && !page.cues[clutter[owner]].has(Cue::Contents);
            !is_clutter && (main[owner] != 0 || !page.elements[0].holds_main)
        };
        let start = page.headline.map_or(0, |headline| headline + 1);
        let eligible = (start..page.blocks.len()).filter(is_eligible).collect();
        Self {
            page,
            probabilities,
            eligible,
            entries: page.nearest(|id| is_entry(page, id)),
        }
    }

    fn is_listed(&self, index: usize) -> bool {
        let block = &self.page.blocks[index];
        self.entries[block.owner] != 0 || block.link_share() > 0.5
    }

    /// Measures the running text outside the entries.
    fn prose_in(&self, blocks: Range<usize>) -> u32 {
        let likely =
            blocks.filter(|&index| self.probabilities.gain(index) > 0.0 && !self.is_listed(index));
        likely.map(|index| self.page.blocks[index].prose()).sum()
    }

    /// Finds a list that outweighs all the other text of the page.
    fn bare_list(&self, introduction: u32) -> Option<Range<usize>> {
        let listed: Vec<_> = self
            .eligible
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

    /// Finds a shop's grid of products. A shop puts it right under the headline, with a long text
    /// for search engines below it.
    fn product_grid(&self) -> Option<Range<usize>> {
        let page = self.page;
        let is_card = |id: usize| {
            is_entry(page, id)
                && page.elements[id].similar_siblings >= 6
                && page.elements[id].blocks >= 2
        };
        let cards = page.nearest(is_card);
        let is_priced =
            |index: &usize| cards[page.blocks[*index].owner] != 0 && page.blocks[*index].is_price();
        let first = self.eligible.iter().copied().find(is_priced)?;
        let grid = page.blocks_in(page.tree[cards[page.blocks[first].owner]].parent);
        let introduction =
            self.prose_in(page.headline.map_or(0, |headline| headline + 1)..grid.start);
        (introduction < SHOP_INTRODUCTION && grid.clone().filter(is_priced).count() >= 4)
            .then_some(grid)
    }
}

/// Whether the element is one of several similar siblings, and has a link.
fn is_entry(page: &SegmentedPage, id: usize) -> bool {
    let element = &page.elements[id];
    let is_card = element.linked > 0 && element.prose < ENTRY_PROSE && page.tree[id].tag() != "p";
    element.similar_siblings >= 3 && (is_card || element.linked * 2 > element.size)
}
