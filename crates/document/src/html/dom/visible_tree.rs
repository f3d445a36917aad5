//! Records which nodes of a tree are to be written, and how much text each then holds.

use super::{tabs::Tabs, tree::Tree};
use crate::text;

/// A tree in which each node is shown or hidden.
pub struct VisibleTree<'a> {
    pub tree: &'a Tree,
    shown: Vec<bool>,
    size: Vec<u32>,
    /// Whether the page kept most of its text hidden, to be shown by a script.
    pub revealed_hidden: bool,
    pub tabs: Tabs,
    /// The controls whose hidden text is shown here, so that they have nothing more to give.
    pub openers: Vec<usize>,
    /// The outermost elements whose running text stays hidden, each with its number of characters.
    pub hidden_prose: Vec<(usize, usize)>,
}

impl<'a> VisibleTree<'a> {
    pub fn new(tree: &'a Tree, shown: Vec<bool>, tabs: Tabs) -> Self {
        let mut visible = Self {
            tree,
            shown,
            size: Vec::new(),
            revealed_hidden: false,
            tabs,
            openers: Vec::new(),
            hidden_prose: Vec::new(),
        };
        visible.measure();
        visible
    }

    pub fn show_only(&mut self, shown: Vec<bool>) {
        self.shown = shown;
        self.measure();
    }

    /// Hides every node that fails the test, with its descendants.
    pub fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        for (id, shown) in self.shown.iter_mut().enumerate() {
            *shown = *shown && keep(id);
        }
        self.measure();
    }

    fn measure(&mut self) {
        let tree = self.tree;
        let is_first = self.size.is_empty();
        self.size.resize(tree.len(), 0);
        for id in 0..tree.len() {
            self.shown[id] &= self.shown[tree[id].parent];
            if !self.shown[id] || !tree[id].is_text() {
                self.size[id] = 0;
            } else if is_first || self.size[id] == 0 {
                self.size[id] = size_of(tree[id].text());
            }
        }
        for id in (1..tree.len()).rev() {
            self.size[tree[id].parent] += self.size[id];
        }
    }

    pub fn is_shown(&self, id: usize) -> bool {
        self.shown[id]
    }

    /// The amount of shown text inside the node, in letters.
    pub fn size(&self, id: usize) -> u32 {
        self.size[id]
    }

    pub fn child_elements(&self, id: usize) -> impl Iterator<Item = usize> {
        self.tree
            .child_elements(id)
            .filter(|&child| self.shown[child])
    }

    pub fn descendants(&self, id: usize) -> impl Iterator<Item = usize> {
        self.tree.descendants(id).filter(|&inner| self.shown[inner])
    }
}

/// Measures a text in letters, without its white space. A CJK character counts as three letters,
/// since it says about as much.
pub fn size_of(text: &str) -> u32 {
    if text.is_ascii() {
        return text.bytes().map(|byte| u32::from(byte > b' ')).sum();
    }
    text.chars()
        .map(|c| {
            if text::is_cjk(c) {
                3
            } else {
                u32::from(!c.is_whitespace())
            }
        })
        .sum()
}
