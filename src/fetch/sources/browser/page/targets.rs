//! Chooses the element that a step means, among those that `controls.js` lists. It does no I/O.

use serde::Deserialize;
use serde_json::json;

use crate::{error::StepFailure, text};

const MAX_LISTED_NAMES: usize = 40;
const MAX_NAME_CHARS: usize = 80;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct Candidate {
    names: Vec<String>,
    is_field: bool,
    /// Any other candidate only has the target as its text, or matches it as a selector.
    is_control: bool,
    matches_selector: bool,
    is_link: bool,
    is_disabled: bool,
}

impl Candidate {
    /// The name to list. A control that shows only a sign, such as an arrow, often has a word too.
    fn name(&self) -> Option<&String> {
        let mut names = self.names.iter();
        names
            .find(|name| name.contains(char::is_alphanumeric))
            .or(self.names.first())
    }
}

#[derive(Debug, PartialEq)]
pub struct Choice {
    pub index: usize,
    /// How many elements fit as well as this first one, itself included.
    pub count: usize,
}

/// Letter case, spacing and the signs around a name, as in "Search:" or "Next ›", do not count.
fn folded(name: &str) -> String {
    let name = text::one_line(name).to_lowercase();
    let words = name.trim_matches(|c: char| !c.is_alphanumeric());
    if words.is_empty() {
        name.clone()
    } else {
        words.into()
    }
}

/// Whether the words stand in a name, and not only inside one of its words or numbers.
fn has_words(name: &str, words: &str) -> bool {
    let continues = |c: Option<char>| c.is_some_and(|c| c.is_ascii_alphanumeric());
    name.match_indices(words).any(|(at, _)| {
        !continues(name[..at].chars().next_back())
            && !continues(name[at + words.len()..].chars().next())
    })
}

pub fn choose(
    candidates: &[Candidate],
    target: &str,
    wants_field: bool,
) -> Result<Choice, StepFailure> {
    let wanted = folded(target);
    let usable = || {
        candidates
            .iter()
            .enumerate()
            .filter(|(_, own)| own.is_field || !wants_field)
    };
    let is_named = |own: &Candidate| own.names.iter().any(|name| folded(name) == wanted);
    let is_plainly_selector = target.starts_with(['#', '.', '[']);
    let tests: [&dyn Fn(&Candidate) -> bool; 5] = [
        &|own| is_plainly_selector && own.matches_selector,
        &|own| own.is_control && !own.is_field && is_named(own),
        &|own| own.is_control && is_named(own),
        &|own| own.matches_selector || is_named(own),
        &|own| {
            !is_plainly_selector
                && own
                    .names
                    .iter()
                    .any(|name| has_words(&folded(name), &wanted))
        },
    ];
    for (rank, test) in tests.into_iter().enumerate() {
        let fitting: Vec<_> = usable().filter(|(_, own)| test(own)).collect();
        let Some((_, first)) = fitting.first() else {
            continue;
        };
        let is_partial = rank + 1 == tests.len();
        if is_partial && fitting.iter().any(|(_, own)| own.name() != first.name()) {
            let names = quoted(fitting.iter().filter_map(|(_, own)| own.name()));
            return Err(StepFailure::Ambiguous { names });
        }
        let mut enabled = fitting.iter().filter(|(_, own)| !own.is_disabled);
        let &(index, _) = enabled.next().ok_or(StepFailure::Disabled)?;
        return Ok(Choice {
            index,
            count: 1 + enabled.count(),
        });
    }
    // A page has far more links than buttons, and a link can be read by its address.
    let mut controls: Vec<_> = usable()
        .map(|(_, own)| own)
        .filter(|own| own.is_control)
        .collect();
    controls.sort_by_key(|own| own.is_link);
    let names = quoted(controls.iter().filter_map(|own| own.name()));
    Err(StepFailure::NotFound { names })
}

/// Lists the first few distinct names, each as a JSON string.
pub fn quoted<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let mut seen = std::collections::HashSet::new();
    let names = names
        .map(|name| text::one_line(name))
        .filter(|name| seen.insert(name.clone()));
    // A name is left out and not cut, so that no part of a secret can escape its mask.
    let (short, long): (Vec<_>, Vec<_>) =
        names.partition(|name| name.chars().count() <= MAX_NAME_CHARS);
    let listed: Vec<_> = short
        .iter()
        .take(MAX_LISTED_NAMES)
        .map(|name| json!(name).to_string())
        .collect();
    match short.len() - listed.len() + long.len() {
        0 => listed.join(", "),
        more => format!("{} and {more} more", listed.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_name_comes_before_a_selector_and_a_part_of_a_name() {
        let control = |name: &str| Candidate {
            names: vec![name.into()],
            is_control: true,
            ..Candidate::default()
        };
        let candidates = [
            Candidate {
                is_field: true,
                ..control("Search:")
            },
            control("Search"),
            control("Next  ›"),
            control("Load more ships"),
            control("Load more ports"),
            control("12"),
            Candidate {
                is_disabled: true,
                ..control("Previous")
            },
            control("next"),
        ];
        let choose = |target, wants_field| choose(&candidates, target, wants_field);
        let chosen = |index, count| Ok(Choice { index, count });
        assert_eq!(choose("search", true), chosen(0, 1));
        assert_eq!(choose("search", false), chosen(1, 1));
        assert_eq!(choose("NEXT", false), chosen(2, 2));
        assert_eq!(choose("ports", false), chosen(4, 1));
        assert_eq!(choose("Previous", false), Err(StepFailure::Disabled));
        let names = r#""Load more ships", "Load more ports""#.into();
        assert_eq!(
            choose("load more", false),
            Err(StepFailure::Ambiguous { names })
        );
        assert!(matches!(
            choose("2", false),
            Err(StepFailure::NotFound { .. })
        ));
        let names = r#""Search:""#.into();
        assert_eq!(choose("Next", true), Err(StepFailure::NotFound { names }));
    }
}
