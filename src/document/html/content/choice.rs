//! Turns chances into a choice. The model learned from noisy labels, so rules guard what must never be lost.

use super::{
    blocks::{Block, Kind, Person},
    hints::{CLUTTER, Hint, MARGIN, Set},
    outline::{Outline, ratio},
    posts::Posts,
    topic::Topic,
};

/// Raises the bar a little, as the rules below only add.
const CAUTION: f32 = 1.1;
/// A page with no more classes and bare links than this, outside its marked clutter, is a plain one.
const PLAIN_PAGE_MARKS: usize = 20;
/// With less running text than this, a page is about its comments.
const CAPTION_SIZE: f32 = 400.0;

pub struct Choice {
    /// For each node, whether it is shown.
    pub nodes: Vec<bool>,
    pub note: Option<String>,
}

/// `None` if nothing stands out, so the whole page should be shown.
pub fn make(page: &Outline, topic: &Topic, posts: &Posts, chances: &[f32]) -> Option<Choice> {
    let bar = bar(page, chances);
    let kept = chances.iter().map(|&chance| chance >= bar).collect();
    let mut chooser = Chooser { page, chances, kept, clutter: &page.marked(CLUTTER) };
    chooser.drop_chrome();
    chooser.keep_posts(topic, posts);
    chooser.keep_plain_page();
    chooser.keep_flow();
    chooser.keep_code_and_tables(topic);
    chooser.keep_prices();
    chooser.keep_headings(topic);
    chooser.kept.contains(&true).then(|| Choice { nodes: chooser.nodes(), note: chooser.note() })
}

/// The chance from which keeping a block raises the expected F1. The more doubtful the page, the lower it is.
fn bar(page: &Outline, chances: &[f32]) -> f32 {
    let mut blocks: Vec<_> =
        chances.iter().zip(&page.blocks).map(|(&chance, block)| (chance, block.size as f32)).collect();
    blocks.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let content: f32 = blocks.iter().map(|(chance, size)| chance * size).sum();
    let (mut hits, mut kept, mut half_best) = (0.0, 0.0, 0.0_f32);
    for (chance, size) in blocks {
        (hits, kept) = (hits + chance * size, kept + size);
        half_best = half_best.max(hits / (kept + content));
    }
    half_best * CAUTION
}

struct Chooser<'a> {
    page: &'a Outline<'a>,
    chances: &'a [f32],
    kept: Vec<bool>,
    /// For each element, the nearest one around it that is marked as clutter, or 0.
    clutter: &'a [usize],
}

impl Chooser<'_> {
    fn kept_sizes(&self) -> Vec<f32> {
        self.page.totals(|index| f32::from(self.kept[index]) * self.page.blocks[index].size as f32)
    }

    fn set_where(&mut self, keep: bool, test: impl Fn(&Block, f32) -> bool) {
        for ((kept, block), &chance) in self.kept.iter_mut().zip(&self.page.blocks).zip(self.chances) {
            if *kept != keep && test(block, chance) {
                *kept = keep;
            }
        }
    }

    /// What is marked as navigation, a cookie notice or related links goes, unless the model is sure of it.
    fn drop_chrome(&mut self) {
        let (chrome, related) =
            (self.page.marked(Set::of(&[Hint::NavRole, Hint::Consent])), self.page.marked(Set::of(&[Hint::Related])));
        let clutter = self.clutter;
        self.set_where(false, |block, chance| {
            let is_chrome = chrome[block.owner] != 0 || related[block.owner] != 0 && block.link_share() > 0.7;
            is_chrome && chance < 0.9 || clutter[block.owner] != 0 && chance < 0.45
        });
    }

    /// If the posts are what the page is about, all are kept, each with its author.
    fn keep_posts(&mut self, topic: &Topic, posts: &Posts) {
        let (page, clutter) = (self.page, self.clutter);
        let expected = page.totals(|index| self.chances[index] * page.blocks[index].size as f32);
        let size: f32 = posts.bodies.iter().map(|&body| page.elements[body].size as f32).sum();
        let chance = posts.bodies.iter().map(|&body| expected[body]).sum::<f32>() / size.max(1.0);
        let rest = page.totals(|index| {
            let block = &page.blocks[index];
            f32::from(self.kept[index] && posts.around[block.owner] == 0) * block.prose() as f32
        })[0];
        let least = if topic.is_thread() || rest < CAPTION_SIZE && size > 3.0 * rest { 0.15 } else { 0.55 };
        if chance > least {
            self.set_where(true, |block, chance| {
                let body = posts.around[block.owner];
                let is_words = block.link_share() < 0.7 && block.person == Person::Nobody;
                body != 0 && clutter[block.owner] <= body && block.control < block.size && (is_words || chance > 0.1)
            });
            for index in (0..posts.bodies.len()).flat_map(|place| posts.byline(page, place)) {
                self.kept[index] = true;
            }
        }
    }

    /// The model knows busy pages. On a plain one, all that is not marked as clutter is content.
    fn keep_plain_page(&mut self) {
        let (page, clutter) = (self.page, self.clutter);
        let links = page.blocks.iter().filter(|block| block.link_share() > 0.5 && clutter[block.owner] == 0);
        let classes = page.filled.iter().filter(|&&id| clutter[id] == 0 && !page.tree[id].class().is_empty());
        if links.count() + classes.count() <= PLAIN_PAGE_MARKS {
            let banner = page.marked(Set::of(&[Hint::HeaderRole, Hint::Header]));
            self.set_where(true, |block, _| {
                clutter[block.owner] == 0 && (banner[block.owner] == 0 || block.link_share() < 0.5)
            });
        }
    }

    /// A text is not left with holes: a paragraph, list or quote among kept paragraphs stays with them.
    fn keep_flow(&mut self) {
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
            let is_widget = holder.tag() == "div" && !holder.class().is_empty() && block.prose() == 0
                || block.control == block.size;
            let is_nested = matches!(holder.tag(), "li" | "dt" | "dd")
                || page.tree[near].tag() == "blockquote"
                || page.hints[near].has(Hint::Callout);
            let is_in = |flow: usize| is_text(flow) && clutter[block.owner] <= flow;
            !is_widget && (block.link_share() < 0.7 || chance > 0.2) && (is_in(near) || is_nested && is_in(far))
        });
    }

    /// Code and tables stay. So does all the text around them in a manual, where any step may matter.
    fn keep_code_and_tables(&mut self, topic: &Topic) {
        let (page, clutter, sizes) = (self.page, self.clutter, self.kept_sizes());
        let is_body = |&id: &usize| sizes[id] >= 0.9 * sizes[0] && page.elements[id].blocks > 1;
        let body = page.filled.iter().copied().rfind(is_body).unwrap_or(0);
        let apart = page.marked(MARGIN.with(Set::of(&[Hint::Comment, Hint::Share, Hint::Related])));
        let listings = page.blocks.iter().filter(|block| block.kind == Kind::Code && page.contains(body, block.owner));
        let is_manual = !topic.is_thread() && body != 0 && page.share(body) < 0.99 && listings.count() >= 2;
        self.set_where(true, |block, chance| {
            let is_inside = page.contains(body, block.owner) && apart[block.owner] <= body;
            match block.kind {
                Kind::Code => is_inside || apart[block.owner] == 0,
                Kind::Table => is_inside && chance > 0.05 || clutter[block.owner] == 0 && chance > 0.15,
                Kind::Text => {
                    is_manual
                        && is_inside
                        && clutter[block.owner] <= body
                        && block.control < block.size
                        && (chance > 0.2 || block.link_share() < 0.7 && block.size >= 30)
                }
            }
        });
    }

    /// A price stays with the card or the product that it is on.
    fn keep_prices(&mut self) {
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
    fn keep_headings(&mut self, topic: &Topic) {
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

    fn note(&self) -> Option<String> {
        let prose = |is_kept: bool| -> u32 {
            self.page
                .blocks
                .iter()
                .zip(&self.kept)
                .filter(|(_, kept)| **kept == is_kept)
                .map(|(block, _)| block.prose())
                .sum()
        };
        let (kept, lost) = (prose(true), prose(false));
        (lost >= 500 && lost * 2 >= kept).then(|| {
            let percent = 100.0 * ratio(lost, lost + kept);
            format!("About {percent:.0}% of the page's running text was left out as comments or side content. Mode \"full\" gives all of it.")
        })
    }

    /// Text follows its block, a picture follows the text around it, and an element is shown if anything in it is.
    fn nodes(&self) -> Vec<bool> {
        let (page, sizes) = (self.page, self.kept_sizes());
        let mut nodes = vec![false; page.tree.len()];
        for (id, node) in page.tree.nodes().enumerate() {
            let element = &page.elements[id];
            nodes[id] = if element.blocks == 0 { nodes[node.parent] } else { sizes[id] >= 0.7 * element.size as f32 };
        }
        for (block, &kept) in page.blocks.iter().zip(&self.kept) {
            nodes[block.nodes.clone()].fill(kept);
        }
        for id in (1..nodes.len()).rev() {
            nodes[page.tree[id].parent] |= nodes[id];
        }
        nodes
    }
}
