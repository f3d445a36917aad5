//! Reads the shape of Markdown: its blocks, fences and headings.

use std::{collections::HashMap, ops::Range, sync::LazyLock};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;

use super::structure::Structure;
use crate::text::{self, MAX_TITLE_CHARS};

/// A table's header has two lines: the names of the columns, and the rule under them.
const HEADER_LINES: usize = 2;

pub struct MarkdownLine<'a> {
    pub text: &'a str,
    pub start: usize,
    pub kind: LineKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LineKind {
    /// The line belongs to a fenced block, even if it is blank.
    Code,
    Heading,
    Blank,
    Text,
}

pub struct MarkdownBlock<'a> {
    pub bytes: Range<usize>,
    pub heading: Option<MarkdownHeading<'a>>,
}

#[derive(Clone, Copy)]
pub struct MarkdownHeading<'a> {
    pub level: usize,
    pub text: &'a str,
}

impl<'a> MarkdownLine<'a> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    fn heading(&self) -> Option<MarkdownHeading<'a>> {
        let rest = self.text.trim_start_matches('#');
        let level = self.text.len() - rest.len();
        (self.kind == LineKind::Heading).then(|| MarkdownHeading {
            level,
            text: rest.trim(),
        })
    }
}

/// Splits a text into lines, each with its line break.
pub fn lines(markdown: &str) -> impl Iterator<Item = MarkdownLine<'_>> {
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
        MarkdownLine { text, start, kind }
    })
}

/// Splits a text into blocks at its blank lines. A heading is a block of its own, and a fence is
/// never split.
pub fn blocks(markdown: &str) -> impl Iterator<Item = MarkdownBlock<'_>> {
    let mut lines = lines(markdown).peekable();
    std::iter::from_fn(move || {
        let first = lines.find(|line| line.kind != LineKind::Blank)?;
        let heading = first.heading();
        let goes_on = |line: &MarkdownLine| {
            heading.is_none() && matches!(line.kind, LineKind::Code | LineKind::Text)
        };
        let mut end = first.end();
        while let Some(line) = lines.next_if(goes_on) {
            end = line.end();
        }
        Some(MarkdownBlock {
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

/// Returns the bytes of the header of the table whose row starts at this byte.
pub fn table_header_above(markdown: &str, byte: usize) -> Option<Range<usize>> {
    let is_row = |line: &&str| line.trim_start_matches([' ', '>']).starts_with('|');
    let (above, rest) = markdown.split_at(byte);
    if !above.ends_with('\n') || !is_row(&rest) {
        return None;
    }
    let rows = above.split_inclusive('\n').rev().take_while(is_row);
    let start = byte - rows.map(str::len).sum::<usize>();
    let header = above[start..].split_inclusive('\n').take(HEADER_LINES);
    Some(start..start + header.map(str::len).sum::<usize>()).filter(|bytes| !bytes.is_empty())
}

/// Writes an anchor's name as a URL's fragment, which stays on one line.
pub fn fragment_for(anchor: &str) -> String {
    let mut fragment = String::from("#");
    for c in anchor.chars() {
        if c.is_whitespace() || c.is_control() {
            let encoded = c.to_string();
            fragment.extend(utf8_percent_encode(&encoded, NON_ALPHANUMERIC));
        } else {
            fragment.push(c);
        }
    }
    fragment
}

/// A link or a picture in some Markdown.
pub struct MarkdownLink<'a> {
    pub bytes: Range<usize>,
    pub text: &'a str,
}

pub fn links(markdown: &str) -> impl Iterator<Item = MarkdownLink<'_>> {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        // An address has no space. An index followed by a call in code, as in `a[i](x)`, looks like
        // a link and must be kept.
        let link = r"!?\[(?:[^\[\]\\\n]|\\.)*\]\((?:[^()\s]*[/.#?][^()\s]*)?\)";
        Regex::new(link).expect("the pattern is valid")
    });
    MARKUP.find_iter(markdown).filter_map(|found| {
        // An address has no bracket, so the last one that opens is its own.
        let (start, _) = found.as_str().rsplit_once("](")?;
        Some(MarkdownLink {
            bytes: found.range(),
            text: start.split_once('[')?.1,
        })
    })
}

/// Returns the words of some Markdown, without its links' addresses and its escapes.
pub fn plain(markdown: &str) -> String {
    let mut unlinked = String::with_capacity(markdown.len());
    let mut rest = 0;
    for link in links(markdown) {
        unlinked.extend([&markdown[rest..link.bytes.start], link.text]);
        rest = link.bytes.end;
    }
    unlinked.push_str(&markdown[rest..]);
    let mut plain = String::with_capacity(unlinked.len());
    let mut parts = unlinked.split('\\');
    plain.push_str(parts.next().unwrap_or(""));
    for part in parts {
        if !part.starts_with(|c: char| c.is_ascii_punctuation()) {
            plain.push('\\');
        }
        plain.push_str(part);
    }
    plain
}

/// Splits off the anchor that a heading names for itself, as in `Title {#name}`, or in an empty `<a>`.
fn own_anchor(heading: &str) -> (String, Option<&str>) {
    static ELEMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"<a (?:name|id)=["']([^"'<>]+)["'] ?(?:></a>|/>)"#)
            .expect("the pattern is valid")
    });
    let braced = heading
        .strip_suffix('}')
        .and_then(|text| text.rsplit_once(" {#"));
    if let Some((title, name)) = braced {
        return (title.into(), Some(name));
    }
    let name = ELEMENT.captures(heading).and_then(|found| found.get(1));
    (
        ELEMENT.replace_all(heading, "").into(),
        name.map(|name| name.as_str()),
    )
}

pub struct NamedHeading {
    pub level: usize,
    pub start: usize,
    pub title: String,
    /// The anchor that code hosts give the heading.
    pub slug: String,
}

pub fn named_headings(markdown: &str) -> Vec<NamedHeading> {
    let mut named = Vec::new();
    let mut uses = HashMap::new();
    for line in lines(markdown) {
        let Some(heading) = line.heading() else {
            continue;
        };
        let (words, given) = own_anchor(heading.text);
        let title = plain(text::head(words.trim(), MAX_TITLE_CHARS));
        let mut slug = title.to_lowercase().replace(' ', "-");
        slug.retain(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
        if let Some(name) = given {
            name.trim().clone_into(&mut slug);
        }
        let earlier = *uses
            .entry(slug.clone())
            .and_modify(|count| *count += 1)
            .or_insert(0);
        if earlier > 0 {
            slug = format!("{slug}-{earlier}");
        }
        named.push(NamedHeading {
            level: heading.level,
            start: line.start,
            title,
            slug,
        });
    }
    named
}
