//! Finds the entries that HTML has elements for: sections, terms and table rows.

use std::ops::Range;

use super::layout::TextLayout;
use crate::{html::elements::table, markdown::contents::EntryKind};

/// This many letters may stand beside a heading in its wrapper, as a link to the source or a
/// version does.
const BESIDE_HEADING: u32 = 48;
/// A row with more letters than this is a part of the page's layout.
const MAX_ROW_LETTERS: u32 = 4000;
/// How many ancestors of a heading may form its header.
const HEADER_REACH: usize = 4;
/// How many nodes of a header, a summary or a row are examined.
const HEAD_NODES: usize = 400;
/// These elements end a section that starts inside them.
const BOXES: [&str; 8] = [
    "dd",
    "li",
    "td",
    "details",
    "section",
    "article",
    "aside",
    "blockquote",
];

/// The classes of a box that interrupts a section, which goes on after it.
const CALLOUTS: [&str; 13] = [
    "admonition",
    "alert",
    "callout",
    "caution",
    "danger",
    "hint",
    "important",
    "info",
    "note",
    "notecard",
    "sidebar",
    "tip",
    "warning",
];

/// An entry whose position is given in nodes, and not yet in bytes of Markdown.
pub struct EntryHead {
    pub kind: EntryKind,
    pub nodes: Range<usize>,
    /// The node that holds the entry's title.
    pub title: usize,
    /// An anchor that leads to text before this node names the entry.
    pub body_start: usize,
}

/// Returns the entries in document order. `first_anchor` gives the first node with an anchor in a
/// range of nodes.
pub fn find(
    layout: &TextLayout,
    first_anchor: impl Fn(Range<usize>) -> Option<usize>,
) -> Vec<EntryHead> {
    let mut heads = sections(layout);
    share_descriptions(layout, &mut heads);
    for id in 0..layout.tree.len() {
        let node = &layout.tree[id];
        if !node.is_block || layout.visible.size(id) == 0 {
            continue;
        }
        if node.tag() == "dl" {
            terms(layout, id, &mut heads);
        } else if node.tag() == "details" {
            heads.extend(disclosure(layout, id, &first_anchor));
        } else if table::is_row(node) {
            heads.extend(row(layout, id, first_anchor(id..node.end)));
        }
    }
    heads.sort_by_key(|head| head.nodes.start);
    heads
}

/// Signatures that are set as one heading after another share the text below the last.
fn share_descriptions(layout: &TextLayout, sections: &mut [EntryHead]) {
    for later in (1..sections.len()).rev() {
        let (head, next) = (&sections[later - 1], &sections[later]);
        let is_bare = head.nodes.end <= next.nodes.start
            && layout.between(head.body_start, next.nodes.start) == 0;
        let is_peer = layout.tree[head.title].tag() == layout.tree[next.title].tag()
            && layout.tree[head.nodes.start].parent == layout.tree[next.nodes.start].parent;
        if is_bare && is_peer && layout.title(head.title).contains('(') {
            sections[later - 1].nodes.end = sections[later].nodes.end;
        }
    }
}

fn sections(layout: &TextLayout) -> Vec<EntryHead> {
    let tree = layout.tree;
    let mut heads: Vec<EntryHead> = Vec::new();
    let mut open: Vec<(usize, usize)> = Vec::new();
    for id in (0..tree.len()).filter(|id| tree[*id].is_block && layout.visible.size(*id) > 0) {
        let Some(level) = tree[id].heading_level() else {
            continue;
        };
        let header = header_of(layout, id);
        let boxes = || {
            let ancestors = layout.ancestors(header);
            ancestors
                .filter(|outer| BOXES.contains(&tree[*outer].tag()) || is_callout(layout, *outer))
        };
        // A heading in the middle of a box is no peer of the sections around that box.
        let scope = boxes().find(|outer| layout.between(*outer, header) > 0);
        let scope = scope.filter(|outer| !matches!(tree[*outer].tag(), "section" | "article"));
        // Nor is the title of a callout, whatever its level.
        let scope = boxes().find(|outer| is_callout(layout, *outer)).or(scope);
        while let Some(&(other_level, other)) = open.last() {
            let nodes = &mut heads[other].nodes;
            let is_in_scope = scope.is_none_or(|scope| layout.between(scope, nodes.start) > 0);
            // A box that is one entry among many may number its own headings as it likes.
            let is_in_entry = level > 1
                && other_level > level
                && boxes().any(|outer| {
                    let is_deeper =
                        tree[nodes.start].parent == outer && tree[header].parent != outer;
                    (is_deeper || layout.between(outer, nodes.start) == 0)
                        && outer <= nodes.start
                        && 2 * layout.visible.size(outer) < layout.visible.size(0)
                });
            if nodes.end > header && (other_level < level || !is_in_scope || is_in_entry) {
                break;
            }
            nodes.end = nodes.end.min(header);
            open.pop();
        }
        let has_body = |outer: &usize| layout.between(tree[header].end, tree[*outer].end) > 0;
        let own_box = boxes().find(has_body).filter(|_| level > 1);
        let outer_end = open
            .last()
            .map_or(tree.len(), |(_, outer)| heads[*outer].nodes.end);
        let end = own_box.map_or(outer_end, |outer| tree[outer].end.min(outer_end));
        open.push((level, heads.len()));
        heads.push(EntryHead {
            kind: EntryKind::Section,
            nodes: header..end,
            title: id,
            body_start: tree[header].end,
        });
    }
    heads
}

/// A box that holds half of a page is no callout, whatever its class.
fn is_callout(layout: &TextLayout, id: usize) -> bool {
    let mut classes = layout.tree[id].classes();
    classes.any(|class| CALLOUTS.contains(&class))
        && 2 * layout.visible.size(id) < layout.visible.size(0)
}

/// Returns the wrapper of a heading and the small items beside it. The wrapper holds no paragraph
/// and no other heading.
fn header_of(layout: &TextLayout, heading: usize) -> usize {
    let tree = layout.tree;
    let is_body = |id: usize| {
        let node = &tree[id];
        let is_prose = matches!(node.tag(), "p" | "pre" | "ul" | "ol" | "dl" | "table");
        id != heading && layout.visible.size(id) > 0 && (is_prose || node.heading_level().is_some())
    };
    let mut header = heading;
    for outer in layout.ancestors(heading).take(HEADER_REACH) {
        let extra = layout.visible.size(outer) - layout.visible.size(heading);
        let is_small = extra <= BESIDE_HEADING && tree.descendants(outer).len() <= HEAD_NODES;
        if !is_small || tree.descendants(outer).any(is_body) {
            break;
        }
        header = outer;
    }
    header
}

/// Adds the terms of a definition list. Terms that follow each other share the definitions after
/// them.
fn terms(layout: &TextLayout, list: usize, heads: &mut Vec<EntryHead>) {
    let tree = layout.tree;
    let mut items = Vec::new();
    for child in layout.visible.child_elements(list) {
        match tree[child].tag() {
            "div" => items.extend(layout.visible.child_elements(child)),
            _ => items.push(child),
        }
    }
    let mut end = description_after(layout, list).unwrap_or(tree[list].end);
    let mut next_term = None;
    for id in items.into_iter().rev() {
        if tree[id].tag() == "dd" && layout.visible.size(id) > 0 {
            end = next_term.take().unwrap_or(end);
        } else if tree[id].tag() == "dt" && layout.visible.size(id) > 0 {
            next_term = Some(id);
            heads.push(EntryHead {
                kind: EntryKind::Term,
                nodes: id..end,
                title: id,
                body_start: tree[id].end,
            });
        }
    }
}

/// Finds the end of the description that follows a list whose last definition is empty. Authors
/// forget to indent it, or let several such lists share it.
fn description_after(layout: &TextLayout, list: usize) -> Option<usize> {
    let tree = layout.tree;
    let ends_bare = |list: usize| {
        let final_item = layout.visible.child_elements(list).last();
        final_item.is_some_and(|item| tree[item].tag() == "dd" && layout.visible.size(item) == 0)
    };
    if !ends_bare(list) {
        return None;
    }
    let after = tree
        .next_siblings(list)
        .take(HEAD_NODES)
        .filter(|&id| layout.visible.size(id) > 0);
    let is_text = |&id: &usize| {
        let first = layout.first_block(id);
        let is_entry = tree[first].tag() == "dt"
            && layout.between(id, first) == 0
            && !tree[first].attribute("id").is_none_or(str::is_empty);
        !is_entry && tree[first].heading_level().is_none()
    };
    let description = after
        .skip_while(|&id| tree[id].tag() == "dl" && ends_bare(id))
        .take_while(is_text);
    description.last().map(|item| tree[item].end)
}

fn disclosure(
    layout: &TextLayout,
    id: usize,
    first_anchor: impl Fn(Range<usize>) -> Option<usize>,
) -> Option<EntryHead> {
    let tree = layout.tree;
    let mut children = layout.visible.child_elements(id);
    let summary = children.find(|child| tree[*child].tag() == "summary")?;
    let body_start = tree[summary].end;
    let has_heading = (summary..body_start)
        .take(HEAD_NODES)
        .any(|inner| tree[inner].heading_level().is_some());
    let is_named = first_anchor(id..body_start).is_some() || layout.starts_with_code(summary);
    (is_named && !has_heading && layout.visible.size(summary) > 0).then(|| EntryHead {
        kind: EntryKind::Term,
        nodes: id..tree[id].end,
        title: summary,
        body_start,
    })
}

/// Makes an entry of a table row that names something and then describes it.
fn row(layout: &TextLayout, id: usize, anchor: Option<usize>) -> Option<EntryHead> {
    let tree = layout.tree;
    let end = tree[id].end;
    if layout.visible.size(id) > MAX_ROW_LETTERS {
        return None;
    }
    let is_named = anchor.is_some() || layout.starts_with_code(id);
    if !is_named
        || tree
            .descendants(id)
            .take(HEAD_NODES)
            .any(|inner| table::is_table(&tree[inner]))
    {
        return None;
    }
    // A label may stand above the signature, in the same cell.
    let first = layout.first_block(id);
    let cell = layout.visible.child_elements(id).next()?;
    let is_below_label = |anchor: &usize| {
        *anchor < tree[cell].end && layout.between(id, *anchor) <= BESIDE_HEADING / 2
    };
    let anchored = anchor
        .filter(is_below_label)
        .map(|anchor| layout.first_block(anchor));
    let title = anchored
        .filter(|block| *block < tree[cell].end)
        .unwrap_or(first);
    // A signature that is set as a table has its description after that table.
    let mut tables = layout
        .ancestors(id)
        .filter(|outer| table::is_table(&tree[*outer]));
    let is_whole_table = layout.visible.size(tables.next()?) == layout.visible.size(id);
    let says_more = layout.between(tree[title].end, end) > 0;
    let is_heading = tree[title].heading_level().is_some();
    // A row that leaves a bracket open is the first line of a signature.
    let row_text = layout.title(id);
    let is_open =
        !row_text.ends_with('…') && row_text.matches('(').count() > row_text.matches(')').count();
    (says_more && !is_open && !is_whole_table && !is_heading).then_some(EntryHead {
        kind: EntryKind::Row,
        nodes: id..end,
        title,
        body_start: end,
    })
}
