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
    values::{self, ValueTree},
    view::{
        cut::best_cut,
        index::SPLIT_BYTES,
        indexed_text::{IndexedText, units},
        lines::Lines,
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
    /// The lines of the file that it holds. A header that is repeated above them is not counted.
    pub lines: Option<Lines>,
    /// The JSON Pointer of the value that it is, or is a part of.
    pub pointer: Option<String>,
    /// The offset of the header of its table, if that is too long to repeat.
    pub long_header: Option<usize>,
    /// The text is no Markdown, so it is shown in a fence.
    pub is_verbatim: bool,
}

impl Candidate {
    /// Returns the passage and the bytes that it shows. The passage grows to a whole entry only
    /// within `room` characters.
    pub fn passage(&self, document: &IndexedText, room: usize) -> (Passage, Range<usize>) {
        let format = &document.contents.format;
        let is_verbatim = !format.is_markdown();
        let bytes = if is_verbatim {
            self.verbatim_bytes(document, room)
        } else if self.is_definition {
            self.start_of_definition(document)
        } else {
            self.whole_entry(document, room)
                .unwrap_or(self.bytes.clone())
        };
        let whole = document.as_str();
        let lead = if bytes.start == self.bytes.start && !self.fence.is_empty() && !is_verbatim {
            &whole[self.fence.clone()]
        } else {
            document.lead_of_row(bytes.start)
        };
        let part = &whole[bytes.clone()];
        let part = if self.value.is_some() {
            part
        } else {
            part.trim_end()
        };
        let shown = bytes.start..bytes.start + part.len();
        let mut markdown = match self.value {
            Some(_) => ValueTree::written(whole, shown.clone(), format),
            None => [lead, &whole[shown.clone()]].concat(),
        };
        if !is_verbatim {
            syntax::close_fence(&mut markdown);
        }

        let entries = &document.contents.entries;
        let around = || {
            let indexes = std::iter::successors(self.entry, |entry| entries[*entry].parent);
            let all = indexes.take(MAX_HEADINGS).map(|entry| &entries[entry]);
            all.filter(|entry| entry.bytes.start <= bytes.start)
        };
        let is_above = |entry: &&Entry| match entry.kind {
            EntryKind::Section => true,
            EntryKind::Signature if !is_verbatim && !heads_text(entry, &markdown) => false,
            _ => entry.bytes.start < bytes.start,
        };
        let mut headings: Vec<_> = around()
            .filter(is_above)
            .map(|entry| entry.title.clone())
            .collect();
        headings.reverse();
        // A definition starts after its comment.
        let own = self
            .entry
            .filter(|_| is_verbatim)
            .and_then(|entry| entries[entry].anchor.clone());
        let passage = Passage {
            offset: document.offset_of(bytes.start),
            headings,
            markdown,
            anchor: own.or_else(|| around().find_map(|entry| entry.anchor.clone())),
            lines: document.lines_in(&shown),
            pointer: self
                .value
                .as_ref()
                .map(|place| place.tree.pointer(whole, place.id)),
            long_header: lead
                .is_empty()
                .then(|| document.long_header_above(bytes.start))
                .flatten(),
            is_verbatim,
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

    pub(super) fn start_of_definition(&self, document: &IndexedText) -> Range<usize> {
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
        let of_value = self.pointer.as_deref().map(values::fragment_for);
        let of_lines = self.lines.filter(|_| self.is_verbatim).map(Lines::fragment);
        of_page
            .or(of_value)
            .or(of_lines)
            .or_else(|| self.anchor.as_deref().map(syntax::fragment_for))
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
        let markdown = text::shorten(rest.trim_start(), limit.max(1));
        // The lines are counted back from the last, as a header may stand before the first.
        let lines = self.lines.map(|lines| {
            let first = lines
                .last
                .saturating_sub(rest.trim_start().matches('\n').count())
                .max(lines.first);
            Lines {
                first,
                last: lines.last.min(first + markdown.matches('\n').count()),
                ..lines
            }
        });
        Self {
            markdown,
            lines,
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
        let is_named_by_lines = passage.is_verbatim && passage.pointer.is_none();
        let lines = passage
            .lines
            .filter(|lines| lines.total > 1 && !is_named_by_lines);
        let line = lines.map(|lines| format!(" (line {})", lines.first));
        let fragment: String = fragment.into_iter().chain(line).collect();
        let Passage {
            offset, markdown, ..
        } = passage;
        if passage.is_verbatim {
            let fence = text::fence_for(markdown, 3);
            return format!(
                "## {place} (offset {offset}){fragment}\n\n{fence}\n{markdown}\n{fence}"
            );
        }
        format!("## {place} (offset {offset}){fragment}\n\n{markdown}")
    };
    let shown: Vec<_> = passages.iter().map(show_one).collect();
    shown.join("\n\n")
}
