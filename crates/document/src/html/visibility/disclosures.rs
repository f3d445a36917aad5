//! Finds the hidden elements that a tab, a disclosure or a script will show. A class alone is not
//! enough: something on the page must open the element, or its text is for no person.

use std::collections::HashMap;

use crate::html::{
    dom::{
        style::Style,
        tabs::{self, TabLabel},
        tree::{Node, Tree},
        visible_tree::VisibleTree,
    },
    elements::controls::{self, Offer},
    inspect::obstacle,
};

/// How many nodes of an opener are examined, and how many of a hidden element.
const OPENER_NODES: usize = 24;
const SAMPLE_NODES: usize = 400;
/// How many siblings, and how many wrappers, may stand between an element and its opener.
const SIBLING_REACH: usize = 6;
const WRAPPER_REACH: usize = 3;
/// An opener is a line, such as a question.
const MAX_OPENER_SIZE: u32 = 300;
/// What a plain button opens is a menu or a tooltip unless it has this many letters.
const MIN_PANEL_SIZE: u32 = 25;
/// A hidden text of this size is more than a message such as "Thank you for subscribing".
const PROSE_SIZE: u32 = 200;
/// How many hidden texts are looked for in the scripts, and the size above which a script is a
/// library, in which any name occurs.
const MAX_SCRIPT_SEARCHES: usize = 20;
const MAX_SCRIPT_BYTES: usize = 20_000;

const PANEL_WORDS: [&str; 9] = [
    "accordion",
    "faq",
    "tab-pane",
    "tabpanel",
    "tab-content",
    "spoiler",
    "collaps",
    "toggle",
    "expand",
];
#[rustfmt::skip]
const OVERLAY_WORDS: [&str; 19] = [
    "menu", "nav", "modal", "dialog", "dropdown", "popup", "popover", "overlay", "tooltip", "drawer", "offcanvas",
    "search", "cookie", "consent", "share", "login", "mobile", "lightbox", "error",
];

#[derive(Default)]
pub struct Disclosures {
    pub shown: Vec<usize>,
    /// The shown elements that are to be written under the name of their opener.
    pub names: Vec<(usize, TabLabel)>,
    pub openers: Vec<usize>,
    /// The elements with running text that stay hidden, each with its number of characters.
    pub hidden_prose: Vec<(usize, usize)>,
}

struct Finder<'a> {
    /// In this tree the hidden elements are still shown, and so have a size.
    all: &'a VisibleTree<'a>,
    tree: &'a Tree,
    is_hidden: &'a dyn Fn(usize) -> bool,
    /// The first control that refers to each id. It is filled when it is first needed.
    references: Option<HashMap<&'a str, usize>>,
    script_searches: usize,
}

impl Disclosures {
    pub fn find(all: &VisibleTree, is_hidden: impl Fn(usize) -> bool) -> Self {
        let tree = all.tree;
        let mut finder = Finder {
            all,
            tree,
            is_hidden: &is_hidden,
            references: None,
            script_searches: 0,
        };
        let mut found = Self::default();
        let mut id = 0;
        while id < tree.len() && !tree.budget.is_spent() {
            let is_candidate = is_hidden(id) && all.size(id) > 0;
            let stays_hidden = is_candidate && !found.examine(&mut finder, id);
            id = if stays_hidden { tree[id].end } else { id + 1 };
        }
        found.openers.sort_unstable();
        found
    }

    /// Returns whether the hidden node is shown.
    fn examine(&mut self, finder: &mut Finder, id: usize) -> bool {
        let tree = finder.tree;
        let node = &tree[id];
        if is_streamed(node) {
            self.shown.push(id);
            return true;
        }
        if matches!(node.tag(), "noscript" | "textarea") || finder.is_overlay(id) {
            return false;
        }
        let opener = finder.opener_of(id);
        let is_shown = opener.is_some()
            || node.style.contains(Style::OPENS) && !finder.is_links(id)
            || finder.is_alternative(id)
            || finder.is_shown_by_script(id);
        if is_shown {
            self.shown.push(id);
            self.openers.extend(opener);
            self.names.extend(
                opener
                    .and_then(|opener| finder.name(opener, id))
                    .map(|name| (id, name)),
            );
        } else if finder.is_prose(id) {
            let words = finder
                .all
                .descendants(id)
                .chain([id])
                .flat_map(|inner| tree[inner].text().split_whitespace());
            self.hidden_prose
                .push((id, words.map(|word| word.chars().count() + 1).sum()));
        }
        is_shown
    }
}

impl Finder<'_> {
    /// Whether the element is a menu or a dialog, which lies over the page and is no part of it.
    fn is_overlay(&self, id: usize) -> bool {
        let node = &self.tree[id];
        let role = node.attribute("role").unwrap_or("");
        matches!(node.tag(), "nav" | "dialog" | "form")
            || matches!(
                role,
                "menu" | "dialog" | "alertdialog" | "listbox" | "navigation" | "tooltip" | "alert"
            )
            || is_named(node, &OVERLAY_WORDS) && !is_panel(node)
    }

    fn is_links(&self, id: usize) -> bool {
        let inner = self.tree.descendants(id).take(SAMPLE_NODES);
        let (mut linked, mut all, mut link_end) = (0, 0, 0);
        for inner in inner {
            let node = &self.tree[inner];
            if matches!(node.tag(), "a" | "button" | "label") {
                link_end = link_end.max(node.end);
            } else if node.is_text() {
                all += self.all.size(inner);
                linked += self.all.size(inner) * u32::from(inner < link_end);
            }
        }
        2 * linked > all
    }

    fn is_prose(&self, id: usize) -> bool {
        self.all.size(id) >= PROSE_SIZE && !self.is_links(id)
    }

    fn opener_of(&mut self, id: usize) -> Option<usize> {
        let is_text = self.all.size(id) >= MIN_PANEL_SIZE && !self.is_links(id);
        let is_named = self.wrappers(id).any(|outer| is_panel(&self.tree[outer]))
            || is_panel(&self.tree[self.tree[id].parent]);
        let before = self.text_before(id);
        let opens = |&before: &usize| {
            let signs = self.signs_of_opener(before);
            let is_line = self.tree[before].tag() != "p" || signs.is_control;
            u8::from(signs.asks) + u8::from(signs.is_heading) + u8::from(signs.is_control) >= 2
                || signs.is_control && is_text && self.is_one_label(before)
                || is_named && is_line
        };
        let before = before
            .filter(|&before| self.all.size(before) <= MAX_OPENER_SIZE && self.tree[id].is_block);
        let by_place = before.filter(opens);
        let by_reference = (is_text || is_named)
            .then(|| self.referring_control(id))
            .flatten();
        by_place.or(by_reference).or_else(|| self.expander(id))
    }

    /// Returns the node and the wrappers around it that hold no other text.
    fn wrappers(&self, id: usize) -> impl Iterator<Item = usize> {
        let around = std::iter::once(id)
            .chain(self.tree.ancestors(id))
            .take(WRAPPER_REACH);
        around.take_while(move |&outer| self.all.size(outer) == self.all.size(id))
    }

    /// Finds the nearest earlier sibling with a visible text, of the node or of its wrappers.
    fn text_before(&self, id: usize) -> Option<usize> {
        let outer = self.wrappers(id).last()?;
        let is_text = |&other: &usize| self.all.size(other) > 0 && !(self.is_hidden)(other);
        self.tree
            .previous_siblings(outer)
            .take(SIBLING_REACH)
            .find(is_text)
    }

    /// Whether the element is a single button, and not a row of them.
    fn is_one_label(&self, id: usize) -> bool {
        let inner = self.tree.descendants(id);
        inner.len() <= 4 * OPENER_NODES
            && inner
                .filter(|&inner| matches!(self.tree[inner].tag(), "a" | "button"))
                .count()
                <= 1
    }

    fn signs_of_opener(&self, id: usize) -> OpenerSigns {
        let inner = || (id..self.tree[id].end).take(OPENER_NODES);
        let nodes = || inner().map(|inner| &self.tree[inner]);
        let is_main_part = |inner: usize| {
            let size = self.all.size(inner);
            2 * size > self.all.size(id) || self.tree[inner].attribute_is("aria-expanded", "false")
        };
        OpenerSigns {
            asks: nodes().any(|node| node.text().trim_end().ends_with(['?', '？'])),
            is_heading: nodes().any(|node| node.heading_level().is_some() || node.tag() == "dt"),
            is_control: inner()
                .any(|inner| controls::is_control(&self.tree[inner]) && is_main_part(inner)),
        }
    }

    /// Finds a control such as "Read more" next to the hidden rest of a text or of a list.
    fn expander(&self, id: usize) -> Option<usize> {
        let parent = self.tree[id].parent;
        let following = |id: usize| {
            let siblings = self.tree.next_siblings(id).take(SAMPLE_NODES / 4);
            siblings
                .filter(|&other| self.all.size(other) > 0)
                .find(|&other| !(self.is_hidden)(other))
        };
        let after = following(id).or_else(|| following(parent));
        let mut near = after.into_iter().chain(self.text_before(id));
        near.find_map(|other| {
            let (offer, _) = controls::offer_in(&self.tree.label_of(other)?)?;
            let label = (other..self.tree[other].end)
                .find(|&inner| self.tree[inner].is_text() && self.all.size(inner) > 0)?;
            controls::control_around(self.tree, label).filter(|_| offer != Offer::NextPage)
        })
    }

    fn referring_control(&mut self, id: usize) -> Option<usize> {
        let name = self.tree[id].attribute("id")?;
        let tree = self.tree;
        let control = *self
            .references
            .get_or_insert_with(|| references(tree))
            .get(name)?;
        let mut around = std::iter::once(control).chain(tree.ancestors(control));
        (!around.any(self.is_hidden)).then_some(control)
    }

    /// Whether the element is one of several panels or slides, of which another is the current one.
    fn is_alternative(&self, id: usize) -> bool {
        let node = &self.tree[id];
        let Some(class) = node.classes().next().filter(|_| node.is_block) else {
            return node.attribute_is("role", "tabpanel")
                && self.has_shown_peer(id, |peer| peer.attribute_is("role", "tabpanel"));
        };
        let is_current = |peer: &Node| {
            let is_marked = ["active", "current", "selected"]
                .iter()
                .any(|word| peer.class().contains(word));
            (is_marked || is_panel(node)) && peer.classes().any(|other| other == class)
        };
        self.has_shown_peer(id, is_current) && (is_panel(node) || !self.is_links(id))
    }

    fn has_shown_peer(&self, id: usize, is_peer: impl Fn(&Node) -> bool) -> bool {
        let mut siblings = self
            .tree
            .child_elements(self.tree[id].parent)
            .take(SAMPLE_NODES / 4);
        siblings.any(|other| {
            self.tree[other].tag() == self.tree[id].tag()
                && !(self.is_hidden)(other)
                && is_peer(&self.tree[other])
        })
    }

    /// Whether a script of the page names the element, and shows or toggles something.
    fn is_shown_by_script(&mut self, id: usize) -> bool {
        let node = &self.tree[id];
        if node.attribute("id").is_none()
            || self.script_searches >= MAX_SCRIPT_SEARCHES
            || !self.is_prose(id)
        {
            return false;
        }
        self.script_searches += 1;
        let shows = |code: &str| {
            [
                "display",
                "visibility",
                "hidden",
                "show",
                "oggle",
                "classList",
                "fadeIn",
                "slideDown",
            ]
            .iter()
            .any(|word| code.contains(word))
        };
        obstacle::scripts(self.tree).any(|code| {
            code.len() <= MAX_SCRIPT_BYTES && obstacle::names(code, node) && shows(code)
        })
    }

    /// Returns the name to write above a panel. An opener that is a heading or a sentence stays where
    /// it is, and one that only says "Read more" names nothing.
    fn name(&self, opener: usize, panel: usize) -> Option<TabLabel> {
        let tree = self.tree;
        let is_plain = |id: usize| {
            tree[id].heading_level().is_none() && !matches!(tree[id].tag(), "dt" | "summary")
        };
        let is_button = (opener..tree[opener].end).take(OPENER_NODES).any(|inner| {
            controls::is_control(&tree[inner]) && self.all.size(inner) == self.all.size(opener)
        });
        let parent = tree[opener].parent;
        let is_in_sentence = tree
            .children(parent)
            .take(SIBLING_REACH)
            .any(|child| tree[child].is_text() && self.all.size(child) > 0);
        let is_name = is_button
            && tree[panel].is_block
            && !is_in_sentence
            && !(opener..tree[opener].end).contains(&panel)
            && (opener..tree[opener].end)
                .take(OPENER_NODES)
                .chain([parent])
                .all(is_plain);
        let name = tabs::name_of(tree, opener).filter(|name| is_name && !name.is_empty())?;
        controls::offer_in(&name)
            .is_none()
            .then_some(TabLabel { node: opener, name })
    }
}

/// React sends a late part of a page hidden, and a script then moves it into its place.
fn is_streamed(node: &Node) -> bool {
    node.attribute("hidden").is_some()
        && node
            .attribute("id")
            .is_some_and(|name| name.starts_with("S:"))
}

struct OpenerSigns {
    asks: bool,
    is_heading: bool,
    is_control: bool,
}

fn is_named(node: &Node, words: &[&str]) -> bool {
    let names = [node.class(), node.attribute("id").unwrap_or("")];
    let names = names.map(|name| crate::text::head(name, 200).to_ascii_lowercase());
    words
        .iter()
        .any(|word| names.iter().any(|name| name.contains(word)))
}

fn is_panel(node: &Node) -> bool {
    node.attribute_is("role", "tabpanel")
        || node.attribute_is("role", "region")
        || is_named(node, &PANEL_WORDS) && !is_named(node, &["nav", "menu"])
}

/// Maps each id that a control refers to, to the first such control.
fn references(tree: &Tree) -> HashMap<&str, usize> {
    let mut references = HashMap::new();
    for (id, node) in tree.nodes().enumerate() {
        for (name, value) in node.attributes() {
            let refers = match name {
                "aria-controls" | "data-target" | "data-bs-target" | "onclick"
                | "popovertarget" => true,
                "href" => value.starts_with('#') || value.starts_with("javascript:"),
                _ => false,
            };
            let words = value.split(|c: char| c.is_whitespace() || "#'\"(),;".contains(c));
            for word in words.take(if refers { OPENER_NODES } else { 0 }) {
                references.entry(word).or_insert(id);
            }
        }
    }
    references
}
