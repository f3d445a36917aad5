//! Finds the signs that a page's content is only a part: a control that brings more, and a count
//! such as "1 to 10 of 554".
//!
//! The candidates are found first, since the selection of the main content takes them for clutter.
//! Only those that stand in the content or right beside it then count.

use super::{
    counts::{self, Count},
    pager,
};
use crate::{
    document::Control,
    html::{
        dom::{style::Style, tree::Tree, visible_tree::VisibleTree},
        elements::controls::{self, Offer},
    },
    note::Note,
    rendered, text,
};

const MAX_CANDIDATES: usize = 200;
const MAX_LABEL_SIZE: u32 = 45;
const MAX_COUNT_SIZE: u32 = 100;
/// How many ancestors of a text are examined for the line of a count, or for a box that clamps it.
const ANCESTOR_REACH: usize = 6;
/// This many letters may stand between the content and a control, and between it and a pager.
const CONTROL_GAP: u32 = 60;
const PAGER_GAP: u32 = 200;
/// How many nodes are examined on the way to the content.
const MAX_GAP_NODES: usize = 1000;
/// A clamped box with fewer letters than this may be a teaser that only fades out.
const MIN_CLAMPED_ARTICLE: u32 = 1500;

#[derive(Default)]
pub struct Candidates {
    controls: Vec<(usize, Offer, String)>,
    counts: Vec<(usize, Count)>,
}

#[derive(Default)]
pub struct Continuations {
    pub notes: Vec<Note>,
    pub to_press: Vec<Control>,
    /// The counts and the controls, which belong in the Markdown.
    pub nodes: Vec<usize>,
}

impl Candidates {
    pub fn find(visible: &VisibleTree) -> Self {
        let tree = visible.tree;
        let mut found = Self::default();
        for id in visible.descendants(0) {
            if found.controls.len() + found.counts.len() >= MAX_CANDIDATES {
                break;
            }
            let node = &tree[id];
            let size = visible.size(id);
            if node.is_text()
                && (1..=MAX_COUNT_SIZE).contains(&size)
                && counts::may_be_in(node.text())
            {
                let count = count_around(visible, id);
                found
                    .counts
                    .extend(count.filter(|count| found.counts.last() != Some(count)));
            }
            let is_label = if node.is_text() {
                (2..=MAX_LABEL_SIZE).contains(&size)
            } else {
                size <= 1 && matches!(node.tag(), "button" | "a" | "li" | "input")
            };
            let control = is_label
                .then(|| controls::control_around(tree, id))
                .flatten();
            let control = control.filter(|&control| {
                visible.size(control) <= MAX_LABEL_SIZE
                    && found.controls.last().is_none_or(|last| last.0 != control)
            });
            if let Some(control) = control
                && let Some((offer, label)) = controls::offer_of(tree, control)
                && has_more_to_give(visible, control)
            {
                found.controls.push((control, offer, label));
            }
        }
        found
    }

    pub fn is_empty(&self) -> bool {
        self.controls.is_empty() && self.counts.is_empty()
    }

    /// `is_content` says whether a node is in the main content. `has_next_link` says that a note
    /// gives the address of a next page.
    pub fn judge(
        self,
        visible: &VisibleTree,
        is_content: &dyn Fn(usize) -> bool,
        has_next_link: bool,
    ) -> Continuations {
        let tree = visible.tree;
        let content = ContentText {
            visible,
            is_content,
        };
        let mut found = Continuations::default();
        let counts = self.counts.into_iter();
        let counts: Vec<_> = counts.filter(|(id, _)| content.is_beside(*id)).collect();
        found.nodes.extend(counts.iter().map(|(id, _)| id));
        found
            .notes
            .extend(counts.iter().find_map(|(_, count)| match *count {
                Count::Entries { shown, total } => Some(Note::PartOfList { shown, total }),
                Count::Other => None,
            }));
        let mut named = None;
        for (id, offer, label) in self.controls {
            if offer == Offer::NextPage {
                let is_pager = !counts.is_empty() || pager::has_page_numbers(tree, id);
                if is_pager && !has_next_link && content.is_beside(id) {
                    named.get_or_insert(label);
                }
                continue;
            }
            let Some(last) = content.before(id, CONTROL_GAP) else {
                continue;
            };
            if is_clamped_whole(visible, last, offer) {
                continue;
            }
            found.nodes.push(id);
            let cuts_short =
                offer == Offer::Rest || trails_off(tree[last].text()) || content.ends_at(id);
            if cuts_short && !controls::submits_form(tree, id) {
                let node = tree[id]
                    .attribute(rendered::NODE)
                    .and_then(|node| node.parse().ok());
                found.to_press.push(Control {
                    label: label.clone(),
                    node,
                });
            }
            if cuts_short {
                named.get_or_insert(label);
            }
        }
        found
            .notes
            .extend(named.map(|label| Note::MoreBehindControl { label }));
        found
    }
}

fn count_around(visible: &VisibleTree, id: usize) -> Option<(usize, Count)> {
    let tree = visible.tree;
    let around = tree.ancestors(id).take(ANCESTOR_REACH);
    for outer in around.take_while(|&outer| visible.size(outer) <= MAX_COUNT_SIZE) {
        let parts = visible.descendants(outer).take(MAX_GAP_NODES / 10);
        let line: String = parts
            .map(|part| text::head(tree[part].text(), 400))
            .collect();
        let count = line
            .contains(|c: char| c.is_ascii_digit())
            .then(|| counts::read(&text::one_line(&line)));
        if let Some(count) = count.flatten() {
            return is_of_page(tree, outer).then_some((outer, count));
        }
        if tree[outer].is_block {
            break;
        }
    }
    None
}

/// Whether an element speaks of the page, and is no example or value in its text.
fn is_of_page(tree: &Tree, id: usize) -> bool {
    let mut around = std::iter::once(id)
        .chain(tree.ancestors(id))
        .take(ANCESTOR_REACH);
    !around.any(|outer| matches!(tree[outer].tag(), "pre" | "code" | "blockquote"))
}

fn has_more_to_give(visible: &VisibleTree, control: usize) -> bool {
    let tree = visible.tree;
    let node = &tree[control];
    let mut around = std::iter::once(control)
        .chain(tree.ancestors(control))
        .take(ANCESTOR_REACH);
    // These open a text that is in the page already.
    let is_local = matches!(node.tag(), "summary" | "label");
    !is_local
        && !controls::is_disabled(tree, control)
        && !node.attribute_is("aria-expanded", "true")
        && is_of_page(tree, control)
        && !around.any(|outer| visible.openers.binary_search(&outer).is_ok())
}

/// Whether a text is all in the page, and a style only keeps its end from view.
fn is_clamped_whole(visible: &VisibleTree, text: usize, offer: Offer) -> bool {
    let tree = visible.tree;
    let mut around = tree.ancestors(text).take(ANCESTOR_REACH);
    !trails_off(tree[text].text())
        && around.any(|outer| {
            tree[outer].style.contains(Style::CLAMPED)
                && (offer == Offer::More || visible.size(outer) >= MIN_CLAMPED_ARTICLE)
        })
}

fn trails_off(text: &str) -> bool {
    let text = text.trim_end().trim_end_matches([']', ')']);
    text.ends_with("...") || text.ends_with('…')
}

struct ContentText<'a> {
    visible: &'a VisibleTree<'a>,
    is_content: &'a dyn Fn(usize) -> bool,
}

impl ContentText<'_> {
    /// Finds the first text of the content among the nodes, unless more than `gap` other letters
    /// come first.
    fn first_in(&self, nodes: impl Iterator<Item = usize>, gap: u32) -> Option<usize> {
        let mut passed = 0;
        let is_text = |&id: &usize| self.visible.tree[id].is_text() && self.visible.size(id) > 0;
        for id in nodes.take(MAX_GAP_NODES).filter(is_text) {
            if (self.is_content)(id) {
                return Some(id);
            }
            passed += self.visible.size(id);
            if passed > gap {
                break;
            }
        }
        None
    }

    fn before(&self, id: usize, gap: u32) -> Option<usize> {
        self.first_in((0..id).rev(), gap)
    }

    fn after(&self, id: usize, gap: u32) -> Option<usize> {
        self.first_in(self.visible.tree[id].end..self.visible.tree.len(), gap)
    }

    fn is_beside(&self, id: usize) -> bool {
        self.before(id, PAGER_GAP)
            .or_else(|| self.after(id, PAGER_GAP))
            .is_some()
    }

    fn ends_at(&self, id: usize) -> bool {
        self.after(id, PAGER_GAP).is_none()
    }
}
