//! Chooses the view that a request asks for, and notes what lies outside it.

use std::ops::Range;

use super::{
    find::{self, Passage, Query},
    fragment::Fragment,
    indexed_text::{IndexedText, units},
    lines::Lines,
    listing,
    outline::{self, Outline},
    part::{self, Part},
    shape::Shape,
};
use crate::{
    cancellation::Cancellation,
    document::Outside,
    error::Result,
    note::{Hint, Note},
    text_format::TextFormat,
    values::ValueTree,
};

/// A longer header is not repeated with a window.
const MAX_HEADER_BYTES: usize = 4000;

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
    /// A negative offset counts from the end.
    pub offset: Option<isize>,
    /// The wordings to search for. With none, the view is no search.
    pub find: Vec<String>,
    /// The most characters that the view may have.
    pub limit: usize,
}

/// A part of a document.
#[derive(Default)]
pub struct View {
    /// The way in which the text was read.
    pub kind: ViewKind,
    pub markdown: String,
    /// The header of the table in which a window starts. It is no part of `markdown`, so that the
    /// windows join to the whole.
    pub header: Option<String>,
    /// The lines of the file that `markdown` holds.
    pub lines: Option<Lines>,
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
    pub fn is_window(&self, text: &IndexedText) -> bool {
        let names_value = self.fragment.is_some() && text.contents.format.has_pointers();
        self.find.is_empty() && self.kind != ViewKind::Outline && !names_value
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
        let kind = match request.kind {
            ViewKind::Text if text.contents.format == TextFormat::Listing => ViewKind::List,
            kind => kind,
        };
        let mut view = Self {
            kind,
            total_chars: text.len(),
            notes: Vec::from_iter(query.as_ref().and_then(Query::shortening_note)),
            ..Self::default()
        };
        let locate = || part::named_by(request.fragment.as_ref(), text, outside, cancel);
        match (kind, query) {
            (ViewKind::Text, None) if request.offset.is_none() => {
                view.show_text(text, locate()?, request)?;
            }
            (ViewKind::Text, Some(query)) => {
                view.show_passages(text, outside, &query, request, cancel)?;
            }
            (ViewKind::Text | ViewKind::List, None) => view.show_requested_window(text, request)?,
            (ViewKind::List, Some(query)) => view.show_matching(text.as_str(), &query, request)?,
            (ViewKind::Outline, query) => {
                let part = match locate()? {
                    Part::Whole(None) => part::top_value(text, cancel)?,
                    part => part,
                };
                view.show_outline(text, part, query.as_ref(), request)?;
            }
        }
        Ok(view)
    }

    fn show_requested_window(&mut self, text: &IndexedText, request: &ViewRequest) -> Result<()> {
        self.show_window(
            text,
            text.offset_for(request.offset.unwrap_or(0)),
            request.limit,
        )
    }

    fn show_window(&mut self, text: &IndexedText, offset: usize, limit: usize) -> Result<()> {
        let window = text.window(offset, limit)?;
        self.markdown = window.text.into();
        self.offset = window.offset;
        self.next_offset = window.next_offset;
        self.total_chars = text.len();
        self.lines = text.lines_in(&window.bytes);
        self.repeat_header(text, &window.bytes);
        Ok(())
    }

    fn repeat_header(&mut self, text: &IndexedText, shown: &Range<usize>) {
        match text.header_above(shown.start).filter(|_| !shown.is_empty()) {
            Some(header) if header.len() > MAX_HEADER_BYTES => {
                let offset = text.offset_of(header.start);
                let hint = Hint::HeaderTooLong { offset }.into();
                if !self.notes.contains(&hint) {
                    self.notes.push(hint);
                }
            }
            header => self.header = header.map(|header| text.as_str()[header].into()),
        }
    }

    fn show_text(&mut self, text: &IndexedText, part: Part, request: &ViewRequest) -> Result<()> {
        let whole = text.as_str();
        let (bytes, markdown) = match part {
            Part::Whole(note) => {
                self.notes.extend(note);
                return self.show_requested_window(text, request);
            }
            // The top of a large text would cost much, and would not say which keys there are.
            Part::MissingValue(..) => {
                self.kind = ViewKind::Outline;
                return self.show_outline(text, part, None, request);
            }
            Part::Entry(bytes) => {
                let markdown = [text.lead_of_row(bytes.start), &whole[bytes.clone()]].concat();
                // An entry that does not fit becomes a window, which has its own header.
                let header = text.long_header_above(bytes.start);
                let header = header.filter(|_| units(&markdown) <= request.limit);
                self.notes
                    .extend(header.map(|offset| Hint::HeaderTooLong { offset }.into()));
                (bytes, markdown)
            }
            Part::Lines(bytes) => {
                self.repeat_header(text, &bytes);
                (bytes.clone(), whole[bytes].into())
            }
            Part::Value(tree, id) => (
                tree.bytes(id),
                ValueTree::written(whole, tree.bytes(id), &text.contents.format),
            ),
        };
        self.show_part(text, bytes, markdown, request.limit)
    }

    fn show_outline(
        &mut self,
        text: &IndexedText,
        part: Part,
        query: Option<&Query>,
        request: &ViewRequest,
    ) -> Result<()> {
        let of_bytes = |bytes| match query {
            Some(_) => Outline {
                markdown: outline::in_full(text, &bytes),
                note: None,
            },
            None => outline::of(text, &bytes),
        };
        self.notes
            .extend(matches!(part, Part::MissingValue(..)).then_some(Note::PointerUnknown));
        let Outline { markdown, note } = match part {
            Part::Whole(note) => {
                self.notes.extend(note);
                of_bytes(0..text.as_str().len())
            }
            Part::Entry(bytes) | Part::Lines(bytes) => of_bytes(bytes),
            Part::Value(tree, top) | Part::MissingValue(tree, top) => {
                let shape = Shape {
                    document: text,
                    tree: &tree,
                    top,
                };
                query.map_or_else(|| shape.outline(), |_| shape.in_full())
            }
        };
        self.notes.extend(note);
        match query {
            Some(query) => self.show_matching(&markdown, query, request),
            None => self.show_requested_window(&IndexedText::flat(markdown), request),
        }
    }

    /// Shows the part that a fragment names, or as much of it as fits.
    fn show_part(
        &mut self,
        text: &IndexedText,
        bytes: Range<usize>,
        markdown: String,
        limit: usize,
    ) -> Result<()> {
        let start = text.offset_of(bytes.start);
        let end = text.offset_of(bytes.end);
        if units(&markdown) > limit {
            self.notes.push(Hint::FragmentGoesOn { end }.into());
            return self.show_window(text, start, limit.min(end - start));
        }
        self.markdown = markdown;
        self.offset = start;
        self.next_offset = Some(end).filter(|end| *end < text.len());
        self.lines = text.lines_in(&bytes);
        self.is_one_entry = end - start < text.len();
        if self.is_one_entry {
            self.notes.push(Note::OneEntry {
                next_offset: self.next_offset,
            });
        }
        Ok(())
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
        let from = text.offset_for(request.offset.unwrap_or(0));
        let found = find::within(text, query, from, request.limit, cancel)?;
        self.notes.extend(found.note);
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
