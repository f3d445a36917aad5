//! Finds a page's sections and other entries from its markup alone.
//!
//! `heads` finds the headings, terms and table rows, and `anchor_spans` finds what the remaining
//! anchors name. [`find`] maps their nodes to bytes of the Markdown, which gives the document's
//! [`Contents`].

mod anchor_spans;
mod heads;
mod layout;

use std::{collections::HashSet, ops::Range};

use foldhash::fast::RandomState;

use self::{heads::EntryHead, layout::TextLayout};
use super::{
    dom::{tree::Node, visible_tree::VisibleTree},
    elements::table,
};
use crate::markdown::{
    builder::LineMap,
    contents::{Anchor, Contents, Entry, EntryKind},
};

/// A first block with more letters than this is prose, and not a signature.
const MAX_SIGNATURE_LETTERS: u32 = 400;
const MAX_NAME_BYTES: usize = 1000;
/// How many ancestors of a hidden permalink sign are examined for one that is shown.
const SIGN_REACH: usize = 2;
/// How many words of a name and of a title are compared.
const MAX_COMPARED_WORDS: usize = 12;

/// An element that a fragment can name.
struct AnchorTarget<'t> {
    node: usize,
    name: &'t str,
}

pub fn names_of(node: &Node) -> impl Iterator<Item = &str> {
    let old_style = node.attribute("name").filter(|_| node.tag() == "a");
    let names = node.attribute("id").into_iter().chain(old_style);
    names.filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len()))
}

pub fn find(visible: &VisibleTree, lines: &LineMap) -> Contents {
    let layout = TextLayout::of(visible);
    let targets = targets(&layout);
    let first_anchor = |nodes: Range<usize>| {
        let first = targets.partition_point(|target| target.node < nodes.start);
        targets
            .get(first)
            .map(|target| target.node)
            .filter(|node| *node < nodes.end)
    };
    let heads = heads::find(&layout, first_anchor);
    let entries = heads.iter().map(|head| Entry {
        points_elsewhere: layout.starts_with_link(head.title),
        ..Entry::new(
            head.kind,
            lines.bytes_of(&head.nodes),
            layout.title(head.title),
        )
    });
    let mut contents = Contents {
        entries: entries.collect(),
        ..Contents::default()
    };

    let mut unowned = Vec::new();
    let mut best_fits = vec![0; heads.len()];
    for target in &targets {
        let Some(owner) = owner(&layout, &heads, target.node) else {
            unowned.push(target);
            continue;
        };
        let entry = &mut contents.entries[owner];
        let own = lines.bytes_of(&(target.node..visible.tree[target.node].end));
        let is_wider = visible.size(target.node) > 0 && own.end > entry.bytes.end;
        let fit = 1
            + u8::from(visible.size(target.node) > 0)
            + 2 * u8::from(shares_word(target.name, &entry.title));
        if !is_wider && fit > best_fits[owner] {
            best_fits[owner] = fit;
            entry.anchor = Some(target.name.into());
            entry.points_elsewhere &= !shares_word(target.name, &entry.title);
        }
        let end = if is_wider { own.end } else { entry.bytes.end };
        contents.anchors.push(Anchor {
            name: target.name.into(),
            bytes: entry.bytes.start..end,
        });
    }
    add_anchor_spans(&layout, lines, &heads, &unowned, &mut contents);
    contents.nest();
    contents
}

/// Finds the first element with each anchor name. An empty element counts even if it was hidden, as
/// long as the content around it is shown.
fn targets<'t>(layout: &TextLayout<'t>) -> Vec<AnchorTarget<'t>> {
    let tree = layout.tree;
    let mut seen = HashSet::with_hasher(RandomState::default());
    let mut targets = Vec::new();
    for node in 0..tree.len() {
        let is_in_content = || {
            let is_sign = || {
                tree.label_of(node)
                    .is_some_and(|label| label.chars().count() <= 1)
            };
            let mut outer = tree.ancestors(node).take(SIGN_REACH);
            layout.visible.is_shown(node)
                || outer.any(|outer| layout.visible.is_shown(outer)) && is_sign()
        };
        for name in names_of(&tree[node]) {
            if is_in_content() && seen.insert(name) {
                targets.push(AnchorTarget { node, name });
            }
        }
    }
    targets
}

/// Finds the entry whose head holds the anchor, or holds the first text after it.
fn owner(layout: &TextLayout, heads: &[EntryHead], anchor: usize) -> Option<usize> {
    let around = heads
        .partition_point(|head| head.nodes.start <= anchor)
        .checked_sub(1);
    if let Some(around) = around.filter(|around| anchor < heads[*around].body_start) {
        return Some(around);
    }
    let text = layout.first_text(anchor)?;
    let started = heads.partition_point(|head| head.nodes.start <= text);
    let last = started.checked_sub(1)?;
    // A table's own anchor does not belong to its first row.
    let is_table = heads[last].kind == EntryKind::Row
        && anchor < heads[last].nodes.start
        && layout.visible.size(anchor) > 0;
    (text < heads[last].body_start && !is_table).then_some(last)
}

fn add_anchor_spans(
    layout: &TextLayout,
    lines: &LineMap,
    heads: &[EntryHead],
    unowned: &[&AnchorTarget],
    contents: &mut Contents,
) {
    let sections = heads.iter().filter(|head| head.kind == EntryKind::Section);
    let sections: Vec<_> = sections.map(|head| head.nodes.start).collect();
    let nodes: Vec<_> = unowned.iter().map(|target| target.node).collect();
    for (target, span) in unowned
        .iter()
        .zip(anchor_spans::find(layout, &nodes, &sections))
    {
        let bytes = lines.bytes_of(&span.nodes);
        // A table may hold several signatures, each with its anchor.
        let own_line = |head: usize| {
            if table::is_table(&layout.tree[head]) && target.node > head {
                layout.first_block(target.node)
            } else {
                head
            }
        };
        let head = span.head.map(own_line);
        let head = head.filter(|head| layout.visible.size(*head) <= MAX_SIGNATURE_LETTERS);
        if let Some(head) = head.filter(|head| is_signature(layout, *head, target)) {
            contents.entries.push(Entry {
                anchor: Some(target.name.into()),
                ..Entry::new(EntryKind::Signature, bytes.clone(), layout.title(head))
            });
        }
        contents.anchors.push(Anchor {
            name: target.name.into(),
            bytes,
        });
    }
}

/// Whether a block is a signature. It is one if it starts with code, or if its anchor is named
/// after its words.
fn is_signature(layout: &TextLayout, head: usize, target: &AnchorTarget) -> bool {
    let is_named_after_itself = || {
        let title = layout.title(head);
        let is_sentence = title.ends_with(['.', '。', '?', '!']) && !title.starts_with('(');
        !is_sentence && shares_word(target.name, &title)
    };
    layout.starts_with_code(head) || is_named_after_itself()
}

/// Whether an anchor's name has a word of the title.
fn shares_word(name: &str, title: &str) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        let words = text.split(|c: char| !c.is_alphanumeric());
        words
            .filter(|word| word.len() > 1 && !word.starts_with(|c: char| c.is_ascii_digit()))
            .take(MAX_COMPARED_WORDS)
    }
    words(name).any(|word| words(title).any(|other| other.eq_ignore_ascii_case(word)))
}
