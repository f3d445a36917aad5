//! Reads the shape of Markdown: its blocks, fences and headings.

use std::{collections::HashMap, ops::Range};

use crate::text;

/// Follows code fences from line to line.
#[derive(Default)]
pub struct Fence {
    open: Option<(char, usize)>,
}

impl Fence {
    /// Whether this line, the next in order, belongs to a fenced block.
    pub fn holds(&mut self, line: &str) -> bool {
        let line = line.trim_start_matches([' ', '>', '-']).trim_end();
        let mark = if line.starts_with('~') { '~' } else { '`' };
        let rest = line.trim_start_matches(mark);
        let length = line.len() - rest.len();
        match self.open {
            Some((open, least)) if open == mark && length >= least && rest.is_empty() => self.open = None,
            None if length >= 3 && !rest.contains('`') => self.open = Some((mark, length)),
            None => return false,
            Some(_) => {}
        }
        true
    }

    /// The line that would end the open block.
    pub fn closer(&self) -> Option<String> {
        self.open.map(|(mark, length)| mark.to_string().repeat(length))
    }
}

/// The byte ranges of the blocks. A heading is one of its own, and a fence is never split.
pub fn blocks(markdown: &str) -> impl Iterator<Item = Range<usize>> {
    let (mut lines, mut fence, mut at) = (markdown.split_inclusive('\n').peekable(), Fence::default(), 0);
    std::iter::from_fn(move || {
        while let Some(blank) = lines.next_if(|line| line.trim().is_empty()) {
            at += blank.len();
        }
        let (start, first) = (at, lines.next()?);
        at += first.len();
        let is_heading = !fence.holds(first) && heading(first).is_some();
        while let Some(line) = lines
            .next_if(|line| !is_heading && (fence.open.is_some() || !line.trim().is_empty() && heading(line).is_none()))
        {
            fence.holds(line);
            at += line.len();
        }
        Some(start..at)
    })
}

/// The level and text of a heading's line.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let rest = line.trim_start_matches('#');
    let level = line.len() - rest.len();
    ((1..=6).contains(&level) && rest.starts_with(' ')).then(|| (level, rest.trim()))
}

/// Each heading's byte offset, level and text.
pub fn headings(markdown: &str) -> impl Iterator<Item = (usize, usize, String)> {
    blocks(markdown)
        .filter_map(|bytes| heading(&markdown[bytes.clone()]).map(|(level, text)| (bytes.start, level, plain(text))))
}

/// A heading without its link targets.
pub fn plain(heading: &str) -> String {
    let mut parts = text::head(heading, 300).split("](");
    let mut plain = parts.next().unwrap_or("").to_owned();
    for part in parts {
        plain.rfind('[').map(|opener| plain.remove(opener));
        plain.push_str(part.split_once(')').map_or("", |(_, after)| after));
    }
    plain
}

/// The fragment names that code hosts give to headings, each with its byte offset.
pub fn slugs(markdown: &str) -> Vec<(String, usize)> {
    let mut uses = HashMap::new();
    let slug = |(at, _, heading): (usize, usize, String)| {
        let mut slug = heading.to_lowercase().replace(' ', "-");
        slug.retain(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
        let earlier = *uses.entry(slug.clone()).and_modify(|count| *count += 1).or_insert(0);
        (if earlier == 0 { slug } else { format!("{slug}-{earlier}") }, at)
    };
    headings(markdown).map(slug).collect()
}
