//! Finds the places in a page that wait for a script to fill them.

use super::obstacle;
use crate::html::dom::{
    tree::{Node, Tree},
    visible_tree::VisibleTree,
};

const MAX_CANDIDATES: usize = 50;
const MAX_LABEL_SIZE: u32 = 60;
/// This many words may follow the first, as in "Loading the rates, please wait…". More words make
/// an ordinary sentence.
const MAX_WORDS_AFTER: usize = 5;
/// A longer script is a library, in which any name occurs.
const MAX_SCRIPT_BYTES: usize = 20_000;
/// A table with more nodes than this has more than a head.
const MAX_HEAD_NODES: usize = 600;
/// How many nodes after a table are examined for the first cell of another.
const NEXT_TABLE_REACH: usize = 100;

#[rustfmt::skip]
const WAITING: [&str; 14] = [
    "loading", "fetching", "please wait", "cargando", "chargement", "wird geladen", "загрузка",
    "加载中", "正在加载", "载入中", "正在载入", "載入中", "読み込み中", "로딩 중",
];
/// A placeholder with one of these words does not wait for the page's own content.
const EXTRAS: [&str; 8] = [
    "more", "comment", "advert", "player", "video", "related", "更多", "评论",
];
const LOADERS: [&str; 8] = [
    "fetch(",
    "XMLHttpRequest",
    "IntersectionObserver",
    "$.ajax",
    "$.get",
    "$.post",
    "axios",
    ".load(",
];
const FILLERS: [&str; 7] = [
    "innerHTML",
    "textContent",
    "innerText",
    "append",
    "insertAdjacent",
    ".html(",
    "replaceChildren",
];

/// The nodes that are placeholders. They are found before the main content is selected, since a
/// word such as "Loading" is easily taken for boilerplate.
pub struct Placeholders(Vec<usize>);

impl Placeholders {
    pub fn find(visible: &VisibleTree) -> Self {
        let tree = visible.tree;
        if !obstacle::is_scripted(tree) {
            return Self(Vec::new());
        }
        let has_any = |code: &str, marks: &[&str]| marks.iter().any(|mark| code.contains(mark));
        let fillers: Vec<_> = obstacle::scripts(tree)
            .filter(|code| {
                code.len() <= MAX_SCRIPT_BYTES && has_any(code, &LOADERS) && has_any(code, &FILLERS)
            })
            .take(MAX_CANDIDATES)
            .collect();
        let small = || {
            visible
                .descendants(0)
                .filter(|&id| visible.size(id) <= MAX_LABEL_SIZE)
        };
        let declared = small().filter(|&id| says_to_wait(visible, id) || is_busy(&tree[id]));
        let declared = declared.chain(
            visible
                .descendants(0)
                .filter(|&id| is_only_head(visible, id)),
        );
        let empty = small()
            .filter(|&id| !fillers.is_empty() && is_empty_box_with_id(tree, id))
            .take(MAX_CANDIDATES);
        let awaited = empty.filter(|&id| fillers.iter().any(|code| fills(code, &tree[id])));
        Self(
            declared
                .take(MAX_CANDIDATES)
                .chain(awaited)
                .filter(|&id| !is_in_boilerplate(tree, id))
                .collect(),
        )
    }

    /// Whether any placeholder stands in what is to be written, or in what the page marks as its
    /// content.
    pub fn is_any_in_content(&self, visible: &VisibleTree) -> bool {
        let is_content =
            |outer: usize| matches!(visible.tree[outer].tag(), "main" | "article" | "table");
        self.0
            .iter()
            .any(|&id| visible.is_shown(id) || visible.tree.ancestors(id).any(is_content))
    }
}

/// Whether the node is a text such as "Loading prices…" with a box to itself. The bare word may
/// well be a heading or a table's value.
fn says_to_wait(visible: &VisibleTree, id: usize) -> bool {
    let tree = visible.tree;
    let node = &visible.tree[id];
    if !node.is_text() || visible.size(id) == 0 {
        return false;
    }
    let label = node.text().trim();
    let holder = &tree[node.parent];
    let trails_off =
        label.ends_with("..") || label.ends_with(['…', '⋯']) || label.ends_with("。。");
    let is_status =
        || holder.attribute("colspan").is_some() || holder.attribute_is("role", "status");
    if !trails_off
        && !is_status()
        && !holder.class().contains("load")
        && holder.attribute("id").is_none()
    {
        return false;
    }
    let label = label.to_lowercase();
    let is_waiting = |word: &&str| match label.strip_prefix(word) {
        Some(rest) => {
            rest.is_empty() || trails_off && rest.split_whitespace().count() <= MAX_WORDS_AFTER
        }
        None => !word.is_ascii() && label.contains(word),
    };
    WAITING.iter().any(is_waiting)
        && !EXTRAS.iter().any(|word| label.contains(word))
        && holder.heading_level().is_none()
        && visible.size(node.parent) == visible.size(id)
}

fn is_busy(node: &Node) -> bool {
    node.is_block && node.attribute_is("aria-busy", "true")
}

/// Whether the node is a table that has headings and no rows.
fn is_only_head(visible: &VisibleTree, id: usize) -> bool {
    let tree = visible.tree;
    if tree[id].tag() != "table"
        || visible.size(id) == 0
        || tree.descendants(id).len() > MAX_HEAD_NODES
    {
        return false;
    }
    let inner = || tree.descendants(id).map(|inner| &tree[inner]);
    let is_data =
        |cell: &Node| cell.tag() == "td" && tree[tree[cell.parent].parent].tag() != "thead";
    // A grid whose header stays in view has its rows in a second table.
    let has_rows_after = || {
        let after = (tree[id].end..tree.len()).take(NEXT_TABLE_REACH);
        let mut texts_and_cells = after.filter(|&next| {
            tree[next].tag() == "td" || tree[next].is_text() && visible.size(next) > 0
        });
        texts_and_cells
            .next()
            .is_some_and(|next| !tree[next].is_text())
    };
    let has_head = inner().any(|node| node.tag() == "thead")
        || inner().filter(|node| node.tag() == "tr").count() == 1
            && tree[id].attribute("id").is_some();
    has_head && !inner().any(is_data) && !has_rows_after()
}

fn is_empty_box_with_id(tree: &Tree, id: usize) -> bool {
    let node = &tree[id];
    let is_extra = |name: &str| EXTRAS.iter().any(|word| name.to_lowercase().contains(word));
    node.is_block
        && node.attribute("id").is_some_and(|name| !is_extra(name))
        && tree
            .descendants(id)
            .all(|inner| tree[inner].is_text() && tree[inner].text().trim().is_empty())
}

/// Whether a script fills the node. A box that a script only watches, to load more when it comes
/// into view, is meant to stay empty.
fn fills(code: &str, node: &Node) -> bool {
    let observed = |call: &str| {
        call.split_once(')')
            .is_some_and(|(argument, _)| obstacle::names(argument, node))
    };
    let is_watched = code.split(".observe(").skip(1).any(observed);
    let mentions = || {
        node.attribute("id")
            .map_or(0, |name| code.matches(name).count())
    };
    obstacle::names(code, node) && !(is_watched && mentions() == 1)
}

fn is_in_boilerplate(tree: &Tree, id: usize) -> bool {
    tree.ancestors(id).any(|outer| {
        let tag = tree[outer].tag();
        obstacle::is_boilerplate(&tree[outer])
            || matches!(tag, "dialog" | "pre" | "code" | "blockquote")
    })
}
