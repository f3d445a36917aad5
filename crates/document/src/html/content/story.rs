//! Tells a page that has a story of its own, with feeds below it, from a page that is about its
//! feed. Below a story a feed is furniture, however long its summaries are.

use std::collections::HashSet;

use foldhash::fast::RandomState;

use super::page::{
    blocks::ContentBlock,
    cues::{CLUTTER, Cue, StockPhrase},
    feeds::Feed,
    segmented::SegmentedPage,
    topic::PageTopic,
};

/// A story has at least this many letters of running text.
const MIN_STORY_SIZE: u32 = 70;
/// A headline has at least this many letters. The name of a section, such as "Sport", has fewer.
const MIN_HEADLINE_SIZE: u32 = 20;
/// How many blocks around the headline are examined for a date.
const DATE_REACH: usize = 6;
/// A run of this many teasers is no set of cards on a landing page.
const MANY_TEASERS: usize = 8;
/// A story that neither a date nor the metadata marks as one has at most this many blocks.
const MAX_BRIEF_BLOCKS: usize = 12;

/// Returns whether each block is in a feed below the page's story, and takes those blocks out of the
/// running. If the model took them for the content, the story is raised to their probability.
pub fn demote_feeds(
    page: &SegmentedPage,
    topic: &PageTopic,
    feeds: &[Feed],
    probabilities: &mut [f32],
) -> Vec<bool> {
    let mut is_furniture = vec![false; page.blocks.len()];
    let Some(story) = Story::find(page, topic, feeds, probabilities) else {
        return is_furniture;
    };
    let below: Vec<_> = feeds.iter().filter(|feed| story.is_above(feed)).collect();
    let Some(first) = below.first().map(|feed| feed.blocks.start) else {
        return is_furniture;
    };
    let mut best_of_feeds = 0.0_f32;
    // A teaser of another shape ends a run, so those that follow are found by their templates.
    let template = |index: usize| page.elements[page.blocks[index].block_element].path;
    let in_feeds = || below.iter().flat_map(|feed| feed.blocks.clone());
    let templates: HashSet<_, RandomState> = in_feeds()
        .map(template)
        .filter(|own| *own != template(story.core))
        .collect();
    for index in in_feeds()
        .chain((first..page.blocks.len()).filter(|&index| templates.contains(&template(index))))
    {
        is_furniture[index] = true;
        best_of_feeds = best_of_feeds.max(std::mem::take(&mut probabilities[index]));
    }
    let factor = (best_of_feeds / probabilities[story.core].max(f32::MIN_POSITIVE)).max(1.0);
    for probability in &mut probabilities[story.headline..first] {
        *probability = (*probability * factor).min(1.0);
    }
    is_furniture
}

struct Story<'a> {
    page: &'a SegmentedPage<'a>,
    headline: usize,
    /// The block of the story that the model is surest of.
    core: usize,
    /// Whether the page's metadata or a date marks it as a story.
    is_marked: bool,
}

impl<'a> Story<'a> {
    fn find(
        page: &'a SegmentedPage,
        topic: &PageTopic,
        feeds: &[Feed],
        probabilities: &[f32],
    ) -> Option<Self> {
        let headline = page
            .headline
            .filter(|_| topic.may_be_story() && !feeds.is_empty())?;
        let clutter = page.marked(CLUTTER);
        let is_in_feed = |index: usize| {
            let next = feeds.partition_point(|feed| feed.blocks.start <= index);
            feeds[..next]
                .last()
                .is_some_and(|feed| feed.blocks.contains(&index))
        };
        let is_open = |index: usize| clutter[page.blocks[index].owner] == 0;
        // What follows a feed with summaries is no story, but a text for search engines.
        let has_summaries = |feed: &&Feed| {
            let prose: u32 = page.blocks[feed.blocks.clone()]
                .iter()
                .map(ContentBlock::prose)
                .sum();
            feed.blocks.start > headline && is_open(feed.blocks.start) && prose > MIN_STORY_SIZE
        };
        let end = feeds
            .iter()
            .find(has_summaries)
            .map_or(page.blocks.len(), |feed| feed.blocks.start);
        let prose = (headline + 1..end).filter(|&index| {
            page.blocks[index].prose() > 0 && is_open(index) && !is_in_feed(index)
        });
        let size: u32 = prose.clone().map(|index| page.blocks[index].prose()).sum();
        let core =
            prose.max_by(|&one, &other| probabilities[one].total_cmp(&probabilities[other]))?;
        let near = page.blocks[headline.saturating_sub(2)..core]
            .iter()
            .take(DATE_REACH + 2);
        let is_marked = topic.is_declared_story()
            || near
                .clone()
                .any(|block| block.size < 150 && has_date(&block.text));
        (size >= MIN_STORY_SIZE && !is_in_feed(headline)).then_some(Self {
            page,
            headline,
            core,
            is_marked,
        })
    }

    fn is_above(&self, feed: &Feed) -> bool {
        let page = self.page;
        let headline = &page.blocks[self.headline];
        let is_headline =
            headline.size >= MIN_HEADLINE_SIZE && 2 * headline.size >= feed.title_size;
        let before = &page.blocks[feed.blocks.start.saturating_sub(1)];
        let is_announced = before.size < 40 && before.phrases.has_phrase(StockPhrase::Related);
        let is_plain_feed = is_announced || feed.teasers >= MANY_TEASERS;
        // A landing page has sections of its own between its headline and its cards.
        let is_brief = || {
            let mut story = page.blocks
                [self.headline + 1..feed.blocks.start - usize::from(is_announced)]
                .iter();
            story.len() <= MAX_BRIEF_BLOCKS
                && story.all(|block| {
                    page.heading_level(block).is_none() || block.prose() == 0 && block.size < 20
                })
        };
        feed.blocks.start > self.core + usize::from(is_announced)
            && feed.is_of_site
            && (self.is_marked && (is_headline || is_plain_feed)
                || is_headline && is_plain_feed && is_brief())
            && (is_announced || !self.holds(feed))
    }

    /// Whether the feed is a part of the story's own text, as a list of ten recipes is.
    fn holds(&self, feed: &Feed) -> bool {
        let page = self.page;
        let core = &page.blocks[self.core];
        let template = |block: &ContentBlock| page.elements[block.block_element].path;
        let mut around = page
            .tree
            .ancestors(page.blocks[feed.blocks.start].nodes.start);
        let is_in_body = around.any(|id| {
            page.cues[id].has(Cue::Prose) && !page.holds_headline(id) && page.share(id) < 0.9
        });
        let mut from_feed_on = page.blocks[feed.blocks.start
            ..page
                .blocks_in(page.levels(core)[1])
                .end
                .max(feed.blocks.start)]
            .iter();
        let goes_on =
            from_feed_on.any(|block| block.prose() > 0 && template(block) == template(core));
        // A headline such as "7 ways to moor" counts the entries.
        let mut numbers = page.blocks[self.headline]
            .text
            .split(|c: char| !c.is_ascii_digit());
        is_in_body || goes_on || numbers.any(|number| number.parse() == Ok(feed.teasers))
    }
}

/// Whether a text has a year with another number beside it.
fn has_date(text: &str) -> bool {
    let numbers: Vec<_> = text
        .split(|c: char| !c.is_ascii_digit())
        .filter(|number| !number.is_empty())
        .collect();
    let is_year =
        |number: &&str| number.len() == 4 && (number.starts_with("19") || number.starts_with("20"));
    numbers.iter().any(is_year) && numbers.iter().any(|number| number.len() <= 2)
}
