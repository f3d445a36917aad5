//! Pairs tabs with their panels, so that each panel can be read under its tab's name.

use std::collections::{BTreeMap, HashMap};

use super::tree::{Node, Tree};
use crate::text;

const MAX_TAB_NODES: usize = 64;
const MAX_NAME_CHARS: usize = 80;
/// How many elements after a strip are examined for its panels, and how many more for each tab.
const PANEL_SEARCH_NODES: usize = 256;
const PANEL_SEARCH_NODES_PER_TAB: usize = 4;
/// How many wrappers may stand around the strip of tabs, or around the panels.
const REACH: usize = 3;

pub struct TabLabel {
    pub node: usize,
    pub name: String,
}

#[derive(Default)]
pub struct Tabs {
    /// The tab of each panel, by the panel's node.
    pub paired: BTreeMap<usize, TabLabel>,
    pub unloaded: Vec<UnloadedTab>,
}

/// A tab whose panel is not in the page.
pub struct UnloadedTab {
    pub tab: usize,
    /// A panel of the same strip that is in the page.
    pub beside: usize,
}

/// The elements that have each id, and the panels that each tab's id labels, in order.
type Targets<'a> = HashMap<(Reference, &'a str), Vec<usize>>;

#[derive(PartialEq, Eq, Hash)]
enum Reference {
    Id,
    LabelledBy,
}

impl Tabs {
    pub fn find(tree: &Tree) -> Self {
        let mut found = Self::default();
        let mut targets = None;
        for strip in (1..tree.len()).filter(|&id| is_strip(tree, id)) {
            let tabs = tabs_in(tree, strip);
            if tabs.len() < 2 || tree.budget.is_spent() {
                continue;
            }
            let targets = targets.get_or_insert_with(|| index(tree));
            let mut panels: Vec<_> = tabs
                .iter()
                .map(|tab| referenced_panel(tree, tab.node, targets))
                .collect();
            if panels.iter().all(Option::is_none) {
                panels = following_panels(tree, strip, &tabs);
            }
            let is_filled = |&panel: &usize| {
                tree.descendants(panel).any(|inner| {
                    tree[inner].tag() == "img" || !tree[inner].text().trim().is_empty()
                })
            };
            let panels: Vec<_> = panels
                .into_iter()
                .map(|panel| panel.filter(is_filled))
                .collect();
            let Some(loaded) = panels.iter().flatten().next().copied() else {
                continue;
            };
            for (tab, panel) in tabs.into_iter().zip(panels) {
                match panel {
                    Some(panel) => drop(found.paired.entry(panel).or_insert(tab)),
                    None => found.unloaded.push(UnloadedTab {
                        tab: tab.node,
                        beside: loaded,
                    }),
                }
            }
        }
        found
    }
}

fn is_strip(tree: &Tree, id: usize) -> bool {
    let node = &tree[id];
    node.end > id + 4
        && (node.attribute_is("role", "tablist")
            || is_named_tab(node)
            || tree
                .child_elements(id)
                .next()
                .is_some_and(|first| tree[first].attribute_is("role", "tab")))
}

fn is_named_tab(node: &Node) -> bool {
    let class = node.class();
    (class.contains("tab") || class.contains("Tab"))
        && class.split(|c: char| !c.is_ascii_alphabetic()).any(|word| {
            ["tab", "tabs", "tabbed", "tablist", "tabbar", "tabset"]
                .iter()
                .any(|name| name.eq_ignore_ascii_case(word))
        })
}

/// Returns the labels at the start of a strip.
fn tabs_in(tree: &Tree, strip: usize) -> Vec<TabLabel> {
    let children = tree
        .child_elements(strip)
        .filter(|&child| tree[child].tag() != "input");
    let mut tabs: Vec<TabLabel> = Vec::new();
    for child in children {
        let is_alike = tabs
            .first()
            .is_none_or(|first| tree[first.node].tag() == tree[child].tag());
        match name_of(tree, child) {
            Some(name) if name.is_empty() => {}
            Some(name) if is_alike && is_tab(tree, child) => {
                tabs.push(TabLabel { node: child, name });
            }
            _ => break,
        }
    }
    tabs
}

fn is_tab(tree: &Tree, id: usize) -> bool {
    let node = &tree[id];
    let parts = || (id..node.end).map(|part| &tree[part]);
    let leads_away = |part: &Node| {
        part.attribute("href")
            .is_some_and(|href| !href.starts_with('#') && !href.starts_with("javascript:"))
    };
    let is_panel = ["pane", "content", "body", "block"]
        .iter()
        .any(|word| node.class().contains(word));
    !parts().any(|part| leads_away(part) || matches!(part.tag(), "pre" | "table"))
        && (parts().any(|part| part.attribute_is("role", "tab"))
            || matches!(node.tag(), "li" | "button" | "a" | "label")
            || is_named_tab(node) && !is_panel && !parts().any(|part| part.tag() == "p"))
}

pub fn name_of(tree: &Tree, tab: usize) -> Option<String> {
    if tree.descendants(tab).len() > MAX_TAB_NODES {
        return None;
    }
    let is_shown = |&id: &usize| {
        !matches!(
            tree[tree[id].parent].tag(),
            "title" | "style" | "script" | "desc"
        )
    };
    let texts = tree
        .descendants(tab)
        .filter(is_shown)
        .map(|id| text::head(tree[id].text().trim(), 2 * MAX_NAME_CHARS));
    let name = text::one_line(&texts.collect::<Vec<_>>().join(" "));
    (name.chars().count() <= MAX_NAME_CHARS).then_some(name)
}

fn index(tree: &Tree) -> Targets<'_> {
    let mut targets = Targets::new();
    for (id, node) in tree.nodes().enumerate() {
        for (name, value) in node.attributes() {
            match name {
                "id" => targets.entry((Reference::Id, value)).or_default().push(id),
                "aria-labelledby" => targets
                    .entry((Reference::LabelledBy, value))
                    .or_default()
                    .push(id),
                _ => {}
            }
        }
    }
    targets
}

fn referenced_panel<'a>(tree: &'a Tree, tab: usize, targets: &Targets<'a>) -> Option<usize> {
    let mut attributes = (tab..tree[tab].end).flat_map(|part| tree[part].attributes());
    attributes.find_map(|(name, value)| {
        let key = match name {
            "aria-controls" | "data-tab" | "data-target" | "data-bs-target" | "href" => {
                (Reference::Id, value.trim_start_matches('#'))
            }
            "id" => (Reference::LabelledBy, value),
            _ => return None,
        };
        // A page may give each of its strips the same ids.
        let alike = targets.get(&key)?;
        let panel = *alike.get(alike.partition_point(|&id| id < tree[tab].end))?;
        Some(panel).filter(|&panel| tree[panel].is_block && tree[panel].heading_level().is_none())
    })
}

/// Finds the panels of tabs that refer to none. They are the elements that follow the tabs, if
/// there is one for each tab.
fn following_panels(tree: &Tree, strip: usize, tabs: &[TabLabel]) -> Vec<Option<usize>> {
    let tabs_end = tabs.last().map_or(strip, |last| tree[last.node].end);
    let is_box = |&id: &usize| tree[id].is_block && tree[id].end > id + 1;
    let boxes_in = |parent: usize, from: usize| -> Vec<usize> {
        let siblings = std::iter::successors(Some(from), |&id| {
            (id < tree[parent].end).then(|| tree[id].end)
        });
        siblings
            .take_while(|&id| id < tree[parent].end)
            .take(PANEL_SEARCH_NODES + PANEL_SEARCH_NODES_PER_TAB * tabs.len())
            .filter(is_box)
            .collect()
    };
    let wrappers = std::iter::once(strip).chain(tree.ancestors(strip).take(REACH));
    let mut from = tabs_end;
    let mut candidates = Vec::new();
    for wrapper in wrappers {
        candidates = boxes_in(wrapper, from);
        from = tree[wrapper].end;
        if !candidates.is_empty() {
            break;
        }
    }
    let is_panel = |id: usize| tree[id].attribute_is("role", "tabpanel");
    for _ in 0..=REACH {
        let Some(&first) = candidates.first() else {
            break;
        };
        let is_alike =
            |id: usize| tree[id].tag() == tree[first].tag() && is_panel(id) == is_panel(first);
        let alike: Vec<_> = candidates
            .iter()
            .copied()
            .take_while(|&id| is_alike(id))
            .collect();
        if alike.len() == tabs.len()
            && matches!(
                tree[first].tag(),
                "div" | "section" | "pre" | "figure" | "li"
            )
        {
            return alike.into_iter().map(Some).collect();
        }
        if is_panel(first) {
            let is_selected = |tab: &TabLabel| {
                tree[tab.node].attribute_is("aria-selected", "true") && alike.len() == 1
            };
            return tabs
                .iter()
                .map(|tab| is_selected(tab).then_some(first))
                .collect();
        }
        candidates = boxes_in(first, first + 1);
    }
    Vec::new()
}
