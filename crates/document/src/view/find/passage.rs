//! Turns a candidate into a passage, which has its whole entry where that fits, and says where it
//! is in the document.

use std::ops::Range;

use super::{query::Query, ranking::Candidate};
use crate::{
    markdown::{
        contents::{Entry, EntryKind},
        syntax,
    },
    text,
    view::{
        cut::best_cut,
        index::SPLIT_BYTES,
        indexed_text::{IndexedText, units},
    },
};

/// Only the start of a longer definition, such as that of a class, is shown.
const WHOLE_DEFINITION_BYTES: usize = 8000;
/// A longer section of prose covers several points, so it is not shown whole.
const WHOLE_SECTION_BYTES: usize = 1200;
const MAX_HEADINGS: usize = 8;
const SHOWN_HEADING_CHARS: usize = 80;

/// A part of a document that a search found, with the headings above it.
#[derive(Clone)]
pub struct Passage {
    pub offset: usize,
    pub headings: Vec<String>,
    pub markdown: String,
    /// The anchor of the nearest entry around the passage that has one.
    pub anchor: Option<String>,
    pub page: Option<usize>,
}

impl Candidate {
    /// Returns the passage and the bytes that it shows. The passage grows to a whole entry only
    /// within `room` characters.
    pub fn passage(&self, document: &IndexedText, room: usize) -> (Passage, Range<usize>) {
        let bytes = if self.is_definition {
            self.start_of_definition(document)
        } else {
            self.whole_entry(document, room)
                .unwrap_or(self.bytes.clone())
        };
        let whole = document.as_str();
        let lead = if bytes.start == self.bytes.start && !self.fence.is_empty() {
            &whole[self.fence.clone()]
        } else {
            syntax::table_header_above(whole, bytes.start)
        };
        let mut markdown = format!("{lead}{}", whole[bytes.clone()].trim_end());
        syntax::close_fence(&mut markdown);

        let entries = &document.contents.entries;
        let around = || {
            let indexes = std::iter::successors(self.entry, |entry| entries[*entry].parent);
            let all = indexes.take(MAX_HEADINGS).map(|entry| &entries[entry]);
            all.filter(|entry| entry.bytes.start <= bytes.start)
        };
        let is_above = |entry: &&Entry| match entry.kind {
            EntryKind::Section => true,
            EntryKind::Signature if !heads_text(entry, &markdown) => false,
            _ => entry.bytes.start < bytes.start,
        };
        let mut headings: Vec<_> = around()
            .filter(is_above)
            .map(|entry| entry.title.clone())
            .collect();
        headings.reverse();
        let passage = Passage {
            offset: document.offset_of(bytes.start),
            headings,
            markdown,
            anchor: around().find_map(|entry| entry.anchor.clone()),
            page: document.contents.page_at(bytes.start),
        };
        (passage, bytes)
    }

    /// Narrows the candidate to the lines around the one that matches best, unless it has code or
    /// is a definition.
    #[must_use]
    pub fn narrowed(&self, document: &IndexedText, query: &Query, max_bytes: usize) -> Self {
        let text = &document.as_str()[self.bytes.clone()];
        let has_code = !self.fence.is_empty() || text.contains("```") || text.contains("~~~");
        if self.is_definition || has_code || 2 * text.len() <= 3 * max_bytes {
            return self.clone();
        }
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let terms = |place: &usize| {
            let lowercase = crate::text::for_search(&syntax::plain(lines[*place]));
            query.terms_in(&lowercase).len()
        };
        let best = (0..lines.len()).rev().max_by_key(terms).unwrap_or(0);
        let start = self.bytes.start + lines[..best].concat().len();
        let mut bytes = start..start + lines[best].len();
        for line in &lines[best + 1..] {
            if bytes.len() + line.len() > max_bytes {
                break;
            }
            bytes.end += line.len();
        }
        for line in lines[..best].iter().rev() {
            if bytes.len() + line.len() > max_bytes {
                break;
            }
            bytes.start -= line.len();
        }
        let rest = document.as_str()[bytes.clone()].trim_start_matches('\n');
        Self {
            bytes: bytes.end - rest.len()..bytes.end,
            ..self.clone()
        }
    }

    fn start_of_definition(&self, document: &IndexedText) -> Range<usize> {
        let entry = &document.as_str()[self.bytes.clone()];
        if entry.len() <= WHOLE_DEFINITION_BYTES {
            return self.bytes.clone();
        }
        let length = best_cut(&entry[..entry.floor_char_boundary(SPLIT_BYTES)]);
        self.bytes.start..self.bytes.start + length
    }

    /// Returns the bytes of the signature with its description, or of a short section's text, if
    /// they fit.
    fn whole_entry(&self, document: &IndexedText, room: usize) -> Option<Range<usize>> {
        let markdown = document.as_str();
        let page_at = |byte| document.contents.page_at(byte);
        let fits = |entry: &&Entry| {
            page_at(entry.bytes.start) == page_at(self.bytes.start)
                && entry.bytes.len() <= SPLIT_BYTES
                && units(&markdown[entry.bytes.clone()]) + 200 <= room
        };
        let mut around = document
            .contents
            .around(self.bytes.start)
            .take_while(fits)
            .peekable();
        let innermost = *around.peek()?;
        if let Some(signed) =
            around.find(|entry| entry.kind != EntryKind::Section || entry.title.contains('('))
        {
            return Some(signed.bytes.clone());
        }
        let section = &markdown[innermost.bytes.clone()];
        let body = section.split_once("\n\n").map_or(section, |(_, body)| body);
        let start = self.bytes.start.min(innermost.bytes.end - body.len());
        (section.len() <= WHOLE_SECTION_BYTES).then_some(start..innermost.bytes.end)
    }
}

/// Whether a signature is the heading of some text after it. The markup does not say where a
/// signature's entry ends, so it may be a sentence, or run on over the next signature.
fn heads_text(signature: &Entry, text: &str) -> bool {
    let is_sentence =
        signature.title.ends_with(['.', '。', ':', '：', '…']) && !signature.title.contains('(');
    let first_line = text.lines().next().unwrap_or("");
    let is_next_signature = first_line.starts_with('`')
        && !first_line.starts_with("```")
        && first_line
            .trim_end_matches(['*', ']', ')', '.'])
            .ends_with('`');
    !is_sentence && !is_next_signature
}

impl Passage {
    /// Returns the fragment that leads to the passage, with its `#`.
    pub fn fragment(&self) -> Option<String> {
        let of_page = self.page.map(|page| format!("#page={page}"));
        of_page.or_else(|| self.anchor.as_deref().map(syntax::fragment_for))
    }

    /// Cuts the passage to the sentence with the most matches and what follows it, for a limit that
    /// is smaller than the passage.
    #[must_use]
    pub fn excerpt(self, query: &Query, limit: usize) -> Self {
        let sentences: Vec<_> = self
            .markdown
            .split_inclusive(['。', '\n'])
            .flat_map(|line| line.split_inclusive(". "))
            .collect();
        let hits = |at: &usize| {
            query
                .matches(&crate::text::for_search(sentences[*at]))
                .count()
        };
        let best = (0..sentences.len()).rev().max_by_key(hits).unwrap_or(0);
        let rest = sentences[best..].concat();
        Self {
            markdown: text::shorten(rest.trim_start(), limit.max(1)),
            ..self
        }
    }
}

/// Writes passages as Markdown, each under a heading that says where it is.
pub fn show(passages: &[Passage]) -> String {
    let show_one = |passage: &Passage| {
        let headings = passage.headings.iter();
        let headings: Vec<_> = headings
            .map(|title| text::shorten(title, SHOWN_HEADING_CHARS))
            .collect();
        let place = if headings.is_empty() {
            "Passage".into()
        } else {
            headings.join(" > ")
        };
        let fragment = passage.fragment().map(|fragment| format!(" {fragment}"));
        let Passage {
            offset, markdown, ..
        } = passage;
        format!(
            "## {place} (offset {offset}){}\n\n{markdown}",
            fragment.unwrap_or_default()
        )
    };
    let shown: Vec<_> = passages.iter().map(show_one).collect();
    shown.join("\n\n")
}
