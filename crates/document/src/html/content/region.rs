//! Finds the one stretch of a page that holds its content.

use std::{collections::HashSet, iter::once, ops::Range};

use super::{
    analysis::Analysis,
    boilerplate::Boilerplate,
    genre::Genre,
    page::{
        blocks::{BlockKind, ContentBlock},
        cues::{Cue, CueSet},
    },
};
use crate::html::dom::tree::is_flow;

/// A page is plain if it has at most this many classes and bare links outside its boilerplate.
const PLAIN_PAGE_MARKS: usize = 20;
/// The body of a text holds this share of the likely content. The next constant is the share for a
/// manual.
const BODY_SHARE: f32 = 0.8;
const MANUAL_BODY_SHARE: f32 = 0.98;
/// A table outside the text is content only above this relative score, or above the next constant's
/// share of the page, since a calendar is a table too.
const TABLE_MIN_SCORE: f32 = 0.2;
const TABLE_SHARE: f32 = 0.25;
/// The region takes in up to this many letters of clutter to reach the headline.
const HEADLINE_WORTH: f32 = 100.0;

/// Returns the blocks of the region, or `None` if no stretch stands out.
pub fn find(analysis: &Analysis, boilerplate: &[Option<Boilerplate>]) -> Option<Range<usize>> {
    let Analysis {
        page,
        probabilities,
        ..
    } = analysis;
    let gain = |index: usize| {
        if boilerplate[index].is_some() {
            0.0
        } else {
            probabilities.gain(index)
        }
    };
    let mut region = Region {
        analysis,
        boilerplate,
        blocks: best_stretch((0..page.blocks.len()).map(gain))?,
    };
    match &analysis.genre {
        Genre::Thread => region.cover_posts(),
        Genre::List(list) => region.cover(list.clone()),
        Genre::Reference | Genre::Text => {}
    }
    if analysis.genre == Genre::Reference {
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

/// Finds the run of values with the greatest sum, if any sum is above zero.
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

/// A range of blocks that starts as the stretch with the greatest gain, and only ever grows.
struct Region<'a> {
    analysis: &'a Analysis<'a>,
    boilerplate: &'a [Option<Boilerplate>],
    blocks: Range<usize>,
}

impl Region<'_> {
    fn cover(&mut self, blocks: Range<usize>) {
        if !blocks.is_empty() {
            self.blocks = self.blocks.start.min(blocks.start)..self.blocks.end.max(blocks.end);
        }
    }

    fn cover_posts(&mut self) {
        let Analysis { page, posts, .. } = self.analysis;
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

    /// Finds the innermost element that holds this share of the likely content.
    fn body(&self, share: f32) -> usize {
        let Analysis {
            page,
            probabilities,
            ..
        } = self.analysis;
        let content = page.totals(|index| {
            let is_likely = self.blocks.contains(&index) || probabilities.gain(index) > 0.0;
            let is_counted = is_likely && self.boilerplate[index].is_none();
            f32::from(is_counted)
                * probabilities.relative_score(index)
                * page.blocks[index].size as f32
        });
        let holds_text =
            |&id: &usize| content[id] >= share * content[0] && page.elements[id].blocks > 1;
        page.text_elements
            .iter()
            .copied()
            .rfind(holds_text)
            .unwrap_or(0)
    }

    /// Finds the nearest `<main>` or `<article>`, from an element outwards.
    fn landmark_around(&self, id: usize) -> Option<usize> {
        let page = &self.analysis.page;
        let is_landmark = |&outer: &usize| {
            page.cues[outer].intersects(CueSet::of(&[Cue::MainRole, Cue::ArticleRole]))
        };
        once(id).chain(page.tree.ancestors(id)).find(is_landmark)
    }

    /// Grows over the whole element that holds a manual's text, and back to its title, after which
    /// a synopsis or the contents may stand.
    fn cover_manual(&mut self) {
        let page = &self.analysis.page;
        for &index in self
            .analysis
            .operations
            .iter()
            .filter(|&&index| self.boilerplate[index].is_none())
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
        if around().any(|id| page.cues[id].has(Cue::MainRole)) {
            return;
        }
        let is_title = |block: &ContentBlock| {
            page.heading_level(block).is_some() || page.cues[block.block_element].has(Cue::Title)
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

    /// Grows to the ends of a text, so that a last list of links or a short closing section is not
    /// cut off.
    fn cover_text(&mut self) {
        let page = &self.analysis.page;
        let body = self.body(BODY_SHARE);
        let at_ends =
            [self.blocks.start, self.blocks.end - 1].map(|end| page.levels(&page.blocks[end])[0]);
        if page.cues[body].intersects(CueSet::of(&[Cue::ArticleRole, Cue::Prose])) {
            self.cover(page.blocks_in(body));
        }
        for parent in once(body).chain(at_ends).chain(self.landmark_around(body)) {
            self.cover_flow(parent);
        }
    }

    /// Grows over the paragraphs, lists and headings that are the element's own children, as far as
    /// the next box.
    fn cover_flow(&mut self, parent: usize) {
        let page = &self.analysis.page;
        let children = page
            .tree
            .children(parent)
            .map(|child| (child, page.blocks_in(child)));
        let parts: Vec<_> = children.filter(|(_, blocks)| !blocks.is_empty()).collect();
        let Range { start, end } = self.blocks;
        let is_text = |child: usize| {
            let node = &page.tree[child];
            let is_styled = !node.class().is_empty() && node.tag() == "section";
            is_flow(node) && !is_styled
                || page.cues[child].intersects(CueSet::of(&[Cue::Callout, Cue::Notice]))
        };
        let goes_on = |(child, blocks): &&(usize, Range<usize>)| {
            let is_begun = blocks.start < end && blocks.end > start;
            is_text(*child)
                || is_begun
                || self.boilerplate[blocks.clone()].iter().all(Option::is_some)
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
        let Analysis {
            page,
            probabilities,
            ..
        } = self.analysis;
        for (index, block) in page
            .blocks
            .iter()
            .enumerate()
            .filter(|&(index, _)| self.boilerplate[index].is_none())
        {
            let is_data = || {
                probabilities.relative_score(index) > TABLE_MIN_SCORE
                    || page.share(block.owner) > TABLE_SHARE
            };
            if block.kind == BlockKind::Code || block.kind == BlockKind::Table && is_data() {
                self.cover(index..index + 1);
            }
        }
    }

    /// Grows over the other tabs of any tab that is in the region.
    fn cover_tabs(&mut self) {
        let page = &self.analysis.page;
        let is_covered = |&&panel: &&usize| {
            page.blocks_in(panel)
                .any(|index| self.blocks.contains(&index) && self.boilerplate[index].is_none())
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

    /// Grows over the headline, and over the headings right above the first block.
    fn cover_headings(&mut self) {
        let Analysis {
            page,
            probabilities,
            topic,
            ..
        } = self.analysis;
        let is_heading = |&index: &usize| {
            page.heading_level(&page.blocks[index]).is_some() && self.boilerplate[index].is_none()
        };
        if let Some(first) = (0..self.blocks.start).rev().take_while(is_heading).last() {
            self.cover(first..first + 1);
        }
        if let Some(headline) = page
            .headline
            .filter(|&headline| headline < self.blocks.start)
        {
            let is_title = probabilities.relative_score(headline) > 0.2
                || topic.title_share(&page.blocks[headline].text) > 0.3;
            let between =
                (headline..self.blocks.start).filter(|&index| self.boilerplate[index].is_none());
            let cost: f32 = -between.map(|index| probabilities.gain(index)).sum::<f32>();
            if is_title && cost < HEADLINE_WORTH {
                self.cover(headline..headline + 1);
            }
        }
    }

    /// Whether the page has so little markup that all but its boilerplate is content. The model is
    /// reliable only on busy pages.
    fn is_page_plain(&self) -> bool {
        let page = &self.analysis.page;
        let open = page.totals(|index| self.boilerplate[index].is_none().into());
        let links = (0..page.blocks.len()).filter(|&index| {
            self.boilerplate[index].is_none() && page.blocks[index].link_share() > 0.5
        });
        let classes = page
            .text_elements
            .iter()
            .filter(|&&id| open[id] > 0.0 && !page.tree[id].class().is_empty());
        !page.elements[0].holds_main && links.count() + classes.count() <= PLAIN_PAGE_MARKS
    }
}
