//! Single blocks that are furniture by their own words: a breadcrumb, a button, a stock phrase.

use super::{Furniture, UNLIKELY};
use crate::html::{
    code,
    content::{blocks::Kind, genre::Genre, hints::Phrase, outline::Outline, reading::Reading},
};

const STOCK_PHRASES: [Phrase; 5] = [
    Phrase::Legal,
    Phrase::Account,
    Phrase::Appeal,
    Phrase::Onward,
    Phrase::Discussion,
];
/// The standing below which a stock phrase is believed.
const STOCK_STANDING: f32 = 0.4;
const LINE_SIZE: u32 = 200;
/// How many blocks after a label its listing may come.
const LISTING_REACH: usize = 2;

pub fn judge(reading: &Reading, index: usize) -> Option<Furniture> {
    let Reading {
        page,
        chances,
        genre,
        posts,
        ..
    } = reading;
    let block = &page.blocks[index];
    let standing = chances.standing(index);
    let holder = &page.tree[block.holder];
    if block.kind != Kind::Text || holder.heading_level().is_some() || block.size >= LINE_SIZE {
        return None;
    }
    let is_trail = Some(index) < page.headline
        && block.link_share() > 0.4
        && block.pieces > 2
        && block.text.matches(['>', '»', '›']).count() >= 2;
    let is_button =
        block.is_control() && block.size < 30 && standing < UNLIKELY && *genre != Genre::Reference;
    let is_stock = STOCK_PHRASES
        .into_iter()
        .any(|phrase| block.phrases.says(phrase))
        && !matches!(holder.tag(), "li" | "dt" | "dd" | "td" | "figcaption")
        && standing < STOCK_STANDING
        && (*genre == Genre::Text || *genre == Genre::Thread && posts.around[block.owner] == 0);
    (is_trail || is_button || is_stock || labels_code(page, index)).then_some(Furniture::Chrome)
}

/// The language's name and the buttons above a block of code.
fn labels_code(page: &Outline, index: usize) -> bool {
    let block = &page.blocks[index];
    let listing = || {
        page.blocks[index + 1..]
            .iter()
            .take(LISTING_REACH)
            .find(|next| next.kind == Kind::Code)
    };
    block.size < 20
        && listing().is_some_and(|listing| {
            let language = || code::language(page.tree, listing.owner);
            block.is_control()
                || language().is_some_and(|name| name.eq_ignore_ascii_case(&block.text))
        })
}

/// Links under a heading such as "Related" or "Most read".
pub fn mark_announced_links(reading: &Reading, furniture: &mut [Option<Furniture>]) {
    let Reading {
        page,
        chances,
        genre,
        ..
    } = reading;
    if !matches!(genre, Genre::Text | Genre::Thread) {
        return;
    }
    let is_link =
        |index: usize| page.blocks[index].link_share() > 0.7 && chances.standing(index) < UNLIKELY;
    let mut index = 0;
    while let Some(block) = page.blocks.get(index) {
        let mut end = index + 1;
        if block.size < 40
            && block.phrases.says(Phrase::Onward)
            && chances.standing(index) < UNLIKELY
        {
            let leads_on =
                |&next: &usize| is_link(next) || furniture[next] == Some(Furniture::Onward);
            end += (end..page.blocks.len()).take_while(leads_on).count();
            if end > index + 1 {
                furniture[index..end].fill(Some(Furniture::Onward));
            }
        }
        index = end;
    }
}
