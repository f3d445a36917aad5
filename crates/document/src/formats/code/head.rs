//! Tells whether a line of masked code starts a definition.

use std::ops::Range;

use regex::bytes::{Regex, RegexSet};

use super::{
    callable,
    language::{Language, Role, Rule, Scope},
};

const NAME: &str = r"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*";
/// A definition has its name within this much of its line.
const MAX_HEAD_BYTES: usize = 400;

/// The start of a definition. Its ranges count from the start of the code that was examined.
pub struct Head {
    pub role: Role,
    /// A `typedef` has its name only at its end.
    pub name: Option<Range<usize>>,
    pub owner: Option<Range<usize>>,
    /// The function's body is elsewhere.
    pub is_declaration: bool,
}

pub struct HeadFinder {
    language: &'static Language,
    any: RegexSet,
    each: Vec<Regex>,
}

impl HeadFinder {
    pub fn new(language: &'static Language) -> Self {
        let source = |Rule(_, _, pattern): &Rule| {
            let pattern = pattern
                .replace("NAME", &format!(r"(?<name>{NAME})"))
                .replace("ID", &format!("(?:{NAME})"));
            format!("(?-u)^(?:{pattern})")
        };
        let sources: Vec<_> = language.rules.iter().map(source).collect();
        Self {
            language,
            any: RegexSet::new(&sources).expect("the patterns are valid"),
            each: sources
                .iter()
                .map(|source| Regex::new(source).expect("the pattern is valid"))
                .collect(),
        }
    }

    /// `code` starts with a line of this length, after its indentation. `place` is the narrowest scope
    /// that the line is in.
    pub fn find(&self, code: &[u8], line_length: usize, place: Scope) -> Option<Head> {
        let allows = |scope| scope == place || scope == Scope::Anywhere || place == Scope::Top;
        let line = code[..line_length.min(MAX_HEAD_BYTES)].trim_ascii_end();
        let rules = self.language.rules;
        if let Some(index) = self
            .any
            .matches(line)
            .iter()
            .find(|index| allows(rules[*index].1))
        {
            let groups = self.each[index].captures(line)?;
            let range = |name| groups.name(name).map(|group| group.range());
            return Some(Head {
                role: rules[index].0,
                name: range("name"),
                owner: range("owner"),
                is_declaration: false,
            });
        }
        self.language.callables.filter(|scope| allows(*scope))?;
        let found = callable::at_start_of(code, line.len(), place != Scope::Anywhere)?;
        Some(Head {
            role: Role::Function,
            name: Some(found.name),
            owner: found.owner,
            is_declaration: !found.has_body,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{super::languages::LANGUAGES, *};

    #[test]
    fn the_patterns_of_every_language_are_valid() {
        for language in LANGUAGES {
            assert_eq!(HeadFinder::new(language).each.len(), language.rules.len());
        }
    }
}
