//! Finds the part of a document that a URL's fragment names.

use std::{ops::Range, sync::LazyLock};

use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::{
    markdown::contents::{Anchor, Contents, EntryKind},
    text_format::TextFormat,
};

/// Matches lines as GitHub, GitLab, Bitbucket and cgit name them: `L1-L5`, `L1C2-L5C9`, `L1-5`,
/// `lines-1:5` and `n1`.
static LINES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^\s*(?:L|lines?[-=]|n)([0-9]+)(?:C[0-9]+)?(?:\s*[-–~:,]\s*L?([0-9]+)(?:C[0-9]+)?)?\s*$")
        .expect("the pattern is valid")
});

pub struct Fragment {
    /// The whole fragment, decoded. In JSON and YAML it is a pointer.
    typed: String,
    /// The fragment as the URL has it, with its percent-encoding.
    encoded: String,
    name: String,
    /// The name comes from a route, where it may as well be data for the page's scripts.
    is_guess: bool,
}

impl Fragment {
    /// Parses a fragment that comes without its `#`. Returns `None` if it is empty.
    pub fn new(encoded: &str) -> Option<Self> {
        // The part after `:~:` is an instruction to a browser to highlight some text.
        let encoded = encoded.split(":~:").next().unwrap_or("");
        let name = percent_decode_str(encoded).decode_utf8_lossy();
        (!name.trim().is_empty()).then(|| Self {
            typed: name.to_string(),
            encoded: encoded.into(),
            name: name.into(),
            is_guess: false,
        })
    }

    /// Finds the section that a route such as `/guide?id=install` or `/guide#install` may name.
    pub fn in_route(route: &str) -> Self {
        let by_parameter = || {
            route
                .split(['?', '&'])
                .skip(1)
                .find_map(|part| part.strip_prefix("id="))
        };
        let name = route
            .split_once('#')
            .map(|(_, name)| name)
            .or_else(by_parameter)
            .unwrap_or("");
        Self {
            typed: percent_decode_str(route).decode_utf8_lossy().into(),
            encoded: name.into(),
            name: percent_decode_str(name).decode_utf8_lossy().into(),
            is_guess: true,
        }
    }

    pub fn pointer(&self) -> &str {
        &self.typed
    }

    /// Returns the first and the last line, if the fragment names lines.
    pub fn lines(&self) -> Option<(usize, usize)> {
        let numbers = LINES.captures(&self.typed)?;
        let number = |group| {
            Some(
                numbers
                    .get(group)?
                    .as_str()
                    .parse()
                    .unwrap_or(usize::MAX)
                    .max(1),
            )
        };
        let (one, other) = (number(1)?, number(2).or(number(1))?);
        Some((one.min(other), one.max(other)))
    }

    /// Whether it is no fault if the fragment names nothing.
    pub fn is_guess(&self) -> bool {
        self.is_guess
    }

    pub fn page(&self) -> Option<usize> {
        page_in(&self.encoded)
    }

    /// Whether the fragment is `#top`, which a browser takes for the top of any page.
    pub fn is_top(&self) -> bool {
        self.name.eq_ignore_ascii_case("top")
    }

    /// Returns the bytes of the Markdown that the fragment names.
    pub fn locate(&self, contents: &Contents) -> Option<Range<usize>> {
        let page = self.page().map(|number| format!("page={number}"));
        let is_exact =
            |name: &str| name == self.name || name == self.encoded || Some(name) == page.as_deref();
        let mut anchors = contents.anchors.iter();
        let exact = anchors.clone().find(|anchor| is_exact(&anchor.name));
        let loose_name = loose(&self.name);
        // In source code, a name may come without its owners.
        let member = format!(".{}", self.name.replace("::", "."));
        let is_member = |anchor: &&Anchor| {
            contents.format == TextFormat::Source && format!(".{}", anchor.name).ends_with(&member)
        };
        let anchor = exact
            .or_else(|| anchors.clone().find(is_member))
            .or_else(|| anchors.find(|anchor| loose(&anchor.name) == loose_name))
            .filter(|_| !self.name.trim().is_empty())?;
        let is_section = || {
            let mut sections = contents
                .entries
                .iter()
                .filter(|entry| entry.kind == EntryKind::Section);
            sections.any(|section| section.bytes.start == anchor.bytes.start)
        };
        (!self.is_guess || is_section()).then(|| anchor.bytes.clone())
    }

    pub fn is_among(&self, names: &[String]) -> bool {
        let loose_name = loose(&self.name);
        names.iter().any(|name| loose(name) == loose_name)
    }
}

/// Returns the page that a fragment such as `page=3&zoom=100` names.
fn page_in(fragment: &str) -> Option<usize> {
    let mut parameters = fragment
        .split('&')
        .filter_map(|parameter| parameter.split_once('='));
    let (_, number) = parameters.find(|(name, _)| name.eq_ignore_ascii_case("page"))?;
    number.replace("%20", "").trim_end_matches('/').parse().ok()
}

/// Normalizes a name for a loose comparison. Code hosts prefix the ids in a rendered README, and
/// people add a slash or a space.
fn loose(name: &str) -> String {
    let name = name.trim_start_matches("user-content-");
    name.trim().trim_end_matches('/').to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_names_its_anchor_exactly_or_else_loosely() {
        let names = ["user-content-use", "Use", "用法", "a%20b", "page=2"];
        let anchors = (0..).zip(names).map(|(start, name)| Anchor {
            name: name.into(),
            bytes: start..9,
        });
        let contents = Contents {
            anchors: anchors.collect(),
            ..Contents::default()
        };
        for (typed, start) in [
            ("Use", Some(1)),
            ("USE/", Some(0)),
            ("Use:~:text=tide", Some(1)),
            ("%E7%94%A8%E6%B3%95", Some(2)),
            ("a%20b", Some(3)),
            ("Page=2&zoom=50", Some(4)),
            ("none", None),
        ] {
            let bytes = Fragment::new(typed).unwrap().locate(&contents);
            assert_eq!(bytes.map(|bytes| bytes.start), start, "{typed}");
        }
    }
}
