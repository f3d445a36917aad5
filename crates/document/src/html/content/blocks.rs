//! Cuts a page into the pieces that are kept or left out whole: runs of text, code blocks and data
//! tables.

use std::ops::Range;

use super::hints::{self, Hint, Set};
use crate::html::{code, table, view::View};

#[derive(Default, Clone, Copy, PartialEq)]
pub enum Kind {
    #[default]
    Text,
    Code,
    Table,
}

/// How surely a text is someone's name.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Person {
    #[default]
    Nobody,
    /// By its class.
    Named,
    /// By a link to a profile.
    Linked,
}

#[derive(Default)]
pub struct Block {
    pub kind: Kind,
    pub nodes: Range<usize>,
    /// The innermost element around all of it.
    pub owner: usize,
    /// The nearest block element around it.
    pub holder: usize,
    pub text: String,
    pub size: u32,
    /// How much of the size is in links to other pages, links within the page, bold text, controls
    /// and `code`.
    pub linked: u32,
    pub linked_within: u32,
    pub bold: u32,
    pub control: u32,
    pub coded: u32,
    pub pieces: u32,
    pub person: Person,
    pub phrases: Set,
}

impl Block {
    pub fn link_share(&self) -> f32 {
        (self.linked + self.linked_within) as f32 / self.size as f32
    }

    /// Whether all of it is the text of buttons and labels.
    pub fn is_control(&self) -> bool {
        self.control == self.size
    }

    pub fn trails_off(&self) -> bool {
        let text = self.text.trim_end_matches([']', ')']);
        text.ends_with("...") || text.ends_with(['…', '»', '→', '>'])
    }

    /// Whether it names a function or a member, as in `get(`, `a::b` or `max_size`.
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

    /// How much of it reads as running text.
    pub fn prose(&self) -> u32 {
        if self.size >= 60 && self.link_share() < 0.5 {
            self.size - self.linked
        } else {
            0
        }
    }
}

/// What the elements around a node make of its text.
#[derive(Default, Clone, Copy)]
struct Setting {
    holder: usize,
    link: Option<Link>,
    is_bold: bool,
    is_control: bool,
    is_code: bool,
    person: Person,
}

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Away,
    Within,
}

pub fn cut(view: &View, hints: &[Set]) -> Vec<Block> {
    let tree = view.tree;
    let mut settings = vec![Setting::default(); tree.len()];
    let mut blocks: Vec<Block> = Vec::new();
    let mut id = 1;
    let mut whole_until = 0;
    let mut is_open = false;
    while id < tree.len() {
        let node = &tree[id];
        let setting = settings[node.parent];
        if view.size(id) == 0 {
            is_open &= !(node.is_block && view.is_shown(id));
            if let Some(block) = blocks
                .last_mut()
                .filter(|block| view.is_shown(id) && !block.text.ends_with(' '))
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
                        .is_some_and(|block| block.holder == setting.holder))
            {
                blocks.push(Block {
                    nodes: id..id,
                    owner: node.parent,
                    holder: setting.holder,
                    ..Block::default()
                });
                is_open = true;
            }
            if let Some(block) = blocks.last_mut() {
                extend(block, view, id, setting);
            }
        } else {
            settings[id] = enter(view, id, hints[id], setting);
            is_open &= !node.is_block;
            if let Some(kind) = (id >= whole_until).then(|| whole_kind(view, id)).flatten() {
                blocks.push(Block {
                    kind,
                    nodes: id..node.end,
                    owner: id,
                    holder: id,
                    ..Block::default()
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
        block.phrases = hints::phrases_in(&block.text);
    }
    blocks
}

fn whole_kind(view: &View, id: usize) -> Option<Kind> {
    if view.tree.budget.is_spent() {
        return None;
    }
    if code::is_block(view, id) {
        return Some(if code::directory::is_listing(view, id) {
            Kind::Table
        } else {
            Kind::Code
        });
    }
    (table::is_table(&view.tree[id]) && table::read(view, id).is_some()).then_some(Kind::Table)
}

fn enter(view: &View, id: usize, hints: Set, mut setting: Setting) -> Setting {
    let node = &view.tree[id];
    if node.is_block {
        setting.holder = id;
    }
    let is_short = view.size(id) <= 60;
    if is_short && hints.has(Hint::Author) {
        setting.person = setting.person.max(Person::Named);
    }
    match node.tag() {
        "a" => {
            if let Some(href) = node.attribute("href") {
                setting.link = Some(if href.len() > 1 && href.starts_with('#') {
                    Link::Within
                } else {
                    Link::Away
                });
                if is_short && hints::is_profile_link(href) {
                    setting.person = Person::Linked;
                }
            }
        }
        "b" | "strong" => setting.is_bold = true,
        "code" | "kbd" => setting.is_code = true,
        "button" | "label" => setting.is_control = true,
        _ => {}
    }
    setting
}

fn extend(block: &mut Block, view: &View, id: usize, setting: Setting) {
    let tree = view.tree;
    let size = view.size(id);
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
    block.pieces += 1;
    block.linked += size * u32::from(setting.link == Some(Link::Away));
    block.linked_within += size * u32::from(setting.link == Some(Link::Within));
    block.bold += size * u32::from(setting.is_bold);
    block.control += size * u32::from(setting.is_control);
    block.coded += size * u32::from(setting.is_code);
    block.person = block.person.max(setting.person);
}
