//! Chooses the view that a request asks for, and notes what lies outside it.

use std::ops::Range;

use super::{
    find::{self, Passage, Query},
    fragment::Fragment,
    indexed_text::IndexedText,
    listing, outline,
};
use crate::{
    cancellation::Cancellation,
    document::Outside,
    error::Result,
    markdown::syntax,
    note::{Hint, Note},
};

/// The way in which a text is to be read.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum ViewKind {
    /// The text is a document. `find` gives its best passages.
    #[default]
    Text,
    /// The text has a line for each item. `find` gives the lines that match.
    List,
    /// The view is the document's outline. `find` gives the outline's lines that match.
    Outline,
}

/// The part of a document that a caller wants to see.
pub struct ViewRequest {
    pub kind: ViewKind,
    /// In a text, an offset overrides the fragment.
    pub fragment: Option<Fragment>,
    pub offset: Option<usize>,
    /// The wordings to search for. With none, the view is no search.
    pub find: Vec<String>,
    /// The most characters that the view may have.
    pub limit: usize,
}

/// A part of a document.
#[derive(Default)]
pub struct View {
    pub markdown: String,
    pub offset: usize,
    /// The offset of the next window, unless this one reaches the end.
    pub next_offset: Option<usize>,
    /// The length of the text that the offsets count in.
    pub total_chars: usize,
    pub notes: Vec<Note>,
    /// The passages that `find` gave, best first.
    pub passages: Option<Vec<Passage>>,
    /// The same `find` from this offset gives the matches that are not among the passages.
    pub rest_offset: Option<usize>,
    /// The view is the entry that the fragment names, and no more.
    pub is_one_entry: bool,
}

impl ViewRequest {
    /// A request for the first window of a text.
    pub fn new(limit: usize) -> Self {
        Self {
            kind: ViewKind::Text,
            fragment: None,
            offset: None,
            find: Vec::new(),
            limit,
        }
    }

    /// Whether the view only cuts the text. Any other view takes time that grows with the document.
    pub fn is_window(&self) -> bool {
        self.find.is_empty() && self.kind != ViewKind::Outline
    }
}

impl View {
    /// Makes the view that a request asks for. `outside` is the text that the conversion left out,
    /// and a note points to it if the request is for something there.
    pub fn of(
        text: &IndexedText,
        outside: &Outside,
        request: &ViewRequest,
        cancel: &Cancellation,
    ) -> Result<Self> {
        let query = (!request.find.is_empty()).then(|| Query::any_of(&request.find));
        let mut view = Self {
            total_chars: text.len(),
            notes: Vec::from_iter(query.as_ref().and_then(Query::shortening_note)),
            ..Self::default()
        };
        match (request.kind, query) {
            (ViewKind::Text, None) => view.show_text(text, outside, request)?,
            (ViewKind::Text, Some(query)) => {
                view.show_passages(text, outside, &query, request, cancel)?;
            }
            (ViewKind::List, None) => view.show_requested_window(text, request)?,
            (ViewKind::List, Some(query)) => view.show_matching(text.as_str(), &query, request)?,
            (ViewKind::Outline, query) => view.show_outline(text, outside, query, request)?,
        }
        Ok(view)
    }

    fn show_requested_window(&mut self, text: &IndexedText, request: &ViewRequest) -> Result<()> {
        self.show_window(text, request.offset.unwrap_or(0), request.limit)
    }

    fn show_window(&mut self, text: &IndexedText, offset: usize, limit: usize) -> Result<()> {
        let window = text.window(offset, limit)?;
        self.markdown = window.text.into();
        self.offset = window.offset;
        self.next_offset = window.next_offset;
        self.total_chars = text.len();
        Ok(())
    }

    /// Shows the text from the offset, else the entry that the fragment names, else from the top.
    fn show_text(
        &mut self,
        text: &IndexedText,
        outside: &Outside,
        request: &ViewRequest,
    ) -> Result<()> {
        let named = request
            .offset
            .is_none()
            .then(|| self.locate(text, outside, request));
        let Some(bytes) = named.flatten() else {
            return self.show_requested_window(text, request);
        };
        let start = text.offset_of(bytes.start);
        let end = text.offset_of(bytes.end);
        let header = syntax::table_header_above(text.as_str(), bytes.start);
        if end - start + header.len() > request.limit {
            self.notes.push(Hint::FragmentGoesOn { end }.into());
            return self.show_window(text, start, request.limit.min(end - start));
        }
        self.markdown = format!("{header}{}", &text.as_str()[bytes]);
        self.offset = start;
        self.next_offset = Some(end).filter(|end| *end < text.len());
        self.is_one_entry = end - start < text.len();
        if self.is_one_entry {
            self.notes.push(Note::OneEntry {
                next_offset: self.next_offset,
            });
        }
        Ok(())
    }

    /// Finds the bytes that the fragment names. If it names none, a note says so.
    fn locate(
        &mut self,
        text: &IndexedText,
        outside: &Outside,
        request: &ViewRequest,
    ) -> Option<Range<usize>> {
        let fragment = request.fragment.as_ref();
        let fragment = fragment.filter(|fragment| !fragment.is_top())?;
        let bytes = fragment
            .locate(&text.contents)
            .filter(|bytes| !bytes.is_empty());
        if bytes.is_none() && !fragment.is_guess() {
            self.notes.push(if fragment.is_among(&outside.anchors) {
                Note::FragmentOutside
            } else {
                Note::FragmentUnknown
            });
        }
        bytes
    }

    fn show_outline(
        &mut self,
        text: &IndexedText,
        outside: &Outside,
        query: Option<Query>,
        request: &ViewRequest,
    ) -> Result<()> {
        let within = self
            .locate(text, outside, request)
            .unwrap_or(0..text.as_str().len());
        if let Some(query) = query {
            return self.show_matching(&outline::in_full(text, &within), &query, request);
        }
        let outline = outline::of(text, &within);
        self.notes.extend(outline.note);
        self.show_requested_window(&IndexedText::flat(outline.markdown), request)
    }

    fn show_matching(&mut self, list: &str, query: &Query, request: &ViewRequest) -> Result<()> {
        let matching = listing::filter(list, query);
        let count = matching.lines().count();
        let total = list.lines().count();
        self.notes.push(Hint::MatchingLines { count, total }.into());
        self.show_requested_window(&IndexedText::flat(matching), request)
    }

    fn show_passages(
        &mut self,
        text: &IndexedText,
        outside: &Outside,
        query: &Query,
        request: &ViewRequest,
        cancel: &Cancellation,
    ) -> Result<()> {
        let from = request.offset.unwrap_or(0);
        let found = find::within(text, query, from, request.limit, cancel)?;
        let mut hints = found.hints;
        hints.extend(
            found
                .rest_offset
                .map(|offset| Hint::RestOfMatches { offset }),
        );
        if find::is_only_in(&outside.text, text, query) {
            hints.push(Hint::MatchesOutside);
        }
        if found.passages.is_empty() && hints.is_empty() {
            hints.push(Hint::NoMatch);
        }
        self.notes.extend(hints.into_iter().map(Note::Hint));
        self.rest_offset = found.rest_offset;
        self.offset = found.passages.first().map_or(0, |best| best.offset);
        self.markdown = find::show(&found.passages);
        self.passages = Some(found.passages);
        Ok(())
    }
}
