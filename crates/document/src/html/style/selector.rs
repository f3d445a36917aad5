//! Lets the `selectors` crate parse selectors, and match them against a [`Tree`].

use std::{cell::Cell, fmt};

use cssparser::{ParseError, Parser, ToCss, match_ignore_ascii_case};
use precomputed_hash::PrecomputedHash;
use selectors::{
    OpaqueElement,
    attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint},
    bloom::BloomFilter,
    context::{
        MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode,
        SelectorCaches,
    },
    matching::{self, ElementSelectorFlags},
    parser::{self, SelectorParseErrorKind},
};

use crate::html::dom::{
    name_filter::NameFilter,
    tree::{Node, Tree},
};

pub type Selector = parser::Selector<Dialect>;

/// The selectors that we know.
#[derive(Debug, Clone)]
pub struct Dialect;

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Name(Box<str>);

/// The part of an element that a rule styles.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pseudo {
    None,
    Before,
    After,
    Marker,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PseudoClass {
    Link,
    Always,
    /// A state such as `:hover`, in which no element is while the page is read.
    Never,
    /// `:checked`, `:open` or `:disabled`, by the attribute that sets it.
    Attribute(&'static str),
    Target,
}

/// Whether a script gives an element this class when it opens or shows it.
pub fn is_open_class(class: &str) -> bool {
    let state = class.rsplit(['-', '_']).next().unwrap_or(class);
    let is_bare = state.len() == class.len() || !class.starts_with("no");
    is_bare
        && match_ignore_ascii_case! { state,
            "active" | "open" | "opened" | "show" | "shown" | "visible" | "expanded" | "selected" | "current"
            | "in" | "on" | "loaded" | "ready" | "animated" | "animate" | "initialized" | "js" => true,
            _ => false,
        }
}

fn is_closed_class(class: &str) -> bool {
    class.ends_with("collapsed") || class.ends_with("closed")
}

/// Whether a selector may match otherwise once a tab or a disclosure is opened.
pub fn depends_on_state(selector: &str) -> bool {
    let mut names = selector.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_'));
    names.any(|name| {
        is_open_class(name) || is_closed_class(name) || matches!(name, "checked" | "target")
    })
}

pub fn parse(selector: &str) -> Option<Selector> {
    Parser::new(selector)
        .parse_entirely(|input| Selector::parse(&Dialect, input))
        .ok()
}

/// Matches selectors against one page, within a number of steps.
pub struct Matcher<'a> {
    page: PageView<'a>,
    /// The caches hold for one state of the page, so there is one for each.
    caches: [SelectorCaches; 2],
}

struct PageView<'a> {
    tree: &'a Tree,
    /// The classes of each node. Most steps of matching look for a class in vain.
    class_filters: Vec<NameFilter>,
    /// Whether every tab and disclosure counts as open.
    is_open: Cell<bool>,
    steps_left: Cell<usize>,
}

impl<'a> Matcher<'a> {
    pub fn new(tree: &'a Tree, steps: usize) -> Self {
        let page = PageView {
            tree,
            class_filters: tree.nodes().map(|node| node.classes().collect()).collect(),
            is_open: Cell::new(false),
            steps_left: Cell::new(steps),
        };
        let caches = Default::default();
        Self { page, caches }
    }

    pub fn is_spent(&self) -> bool {
        self.page.steps_left.get() == 0
    }

    /// Takes a step, if any is left.
    pub fn step(&self) -> bool {
        self.page.element(0).is_some()
    }

    /// A selector with a pseudo-element matches the element that has it.
    pub fn matches(&mut self, selector: &Selector, id: usize, is_open: bool) -> bool {
        self.page.is_open.set(is_open);
        let mode = if selector.has_pseudo_element() {
            MatchingMode::ForStatelessPseudoElement
        } else {
            MatchingMode::Normal
        };
        let mut context = MatchingContext::new(
            mode,
            None,
            &mut self.caches[usize::from(is_open)],
            QuirksMode::NoQuirks,
            NeedsSelectorFlags::No,
            MatchingForInvalidation::No,
        );
        let page = &self.page;
        let element = Element { page, id };
        matching::matches_selector(selector, 0, None, element, &mut context) && !self.is_spent()
    }
}

impl PageView<'_> {
    fn element(&self, id: usize) -> Option<Element<'_>> {
        self.steps_left.set(self.steps_left.get().checked_sub(1)?);
        Some(Element { page: self, id })
    }
}

#[derive(Clone, Copy)]
struct Element<'a> {
    page: &'a PageView<'a>,
    id: usize,
}

impl Element<'_> {
    fn node(&self) -> &Node {
        &self.page.tree[self.id]
    }

    fn first_of(&self, mut nodes: impl Iterator<Item = usize>) -> Option<Self> {
        let id = nodes.find(|&id| !self.page.tree[id].is_text())?;
        self.page.element(id)
    }
}

impl fmt::Debug for Element<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "<{}>", self.node().tag())
    }
}

impl selectors::Element for Element<'_> {
    type Impl = Dialect;

    fn opaque(&self) -> OpaqueElement {
        OpaqueElement::new(self.node())
    }

    fn parent_element(&self) -> Option<Self> {
        self.page.element(self.page.tree.ancestors(self.id).next()?)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.first_of(self.page.tree.previous_siblings(self.id))
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.first_of(self.page.tree.next_siblings(self.id))
    }

    fn first_element_child(&self) -> Option<Self> {
        self.first_of(self.page.tree.children(self.id))
    }

    fn has_local_name(&self, name: &Name) -> bool {
        self.node().tag() == &*name.0
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.node().tag() == other.node().tag()
    }

    fn attr_matches(
        &self,
        _: &NamespaceConstraint<&Name>,
        name: &Name,
        operation: &AttrSelectorOperation<&Name>,
    ) -> bool {
        let value = self.node().attribute(&name.0);
        let value = match &*name.0 {
            // A framework removes this attribute as soon as it starts.
            name if name.ends_with("-cloak") => None,
            "open" if self.page.is_open.get() => Some(""),
            "aria-expanded" | "aria-selected" if self.page.is_open.get() => value.and(Some("true")),
            "data-state" if self.page.is_open.get() => value.and(Some("open")),
            _ => value,
        };
        value.is_some_and(|value| operation.eval_str(value))
    }

    fn match_non_ts_pseudo_class(
        &self,
        class: &PseudoClass,
        _: &mut MatchingContext<Dialect>,
    ) -> bool {
        let is_open = self.page.is_open.get();
        match class {
            PseudoClass::Link => self.is_link(),
            PseudoClass::Always => true,
            PseudoClass::Never => false,
            PseudoClass::Attribute(name) => {
                self.node().attribute(name).is_some() || is_open && *name != "disabled"
            }
            PseudoClass::Target => is_open && self.node().attribute("id").is_some(),
        }
    }

    fn is_link(&self) -> bool {
        self.node().tag() == "a" && self.node().attribute("href").is_some()
    }

    fn has_id(&self, id: &Name, _: CaseSensitivity) -> bool {
        self.node().attribute("id") == Some(&id.0)
    }

    fn has_class(&self, name: &Name, _: CaseSensitivity) -> bool {
        match &*name.0 {
            // A page's first script removes this class.
            "no-js" => false,
            name if self.page.is_open.get() && is_open_class(name) => true,
            name if self.page.is_open.get() && is_closed_class(name) => false,
            name => {
                self.page.class_filters[self.id].may_have(name)
                    && self.node().classes().any(|class| class == name)
            }
        }
    }

    fn is_empty(&self) -> bool {
        self.page.tree.descendants(self.id).is_empty()
    }

    fn is_root(&self) -> bool {
        self.id == 0
    }

    fn is_html_element_in_html_document(&self) -> bool {
        true
    }

    fn has_namespace(&self, _: &Name) -> bool {
        true
    }

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn match_pseudo_element(&self, _: &Pseudo, _: &mut MatchingContext<Dialect>) -> bool {
        false
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &Name) -> bool {
        false
    }

    fn imported_part(&self, _: &Name) -> Option<Name> {
        None
    }

    fn is_part(&self, _: &Name) -> bool {
        false
    }

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}

impl parser::SelectorImpl for Dialect {
    type ExtraMatchingData<'a> = ();
    type AttrValue = Name;
    type Identifier = Name;
    type LocalName = Name;
    type NamespaceUrl = Name;
    type NamespacePrefix = Name;
    type BorrowedNamespaceUrl = Name;
    type BorrowedLocalName = Name;
    type NonTSPseudoClass = PseudoClass;
    type PseudoElement = Pseudo;
}

impl parser::Parser<'_> for Dialect {
    type Impl = Self;
    type Error = SelectorParseErrorKind;

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_nth_child_of(&self) -> bool {
        true
    }

    fn parse_non_ts_pseudo_class(
        &self,
        name: &str,
    ) -> Result<PseudoClass, ParseError<Self::Error>> {
        Ok(match_ignore_ascii_case! { name,
            "link" | "any-link" => PseudoClass::Link,
            "defined" | "enabled" => PseudoClass::Always,
            "checked" => PseudoClass::Attribute("checked"),
            "open" => PseudoClass::Attribute("open"),
            "disabled" => PseudoClass::Attribute("disabled"),
            "target" => PseudoClass::Target,
            "hover" | "active" | "visited" | "focus" | "focus-within" | "focus-visible" => PseudoClass::Never,
            _ => return Err(ParseError::unexpected_token()),
        })
    }

    fn parse_pseudo_element(&self, name: &str) -> Result<Pseudo, ParseError<Self::Error>> {
        Ok(match_ignore_ascii_case! { name,
            "before" => Pseudo::Before,
            "after" => Pseudo::After,
            "marker" => Pseudo::Marker,
            _ => return Err(ParseError::unexpected_token()),
        })
    }
}

impl parser::PseudoElement for Pseudo {}

impl parser::NonTSPseudoClass for PseudoClass {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        false
    }
}

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

/// Only a Bloom filter reads the hash, and none is used.
impl PrecomputedHash for Name {
    fn precomputed_hash(&self) -> u32 {
        0
    }
}

/// The crate wants to be able to print a selector, which we do only to debug.
macro_rules! print_as_debug {
    ($($kind:ty),*) => {$(
        impl ToCss for $kind {
            fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
                write!(out, "{self:?}")
            }
        }
    )*};
}

print_as_debug!(Name, Pseudo, PseudoClass);
