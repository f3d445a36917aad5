//! Reads the shape of Markdown: its blocks, fences and headings.

use std::{collections::HashMap, ops::Range};

use super::structure::Structure;
use crate::text;

pub struct Line<'a> {
    pub text: &'a str,
    pub start: usize,
    pub kind: LineKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LineKind {
    /// Of a fenced block, even if it is blank.
    Code,
    Heading,
    Blank,
    Text,
}

pub struct Block<'a> {
    pub bytes: Range<usize>,
    pub heading: Option<Heading<'a>>,
}

#[derive(Clone, Copy)]
pub struct Heading<'a> {
    pub level: usize,
    pub text: &'a str,
}

impl<'a> Line<'a> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    fn heading(&self) -> Option<Heading<'a>> {
        let rest = self.text.trim_start_matches('#');
        let level = self.text.len() - rest.len();
        (self.kind == LineKind::Heading).then(|| Heading {
            level,
            text: rest.trim(),
        })
    }
}

/// Each with its line break.
pub fn lines(markdown: &str) -> impl Iterator<Item = Line<'_>> {
    let Structure {
        headings, fences, ..
    } = Structure::of(markdown);
    let mut headings = headings.into_iter().peekable();
    let mut fences = fences.into_iter().peekable();
    let mut end = 0;
    markdown.split_inclusive('\n').map(move |text| {
        let start = end;
        end += text.len();
        while fences.next_if(|fence| fence.end <= start).is_some() {}
        while headings.next_if(|heading| *heading < start).is_some() {}
        let kind = if fences.peek().is_some_and(|fence| fence.start < end) {
            LineKind::Code
        } else if headings.peek() == Some(&start) {
            LineKind::Heading
        } else if text.trim().is_empty() {
            LineKind::Blank
        } else {
            LineKind::Text
        };
        Line { text, start, kind }
    })
}

/// What blank lines set apart. A heading is a block of its own, and a fence is never split.
pub fn blocks(markdown: &str) -> impl Iterator<Item = Block<'_>> {
    let mut lines = lines(markdown).peekable();
    std::iter::from_fn(move || {
        let first = lines.find(|line| line.kind != LineKind::Blank)?;
        let heading = first.heading();
        let goes_on =
            |line: &Line| heading.is_none() && matches!(line.kind, LineKind::Code | LineKind::Text);
        let mut end = first.end();
        while let Some(line) = lines.next_if(goes_on) {
            end = line.end();
        }
        Some(Block {
            bytes: first.start..end,
            heading,
        })
    })
}

/// Ends a fence that is left open, so that it cannot swallow what follows.
pub fn close_fence(markdown: &mut String) {
    if let Some(closer) = Structure::of(markdown).open_fence {
        markdown.push('\n');
        markdown.push_str(&closer);
    }
}

/// A heading without its link targets.
pub fn plain(heading: &str) -> String {
    let mut parts = text::head(heading, 300).split("](");
    let mut plain = parts.next().unwrap_or("").to_owned();
    for part in parts {
        if let Some(opener) = plain.rfind('[') {
            plain.remove(opener);
        }
        plain.push_str(part.split_once(')').map_or("", |(_, after)| after));
    }
    plain
}

/// The fragment names that code hosts give to headings, each with its byte offset.
pub fn slugs(markdown: &str) -> Vec<(String, usize)> {
    let mut slugs = Vec::new();
    let mut uses = HashMap::new();
    for line in lines(markdown) {
        let Some(heading) = line.heading() else {
            continue;
        };
        let mut slug = plain(heading.text).to_lowercase().replace(' ', "-");
        slug.retain(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
        let earlier = *uses
            .entry(slug.clone())
            .and_modify(|count| *count += 1)
            .or_insert(0);
        if earlier > 0 {
            slug = format!("{slug}-{earlier}");
        }
        slugs.push((slug, line.start));
    }
    slugs
}
