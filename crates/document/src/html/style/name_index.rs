//! Finds the elements that a selector could match, by the names in it, without parsing it in full.

use std::collections::HashMap;

use cssparser::{Parser, Token};
use foldhash::fast::RandomState;

use super::selector;
use crate::html::dom::tree::Tree;

/// Matching recurses once for each part of a selector.
const MAX_SELECTOR_BYTES: usize = 600;

#[derive(Clone, Copy)]
enum NameKind {
    Class,
    Id,
    Tag,
}

/// The elements that have one name, as a linked list.
#[derive(Clone, Copy)]
pub struct Group {
    count: usize,
    last: usize,
}

pub struct NameIndex<'a> {
    groups: [HashMap<&'a str, Group, RandomState>; 3],
    /// Each entry is an element, and the entry before it in its group.
    entries: Vec<(usize, usize)>,
    every_element: Group,
}

impl<'a> NameIndex<'a> {
    pub fn of(tree: &'a Tree) -> Self {
        const EMPTY: Group = Group { count: 0, last: 0 };
        let mut groups: [HashMap<_, _, _>; 3] = Default::default();
        let mut entries = Vec::with_capacity(2 * tree.len());
        let mut every_element = EMPTY;
        for (id, node) in tree.nodes().enumerate().filter(|(_, node)| !node.is_text()) {
            let mut join = |group: &mut Group| {
                entries.push((id, group.last));
                group.last = entries.len() - 1;
                group.count += 1;
            };
            join(&mut every_element);
            let names = node.classes().map(|class| (NameKind::Class, class));
            let names = names.chain(node.attribute("id").map(|name| (NameKind::Id, name)));
            for (kind, name) in names.chain([(NameKind::Tag, node.tag())]) {
                join(groups[kind as usize].entry(name).or_insert(EMPTY));
            }
        }
        Self {
            groups,
            entries,
            every_element,
        }
    }

    pub fn members(&self, group: Group) -> impl Iterator<Item = usize> {
        let places = std::iter::successors(Some(group.last), |&place| Some(self.entries[place].1));
        places.take(group.count).map(|place| self.entries[place].0)
    }

    /// Splits a list of selectors. Each comes with the smallest group that holds all of its
    /// matches. A selector with a name that the page lacks is left out.
    pub fn candidates<'s>(&self, selectors: &'s str) -> impl Iterator<Item = (&'s str, Group)> {
        let mut input = Parser::new(selectors);
        let mut is_over = false;
        let each = std::iter::from_fn(move || {
            (!is_over).then(|| {
                let start = input.position();
                let group = self.read_names(&mut input, &mut is_over);
                let selector = input.slice_from(start).trim_end_matches(',');
                Some((selector, group?)).filter(|_| selector.len() <= MAX_SELECTOR_BYTES)
            })
        });
        each.flatten()
    }

    /// Reads one selector, and the comma after it.
    fn read_names(&self, input: &mut Parser, is_over: &mut bool) -> Option<Group> {
        let mut is_possible = true;
        // These are for the last compound, which is the one that the element itself must match.
        let mut smallest = self.every_element;
        let mut by_state = None;
        let mut has_name = false;
        let mut is_after_combinator = false;
        let mut sign = ' ';
        loop {
            let Ok(token) = input.next_including_whitespace() else {
                *is_over = true;
                break;
            };
            let named = match (token, std::mem::replace(&mut sign, ' ')) {
                (Token::Comma, _) => break,
                _ if !is_possible => continue,
                (Token::WhiteSpace(_) | Token::Delim('>' | '+' | '~'), _) => {
                    is_after_combinator = true;
                    continue;
                }
                (Token::Ident(name), '.') => Some((NameKind::Class, name)),
                (Token::Ident(name), ' ') if !name.contains(char::is_uppercase) => {
                    Some((NameKind::Tag, name))
                }
                (Token::IDHash(name), _) => Some((NameKind::Id, name)),
                (Token::Delim('.'), _) => {
                    sign = '.';
                    None
                }
                (Token::Colon, _) => {
                    sign = ':';
                    None
                }
                _ => None,
            };
            if std::mem::take(&mut is_after_combinator) {
                (smallest, by_state, has_name) = (self.every_element, None, false);
            }
            let Some((kind, name)) = named else { continue };
            let group = self.groups[kind as usize].get(&**name).copied();
            match (kind, group) {
                // Opening adds such a class, so the element may lack it.
                (NameKind::Class, _) if selector::is_open_class(name) => by_state = Some(group),
                (_, None) => is_possible = false,
                (_, Some(group)) => {
                    has_name = true;
                    if group.count < smallest.count {
                        smallest = group;
                    }
                }
            }
        }
        // A rule for all that is `.active` says nothing of the elements that could become so.
        by_state
            .filter(|_| !has_name)
            .unwrap_or(Some(smallest))
            .filter(|_| is_possible)
    }
}
