//! Relates a page's blocks to its tree: what each element holds, and which elements repeat.

use std::{collections::HashMap, hash::BuildHasher, ops::Range};

use foldhash::fast::{FixedState, RandomState};

use super::{
    blocks::{self, ContentBlock},
    cues::{self, Cue, CueSet},
    numbers::{first_greatest, ratio},
    topic::PageTopic,
};
use crate::html::dom::{tree::Tree, visible_tree::VisibleTree};

/// The measurements of one element, which include all that is inside it.
#[derive(Default, Clone, Copy)]
pub struct Element {
    pub size: u32,
    pub linked: u32,
    pub prose: u32,
    pub blocks: u32,
    pub images: u32,
    /// The number of linked headings and cut-off texts, which lead to other pages.
    pub teasers: u32,
    pub fields: u32,
    pub links: u32,
    /// Whether a link in the element leads to the page itself.
    pub links_here: bool,
    pub holds_main: bool,
    /// The size of all text before the element.
    pub offset: u32,
    pub depth: u32,
    /// The nearest ancestor that holds more blocks. Mere wrappers thus do not count as levels.
    pub container: usize,
    /// This field and the next two describe the siblings with the same template, the element
    /// included: their number, the element's position among them, and their total size.
    pub similar_siblings: u32,
    pub rank: u32,
    pub similar_siblings_size: u32,
    /// The nearest post, card or section around the element, or 0 if there is none. That is an
    /// element of several blocks that has a similar sibling.
    pub item: usize,
    /// A hash that is equal for elements that the same template wrote. `path` is such a hash of the
    /// element together with its ancestors.
    pub template: u64,
    pub path: u64,
}

/// A page that is cut into blocks. `elements` and `cues` have an item for each node of the tree.
pub struct SegmentedPage<'a> {
    pub tree: &'a Tree,
    pub blocks: Vec<ContentBlock>,
    pub elements: Vec<Element>,
    /// The elements that hold text, in order.
    pub text_elements: Vec<usize>,
    pub cues: Vec<CueSet>,
    /// The index of the block that is the page's title.
    pub headline: Option<usize>,
    /// The panels of tabs, in order.
    pub panels: Vec<usize>,
}

impl<'a> SegmentedPage<'a> {
    pub fn new(visible: &VisibleTree<'a>, topic: &PageTopic) -> Self {
        let tree = visible.tree;
        let text_elements: Vec<_> = (1..tree.len())
            .filter(|&id| visible.size(id) > 0 && !tree[id].is_text())
            .collect();
        let mut cues = vec![CueSet::default(); tree.len()];
        let mut cache = cues::CueCache::default();
        for &id in text_elements.iter().filter(|&&id| tree[id].tag() != "body") {
            cues[id] = cache.of_element(&tree[id]);
        }
        let blocks = blocks::cut(visible, &cues);
        let elements = vec![Element::default(); tree.len()];
        let panels = visible.tabs.paired.keys().copied().collect();
        let mut page = Self {
            tree,
            blocks,
            elements,
            text_elements,
            cues,
            headline: None,
            panels,
        };
        page.count(visible, topic);
        page.relate();
        page.forget_layout_names();
        page.headline = first_greatest(page.blocks.iter().map(|block| {
            let level = page
                .heading_level(block)
                .map_or(0.0, |level| if level == 1 { 0.6 } else { 0.15 });
            (topic.title_share(&block.text) + level) * (1.0 - block.link_share() / 2.0)
        }));
        page
    }

    fn count(&mut self, visible: &VisibleTree, topic: &PageTopic) {
        for block in &self.blocks {
            let owner = &mut self.elements[block.owner];
            owner.linked += block.linked + block.linked_within;
            owner.prose += block.prose();
            owner.blocks += 1;
            let is_heading = self.tree[block.block_element].heading_level().is_some();
            owner.teasers +=
                u32::from(block.trails_off() || is_heading && block.linked * 2 > block.size);
        }
        let mut offset = 0;
        for (id, (element, node)) in self.elements.iter_mut().zip(self.tree.nodes()).enumerate() {
            element.size = visible.size(id);
            element.offset = offset;
            offset += if node.is_text() { element.size } else { 0 };
            element.holds_main = self.cues[id].has(Cue::MainRole);
            element.images = u32::from(visible.is_shown(id) && node.tag() == "img");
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
        let templates: Vec<_> = self
            .text_elements
            .iter()
            .map(|&id| self.template(id))
            .collect();
        let mut groups: HashMap<_, (u32, u32), RandomState> = HashMap::default();
        for (&id, &template) in self.text_elements.iter().zip(&templates) {
            let (count, size) = groups.entry((self.tree[id].parent, template)).or_default();
            self.elements[id].rank = *count;
            *count += 1;
            *size += self.elements[id].size;
        }
        for (&id, &template) in self.text_elements.iter().zip(&templates) {
            let parent_id = self.tree[id].parent;
            let parent = self.elements[parent_id];
            let element = &mut self.elements[id];
            (element.similar_siblings, element.similar_siblings_size) =
                groups[&(parent_id, template)];
            let is_narrower = parent.blocks > element.blocks;
            element.container = if is_narrower {
                parent_id
            } else {
                parent.container
            };
            element.depth = parent.depth + u32::from(is_narrower);
            element.item = if element.similar_siblings > 1 && element.blocks > 1 {
                id
            } else {
                parent.item
            };
            element.template = template;
            element.path = FixedState::default().hash_one((parent.path, template));
        }
    }

    /// Removes misleading cues. A "sidebar" with most of the page's prose is no sidebar, and a
    /// "footer" that each post has is not the page's footer.
    fn forget_layout_names(&mut self) {
        let mut footers: HashMap<u64, Vec<usize>, RandomState> = HashMap::default();
        for &id in &self.text_elements {
            let element = &self.elements[id];
            if ratio(element.prose, self.elements[0].prose) > 0.6 && element.blocks > 1 {
                self.cues[id] = self.cues[id].without(cues::SMALL_PARTS);
            }
            if self.cues[id].has(Cue::Footer)
                && !self.cues[id].has(Cue::FooterRole)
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
            self.cues[id] = self.cues[id].without(CueSet::of(&[Cue::Footer]));
        }
    }

    /// Hashes the tag and the first class, without the numbers that tell instances apart.
    fn template(&self, id: usize) -> u64 {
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

    /// Returns the elements around a block, from the inside out, each of which holds more blocks
    /// than the last. The root fills any places that remain.
    pub fn levels(&self, block: &ContentBlock) -> [usize; 4] {
        let owner = &self.elements[block.owner];
        let mut next = if owner.blocks > 1 {
            block.owner
        } else {
            owner.container
        };
        [(); 4].map(|()| {
            let level = next;
            next = self.elements[level].container;
            level
        })
    }

    /// Sums a value over the blocks in each element.
    pub fn totals(&self, value: impl Fn(usize) -> f32) -> Vec<f32> {
        let mut totals = vec![0.0; self.tree.len()];
        for (index, block) in self.blocks.iter().enumerate() {
            totals[block.owner] += value(index);
        }
        for &id in self.text_elements.iter().rev() {
            totals[self.tree[id].parent] += totals[id];
        }
        totals
    }

    /// Finds, for each element, the nearest one that passes the test: the element itself or an
    /// ancestor. It is 0 if none passes.
    pub fn nearest(&self, test: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut nearest = vec![0; self.tree.len()];
        for &id in &self.text_elements {
            nearest[id] = if test(id) {
                id
            } else {
                nearest[self.tree[id].parent]
            };
        }
        nearest
    }

    /// Finds, for each element, the nearest one around it that has one of these cues and does not
    /// wrap the whole page. It is 0 if there is none.
    pub fn marked(&self, cues: CueSet) -> Vec<usize> {
        self.nearest(|id| self.cues[id].intersects(cues) && !self.wraps_page(id))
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
    pub fn wraps_page(&self, id: usize) -> bool {
        let element = &self.elements[id];
        self.share(id) > 0.9
            || element.holds_main
            || self.holds_headline(id) && element.prose * 4 > self.elements[0].prose
    }

    /// Whether the element is a list of the site's pages that includes the current page.
    pub fn is_site_menu(&self, id: usize) -> bool {
        let element = &self.elements[id];
        element.links_here && element.links >= 6 && ratio(element.linked, element.size) > 0.8
    }

    pub fn holds_headline(&self, id: usize) -> bool {
        self.headline
            .is_some_and(|index| self.contains(id, self.blocks[index].owner))
    }

    pub fn offset(&self, block: &ContentBlock) -> u32 {
        self.elements[block.nodes.start].offset
    }

    pub fn heading_level(&self, block: &ContentBlock) -> Option<usize> {
        self.tree[block.block_element].heading_level()
    }
}
