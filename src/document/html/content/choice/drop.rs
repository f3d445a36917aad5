//! The rules that leave out a block that the model would keep.

use std::collections::HashSet;

use super::Chooser;
use crate::document::html::{
    code,
    content::{
        blocks::Kind,
        hints::{Hint, Set},
        topic::Topic,
    },
};

/// From this chance on, the model knows better than a rule.
const SURE: f32 = 0.9;
/// A story has at least this much running text, and a teaser less than that much.
const STORY_SIZE: u32 = 1000;
const TEASER_SIZE: u32 = 500;

impl Chooser<'_> {
    /// What is marked as navigation, a cookie notice or related links goes, unless the model is sure of it.
    pub(super) fn drop_chrome(&mut self) {
        let (chrome, related) =
            (self.page.marked(Set::of(&[Hint::NavRole, Hint::Consent])), self.page.marked(Set::of(&[Hint::Related])));
        let clutter = self.clutter;
        self.set_where(false, |block, chance| {
            let is_chrome = chrome[block.owner] != 0 || related[block.owner] != 0 && block.link_share() > 0.7;
            is_chrome && chance < SURE || clutter[block.owner] != 0 && chance < 0.45
        });
    }

    /// After an article's story, a run of cards with linked headlines leads to other stories.
    pub(super) fn drop_teasers(&mut self, topic: &Topic) {
        let page = self.page;
        let Some(headline) = page.headline.filter(|_| topic.is_article() && !topic.is_thread()) else { return };
        let mut told = vec![0; page.tree.len()];
        let story_end = (headline..page.blocks.len()).filter(|&index| self.kept[index]).find_map(|index| {
            let (block, flow) = (&page.blocks[index], page.levels(&page.blocks[index])[0]);
            told[flow] += block.prose();
            (told[flow] >= STORY_SIZE).then_some(page.tree[flow].end)
        });
        let Some(story_end) = story_end else { return };
        let cards: HashSet<_> = page
            .blocks
            .iter()
            .filter(|block| page.heading_level(block).is_some() && block.linked == block.size)
            .filter_map(|block| page.levels(block).into_iter().find(|&id| page.elements[id].prose > 0))
            .filter(|&id| id >= story_end && page.elements[id].prose < TEASER_SIZE)
            .collect();
        if cards.len() >= 3 {
            let card = page.nearest(|id| cards.contains(&id));
            self.set_where(false, |block, chance| card[block.owner] != 0 && chance < SURE);
        }
    }

    /// Breadcrumbs that no class names, and the label and the buttons above a listing.
    pub(super) fn drop_furniture(&mut self) {
        let page = self.page;
        let texts = page.blocks.iter().enumerate().filter(|(_, block)| block.kind == Kind::Text);
        for (index, block) in texts.take_while(|_| !page.tree.budget.is_spent()) {
            let is_trail = Some(index) < page.headline
                && block.size < 200
                && block.link_share() > 0.4
                && block.pieces > 2
                && block.text.matches(['>', '»', '›']).count() >= 2;
            let listing = page.blocks[index + 1..].iter().take(2).find(|next| next.kind == Kind::Code);
            let is_label = block.size < 20
                && page.heading_level(block).is_none()
                && listing.is_some_and(|listing| {
                    block.is_control()
                        || code::language(page.tree, listing.owner)
                            .is_some_and(|name| name.eq_ignore_ascii_case(&block.text))
                });
            self.kept[index] &= !(is_trail || is_label);
        }
    }
}
