//! Finds the one stretch of a page that holds its content.

use std::{collections::HashSet, iter::once, ops::Range};

use super::{
    blocks::{Block, Kind},
    furniture::{self, Furniture},
    genre::Genre,
    hints::{Hint, Set},
    reading::Reading,
};

/// A page with no more classes and bare links than this, outside its furniture, is a plain one.
const PLAIN_PAGE_MARKS: usize = 20;
/// The share of the likely content that the body of a text holds, and that of a manual.
const BODY_SHARE: f32 = 0.8;
const MANUAL_BODY_SHARE: f32 = 0.98;
/// A table outside the text is content from this standing on, or this share of the page. A calendar
/// is a table too.
const TABLE_STANDING: f32 = 0.2;
const TABLE_SHARE: f32 = 0.25;
/// How many letters of clutter the headline is worth.
const HEADLINE_WORTH: f32 = 100.0;

/// The blocks of the region. `None` if nothing stands out.
pub fn find(reading: &Reading, furniture: &[Option<Furniture>]) -> Option<Range<usize>> {
    let Reading { page, chances, .. } = reading;
    let gain = |index: usize| {
        if furniture[index].is_some() {
            0.0
        } else {
            chances.gain(index)
        }
    };
    let mut region = Region {
        reading,
        furniture,
        blocks: best_stretch((0..page.blocks.len()).map(gain))?,
    };
    match &reading.genre {
        Genre::Thread => region.cover_posts(),
        Genre::List(list) => region.cover(list.clone()),
        Genre::Reference | Genre::Text => {}
    }
    if reading.genre == Genre::Reference {
        region.cover_manual();
    } else {
        region.cover_text();
    }
    region.cover_code_and_tables();
    region.cover_tabs();
    region.cover_headings();
    if region.is_page_plain() {
        region.cover(0..page.blocks.len());
    }
    Some(region.blocks)
}

/// The run of values with the greatest sum, if any is above zero.
fn best_stretch(gains: impl Iterator<Item = f32>) -> Option<Range<usize>> {
    let mut best = None;
    let mut best_sum = 0.0;
    let mut start = 0;
    let mut sum = 0.0;
    for (index, gain) in gains.enumerate() {
        if sum <= 0.0 {
            start = index;
            sum = 0.0;
        }
        sum += gain;
        if sum > best_sum {
            best = Some(start..index + 1);
            best_sum = sum;
        }
    }
    best
}

/// It starts as the stretch that the forests like best, and only ever grows.
struct Region<'a> {
    reading: &'a Reading<'a>,
    furniture: &'a [Option<Furniture>],
    blocks: Range<usize>,
}

impl Region<'_> {
    fn cover(&mut self, blocks: Range<usize>) {
        if !blocks.is_empty() {
            self.blocks = self.blocks.start.min(blocks.start)..self.blocks.end.max(blocks.end);
        }
    }

    fn cover_posts(&mut self) {
        let Reading { page, posts, .. } = self.reading;
        for (place, &body) in posts.bodies.iter().enumerate() {
            self.cover(page.blocks_in(body));
            if place == 0 || place + 1 == posts.bodies.len() {
                posts
                    .byline(page, place)
                    .into_iter()
                    .for_each(|index| self.cover(index..index + 1));
            }
        }
    }

    /// The innermost element that holds this share of what is likely to be content.
    fn body(&self, share: f32) -> usize {
        let Reading { page, chances, .. } = self.reading;
        let content = page.totals(|index| {
            let is_likely = self.blocks.contains(&index) || chances.gain(index) > 0.0;
            let is_counted = is_likely && self.furniture[index].is_none();
            f32::from(is_counted) * chances.standing(index) * page.blocks[index].size as f32
        });
        let holds_text =
            |&id: &usize| content[id] >= share * content[0] && page.elements[id].blocks > 1;
        page.filled.iter().copied().rfind(holds_text).unwrap_or(0)
    }

    /// The nearest `<main>` or `<article>`, from an element outwards.
    fn landmark_around(&self, id: usize) -> Option<usize> {
        let page = &self.reading.page;
        let is_landmark =
            |&outer: &usize| page.hints[outer].meets(Set::of(&[Hint::MainRole, Hint::ArticleRole]));
        once(id).chain(page.tree.ancestors(id)).find(is_landmark)
    }

    /// All of the element that holds a manual's text, and all from its title on: a synopsis, or the
    /// contents.
    fn cover_manual(&mut self) {
        let page = &self.reading.page;
        for &index in self
            .reading
            .operations
            .iter()
            .filter(|&&index| self.furniture[index].is_none())
        {
            let item = page.elements[page.blocks[index].owner].item;
            self.cover(if item == 0 {
                index..page.blocks.len().min(index + 2)
            } else {
                page.blocks_in(item)
            });
        }
        let body = self.body(MANUAL_BODY_SHARE);
        self.cover(page.blocks_in(self.landmark_around(body).unwrap_or(body)));
        let around = || once(body).chain(page.tree.ancestors(body));
        if around().any(|id| page.hints[id].has(Hint::MainRole)) {
            return;
        }
        let is_title = |block: &Block| {
            page.heading_level(block).is_some() || page.hints[block.holder].has(Hint::Title)
        };
        let title = page
            .headline
            .filter(|&headline| is_title(&page.blocks[headline]));
        if let Some((title, titled)) = title.zip(around().find(|&id| page.holds_headline(id))) {
            let is_chapter = page.share(titled) < 1.0 && page.tree[titled].tag() != "body";
            self.cover(
                title..if is_chapter {
                    page.blocks_in(titled).end
                } else {
                    title + 1
                },
            );
        }
    }

    /// A text is not cut where its author went on: at a last list of links, say, or a short closing
    /// section.
    fn cover_text(&mut self) {
        let page = &self.reading.page;
        let body = self.body(BODY_SHARE);
        let at_ends =
            [self.blocks.start, self.blocks.end - 1].map(|end| page.levels(&page.blocks[end])[0]);
        if page.hints[body].meets(Set::of(&[Hint::ArticleRole, Hint::Prose])) {
            self.cover(page.blocks_in(body));
        }
        for parent in once(body).chain(at_ends).chain(self.landmark_around(body)) {
            self.cover_flow(parent);
        }
    }

    /// Grows over the paragraphs, lists and headings that are the element's own children, as far as
    /// the next box.
    fn cover_flow(&mut self, parent: usize) {
        let page = &self.reading.page;
        let children = page
            .tree
            .children(parent)
            .map(|child| (child, page.blocks_in(child)));
        let parts: Vec<_> = children.filter(|(_, blocks)| !blocks.is_empty()).collect();
        let Range { start, end } = self.blocks;
        let is_text = |child: usize| {
            let node = &page.tree[child];
            let is_styled = !node.class().is_empty() && node.tag() == "section";
            furniture::is_flow(node) && !is_styled
                || page.hints[child].meets(Set::of(&[Hint::Callout, Hint::Notice]))
        };
        let goes_on = |(child, blocks): &&(usize, Range<usize>)| {
            let is_begun = blocks.start < end && blocks.end > start;
            is_text(*child)
                || is_begun
                || self.furniture[blocks.clone()].iter().all(Option::is_some)
        };
        let before = parts
            .iter()
            .rev()
            .skip_while(|(_, blocks)| blocks.start >= start)
            .take_while(goes_on);
        let after = parts
            .iter()
            .skip_while(|(_, blocks)| blocks.end <= end)
            .take_while(goes_on);
        let reached: Vec<_> = before
            .chain(after)
            .filter(|(child, _)| is_text(*child))
            .collect();
        for (_, blocks) in reached {
            self.cover(blocks.clone());
        }
    }

    fn cover_code_and_tables(&mut self) {
        let Reading { page, chances, .. } = self.reading;
        for (index, block) in page
            .blocks
            .iter()
            .enumerate()
            .filter(|&(index, _)| self.furniture[index].is_none())
        {
            let is_data = || {
                chances.standing(index) > TABLE_STANDING || page.share(block.owner) > TABLE_SHARE
            };
            if block.kind == Kind::Code || block.kind == Kind::Table && is_data() {
                self.cover(index..index + 1);
            }
        }
    }

    /// The other tabs of one that is covered.
    fn cover_tabs(&mut self) {
        let page = &self.reading.page;
        let is_covered = |&&panel: &&usize| {
            page.blocks_in(panel)
                .any(|index| self.blocks.contains(&index) && self.furniture[index].is_none())
        };
        let strips: HashSet<_> = page
            .panels
            .iter()
            .filter(is_covered)
            .map(|&panel| page.tree[panel].parent)
            .collect();
        for &panel in page
            .panels
            .iter()
            .filter(|&&panel| strips.contains(&page.tree[panel].parent))
        {
            self.cover(page.blocks_in(panel));
        }
    }

    /// The headline, and the headings right above the first block.
    fn cover_headings(&mut self) {
        let Reading {
            page,
            chances,
            topic,
            ..
        } = self.reading;
        let is_heading = |&index: &usize| {
            page.heading_level(&page.blocks[index]).is_some() && self.furniture[index].is_none()
        };
        if let Some(first) = (0..self.blocks.start).rev().take_while(is_heading).last() {
            self.cover(first..first + 1);
        }
        if let Some(headline) = page
            .headline
            .filter(|&headline| headline < self.blocks.start)
        {
            let is_title = chances.standing(headline) > 0.2
                || topic.title_share(&page.blocks[headline].text) > 0.3;
            let between =
                (headline..self.blocks.start).filter(|&index| self.furniture[index].is_none());
            let cost: f32 = -between.map(|index| chances.gain(index)).sum::<f32>();
            if is_title && cost < HEADLINE_WORTH {
                self.cover(headline..headline + 1);
            }
        }
    }

    /// The forests know busy pages. On a plain one, all that is not furniture is content.
    fn is_page_plain(&self) -> bool {
        let page = &self.reading.page;
        let open = page.totals(|index| self.furniture[index].is_none().into());
        let links = (0..page.blocks.len()).filter(|&index| {
            self.furniture[index].is_none() && page.blocks[index].link_share() > 0.5
        });
        let classes = page
            .filled
            .iter()
            .filter(|&&id| open[id] > 0.0 && !page.tree[id].class().is_empty());
        !page.elements[0].holds_main && links.count() + classes.count() <= PLAIN_PAGE_MARKS
    }
}
