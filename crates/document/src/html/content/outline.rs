//! How a page's blocks sit in its tree: what each element holds, and which elements repeat.

use std::{collections::HashMap, hash::BuildHasher, ops::Range};

use foldhash::fast::{FixedState, RandomState};

use super::{
    blocks::{self, Block},
    hints::{self, Hint, Set},
    numbers::{first_greatest, ratio},
    topic::Topic,
};
use crate::html::{tree::Tree, view::View};

#[derive(Default, Clone, Copy)]
pub struct Element {
    pub size: u32,
    pub linked: u32,
    pub prose: u32,
    pub blocks: u32,
    pub images: u32,
    /// Linked headings and cut-off texts, which lead to other pages.
    pub teasers: u32,
    pub fields: u32,
    pub links: u32,
    /// Whether a link in it leads to this very page.
    pub links_here: bool,
    pub holds_main: bool,
    /// The size of all text before it.
    pub offset: u32,
    pub depth: u32,
    /// The nearest ancestor that holds more blocks, so wrappers do not count as levels.
    pub wider: usize,
    /// Its siblings of the same make, itself included: how many, its place among them, and their
    /// size.
    pub twins: u32,
    pub rank: u32,
    pub twins_size: u32,
    /// The nearest post, card or section around it: an element of several blocks that has a twin. 0
    /// if none.
    pub item: usize,
    /// Equal for elements that the same template wrote: judged alone, and with their ancestors.
    pub make: u64,
    pub path: u64,
}

pub struct Outline<'a> {
    pub tree: &'a Tree,
    pub blocks: Vec<Block>,
    pub elements: Vec<Element>,
    /// The elements that hold text, in order.
    pub filled: Vec<usize>,
    pub hints: Vec<Set>,
    /// The block that is the page's title.
    pub headline: Option<usize>,
    /// The panels of tabs, in order.
    pub panels: Vec<usize>,
}

impl<'a> Outline<'a> {
    pub fn new(view: &View<'a>, topic: &Topic) -> Self {
        let tree = view.tree;
        let filled: Vec<_> = (1..tree.len())
            .filter(|&id| view.size(id) > 0 && !tree[id].is_text())
            .collect();
        let mut hints = vec![Set::default(); tree.len()];
        for &id in filled.iter().filter(|&&id| tree[id].tag() != "body") {
            hints[id] = hints::of_element(&tree[id]);
        }
        let blocks = blocks::cut(view, &hints);
        let elements = vec![Element::default(); tree.len()];
        let panels = view.tabs.paired.keys().copied().collect();
        let mut outline = Self {
            tree,
            blocks,
            elements,
            filled,
            hints,
            headline: None,
            panels,
        };
        outline.count(view, topic);
        outline.relate();
        outline.forget_layout_names();
        outline.headline = first_greatest(outline.blocks.iter().map(|block| {
            let level = outline
                .heading_level(block)
                .map_or(0.0, |level| if level == 1 { 0.6 } else { 0.15 });
            (topic.title_share(&block.text) + level) * (1.0 - block.link_share() / 2.0)
        }));
        outline
    }

    fn count(&mut self, view: &View, topic: &Topic) {
        for block in &self.blocks {
            let owner = &mut self.elements[block.owner];
            owner.linked += block.linked + block.linked_within;
            owner.prose += block.prose();
            owner.blocks += 1;
            let is_heading = self.tree[block.holder].heading_level().is_some();
            owner.teasers +=
                u32::from(block.trails_off() || is_heading && block.linked * 2 > block.size);
        }
        let mut offset = 0;
        for (id, (element, node)) in self.elements.iter_mut().zip(self.tree.nodes()).enumerate() {
            element.size = view.size(id);
            element.offset = offset;
            offset += if node.is_text() { element.size } else { 0 };
            element.holds_main = self.hints[id].has(Hint::MainRole);
            element.images = u32::from(view.is_shown(id) && node.tag() == "img");
            element.fields = u32::from(matches!(node.tag(), "input" | "textarea" | "select"));
            if let Some(href) = (node.tag() == "a" && element.size > 0)
                .then(|| node.attribute("href"))
                .flatten()
            {
                element.links = 1;
                element.links_here =
                    topic.is_own_address(href) || node.attribute_is("aria-current", "page");
            }
        }
        for id in (1..self.tree.len()).rev() {
            let child = self.elements[id];
            let parent = &mut self.elements[self.tree[id].parent];
            parent.linked += child.linked;
            parent.prose += child.prose;
            parent.blocks += child.blocks;
            parent.teasers += child.teasers;
            parent.images += child.images;
            parent.fields += child.fields;
            parent.links += child.links;
            parent.links_here |= child.links_here;
            parent.holds_main |= child.holds_main;
        }
    }

    fn relate(&mut self) {
        let makes: Vec<_> = self.filled.iter().map(|&id| self.make(id)).collect();
        let mut families: HashMap<_, (u32, u32), RandomState> = HashMap::default();
        for (&id, &make) in self.filled.iter().zip(&makes) {
            let (count, size) = families.entry((self.tree[id].parent, make)).or_default();
            self.elements[id].rank = *count;
            *count += 1;
            *size += self.elements[id].size;
        }
        for (&id, &make) in self.filled.iter().zip(&makes) {
            let parent_id = self.tree[id].parent;
            let parent = self.elements[parent_id];
            let element = &mut self.elements[id];
            (element.twins, element.twins_size) = families[&(parent_id, make)];
            let is_narrower = parent.blocks > element.blocks;
            element.wider = if is_narrower { parent_id } else { parent.wider };
            element.depth = parent.depth + u32::from(is_narrower);
            element.item = if element.twins > 1 && element.blocks > 1 {
                id
            } else {
                parent.item
            };
            element.make = make;
            element.path = FixedState::default().hash_one((parent.path, make));
        }
    }

    /// A "sidebar" with most of the page's prose is no sidebar, and a "footer" that each post has
    /// is not the page's.
    fn forget_layout_names(&mut self) {
        let mut footers: HashMap<u64, Vec<usize>, RandomState> = HashMap::default();
        for &id in &self.filled {
            let element = &self.elements[id];
            if ratio(element.prose, self.elements[0].prose) > 0.6 && element.blocks > 1 {
                self.hints[id] = self.hints[id].without(hints::TRIMMINGS);
            }
            if self.hints[id].has(Hint::Footer)
                && !self.hints[id].has(Hint::FooterRole)
                && element.prose > 0
            {
                footers.entry(element.path).or_default().push(id);
            }
        }
        for id in footers
            .into_values()
            .filter(|alike| alike.len() > 1)
            .flatten()
        {
            self.hints[id] = self.hints[id].without(Set::of(&[Hint::Footer]));
        }
    }

    /// The tag and the first class, without the numbers that tell instances apart.
    fn make(&self, id: usize) -> u64 {
        let node = &self.tree[id];
        let class = node.classes().next().unwrap_or("");
        let stem = class
            .split(|c: char| c.is_ascii_digit())
            .next()
            .filter(|stem| stem.len() > 4)
            .unwrap_or(class);
        FixedState::default().hash_one((node.tag(), stem))
    }

    pub fn size(&self) -> u32 {
        self.elements[0].size
    }

    pub fn share(&self, id: usize) -> f32 {
        ratio(self.elements[id].size, self.size())
    }

    /// The elements around a block that each hold more blocks than the last. The root repeats at
    /// the end.
    pub fn levels(&self, block: &Block) -> [usize; 4] {
        let owner = &self.elements[block.owner];
        let mut next = if owner.blocks > 1 {
            block.owner
        } else {
            owner.wider
        };
        [(); 4].map(|()| {
            let level = next;
            next = self.elements[level].wider;
            level
        })
    }

    /// For each element, the sum of a value over the blocks in it.
    pub fn totals(&self, value: impl Fn(usize) -> f32) -> Vec<f32> {
        let mut totals = vec![0.0; self.tree.len()];
        for (index, block) in self.blocks.iter().enumerate() {
            totals[block.owner] += value(index);
        }
        for &id in self.filled.iter().rev() {
            totals[self.tree[id].parent] += totals[id];
        }
        totals
    }

    /// For each element, the nearest one that passes the test: itself, an ancestor, or else 0.
    pub fn nearest(&self, test: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut nearest = vec![0; self.tree.len()];
        for &id in &self.filled {
            nearest[id] = if test(id) {
                id
            } else {
                nearest[self.tree[id].parent]
            };
        }
        nearest
    }

    /// For each element, the nearest one around it that has such a hint and is no mere wrapper;
    /// else 0.
    pub fn marked(&self, hints: Set) -> Vec<usize> {
        self.nearest(|id| self.hints[id].meets(hints) && !self.frames_page(id))
    }

    /// The indices of the blocks in an element.
    pub fn blocks_in(&self, id: usize) -> Range<usize> {
        let block_at = |node: usize| {
            self.blocks
                .partition_point(|block| block.nodes.start < node)
        };
        block_at(id)..block_at(self.tree[id].end)
    }

    pub fn contains(&self, outer: usize, inner: usize) -> bool {
        (outer..self.tree[outer].end).contains(&inner)
    }

    /// Whether the element wraps the page's subject, so that a name like `sidebar-layout` says
    /// nothing of its parts.
    pub fn frames_page(&self, id: usize) -> bool {
        let element = &self.elements[id];
        self.share(id) > 0.9
            || element.holds_main
            || self.holds_headline(id) && element.prose * 4 > self.elements[0].prose
    }

    /// Whether the element is a list of the site's pages, this one among them.
    pub fn is_site_menu(&self, id: usize) -> bool {
        let element = &self.elements[id];
        element.links_here && element.links >= 6 && ratio(element.linked, element.size) > 0.8
    }

    pub fn holds_headline(&self, id: usize) -> bool {
        self.headline
            .is_some_and(|index| self.contains(id, self.blocks[index].owner))
    }

    pub fn offset(&self, block: &Block) -> u32 {
        self.elements[block.nodes.start].offset
    }

    pub fn heading_level(&self, block: &Block) -> Option<usize> {
        self.tree[block.holder].heading_level()
    }
}
