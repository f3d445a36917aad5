//! A page's sections and entries, from its markup alone.

mod heads;
mod layout;
mod places;

use std::{collections::HashSet, ops::Range};

use self::{heads::Head, layout::Layout};
use super::{markdown::LineMap, table, tree::Node, view::View};
use crate::markdown::contents::{Anchor, Contents, Entry, EntryKind};

/// A longer first block is prose.
const MAX_SIGNATURE_LETTERS: u32 = 400;
const MAX_NAME_BYTES: usize = 1000;
/// How many ancestors of a hidden permalink sign are examined for one that is shown.
const SIGN_REACH: usize = 2;
/// How many words of a name and of a title are compared.
const MAX_ECHO_WORDS: usize = 12;

/// An element that a fragment can name.
struct Target<'t> {
    node: usize,
    name: &'t str,
}

pub fn names_of(node: &Node) -> impl Iterator<Item = &str> {
    let old_style = node.attribute("name").filter(|_| node.tag() == "a");
    let names = node.attribute("id").into_iter().chain(old_style);
    names.filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len()))
}

pub fn find(view: &View, lines: &LineMap) -> Contents {
    let layout = Layout::of(view);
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

    let mut loose = Vec::new();
    let mut best_fits = vec![0; heads.len()];
    for target in &targets {
        let Some(owner) = owner(&layout, &heads, target.node) else {
            loose.push(target);
            continue;
        };
        let entry = &mut contents.entries[owner];
        let own = lines.bytes_of(&(target.node..view.tree[target.node].end));
        let is_wider = view.size(target.node) > 0 && own.end > entry.bytes.end;
        let fit = 1
            + u8::from(view.size(target.node) > 0)
            + 2 * u8::from(echoes(target.name, &entry.title));
        if !is_wider && fit > best_fits[owner] {
            best_fits[owner] = fit;
            entry.anchor = Some(target.name.into());
            entry.points_elsewhere &= !echoes(target.name, &entry.title);
        }
        let end = if is_wider { own.end } else { entry.bytes.end };
        contents.anchors.push(Anchor {
            name: target.name.into(),
            bytes: entry.bytes.start..end,
        });
    }
    add_places(&layout, lines, &heads, &loose, &mut contents);
    contents.nest();
    contents
}

/// The first of each name. An empty one counts even where it was dropped from what is shown.
fn targets<'t>(layout: &Layout<'t>) -> Vec<Target<'t>> {
    let tree = layout.tree;
    let mut seen = HashSet::new();
    let mut targets = Vec::new();
    for node in 0..tree.len() {
        let is_in_content = || {
            let is_sign = || {
                tree.label_of(node)
                    .is_some_and(|label| label.chars().count() <= 1)
            };
            let mut outer = tree.ancestors(node).take(SIGN_REACH);
            layout.view.is_shown(node)
                || outer.any(|outer| layout.view.is_shown(outer)) && is_sign()
        };
        for name in names_of(&tree[node]) {
            if is_in_content() && seen.insert(name) {
                targets.push(Target { node, name });
            }
        }
    }
    targets
}

/// The entry in whose head an anchor is, or its text starts.
fn owner(layout: &Layout, heads: &[Head], anchor: usize) -> Option<usize> {
    let around = heads
        .partition_point(|head| head.nodes.start <= anchor)
        .checked_sub(1);
    if let Some(around) = around.filter(|around| anchor < heads[*around].body_start) {
        return Some(around);
    }
    let text = layout.first_text(anchor)?;
    let started = heads.partition_point(|head| head.nodes.start <= text);
    let last = started.checked_sub(1)?;
    // A table's own anchor is not its first row's.
    let is_table = heads[last].kind == EntryKind::Row
        && anchor < heads[last].nodes.start
        && layout.view.size(anchor) > 0;
    (text < heads[last].body_start && !is_table).then_some(last)
}

fn add_places(
    layout: &Layout,
    lines: &LineMap,
    heads: &[Head],
    loose: &[&Target],
    contents: &mut Contents,
) {
    let sections = heads.iter().filter(|head| head.kind == EntryKind::Section);
    let sections: Vec<_> = sections.map(|head| head.nodes.start).collect();
    let nodes: Vec<_> = loose.iter().map(|target| target.node).collect();
    for (target, place) in loose.iter().zip(places::find(layout, &nodes, &sections)) {
        let bytes = lines.bytes_of(&place.nodes);
        // A table may hold several signatures, each with its anchor.
        let own_line = |head: usize| {
            if table::is_table(&layout.tree[head]) && target.node > head {
                layout.first_block(target.node)
            } else {
                head
            }
        };
        let head = place.head.map(own_line);
        let head = head.filter(|head| layout.view.size(*head) <= MAX_SIGNATURE_LETTERS);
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

/// It starts with code, or its anchor is named after its own words.
fn is_signature(layout: &Layout, head: usize, target: &Target) -> bool {
    let is_named_after_itself = || {
        let title = layout.title(head);
        let is_sentence = title.ends_with(['.', '。', '?', '!']) && !title.starts_with('(');
        !is_sentence && echoes(target.name, &title)
    };
    layout.starts_with_code(head) || is_named_after_itself()
}

/// Whether an anchor's name has a word of the title.
fn echoes(name: &str, title: &str) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        let words = text.split(|c: char| !c.is_alphanumeric());
        words
            .filter(|word| word.len() > 1 && !word.starts_with(|c: char| c.is_ascii_digit()))
            .take(MAX_ECHO_WORDS)
    }
    words(name).any(|word| words(title).any(|other| other.eq_ignore_ascii_case(word)))
}
