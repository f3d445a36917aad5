//! Decides which nodes a reader would see.

use super::{
    dom::{
        tabs::Tabs,
        tree::{Node, Tree},
        visible_tree::{VisibleTree, is_for_screen_readers, is_screen_reader_class},
    },
    elements::{code, frames, math, pictures},
};

/// Hidden text is shown once it is this long, and [`HIDDEN_RATIO`] times the visible text.
const HIDDEN_MIN_SIZE: u32 = 200;
const HIDDEN_RATIO: u32 = 3;
const MAX_OPENER_NODES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Visibility {
    Shown,
    Hidden,
    ForScreenReaders,
    /// The node is never text, as with scripts, styles and controls.
    Never,
}

/// Returns the nodes that a reader would see.
pub fn visible_tree(tree: &Tree) -> VisibleTree<'_> {
    let mut visibility: Vec<_> = tree
        .nodes()
        .map(|node| visibility(node, &tree[node.parent]))
        .collect();
    show_answers(tree, &mut visibility);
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
    visible.retain(|id| visibility[id] == Visibility::Shown);

    let threshold = HIDDEN_MIN_SIZE.max(visible.size(0).saturating_mul(HIDDEN_RATIO));
    // Only the blocks that hold the bulk of the hidden text are revealed, so a hidden menu stays
    // hidden.
    let is_bulk = |id: usize| with_hidden[id] >= threshold.max(with_hidden[0] / 2);
    let unseen =
        || (0..tree.len()).filter(|&id| with_hidden[id] > 0 && visibility[id] != Visibility::Shown);
    let mut added: Vec<_> = unseen().filter(|&id| is_bulk(id)).collect();
    visible.revealed_hidden = !added.is_empty();
    let for_screen_readers = unseen().filter(|&id| visibility[id] == Visibility::ForScreenReaders);
    added.extend(
        for_screen_readers.filter(|&id| {
            visible.is_shown(tree[id].parent) && pictures::describes_icon(&visible, id)
        }),
    );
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

fn visibility(node: &Node, parent: &Node) -> Visibility {
    match node.tag() {
        // A drawing is read as one picture.
        _ if parent.tag() == "svg" => Visibility::Never,
        _ if frames::is_frame(parent) || frames::is_frame(node) && !frames::is_readable(node) => {
            Visibility::Never
        }
        "" | "html" | "body" => Visibility::Shown,
        "script" if math::is_tex_script(node) => Visibility::Shown,
        "head" | "title" | "script" | "style" | "template" | "canvas" | "object" | "embed"
        | "audio" | "video" | "map" | "select" | "datalist" | "noembed" | "noframes" | "rp"
        | "meta" | "link" => Visibility::Never,
        _ if is_generator_control(node) => Visibility::Never,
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
        _ if is_hidden(node) && !opens_on_demand(node) => {
            if is_for_screen_readers(node) {
                Visibility::ForScreenReaders
            } else {
                Visibility::Hidden
            }
        }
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

fn is_hidden(node: &Node) -> bool {
    let style_is = |property, value| {
        node.style(property)
            .is_some_and(|found: &str| found.eq_ignore_ascii_case(value))
    };
    node.attributes().any(|(name, value)| match name {
        "hidden" => !value.eq_ignore_ascii_case("until-found"),
        "style" => style_is("display", "none") || style_is("visibility", "hidden"),
        "class" => is_hidden_by_class(value),
        _ => false,
    })
}

/// Whether the element is hidden by a utility class that has the same meaning in every common
/// stylesheet.
fn is_hidden_by_class(classes: &str) -> bool {
    let has = |test: fn(&str) -> bool| classes.split_ascii_whitespace().any(test);
    let shows_on_wide_screens = |class: &str| {
        (class.contains(':') || class.starts_with("d-"))
            && ["block", "flex", "grid", "inline", "table", "cell"]
                .iter()
                .any(|display| class.ends_with(display))
    };
    has(|class| is_screen_reader_class(class) || matches!(class, "hidden" | "d-none"))
        && !has(shows_on_wide_screens)
}

/// Shows each hidden block that comes right after a question, or after a heading that is a button,
/// since a click would open it.
fn show_answers(tree: &Tree, visibility: &mut [Visibility]) {
    let mut last_child = vec![0; tree.len()];
    for (id, node) in tree
        .nodes()
        .enumerate()
        .skip(1)
        .filter(|(_, node)| !node.is_text())
    {
        let before = std::mem::replace(&mut last_child[node.parent], id);
        if before == 0
            || visibility[id] != Visibility::Hidden
            || !matches!(node.tag(), "div" | "dd" | "p" | "section")
        {
            continue;
        }
        let opener = || {
            (before..tree[before].end)
                .take(MAX_OPENER_NODES)
                .map(|inner| &tree[inner])
        };
        let asks = opener().any(|inner| inner.text().trim_end().ends_with(['?', '？']));
        let is_heading =
            opener().any(|inner| inner.heading_level().is_some() || inner.tag() == "dt");
        let is_button = opener()
            .any(|inner| inner.tag() == "button" || inner.attribute("aria-expanded").is_some());
        if u8::from(asks) + u8::from(is_heading) + u8::from(is_button) >= 2 {
            visibility[id] = Visibility::Shown;
        }
    }
}

/// Whether the node is a tab, an accordion or a streamed fragment. These are hidden in the source,
/// yet are part of the page's content.
fn opens_on_demand(node: &Node) -> bool {
    node.attribute_is("role", "tabpanel")
        || node.attribute_is("role", "region")
        || node.attribute("id").is_some_and(|id| id.starts_with("S:"))
        || [
            "accordion",
            "faq",
            "tab-pane",
            "tabpanel",
            "tab-content",
            "spoiler",
        ]
        .iter()
        .any(|word| node.class().contains(word))
}
