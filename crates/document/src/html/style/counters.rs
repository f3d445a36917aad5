//! Keeps the counters of CSS while a page is walked in document order.

use std::collections::HashMap;

use cssparser::{Parser, Token};

use super::values::{Property, Values};

/// The counter that numbers the items of a list.
pub const LIST_ITEM: &str = "list-item";
/// How many counters one declaration may change.
const MAX_CHANGES: usize = 16;

struct Counter {
    value: i32,
    /// The end of the parent of the element that started the counter, where its scope ends.
    end: usize,
    /// That parent, by which a sibling's new counter replaces this one.
    parent: usize,
}

/// The place in the tree at which counters are read or changed.
#[derive(Clone, Copy)]
pub struct Place {
    /// The next node in document order.
    pub node: usize,
    pub parent: usize,
    pub parent_end: usize,
}

#[derive(Default)]
pub struct Counters(HashMap<String, Vec<Counter>>);

impl Counters {
    /// Applies an element's `counter-reset`, `counter-increment` and `counter-set`.
    pub fn apply(&mut self, values: &Values, place: Place) {
        for (name, value) in changes(values.get(Property::CounterReset), 0) {
            self.reset(&name, value, place);
        }
        for (name, step) in changes(values.get(Property::CounterIncrement), 1) {
            self.change(&name, place, |value| value.saturating_add(step));
        }
        for (name, value) in changes(values.get(Property::CounterSet), 0) {
            self.change(&name, place, |_| value);
        }
    }

    pub fn reset(&mut self, name: &str, value: i32, place: Place) {
        let nested = self.in_scope(name, place);
        nested.pop_if(|counter| counter.parent == place.parent);
        nested.push(Counter {
            value,
            end: place.parent_end,
            parent: place.parent,
        });
    }

    /// Changes the innermost counter of this name, and returns its new value.
    pub fn change(&mut self, name: &str, place: Place, change: impl Fn(i32) -> i32) -> i32 {
        if let Some(counter) = self.in_scope(name, place).last_mut() {
            counter.value = change(counter.value);
            return counter.value;
        }
        self.reset(name, change(0), place);
        change(0)
    }

    /// Returns the values of the counters of this name, from the outermost one.
    pub fn values(&mut self, name: &str, place: Place) -> impl Iterator<Item = i32> {
        self.change(name, place, |value| value);
        self.in_scope(name, place)
            .iter()
            .map(|counter| counter.value)
    }

    fn in_scope(&mut self, name: &str, place: Place) -> &mut Vec<Counter> {
        let nested = self.0.entry(name.into()).or_default();
        while nested.pop_if(|counter| counter.end <= place.node).is_some() {}
        nested
    }
}

/// Reads names that may each have a number after them.
fn changes(list: Option<&str>, default: i32) -> Vec<(String, i32)> {
    let mut changes = Vec::new();
    let Some(list) = list else { return changes };
    let mut input = Parser::new(list);
    while let Some(token) = input.next().ok().filter(|_| changes.len() <= MAX_CHANGES) {
        match (token, changes.last_mut()) {
            (Token::Ident(name), _) => changes.push((name.to_string(), default)),
            (Token::Number { int_value, .. }, Some(change)) => {
                change.1 = int_value.unwrap_or(default);
            }
            _ => {}
        }
    }
    changes
}
