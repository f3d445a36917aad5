//! The rules that keep a block, whatever its chance.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::Chooser;
use crate::document::html::content::{
    blocks::{Block, Kind, Person},
    hints::{CLUTTER, Hint, MARGIN, Phrase, Set},
    posts::Posts,
    topic::Topic,
};

/// A page with no more classes and bare links than this, outside its marked clutter, is a plain one.
const PLAIN_PAGE_MARKS: usize = 20;
/// With less running text than this, a page is about its comments.
const CAPTION_SIZE: f32 = 400.0;
/// Less text than this may be a mere introduction to a listing.
const INTRODUCTION_SIZE: f32 = 1500.0;

impl Chooser<'_> {
    /// If most of what one template wrote is kept, so is the rest: a thread must not lose every third post.
    pub(super) fn keep_look_alikes(&mut self) {
        let (page, clutter) = (self.page, self.clutter);
        let mut by_path: HashMap<u64, [u32; 2], RandomState> = HashMap::default();
        for (block, &kept) in page.blocks.iter().zip(&self.kept) {
            by_path.entry(page.elements[block.holder].path).or_default()[usize::from(kept)] += block.prose();
        }
        self.set_where(true, |block, chance| {
            let [left, kept] = by_path[&page.elements[block.holder].path];
            kept > 2 * left && chance > 0.3 && block.link_share() < 0.5 && clutter[block.owner] == 0
        });
    }

    /// If the posts are what the page is about, all are kept, each with its author.
    pub(super) fn keep_posts(&mut self, topic: &Topic, posts: &Posts) {
        let (page, clutter) = (self.page, self.clutter);
        let expected = page.totals(|index| self.chances[index] * page.blocks[index].size as f32);
        let size: f32 = posts.bodies.iter().map(|&body| page.elements[body].size as f32).sum();
        let chance = posts.bodies.iter().map(|&body| expected[body]).sum::<f32>() / size.max(1.0);
        let rest = self.prose_where(|block, is_kept| is_kept && posts.around[block.owner] == 0) as f32;
        let least = if topic.is_thread() || rest < CAPTION_SIZE && size > 3.0 * rest { 0.15 } else { 0.55 };
        if chance > least {
            self.set_where(true, |block, chance| {
                let body = posts.around[block.owner];
                let is_words = block.link_share() < 0.7 && block.person == Person::Nobody;
                body != 0 && clutter[block.owner] <= body && !block.is_control() && (is_words || chance > 0.1)
            });
            for index in (0..posts.bodies.len()).flat_map(|place| posts.byline(page, place)) {
                self.kept[index] = true;
            }
        }
    }

    /// The model knows busy pages. On a plain one, all that is not marked as clutter is content.
    pub(super) fn keep_plain_page(&mut self) {
        let (page, clutter) = (self.page, self.clutter);
        let links = page.blocks.iter().filter(|block| block.link_share() > 0.5 && clutter[block.owner] == 0);
        let classes = page.filled.iter().filter(|&&id| clutter[id] == 0 && !page.tree[id].class().is_empty());
        if links.count() + classes.count() <= PLAIN_PAGE_MARKS {
            let banner = page.marked(Set::of(&[Hint::HeaderRole, Hint::Header]));
            self.set_where(true, |block, chance| {
                let is_tool = block.size < 20
                    && block.phrases.says(Phrase::Appeal)
                    && page.heading_level(block).is_none()
                    && chance < 0.1;
                clutter[block.owner] == 0 && (banner[block.owner] == 0 || block.link_share() < 0.5) && !is_tool
            });
        }
    }

    /// The model takes links for menus. Below a short introduction in `main`, they are what the page offers.
    pub(super) fn keep_listing(&mut self, topic: &Topic) {
        let (page, clutter) = (self.page, self.clutter);
        let is_text = topic.is_article() || topic.is_thread() || topic.is_manual();
        let Some(headline) = page.headline.filter(|_| !is_text) else { return };
        let (main, start) = (page.nearest(|id| page.hints[id].has(Hint::MainRole)), page.blocks[headline].nodes.start);
        let is_listed = |block: &Block| {
            block.nodes.start > start && main[block.owner] != 0 && clutter[block.owner] == 0 && !block.is_control()
        };
        let listed: u32 = page.blocks.iter().filter(|block| is_listed(block)).map(|block| block.size).sum();
        if self.kept_sizes()[0] < INTRODUCTION_SIZE.min(listed as f32 / 1.5) {
            self.set_where(true, |block, _| is_listed(block));
        }
    }

    /// A text is not left with holes: a paragraph, list or quote among kept paragraphs stays with them.
    pub(super) fn keep_flow(&mut self) {
        let (page, clutter, sizes) = (self.page, self.clutter, self.kept_sizes());
        let mut paragraphs = vec![0; page.tree.len()];
        for (block, _) in page.blocks.iter().zip(&self.kept).filter(|(_, kept)| **kept) {
            paragraphs[page.levels(block)[0]] += block.prose();
        }
        let is_text = |flow: usize| {
            paragraphs[flow] as f32 > 0.3 * sizes[flow] && sizes[flow] > 0.5 * page.elements[flow].size as f32
        };
        self.set_where(true, |block, chance| {
            let (holder, [near, far, ..]) = (&page.tree[block.holder], page.levels(block));
            let is_widget =
                holder.tag() == "div" && !holder.class().is_empty() && block.prose() == 0 || block.is_control();
            let is_nested = matches!(holder.tag(), "li" | "dt" | "dd")
                || page.tree[near].tag() == "blockquote"
                || page.hints[near].has(Hint::Callout);
            let is_in = |flow: usize| is_text(flow) && clutter[block.owner] <= flow;
            !is_widget && (block.link_share() < 0.7 || chance > 0.2) && (is_in(near) || is_nested && is_in(far))
        });
    }

    /// Code and tables stay. So does all the text around them in a manual, where any step may matter.
    pub(super) fn keep_code_and_tables(&mut self, topic: &Topic) {
        let (page, clutter, sizes) = (self.page, self.clutter, self.kept_sizes());
        let is_body = |&id: &usize| sizes[id] >= 0.9 * sizes[0] && page.elements[id].blocks > 1;
        let body = page.filled.iter().copied().rfind(is_body).unwrap_or(0);
        let apart = page.marked(MARGIN.with(Set::of(&[Hint::Comment, Hint::Share, Hint::Related])));
        let listings = page.blocks.iter().filter(|block| block.kind == Kind::Code && page.contains(body, block.owner));
        let is_manual =
            !topic.is_thread() && body != 0 && page.share(body) < 0.99 && (topic.is_manual() || listings.count() >= 2);
        self.set_where(true, |block, chance| {
            let is_inside = page.contains(body, block.owner) && apart[block.owner] <= body;
            match block.kind {
                Kind::Code => is_inside || apart[block.owner] == 0,
                Kind::Table => chance > 0.05 && (is_inside || clutter[block.owner] == 0),
                Kind::Text => {
                    is_manual
                        && is_inside
                        && clutter[block.owner] <= body
                        && !block.is_control()
                        && (chance > 0.2 || block.link_share() < 0.7 && block.size >= 30)
                }
            }
        });
    }

    /// A chapter's first page in a manual is little more than its table of contents.
    pub(super) fn keep_contents(&mut self, topic: &Topic) {
        let page = self.page;
        if topic.is_manual() && (self.prose_where(|_, is_kept| is_kept) as f32) < 2.0 * CAPTION_SIZE {
            let contents = Set::of(&[Hint::Contents]);
            let (listed, apart) = (page.marked(contents), page.marked(CLUTTER.without(contents)));
            self.set_where(true, |block, _| listed[block.owner] != 0 && apart[block.owner] == 0 && block.linked > 0);
        }
    }

    /// The sentence that the page's description quotes says what it is about.
    pub(super) fn keep_summary(&mut self, topic: &Topic) {
        self.set_where(true, |block, chance| chance > 0.3 && topic.is_quoted(&block.text));
    }

    /// A card that is one link stays whole if most of it does: its text means little without its name.
    pub(super) fn keep_cards(&mut self) {
        let (page, clutter, sizes) = (self.page, self.clutter, self.kept_sizes());
        let cards = page.nearest(|id| page.tree[id].tag() == "a" && page.elements[id].blocks > 1);
        self.set_where(true, |block, _| {
            let card = cards[block.owner];
            card != 0
                && sizes[card] > 0.5 * page.elements[card].size as f32
                && clutter[block.owner] <= card
                && !block.is_control()
        });
    }

    /// A price stays with the card or the product that it is on.
    pub(super) fn keep_prices(&mut self) {
        let (page, clutter, sizes) = (self.page, self.clutter, self.kept_sizes());
        self.set_where(true, |block, _| {
            let is_price = block.size <= 30
                && block.text.contains(['$', '€', '£', '¥', '￥', '₹'])
                && block.text.contains(|c: char| c.is_ascii_digit());
            let is_kept = |&around: &usize| {
                sizes[around] > 0.5 * page.elements[around].size as f32 && clutter[block.owner] <= around
            };
            is_price && page.levels(block)[..2].iter().any(is_kept)
        });
    }

    /// The headline stays, and so does a heading whose text does.
    pub(super) fn keep_headings(&mut self, topic: &Topic) {
        let page = self.page;
        for (index, block) in
            page.blocks.iter().enumerate().rev().filter(|(_, block)| page.heading_level(block).is_some())
        {
            let next = page.blocks.get(index + 1).filter(|_| self.kept[index + 1]);
            let is_titled = self.chances[index] > 0.1 || topic.title_share(&block.text) > 0.3;
            self.kept[index] |= next.is_some_and(|next| self.clutter[block.owner] == self.clutter[next.owner])
                || Some(index) == page.headline && is_titled;
        }
    }
}
