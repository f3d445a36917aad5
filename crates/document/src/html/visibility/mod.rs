//! Decides which nodes a reader would see, now or after a click.
//!
//! An element's style says whether it is hidden. `disclosures` finds the hidden elements that
//! something on the page will show, and those stay.

mod disclosures;

use self::disclosures::Disclosures;
use super::{
    dom::{
        style::Style,
        tabs::Tabs,
        tree::{Node, Tree},
        visible_tree::VisibleTree,
    },
    elements::{code, embeds, frames, math, pictures},
};

/// Hidden text is shown once it is this long, and [`HIDDEN_RATIO`] times the visible text.
const HIDDEN_MIN_SIZE: u32 = 200;
const HIDDEN_RATIO: u32 = 3;
/// A page with more visible text than this is no empty frame that waits for a script.
const MAX_FRAME_SIZE: u32 = 100;
/// A longer text for screen readers is neither the name of an icon nor its tooltip.
const MAX_ICON_NAME_SIZE: u32 = 200;

#[derive(Clone, Copy, PartialEq)]
enum Visibility {
    Shown,
    Hidden,
    ForScreenReaders,
    /// The node is never text, as with scripts and styles.
    Never,
}

/// Returns the nodes that a reader would see.
pub fn visible_tree(tree: &Tree) -> VisibleTree<'_> {
    let mut visibility: Vec<_> = tree
        .nodes()
        .map(|node| visibility(node, &tree[node.parent]))
        .collect();
    let tabs = Tabs::find(tree);
    for (&panel, tab) in &tabs.paired {
        // The tab's name is written above its panel instead.
        visibility[tab.node] = Visibility::Never;
        if visibility[panel] == Visibility::Hidden {
            visibility[panel] = Visibility::Shown;
        }
    }
    let may_be_shown = visibility
        .iter()
        .map(|&kind| kind != Visibility::Never)
        .collect();
    let mut visible = VisibleTree::new(tree, may_be_shown, tabs);
    let with_hidden: Vec<_> = (0..tree.len()).map(|id| visible.size(id)).collect();
    let disclosures = Disclosures::find(&visible, |id| visibility[id] == Visibility::Hidden);
    for &id in &disclosures.shown {
        visibility[id] = Visibility::Shown;
    }
    for (panel, name) in disclosures.names {
        visibility[name.node] = Visibility::Never;
        visible.tabs.paired.insert(panel, name);
    }
    visible.openers = disclosures.openers;
    visible.hidden_prose = disclosures.hidden_prose;
    visible.retain(|id| visibility[id] == Visibility::Shown);

    let unseen =
        || (0..tree.len()).filter(|&id| with_hidden[id] > 0 && visibility[id] != Visibility::Shown);
    let mut added = hidden_bulk(&visible, &with_hidden, &visibility);
    visible.revealed_hidden = !added.is_empty();
    visible
        .hidden_prose
        .retain(|(id, _)| added.binary_search(id).is_err());
    let for_screen_readers = unseen().filter(|&id| visibility[id] == Visibility::ForScreenReaders);
    added.extend(for_screen_readers.filter(|&id| {
        with_hidden[id] <= MAX_ICON_NAME_SIZE
            && visible.is_shown(tree[id].parent)
            && pictures::describes_icon(&visible, id)
    }));
    if !added.is_empty() {
        for id in added {
            visibility[id] = Visibility::Shown;
        }
        visible.show_only(
            visibility
                .iter()
                .map(|&kind| kind == Visibility::Shown)
                .collect(),
        );
    }

    let gutters = code::columns::find(&visible);
    if !gutters.is_empty() {
        visible.retain(|id| gutters.binary_search(&id).is_err());
    }
    visible
}

/// Finds the hidden nodes that hold the page's content, which a script is to show. A hidden menu
/// stays hidden. `with_hidden` has the size of each node with its hidden text.
fn hidden_bulk(
    visible: &VisibleTree,
    with_hidden: &[u32],
    visibility: &[Visibility],
) -> Vec<usize> {
    let tree = visible.tree;
    let threshold = HIDDEN_MIN_SIZE
        .max(visible.size(0).saturating_mul(HIDDEN_RATIO))
        .max(with_hidden[0] / 2);
    let has_visible_main = || visible.descendants(0).any(|id| tree[id].tag() == "main");
    let is_bulk = |id: usize| {
        let unseen = with_hidden[id] - visible.size(id);
        unseen >= threshold
            || tree[id].tag() == "main" && unseen >= HIDDEN_MIN_SIZE && !has_visible_main()
    };
    let mut bulk = Vec::new();
    // An invisible box with a visible part is hidden piece by piece, up to this node.
    let mut invisible_until = 0;
    for id in (0..tree.len()).filter(|&id| with_hidden[id] > 0) {
        let node = &tree[id];
        if node.style.contains(Style::TEXT_HIDDEN) && is_bulk(id) {
            invisible_until = invisible_until.max(node.end);
        }
        let is_piece =
            id < invisible_until && (node.is_text() || node.style.contains(Style::INHERITS_HIDING));
        if visibility[id] != Visibility::Shown && (is_piece || is_bulk(id)) {
            bulk.push(id);
        }
    }
    let is_main =
        |&id: &usize| tree[id].tag() == "main" && !tree[id].style.contains(Style::COMPUTED);
    if bulk.is_empty() || bulk.iter().any(is_main) || may_be_revealed(visible) {
        bulk
    } else {
        Vec::new()
    }
}

/// Whether a script may yet show the bulk of a page. In a browser the scripts have had their turn.
fn may_be_revealed(visible: &VisibleTree) -> bool {
    let tree = visible.tree;
    let has_scripts = || {
        tree.nodes()
            .any(|node| matches!(node.tag(), "script" | "noscript"))
    };
    visible.size(0) <= MAX_FRAME_SIZE || !tree[0].style.contains(Style::COMPUTED) && has_scripts()
}

fn visibility(node: &Node, parent: &Node) -> Visibility {
    // Each of these is written as one thing, whatever it holds.
    let is_one_thing = matches!(parent.tag(), "svg" | "select")
        || frames::is_frame(parent)
        || embeds::kind_of(parent).is_some();
    match node.tag() {
        _ if is_one_thing => Visibility::Never,
        "" if parent.style.contains(Style::TEXT_HIDDEN) && !node.text().trim_ascii().is_empty() => {
            Visibility::Hidden
        }
        "" | "html" | "body" => Visibility::Shown,
        "script" if math::is_tex_script(node) => Visibility::Shown,
        "head" | "title" | "script" | "style" | "template" | "map" | "datalist" | "noembed"
        | "noframes" | "rp" | "meta" | "link" => Visibility::Never,
        _ if frames::is_frame(node) && !frames::is_readable(node) => Visibility::Never,
        _ if embeds::kind_of(node).is_some() && !embeds::is_content(node) => Visibility::Never,
        _ if is_generator_control(node) => Visibility::Never,
        _ if node.style.contains(Style::HIDDEN) => Visibility::Hidden,
        _ if node.style.contains(Style::OFF_SCREEN) => Visibility::ForScreenReaders,
        _ if node.style.contains(Style::COMPUTED) => Visibility::Shown,
        // A text area with no size of its own is where a script keeps a template.
        "textarea"
            if node
                .attribute("rows")
                .or(node.attribute("readonly"))
                .is_none() =>
        {
            Visibility::Hidden
        }
        "noscript" => Visibility::Hidden,
        "dialog" if node.attribute("open").is_none() => Visibility::Hidden,
        _ => Visibility::Shown,
    }
}

/// Whether the node is a control that sits inside the text: MediaWiki's edit links and back links
/// from notes, XenForo's link under each quote, or rustdoc's button in each title.
fn is_generator_control(node: &Node) -> bool {
    let is_link = |class| {
        matches!(
            class,
            "mw-editsection" | "mw-cite-backlink" | "bbCodeBlock-expandLink"
        )
    };
    match node.tag() {
        "span" | "div" => node.classes().any(is_link),
        "button" => node.attribute_is("id", "copy-path"),
        _ => false,
    }
}
