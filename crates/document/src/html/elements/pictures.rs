//! Reads what a picture offers as text: the address of an image, the accessible name of an icon,
//! and the words in a drawing.

use crate::{
    html::dom::{
        tree::{Node, Tree},
        visible_tree::VisibleTree,
    },
    text,
};

/// The attributes that hold an image's address, best first. Lazy loaders keep a placeholder in
/// `src`.
const SOURCES: [&str; 5] = [
    "data-src",
    "data-original",
    "data-lazy-src",
    "data-actualsrc",
    "src",
];
const SOURCE_SETS: [&str; 2] = ["data-srcset", "srcset"];
/// How many ancestors are examined for a link, a button or a cell.
const REACH: usize = 4;
/// How many of a drawing's children are examined for its title.
const TITLE_REACH: usize = 2;
/// How many of an icon's nodes are examined for a picture or a control.
const ICON_NODES: usize = 16;
/// How many siblings are examined for another icon.
const SIBLING_REACH: usize = 4;
/// How many children of a `<picture>` may offer its addresses.
const MAX_OFFERS: usize = 8;
const MIN_EMBEDDED_BYTES: usize = 1000;

/// Returns the addresses of an `<img>`, best first.
pub fn sources(tree: &Tree, id: usize) -> impl Iterator<Item = &str> {
    let image = &tree[id];
    let offers = tree
        .child_elements(image.parent)
        .take(if tree[image.parent].tag() == "picture" {
            MAX_OFFERS
        } else {
            0
        });
    let sets = std::iter::once(id)
        .chain(offers)
        .flat_map(|id| SOURCE_SETS.map(|name| tree[id].attribute(name)));
    let first_candidates =
        sets.filter_map(|set| Some(set?.split_whitespace().next()?.trim_end_matches(',')));
    SOURCES
        .iter()
        .filter_map(|name| image.attribute(name))
        .map(str::trim)
        .chain(first_candidates)
}

/// Whether an `<img>` holds its own data, and enough of it to show something. Lazy loaders and
/// spacers use far less.
pub fn is_embedded(tree: &Tree, id: usize) -> bool {
    sources(tree, id).all(|source| source.starts_with("data:"))
        && sources(tree, id).any(|source| source.len() >= MIN_EMBEDDED_BYTES)
}

/// Returns the words that an `<svg>` draws, such as the labels of a diagram.
pub fn drawn_words(tree: &Tree, svg: usize) -> String {
    let mut words = String::new();
    let mut id = svg + 1;
    while id < tree[svg].end {
        let node = &tree[id];
        let is_drawn = !matches!(
            node.tag(),
            "defs" | "symbol" | "style" | "script" | "title" | "desc" | "metadata"
        );
        words.push_str(if node.is_text() { node.text() } else { " " });
        id = if is_drawn { id + 1 } else { node.end };
    }
    text::one_line(&words)
}

/// Returns the accessible name of an element that shows no text, unless the text around it says the
/// same.
pub fn icon_name(visible: &VisibleTree, id: usize) -> Option<String> {
    let tree = visible.tree;
    let node = &visible.tree[id];
    if visible.size(id) > 0 || !is_icon(node) || node.attribute_is("aria-hidden", "true") {
        return None;
    }
    let around = || tree.ancestors(id).take(REACH);
    // A `title` is often just the name of the icon's file, so it counts only where nothing else is
    // said.
    let title = || {
        let is_all_there_is =
            around().any(|outer| is_cell(&tree[outer]) && visible.size(outer) == 0);
        let child = tree
            .child_elements(id)
            .take(TITLE_REACH)
            .find(|&child| tree[child].tag() == "title");
        let title = child
            .and_then(|child| tree.label_of(child))
            .or_else(|| node.attribute("title").map(str::to_owned));
        title.filter(|_| is_all_there_is || node.attribute_is("role", "img"))
    };
    let name = text::one_line(
        &node
            .attribute("aria-label")
            .map(str::to_owned)
            .or_else(title)?,
    );
    let holds_more = tree
        .descendants(id)
        .take(ICON_NODES)
        .any(|inner| matches!(tree[inner].tag(), "img" | "a" | "input"));
    let is_repeated_in_text = || {
        tree.label_of(node.parent)
            .is_some_and(|label| visible.size(node.parent) > 0 && label.ends_with(&name))
    };
    let is_widget = node.attribute("role").is_some_and(|role| role != "img");
    (!name.is_empty()
        && !holds_more
        && !is_widget
        && !is_part_of_control(visible, id)
        && !is_repeated_in_text())
    .then_some(name)
}

/// Whether a text for screen readers gives the meaning of an icon or an empty cell. Any other such
/// text repeats what is shown.
pub fn describes_icon(visible: &VisibleTree, id: usize) -> bool {
    let tree = visible.tree;
    let node = &visible.tree[id];
    if node.is_block && node.tag() != "div" || node.tag() == "a" || is_part_of_control(visible, id)
    {
        return false;
    }
    let is_in_empty_cell = tree
        .ancestors(id)
        .take(REACH)
        .any(|outer| is_cell(&tree[outer]) && visible.size(outer) == 0);
    // Hidden digits beside visible ones would make another number.
    let texts = || {
        (id..node.end)
            .take(ICON_NODES)
            .map(|inner| tree[inner].text())
    };
    if is_in_empty_cell || !texts().any(|text| text.contains(char::is_alphabetic)) {
        return is_in_empty_cell;
    }
    let is_unnamed_icon = |sibling: usize| {
        let is_unnamed = tree[sibling].tag() != "img"
            || tree[sibling].attribute("alt").is_none_or(str::is_empty);
        let is_picture = is_icon(&tree[sibling]) || tree[sibling].tag() == "img";
        sibling != id
            && visible.is_shown(sibling)
            && visible.size(sibling) == 0
            && is_picture
            && is_unnamed
    };
    let is_inside_icon =
        visible.size(node.parent) == 0 && matches!(tree[node.parent].tag(), "i" | "span");
    is_inside_icon
        || tree
            .child_elements(node.parent)
            .take(SIBLING_REACH)
            .any(|sibling| !tree[sibling].is_block && is_unnamed_icon(sibling))
}

fn is_icon(node: &Node) -> bool {
    matches!(node.tag(), "svg" | "i" | "span" | "div" | "em") || node.tag().ends_with("-icon")
}

fn is_cell(node: &Node) -> bool {
    matches!(node.tag(), "td" | "th" | "dd")
        || node
            .attribute("role")
            .is_some_and(|role| role.ends_with("cell"))
}

/// Whether an icon is on a button, on a permalink or beside a link's text. Such an icon only says
/// what a click does.
fn is_part_of_control(visible: &VisibleTree, id: usize) -> bool {
    visible.tree.ancestors(id).take(REACH).any(|outer| {
        let node = &visible.tree[outer];
        match node.tag() {
            "a" => {
                visible.size(outer) > 0
                    || node.attribute("href").is_none_or(|href| href.contains('#'))
            }
            "button" | "label" => true,
            _ => node.attribute_is("role", "button"),
        }
    })
}
