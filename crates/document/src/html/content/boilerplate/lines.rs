//! Finds the single blocks that are boilerplate by their own words: breadcrumbs, buttons and stock
//! phrases.

use super::kind::{Boilerplate, UNLIKELY};
use crate::html::{
    content::{
        analysis::Analysis,
        genre::Genre,
        page::{blocks::BlockKind, cues::StockPhrase, segmented::SegmentedPage},
    },
    elements::code,
};

const STOCK_PHRASES: [StockPhrase; 5] = [
    StockPhrase::Legal,
    StockPhrase::Account,
    StockPhrase::Appeal,
    StockPhrase::Related,
    StockPhrase::Discussion,
];
/// A block with a stock phrase is boilerplate only below this relative score.
const STOCK_PHRASE_MAX_SCORE: f32 = 0.4;
const LINE_SIZE: u32 = 200;
/// A listing may come at most this many blocks after its label.
const LISTING_REACH: usize = 2;

pub fn classify(analysis: &Analysis, index: usize) -> Option<Boilerplate> {
    let Analysis {
        page,
        probabilities,
        genre,
        posts,
        ..
    } = analysis;
    let block = &page.blocks[index];
    let relative_score = probabilities.relative_score(index);
    let block_element = &page.tree[block.block_element];
    if block.kind != BlockKind::Text
        || block_element.heading_level().is_some()
        || block.size >= LINE_SIZE
    {
        return None;
    }
    let is_breadcrumb = Some(index) < page.headline
        && block.link_share() > 0.4
        && block.text_nodes > 2
        && block.text.matches(['>', '»', '›']).count() >= 2;
    let is_button = block.is_control()
        && block.size < 30
        && relative_score < UNLIKELY
        && *genre != Genre::Reference;
    let is_stock = STOCK_PHRASES
        .into_iter()
        .any(|phrase| block.phrases.has_phrase(phrase))
        && !matches!(
            block_element.tag(),
            "li" | "dt" | "dd" | "td" | "figcaption"
        )
        && relative_score < STOCK_PHRASE_MAX_SCORE
        && (*genre == Genre::Text || *genre == Genre::Thread && posts.around[block.owner] == 0);
    (is_breadcrumb || is_button || is_stock || labels_code(page, index))
        .then_some(Boilerplate::Chrome)
}

/// Whether the block is a language's name or a button above a block of code.
fn labels_code(page: &SegmentedPage, index: usize) -> bool {
    let block = &page.blocks[index];
    let listing = || {
        page.blocks[index + 1..]
            .iter()
            .take(LISTING_REACH)
            .find(|next| next.kind == BlockKind::Code)
    };
    block.size < 20
        && listing().is_some_and(|listing| {
            let language = || code::language(page.tree, listing.owner);
            block.is_control()
                || language().is_some_and(|name| name.eq_ignore_ascii_case(&block.text))
        })
}

/// Marks the links under a heading such as "Related" or "Most read".
pub fn mark_announced_links(analysis: &Analysis, boilerplate: &mut [Option<Boilerplate>]) {
    let Analysis {
        page,
        probabilities,
        genre,
        ..
    } = analysis;
    if !matches!(genre, Genre::Text | Genre::Thread) {
        return;
    }
    let is_link = |index: usize| {
        page.blocks[index].link_share() > 0.7 && probabilities.relative_score(index) < UNLIKELY
    };
    let mut index = 0;
    while let Some(block) = page.blocks.get(index) {
        let mut end = index + 1;
        if block.size < 40
            && block.phrases.has_phrase(StockPhrase::Related)
            && probabilities.relative_score(index) < UNLIKELY
        {
            let leads_on =
                |&next: &usize| is_link(next) || boilerplate[next] == Some(Boilerplate::Related);
            end += (end..page.blocks.len()).take_while(leads_on).count();
            if end > index + 1 {
                boilerplate[index..end].fill(Some(Boilerplate::Related));
            }
        }
        index = end;
    }
}
