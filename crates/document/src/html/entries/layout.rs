//! Where the text lies in a page's tree, worked out once so that each question is quick.

use crate::{
    html::{tree::Tree, view::View},
    text,
};

const MAX_TITLE_CHARS: usize = 240;
/// A title is read from no more nodes than this, so that nested ones stay linear.
const MAX_TITLE_NODES: usize = 400;
/// How far out a wrapper is looked for.
pub const MAX_CLIMB: usize = 10;
/// How many ancestors of a permalink sign are examined for its link.
const PERMALINK_REACH: usize = 2;

pub struct Layout<'a> {
    pub view: &'a View<'a>,
    pub tree: &'a Tree,
    /// For each node and the end, the letters before it.
    before: Vec<u32>,
    /// For each node and the end, the first text at or after it.
    next_text: Vec<usize>,
    /// For each node, the block that it is or is in.
    block: Vec<usize>,
}

impl<'a> Layout<'a> {
    pub fn of(view: &'a View<'a>) -> Self {
        let tree = view.tree;
        let own_size = |id: usize| if tree[id].is_text() { view.size(id) } else { 0 };
        let mut before = vec![0; tree.len() + 1];
        let mut block = vec![0; tree.len()];
        for id in 0..tree.len() {
            before[id + 1] = before[id] + own_size(id);
            block[id] = if tree[id].is_block {
                id
            } else {
                block[tree[id].parent]
            };
        }
        let mut next_text = vec![tree.len(); tree.len() + 1];
        for id in (0..tree.len()).rev() {
            next_text[id] = if own_size(id) > 0 {
                id
            } else {
                next_text[id + 1]
            };
        }
        Self {
            view,
            tree,
            before,
            next_text,
            block,
        }
    }

    /// The letters from the start of one node to the start of a later one.
    pub fn between(&self, from: usize, to: usize) -> u32 {
        self.before[to].saturating_sub(self.before[from])
    }

    pub fn first_text(&self, id: usize) -> Option<usize> {
        Some(self.next_text[id]).filter(|text| *text < self.tree.len())
    }

    pub fn block_of(&self, id: usize) -> usize {
        self.block[id]
    }

    /// The innermost block of a node's first text.
    pub fn first_block(&self, id: usize) -> usize {
        self.first_text(id).map_or(id, |text| self.block[text])
    }

    pub fn ancestors(&self, id: usize) -> impl Iterator<Item = usize> {
        self.tree.ancestors(id).take(MAX_CLIMB)
    }

    /// The outermost element that holds no more than `extra` letters besides this one's.
    pub fn wrapper(&self, id: usize, extra: u32) -> usize {
        let most = self.view.size(id) + extra;
        self.ancestors(id)
            .take_while(|outer| self.view.size(*outer) <= most)
            .last()
            .unwrap_or(id)
    }

    /// Whether its first text is inside one of these tags.
    pub fn starts_in(&self, id: usize, tags: &[&str]) -> bool {
        self.first_text(id).is_some_and(|text| {
            self.ancestors(text)
                .take_while(|outer| *outer >= id)
                .any(|outer| tags.contains(&self.tree[outer].tag()))
        })
    }

    pub fn starts_with_code(&self, id: usize) -> bool {
        self.starts_in(id, &["code", "tt", "kbd", "samp", "dfn"])
    }

    pub fn starts_with_link(&self, id: usize) -> bool {
        self.first_text(id).is_some_and(|text| {
            let mut outer = self.ancestors(text).take_while(|outer| *outer >= id);
            outer.any(|outer| self.tree[outer].attribute("href").is_some())
        })
    }

    pub fn title(&self, id: usize) -> String {
        let mut title = String::new();
        let inside = self.tree.descendants(id).take(MAX_TITLE_NODES);
        for inner in inside.filter(|inner| self.view.is_shown(*inner)) {
            let node = &self.tree[inner];
            if node.is_block || node.tag() == "br" {
                title.push(' ');
            }
            if !self.is_permalink_sign(inner) {
                title.push_str(text::head(node.text(), MAX_TITLE_CHARS));
            }
        }
        title.retain(|c| !matches!(c, '\u{200b}' | '\u{ad}' | '\u{feff}'));
        text::shorten(&text::one_line(&title), MAX_TITLE_CHARS)
    }

    fn is_permalink_sign(&self, id: usize) -> bool {
        matches!(self.tree[id].text().trim(), "#" | "¶" | "§" | "🔗" | "◆")
            && self
                .ancestors(id)
                .take(PERMALINK_REACH)
                .any(|outer| self.tree[outer].tag() == "a")
    }
}
