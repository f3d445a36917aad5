//! Records where the text lies in a page's tree. It is computed once, so that each query is quick.

use crate::{
    html::dom::{tree::Tree, visible_tree::VisibleTree},
    text,
};

const MAX_TITLE_CHARS: usize = 240;
/// A title is read from no more nodes than this, so that nested titles take linear time.
const MAX_TITLE_NODES: usize = 400;
/// How many ancestors of a node are examined for a wrapper.
pub const MAX_CLIMB: usize = 10;
/// How many ancestors of a permalink sign are examined for its link.
const PERMALINK_REACH: usize = 2;

pub struct TextLayout<'a> {
    pub visible: &'a VisibleTree<'a>,
    pub tree: &'a Tree,
    /// The number of letters before each node, and before the end of the tree.
    before: Vec<u32>,
    /// The first text node at or after each node, with a last item for the end of the tree.
    next_text: Vec<usize>,
    /// The nearest block element of each node, which may be the node itself.
    block: Vec<usize>,
}

impl<'a> TextLayout<'a> {
    pub fn of(visible: &'a VisibleTree<'a>) -> Self {
        let tree = visible.tree;
        let own_size = |id: usize| {
            if tree[id].is_text() {
                visible.size(id)
            } else {
                0
            }
        };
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
            visible,
            tree,
            before,
            next_text,
            block,
        }
    }

    /// Counts the letters from the start of one node to the start of a later one.
    pub fn between(&self, from: usize, to: usize) -> u32 {
        self.before[to].saturating_sub(self.before[from])
    }

    pub fn first_text(&self, id: usize) -> Option<usize> {
        Some(self.next_text[id]).filter(|text| *text < self.tree.len())
    }

    pub fn block_of(&self, id: usize) -> usize {
        self.block[id]
    }

    /// Returns the innermost block element around a node's first text.
    pub fn first_block(&self, id: usize) -> usize {
        self.first_text(id).map_or(id, |text| self.block[text])
    }

    pub fn ancestors(&self, id: usize) -> impl Iterator<Item = usize> {
        self.tree.ancestors(id).take(MAX_CLIMB)
    }

    /// Returns the outermost element that holds no more than `extra` letters besides those of this
    /// one.
    pub fn wrapper(&self, id: usize, extra: u32) -> usize {
        let most = self.visible.size(id) + extra;
        self.ancestors(id)
            .take_while(|outer| self.visible.size(*outer) <= most)
            .last()
            .unwrap_or(id)
    }

    /// Whether the node's first text is inside one of these tags.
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
        for inner in inside.filter(|inner| self.visible.is_shown(*inner)) {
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
