//! Matches a page's rules against its elements, and orders the declarations of each element.

use super::{
    compute,
    name_index::NameIndex,
    selector::{self, Matcher, Pseudo},
    sheet::Rules,
    values::{Declaration, Property, Values},
};
use crate::html::dom::tree::{Node, Tree};

/// Matching may take this many steps, and the next constant's number more for each node. Real
/// pages take under a third of that.
const FREE_STEPS: usize = 1_000_000;
const STEPS_PER_NODE: usize = 100;

/// A rule that applies to an element. The order of the fields is that of the cascade.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Match {
    node: usize,
    pseudo: Pseudo,
    layer: u8,
    specificity: u32,
    rule: usize,
    /// Whether the rule applies to the page as it arrives, and whether it applies once every tab
    /// and disclosure is open.
    applies: [bool; 2],
}

#[derive(Default)]
pub struct Cascade<'a> {
    rules: Rules<'a>,
    matches: Vec<Match>,
    /// The matches before this one are of elements that have been passed.
    next: usize,
    is_cut: bool,
}

/// The rules that apply to one element.
pub struct Matched<'a, 'c> {
    rules: &'c Rules<'a>,
    matches: &'c [Match],
}

impl<'a> Cascade<'a> {
    pub fn of(tree: &'a Tree) -> Self {
        let is_sheet = |&id: &usize| tree[id].tag() == "style" && tree[id].end > id + 1;
        let sheets: Vec<_> = (0..tree.len()).filter(is_sheet).collect();
        if sheets.is_empty() {
            return Self::default();
        }
        let index = NameIndex::of(tree);
        let may_match = |selectors: &str| index.candidates(selectors).next().is_some();
        let mut cascade = Self {
            rules: Rules::read(tree, &sheets, &may_match),
            ..Self::default()
        };
        cascade.match_rules(tree, &index);
        cascade.matches.sort_unstable();
        cascade
    }

    /// The rules that can change a text by themselves are matched first. The many others matter
    /// only for the elements that those have found.
    fn match_rules(&mut self, tree: &Tree, index: &NameIndex) {
        let mut matcher = Matcher::new(tree, FREE_STEPS + STEPS_PER_NODE * tree.len());
        let mut is_notable = vec![false; tree.len()];
        for is_first_pass in [true, false] {
            for (place, rule) in self.rules.list.iter().enumerate() {
                let declarations = &self.rules.declarations[rule.declarations.clone()];
                let alone = || declarations.iter().filter(|own| own.stands_alone());
                if alone().next().is_some() != is_first_pass || matcher.is_spent() {
                    continue;
                }
                let makes_notable = alone().any(|own| own.property != Property::Display);
                for (text, group) in index.candidates(&rule.selectors) {
                    let mut parsed = None;
                    for node in index.members(group) {
                        if !matcher.step() {
                            break;
                        }
                        if !is_first_pass && !is_notable[node]
                            || tree[node].scope != rule.context.scope
                        {
                            continue;
                        }
                        let parse = || (selector::parse(text), selector::depends_on_state(text));
                        let (Some(own), has_state) = parsed.get_or_insert_with(parse) else {
                            break;
                        };
                        let as_it_is = matcher.matches(own, node, false);
                        let when_open = if *has_state {
                            matcher.matches(own, node, true)
                        } else {
                            as_it_is
                        };
                        if as_it_is || when_open {
                            is_notable[node] |= makes_notable;
                            self.matches.push(Match {
                                node,
                                pseudo: own.pseudo_element().copied().unwrap_or(Pseudo::None),
                                layer: rule.context.layer,
                                specificity: own.specificity(),
                                rule: place,
                                applies: [as_it_is && !rule.context.is_uncertain, when_open],
                            });
                        }
                    }
                }
            }
        }
        self.is_cut = matcher.is_spent();
    }

    /// Whether matching ran out of steps, so that some rules were not applied.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// Returns the rules of an element. The elements must be asked for in document order.
    pub fn advance_to(&mut self, node: usize) -> Matched<'a, '_> {
        let rest = &self.matches[self.next..];
        let count = rest.iter().take_while(|own| own.node == node).count();
        self.next += count;
        Matched {
            rules: &self.rules,
            matches: &rest[..count],
        }
    }
}

impl<'a> Matched<'a, '_> {
    /// Returns the winning values. `inline` are the declarations of the `style` attribute.
    pub fn values(&self, pseudo: Pseudo, inline: &[Declaration<'a>]) -> Values<'a> {
        self.values_in_state(pseudo, inline, false)
    }

    /// Whether the rules conceal the element, and show it once a tab or a disclosure is opened.
    pub fn opens(&self, node: &Node, inline: &[Declaration<'a>]) -> bool {
        let conceals =
            |is_open| compute::conceals(node, &self.values_in_state(Pseudo::None, inline, is_open));
        self.matches
            .iter()
            .any(|own| own.applies[0] != own.applies[1])
            && conceals(false)
            && !conceals(true)
    }

    fn values_in_state(
        &self,
        pseudo: Pseudo,
        inline: &[Declaration<'a>],
        is_open: bool,
    ) -> Values<'a> {
        if self.matches.is_empty() && inline.is_empty() {
            return Values::default();
        }
        let matches = self.matches.iter();
        let matches =
            matches.filter(|own| own.pseudo == pseudo && own.applies[usize::from(is_open)]);
        let declared = matches
            .flat_map(|own| {
                &self.rules.declarations[self.rules.list[own.rule].declarations.clone()]
            })
            .chain(inline);
        let normal = declared.clone().filter(|own| !own.is_important);
        Values::of(normal.chain(declared.filter(|own| own.is_important)))
    }
}
