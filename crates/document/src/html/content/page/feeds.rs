//! Finds the feeds of a page: runs of teasers, each of which starts with a link to another story.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use foldhash::fast::RandomState;

use super::{
    blocks::{BlockKind, ContentBlock},
    segmented::SegmentedPage,
    topic::PageTopic,
};

const MIN_TEASERS: usize = 4;
/// The title of a story has at least this many letters.
const MIN_TITLE_SIZE: u32 = 20;
/// A teaser has at most this many blocks, and this many letters.
const MAX_TEASER_BLOCKS: usize = 12;
const MAX_TEASER_SIZE: u32 = 1200;
/// How many ancestors of a title's first text are examined for its link.
const LINK_REACH: usize = 5;

pub struct Feed {
    pub blocks: Range<usize>,
    pub teasers: usize,
    /// The mean size of the titles.
    pub title_size: u32,
    /// Whether most titles lead to other pages of the same site.
    pub is_of_site: bool,
}

struct Title<'a> {
    block: usize,
    size: u32,
    href: &'a str,
}

/// Returns the feeds in order. They do not overlap.
pub fn find(page: &SegmentedPage, topic: &PageTopic) -> Vec<Feed> {
    let mut by_template: HashMap<u64, Vec<Title>, RandomState> = HashMap::default();
    for (index, block) in page.blocks.iter().enumerate() {
        if let Some(title) = title_in(page, index) {
            let template = page.elements[block.block_element].path;
            by_template.entry(template).or_default().push(title);
        }
    }
    let offset = |title: &Title| page.offset(&page.blocks[title.block]);
    let is_next = |one: &Title, next: &Title| {
        next.block - one.block <= MAX_TEASER_BLOCKS && offset(next) - offset(one) <= MAX_TEASER_SIZE
    };
    let runs = by_template
        .values()
        .flat_map(|titles| titles.chunk_by(is_next));
    let mut all: Vec<_> = runs
        .filter_map(|titles| Feed::of(page, topic, titles))
        .collect();
    all.sort_by_key(|feed| {
        (
            feed.blocks.start,
            std::cmp::Reverse(feed.blocks.end),
            feed.teasers,
            feed.title_size,
        )
    });
    all.dedup_by(|later, earlier| {
        let overlaps = later.blocks.start < earlier.blocks.end;
        if overlaps {
            earlier.blocks.end = earlier.blocks.end.max(later.blocks.end);
        }
        overlaps
    });
    all
}

fn title_in<'a>(page: &SegmentedPage<'a>, index: usize) -> Option<Title<'a>> {
    let tree = page.tree;
    let block = &page.blocks[index];
    if block.kind != BlockKind::Text || block.linked < MIN_TITLE_SIZE {
        return None;
    }
    let mut around = tree.ancestors(block.nodes.start).take(LINK_REACH);
    let link = around.find(|&id| tree[id].tag() == "a")?;
    let size = page.elements[link].size.min(block.size);
    let href = tree[link]
        .attribute("href")
        .filter(|_| size >= MIN_TITLE_SIZE)?;
    Some(Title {
        block: index,
        size,
        href,
    })
}

impl Feed {
    fn of(page: &SegmentedPage, topic: &PageTopic, titles: &[Title]) -> Option<Self> {
        let [first, .., last] = titles.get(..).filter(|all| all.len() >= MIN_TEASERS)? else {
            return None;
        };
        let addresses: HashSet<_, RandomState> = titles.iter().map(|title| title.href).collect();
        let teasers = addresses.len();
        let inner = &page.blocks[first.block..=last.block];
        if teasers < MIN_TEASERS || inner.iter().any(|block| block.kind != BlockKind::Text) {
            return None;
        }
        // The first teaser may start before its title, and the last goes on after its own.
        let template = |block: &ContentBlock| page.elements[block.block_element].path;
        let templates: HashSet<_, RandomState> = inner.iter().map(template).collect();
        let reach = (last.block - first.block).div_ceil(titles.len() - 1) - 1;
        let is_alike = |block: &&ContentBlock| templates.contains(&template(block));
        let after = page.blocks[last.block + 1..]
            .iter()
            .take(reach)
            .take_while(is_alike)
            .count();
        let before = page.blocks[..first.block]
            .iter()
            .rev()
            .take(reach - after)
            .take_while(is_alike)
            .count();
        let own = addresses
            .iter()
            .filter(|href| topic.is_on_site(href))
            .count();
        Some(Self {
            blocks: first.block - before..last.block + 1 + after,
            teasers,
            title_size: titles.iter().map(|title| title.size).sum::<u32>()
                / u32::try_from(titles.len()).ok()?,
            is_of_site: 2 * own > teasers && !inner.iter().any(ContentBlock::is_price),
        })
    }
}
