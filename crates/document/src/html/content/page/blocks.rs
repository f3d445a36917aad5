//! Cuts a page into blocks, which are kept or left out whole: runs of text, blocks of code and data
//! tables.

use std::ops::Range;

use super::cues::{self, Cue, CueSet};
use crate::html::{
    dom::visible_tree::VisibleTree,
    elements::{code, table},
};

#[derive(Default, Clone, Copy, PartialEq)]
pub enum BlockKind {
    #[default]
    Text,
    Code,
    Table,
}

/// The evidence that a text is a person's name, from the weakest to the strongest.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameEvidence {
    #[default]
    None,
    /// A class marks the text as a name.
    Named,
    /// The text links to a profile.
    Linked,
}

#[derive(Default)]
pub struct ContentBlock {
    pub kind: BlockKind,
    pub nodes: Range<usize>,
    /// The innermost element that contains the whole block.
    pub owner: usize,
    /// The nearest block-level element around the block.
    pub block_element: usize,
    pub text: String,
    pub size: u32,
    /// This field and the next four give how much of the size is in links to other pages, in links
    /// within the page, in bold text, in controls and in `<code>`.
    pub linked: u32,
    pub linked_within: u32,
    pub bold: u32,
    pub control: u32,
    pub coded: u32,
    /// The number of text nodes in the block.
    pub text_nodes: u32,
    pub person: NameEvidence,
    pub phrases: CueSet,
}

impl ContentBlock {
    pub fn link_share(&self) -> f32 {
        (self.linked + self.linked_within) as f32 / self.size as f32
    }

    /// Whether all of the block is the text of buttons and labels.
    pub fn is_control(&self) -> bool {
        self.control == self.size
    }

    pub fn trails_off(&self) -> bool {
        let text = self.text.trim_end_matches([']', ')']);
        text.ends_with("...") || text.ends_with(['…', '»', '→', '>'])
    }

    /// Whether the block names a function or a member, as in `get(`, `a::b` or `max_size`.
    pub fn has_identifier(&self) -> bool {
        let head = &self.text.as_bytes()[..self.text.len().min(200)];
        head.windows(3).any(|three| match *three {
            [before, b'(', after] => before.is_ascii_lowercase() && after != b's',
            [before, b'_', after] => before.is_ascii_alphabetic() && after.is_ascii_alphabetic(),
            [b':', b':', after] => after.is_ascii_alphabetic(),
            _ => false,
        })
    }

    pub fn is_price(&self) -> bool {
        self.size <= 60
            && self.text.contains(['$', '€', '£', '¥', '￥', '₹', '元'])
            && self.text.contains(|c: char| c.is_ascii_digit())
    }

    /// The size of the block's running text. It is 0 for a block that is short or mostly links.
    pub fn prose(&self) -> u32 {
        if self.size >= 60 && self.link_share() < 0.5 {
            self.size - self.linked
        } else {
            0
        }
    }
}

/// The properties that a text inherits from the elements around it.
#[derive(Default, Clone, Copy)]
struct TextContext {
    block_element: usize,
    link: Option<LinkTarget>,
    is_bold: bool,
    is_control: bool,
    is_code: bool,
    person: NameEvidence,
}

#[derive(Clone, Copy, PartialEq)]
enum LinkTarget {
    Away,
    Within,
}

pub fn cut(visible: &VisibleTree, cues: &[CueSet]) -> Vec<ContentBlock> {
    let tree = visible.tree;
    let mut contexts = vec![TextContext::default(); tree.len()];
    let mut blocks: Vec<ContentBlock> = Vec::new();
    let mut id = 1;
    let mut whole_until = 0;
    let mut is_open = false;
    while id < tree.len() {
        let node = &tree[id];
        let context = contexts[node.parent];
        if visible.size(id) == 0 {
            is_open &= !(node.is_block && visible.is_shown(id));
            if let Some(block) = blocks
                .last_mut()
                .filter(|block| visible.is_shown(id) && !block.text.ends_with(' '))
            {
                block.text.push(' ');
            }
            id = node.end;
            continue;
        }
        if node.is_text() {
            if id >= whole_until
                && !(is_open
                    && blocks
                        .last()
                        .is_some_and(|block| block.block_element == context.block_element))
            {
                blocks.push(ContentBlock {
                    nodes: id..id,
                    owner: node.parent,
                    block_element: context.block_element,
                    ..ContentBlock::default()
                });
                is_open = true;
            }
            if let Some(block) = blocks.last_mut() {
                extend(block, visible, id, context);
            }
        } else {
            contexts[id] = enter(visible, id, cues[id], context);
            is_open &= !node.is_block;
            if let Some(kind) = (id >= whole_until)
                .then(|| whole_kind(visible, id))
                .flatten()
            {
                blocks.push(ContentBlock {
                    kind,
                    nodes: id..node.end,
                    owner: id,
                    block_element: id,
                    ..ContentBlock::default()
                });
                whole_until = node.end;
                is_open = false;
            } else if let Some(block) = blocks.last_mut().filter(|_| node.is_block) {
                block.text.push(' ');
            }
        }
        id += 1;
    }
    for block in &mut blocks {
        block.text.truncate(block.text.trim_end().len());
        block.phrases = cues::phrases_in(&block.text);
    }
    blocks
}

fn whole_kind(visible: &VisibleTree, id: usize) -> Option<BlockKind> {
    if visible.tree.budget.is_spent() {
        return None;
    }
    if code::is_block(visible, id) {
        return Some(if code::directory::is_listing(visible, id) {
            BlockKind::Table
        } else {
            BlockKind::Code
        });
    }
    (table::is_table(&visible.tree[id]) && table::read(visible, id).is_some())
        .then_some(BlockKind::Table)
}

fn enter(visible: &VisibleTree, id: usize, cues: CueSet, mut context: TextContext) -> TextContext {
    let node = &visible.tree[id];
    if node.is_block {
        context.block_element = id;
    }
    let is_short = visible.size(id) <= 60;
    if is_short && cues.has(Cue::Author) {
        context.person = context.person.max(NameEvidence::Named);
    }
    match node.tag() {
        "a" => {
            if let Some(href) = node.attribute("href") {
                context.link = Some(if href.len() > 1 && href.starts_with('#') {
                    LinkTarget::Within
                } else {
                    LinkTarget::Away
                });
                if is_short && cues::is_profile_link(href) {
                    context.person = NameEvidence::Linked;
                }
            }
        }
        "b" | "strong" => context.is_bold = true,
        "code" | "kbd" => context.is_code = true,
        "button" | "label" => context.is_control = true,
        _ => {}
    }
    context
}

fn extend(block: &mut ContentBlock, visible: &VisibleTree, id: usize, context: TextContext) {
    let tree = visible.tree;
    let size = visible.size(id);
    block.nodes.end = block.nodes.end.max(id + 1);
    while tree[block.owner].end <= id {
        block.owner = tree[block.owner].parent;
    }
    let text = tree[id].text();
    block.text.push_str(if block.size == 0 {
        text.trim_start()
    } else {
        text
    });
    block.size += size;
    block.text_nodes += 1;
    block.linked += size * u32::from(context.link == Some(LinkTarget::Away));
    block.linked_within += size * u32::from(context.link == Some(LinkTarget::Within));
    block.bold += size * u32::from(context.is_bold);
    block.control += size * u32::from(context.is_control);
    block.coded += size * u32::from(context.is_code);
    block.person = block.person.max(context.person);
}
