//! Holds a page as an array of nodes in document order. A subtree is a range of the array, so no
//! walk needs recursion.

use std::{collections::HashMap, ops::Range};

use html5ever::{Attribute, LocalName, local_name, tendril::StrTendril};

use super::{
    budget::CpuBudget,
    name_filter::NameFilter,
    parse::{self, ArenaNode, MAX_DEPTH, too_deep},
    style::{GENERATED_TAG, Style},
};
use crate::{cancellation::Cancellation, error::Result};

pub struct Node {
    name: LocalName,
    attributes: Vec<Attribute>,
    /// Most lookups are for an attribute that is not there.
    attribute_names: NameFilter,
    text: StrTendril,
    pub parent: usize,
    /// The index after that of the node's last descendant.
    pub end: usize,
    pub is_block: bool,
    pub style: Style,
    /// The shadow tree that the node is in, or 0 for the document.
    pub scope: u32,
    /// The number that a reader sees before a list's item.
    pub number: Option<u32>,
}

/// A text that a stylesheet puts at the start or at the end of an element.
pub struct GeneratedText {
    pub host: usize,
    pub is_after: bool,
    pub text: String,
}

impl Node {
    fn new(name: LocalName, attributes: Vec<Attribute>, text: StrTendril, parent: usize) -> Self {
        Self {
            is_block: is_block(&name),
            name,
            attribute_names: attributes.iter().map(|own| &*own.name.local).collect(),
            attributes,
            text,
            parent,
            end: 0,
            style: Style::empty(),
            scope: 0,
            number: None,
        }
    }

    /// Whether the element holds a text that a stylesheet generates.
    pub fn is_generated(&self) -> bool {
        self.tag() == GENERATED_TAG
    }

    pub fn set_text(&mut self, text: &str) {
        self.text = text.into();
    }

    /// Changes an attribute that the element has, or removes it.
    pub fn replace_attribute(&mut self, name: &str, value: Option<&str>) {
        self.attributes.retain_mut(|attribute| {
            let is_other = &*attribute.name.local != name;
            if let Some(value) = value.filter(|_| !is_other) {
                attribute.value = value.into();
            }
            is_other || value.is_some()
        });
    }

    /// The tag's name, which is empty for a text node.
    pub fn tag(&self) -> &str {
        &self.name
    }

    pub fn is_text(&self) -> bool {
        self.name == local_name!("")
    }

    /// The text of a text node. It is empty for an element.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.attributes
            .iter()
            .map(|attribute| (&*attribute.name.local, &*attribute.value))
    }

    #[inline]
    pub fn attribute(&self, name: &str) -> Option<&str> {
        if !self.attribute_names.may_have(name) {
            return None;
        }
        self.find_attribute(name)
    }

    fn find_attribute(&self, name: &str) -> Option<&str> {
        self.attributes()
            .find(|(key, _)| *key == name)
            .map(|(_, value)| value)
    }

    #[inline]
    pub fn attribute_is(&self, name: &str, value: &str) -> bool {
        self.attribute(name)
            .is_some_and(|found| found.trim().eq_ignore_ascii_case(value))
    }

    pub fn class(&self) -> &str {
        let class = self
            .attributes
            .iter()
            .find(|attribute| attribute.name.local == local_name!("class"));
        class.map_or("", |attribute| &attribute.value)
    }

    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.class().split_ascii_whitespace()
    }

    /// Returns one property of the inline style.
    pub fn inline_style(&self, property: &str) -> Option<&str> {
        let declarations = self
            .attribute("style")?
            .rsplit(';')
            .filter_map(|declaration| declaration.split_once(':'));
        let mut values =
            declarations.filter(|(name, _)| name.trim().eq_ignore_ascii_case(property));
        values
            .next()
            .map(|(_, value)| value.trim().trim_end_matches("!important").trim_end())
    }

    pub fn heading_level(&self) -> Option<usize> {
        match self.tag().as_bytes() {
            [b'h', level @ b'1'..=b'6'] => Some(usize::from(level - b'0')),
            b"div" | b"p" if self.attribute("role") == Some("heading") => {
                let level = self
                    .attribute("aria-level")
                    .and_then(|level| level.parse().ok());
                Some(level.unwrap_or(2).clamp(1, 6))
            }
            _ => None,
        }
    }
}

/// Whether the element is one that authors write running text with, as opposed to a layout box.
#[rustfmt::skip]
pub fn is_flow(node: &Node) -> bool {
    node.heading_level().is_some()
        || !node.is_block && !node.tag().contains('-')
        || matches!(
            node.tag(),
            "p" | "ul" | "ol" | "li" | "dl" | "dt" | "dd" | "pre" | "blockquote" | "figure" | "figcaption" | "details"
                | "summary" | "section" | "table" | "tbody" | "tr" | "td" | "th"
        )
}

#[rustfmt::skip]
fn is_block(tag: &str) -> bool {
    matches!(tag,
        "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd" | "details" | "dialog"
        | "dir" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer" | "form" | "h1" | "h2" | "h3"
        | "h4" | "h5" | "h6" | "header" | "hgroup" | "hr" | "html" | "legend" | "li" | "listing" | "main" | "menu"
        | "nav" | "ol" | "p" | "plaintext" | "pre" | "search" | "section" | "summary" | "table" | "tbody" | "td"
        | "tfoot" | "th" | "thead" | "tr" | "ul" | "xmp")
}

/// A parsed page. Node 0 is the `<html>` element, and is its own parent.
pub struct Tree {
    nodes: Vec<Node>,
    pub budget: CpuBudget,
}

impl std::ops::Index<usize> for Tree {
    type Output = Node;

    fn index(&self, id: usize) -> &Node {
        &self.nodes[id]
    }
}

impl std::ops::IndexMut<usize> for Tree {
    fn index_mut(&mut self, id: usize) -> &mut Node {
        &mut self.nodes[id]
    }
}

/// A node of the arena that waits to be placed in the tree.
struct PendingNode {
    source: usize,
    parent: usize,
    depth: usize,
    /// The shadow host whose children fill the slots here.
    host: Option<usize>,
}

/// Maps a shadow host and a slot's name to the nodes that fill the slot, each with the host of its
/// own scope.
type SlotAssignments = HashMap<(usize, String), Vec<(usize, Option<usize>)>>;

impl Tree {
    /// Parses a page, and orders its nodes as they are shown: a shadow root replaces its host's
    /// children, which fill its slots.
    pub fn parse(html: &str, cancel: &Cancellation) -> Result<Self> {
        let mut budget = CpuBudget::new(cancel);
        let linked = parse::nodes(html, &mut budget)?;
        Self::flatten(linked, budget)
    }

    fn flatten(mut linked: Vec<ArenaNode>, budget: CpuBudget) -> Result<Self> {
        let mut nodes: Vec<Node> = Vec::with_capacity(linked.len());
        let mut slotted: SlotAssignments = HashMap::new();
        let roots = linked_children(&linked, 0).filter(|&id| !linked[id].name.local.is_empty());
        let mut pending: Vec<_> = roots
            .take(1)
            .map(|source| PendingNode {
                source,
                parent: 0,
                depth: 1,
                host: None,
            })
            .collect();
        while let Some(PendingNode {
            source,
            parent,
            depth,
            host,
        }) = pending.pop()
        {
            let from = &mut linked[source];
            let name = from.name.local.clone();
            let id = nodes.len();
            let attributes = std::mem::take(&mut from.attributes);
            let text = std::mem::take(&mut from.text);
            let node = Node {
                end: id + 1,
                scope: host.and_then(|host| host.try_into().ok()).unwrap_or(0),
                ..Node::new(name, attributes, text, parent)
            };
            if node.is_text() {
                nodes.extend((!node.text.is_empty()).then_some(node));
                continue;
            }
            if depth > MAX_DEPTH {
                return Err(too_deep());
            }
            let place = |(source, host)| PendingNode {
                source,
                parent: id,
                depth: depth + 1,
                host,
            };
            let first = pending.len();
            let slot = host
                .filter(|_| node.tag() == "slot")
                .map(|host| (host, node.attribute("name").unwrap_or("").into()));
            if let Some(assigned) = slot.and_then(|slot| slotted.remove(&slot)) {
                pending.extend(assigned.into_iter().map(place));
            } else if let Some(root) =
                linked_children(&linked, source).find(|&child| is_shadow_root(&linked[child]))
            {
                for child in linked_children(&linked, source).filter(|&child| child != root) {
                    let name = linked_attribute(&linked[child], "slot").unwrap_or("");
                    slotted
                        .entry((source, name.into()))
                        .or_default()
                        .push((child, host));
                }
                pending.extend(
                    linked_children(&linked, root).map(|child| place((child, Some(source)))),
                );
            } else {
                pending.extend(linked_children(&linked, source).map(|child| place((child, host))));
            }
            pending[first..].reverse();
            nodes.push(node);
        }
        extend_parents(&mut nodes);
        Ok(Self { nodes, budget })
    }

    /// Gives each node its style. A `<div>` that runs on in its line is no longer a block.
    pub fn set_styles(&mut self, styles: impl Iterator<Item = Style>) {
        for (node, style) in self.nodes.iter_mut().zip(styles) {
            node.style = style;
            node.is_block &= !(style.contains(Style::INLINE) && node.tag() == "div");
        }
    }

    /// Adds an element for each text. The texts must be in document order.
    pub fn insert_generated(&mut self, texts: Vec<GeneratedText>) {
        if texts.is_empty() {
            return;
        }
        let place_of = |own: &GeneratedText| {
            if own.is_after {
                self.nodes[own.host].end
            } else {
                own.host + 1
            }
        };
        let places: Vec<_> = texts.iter().map(place_of).collect();
        let mut texts = places.into_iter().zip(texts).peekable();
        let mut new_ids = Vec::with_capacity(self.len());
        let mut nodes = Vec::with_capacity(self.len() + 2 * texts.len());
        for mut node in std::mem::take(&mut self.nodes) {
            new_ids.push(nodes.len());
            node.parent = new_ids[node.parent];
            nodes.push(node);
            while let Some((_, own)) = texts.next_if(|(place, _)| *place <= new_ids.len()) {
                let empty = StrTendril::new();
                nodes.push(Node::new(
                    GENERATED_TAG.into(),
                    Vec::new(),
                    empty,
                    new_ids[own.host],
                ));
                nodes.push(Node::new(
                    local_name!(""),
                    Vec::new(),
                    own.text.into(),
                    nodes.len() - 1,
                ));
            }
        }
        for (id, node) in nodes.iter_mut().enumerate() {
            node.end = id + 1;
        }
        extend_parents(&mut nodes);
        self.nodes = nodes;
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter()
    }

    pub fn descendants(&self, id: usize) -> Range<usize> {
        id + 1..self[id].end
    }

    pub fn children(&self, id: usize) -> impl Iterator<Item = usize> {
        let inside = move |child: usize| (child < self[id].end).then_some(child);
        std::iter::successors(inside(id + 1), move |&child| inside(self[child].end))
    }

    pub fn child_elements(&self, id: usize) -> impl Iterator<Item = usize> {
        self.children(id).filter(|&child| !self[child].is_text())
    }

    /// Finds the previous sibling. This takes as many steps as the sibling's last branch is deep,
    /// so a walk that asks at each node stays linear.
    pub fn previous_sibling(&self, id: usize) -> Option<usize> {
        let parent = self[id].parent;
        let branch = std::iter::successors(id.checked_sub(1), |&inner| Some(self[inner].parent));
        branch.take_while(|&inner| inner > parent).last()
    }

    /// Returns the siblings before the node, from the nearest one.
    pub fn previous_siblings(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.previous_sibling(id), |&id| self.previous_sibling(id))
    }

    pub fn next_siblings(&self, id: usize) -> impl Iterator<Item = usize> {
        let end = self[self[id].parent].end;
        let inside = move |next: usize| (next < end).then_some(next);
        std::iter::successors(inside(self[id].end), move |&next| inside(self[next].end))
    }

    /// Returns the ancestors, from the parent upward.
    pub fn ancestors(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(id), |&id| (id != 0).then(|| self[id].parent)).skip(1)
    }

    /// Returns all text inside the node, whether it is visible or not.
    pub fn text_of(&self, id: usize) -> String {
        self.nodes[id..self[id].end]
            .iter()
            .map(Node::text)
            .collect()
    }

    /// Returns the trimmed text of an element that is small enough to be a label.
    pub fn label_of(&self, id: usize) -> Option<String> {
        let is_small = self.descendants(id).len() <= 16
            && self
                .descendants(id)
                .all(|inner| self[inner].text().len() <= 200);
        is_small.then(|| self.text_of(id).trim().to_owned())
    }
}

/// Lets each node end where its last descendant does.
fn extend_parents(nodes: &mut [Node]) {
    for id in (1..nodes.len()).rev() {
        let Node { parent, end, .. } = nodes[id];
        nodes[parent].end = nodes[parent].end.max(end);
    }
}

fn linked_children(linked: &[ArenaNode], id: usize) -> impl Iterator<Item = usize> {
    let present = |id: u32| (id != 0).then_some(id as usize);
    std::iter::successors(present(linked[id].first_child), move |&child| {
        present(linked[child].next)
    })
}

fn linked_attribute<'a>(node: &'a ArenaNode, name: &str) -> Option<&'a str> {
    node.attributes
        .iter()
        .find(|attribute| &*attribute.name.local == name)
        .map(|attribute| &*attribute.value)
}

fn is_shadow_root(node: &ArenaNode) -> bool {
    node.name.local == local_name!("template") && linked_attribute(node, "shadowrootmode").is_some()
}
