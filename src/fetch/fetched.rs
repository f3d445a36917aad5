//! The result of a fetch: one window of a page, or the passages that were looked for.

use tokio_util::sync::CancellationToken;

use super::{
    find::{self, Passage, Query},
    fragment::Fragment,
    image::Image,
    listing, overview,
    page::Page,
    readings::Continuity,
    text::Text,
};
use crate::note::{Note, note};
use crate::{
    document::{Mode, outline},
    error::Result,
};

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct Fetched {
    pub url: String,
    pub status: u16,
    pub title: Option<String>,
    pub markdown: String,
    pub source: &'static str,
    pub offset: usize,
    pub next_offset: Option<usize>,
    pub total_chars: usize,
    pub notes: Vec<Note>,
    pub passages: Option<Vec<Passage>>,
    /// The same `find` from this offset gives the matches that are not among the passages.
    pub rest_offset: Option<usize>,
    pub pages: Option<usize>,
    pub image: Option<Image>,
    /// No earlier result is on record by which to tell whether the request's offset fits this copy.
    pub is_offset_unchecked: bool,
    /// Some of its links are relative to `url`.
    pub has_relative_links: bool,
    /// It is the entry that the URL's fragment names, and no more.
    pub is_one_entry: bool,
    /// The document has enough sections for its outline to help.
    pub has_outline: bool,
}

/// What a caller wants to see of a page.
pub struct Selection {
    pub mode: Mode,
    pub fragment: Option<Fragment>,
    pub offset: Option<usize>,
    pub find: Option<String>,
    pub limit: usize,
}

pub fn relative_links_note(url: &str) -> Note {
    let page = url.split('#').next().unwrap_or(url);
    Note::hint(format!("Links are relative to {page}"))
}

impl Fetched {
    pub(super) fn about(page: &Page) -> Self {
        Self {
            url: page.url.to_string(),
            status: page.status,
            title: page.title.clone(),
            source: page.source,
            total_chars: page.text.len(),
            notes: page.notes.clone(),
            pages: page.pages,
            has_outline: page
                .text
                .contents
                .entries
                .len()
                .max(page.pages.unwrap_or(0))
                >= 3,
            ..Self::default()
        }
    }

    /// Where to go on, for an offset that may be from another copy.
    pub(super) fn resume(&mut self, page: &Page, offset: usize, continuity: &Continuity) -> usize {
        let is_past_end = offset >= page.text.len();
        if page.is_stand_in() && (is_past_end || *continuity == Continuity::OtherCopy) {
            let status = page.status;
            self.notes.push(Note::hint(format!(
                "This answer (HTTP {status}) is not the document that was being read, so it is \
                 shown from its start. Try offset {offset} again later."
            )));
            return 0;
        }
        self.is_offset_unchecked = *continuity == Continuity::Unknown && !page.is_stand_in();
        if *continuity != Continuity::OtherCopy {
            return offset;
        }
        let consequence = if is_past_end {
            "It now ends before that offset, so this is its start."
        } else {
            "Text may be repeated or skipped at the join. For one whole copy, read again from \
             offset 0."
        };
        self.notes.push(note!(
            "pageChanged",
            "The page has changed since the earlier window was read. {consequence}",
            consequence
        ));
        if is_past_end { 0 } else { offset }
    }

    pub(super) fn select(
        &mut self,
        page: &Page,
        selection: &Selection,
        cancel: &CancellationToken,
    ) -> Result<()> {
        let query = selection.find.as_deref().map(Query::new);
        self.notes
            .extend(query.as_ref().and_then(Query::shortening_note));
        match (selection.mode, query) {
            (Mode::Outline, query) => self.show_outline(page, selection, query)?,
            (Mode::Links | Mode::Site, Some(query)) => {
                self.show_matching(page.text.as_str(), &query, selection)?;
            }
            (_, Some(query)) => self.show_passages(page, &query, selection, cancel)?,
            (_, None) => self.show_text(page, selection)?,
        }
        self.has_relative_links = page.has_relative_links && self.markdown.contains("](");
        Ok(())
    }

    fn show_window(&mut self, text: &Text, offset: usize, limit: usize) -> Result<()> {
        let window = text.window(offset, limit)?;
        self.markdown = window.text.into();
        self.offset = window.offset;
        self.next_offset = window.next_offset;
        self.total_chars = text.len();
        Ok(())
    }

    /// From the offset, else the entry that the fragment names, else from the top.
    fn show_text(&mut self, page: &Page, selection: &Selection) -> Result<()> {
        let text = &page.text;
        let named = selection
            .offset
            .is_none()
            .then(|| self.locate(page, selection));
        let Some(bytes) = named.flatten() else {
            return self.show_window(text, selection.offset.unwrap_or(0), selection.limit);
        };
        let start = text.offset_of(bytes.start);
        let end = text.offset_of(bytes.end);
        let header = outline::table_header_above(text.as_str(), bytes.start);
        if end - start + header.len() > selection.limit {
            self.notes.push(Note::hint(format!(
                "The part that the URL's #fragment names goes on to offset {end}."
            )));
            return self.show_window(text, start, selection.limit.min(end - start));
        }
        self.markdown = format!("{header}{}", &text.as_str()[bytes]);
        self.offset = start;
        self.next_offset = Some(end).filter(|end| *end < text.len());
        self.is_one_entry = end - start < text.len();
        let read_on = self
            .next_offset
            .map(|next| format!("To read on, pass offset {next}. "));
        self.notes.extend(self.is_one_entry.then(|| {
            Note::new("oneEntry", format!(
                "This is only the part that the URL's #fragment names. {}For the whole document, \
                 leave the fragment out.",
                read_on.unwrap_or_default()
            ))
        }));
        Ok(())
    }

    /// The bytes that the fragment names. A note says so if there are none.
    fn locate(&mut self, page: &Page, selection: &Selection) -> Option<std::ops::Range<usize>> {
        let fragment = selection.fragment.as_ref();
        let fragment = fragment.filter(|fragment| {
            !fragment.is_top() && !matches!(selection.mode, Mode::Links | Mode::Site)
        })?;
        let bytes = fragment
            .locate(&page.text.contents)
            .filter(|bytes| !bytes.is_empty());
        if bytes.is_some() {
            return bytes;
        }
        self.notes
            .push(if fragment.is_among(&page.outside.anchors) {
                note!(
                    "fragmentOutside",
                    "This starts at the top: the URL's #fragment names a part outside the main \
 content. To get it, pass mode \"full\"."
                )
            } else {
                note!(
                    "fragmentUnknown",
                    "The URL's #fragment names no section, so this starts at the top."
                )
            });
        None
    }

    fn show_outline(
        &mut self,
        page: &Page,
        selection: &Selection,
        query: Option<Query>,
    ) -> Result<()> {
        let within = self
            .locate(page, selection)
            .unwrap_or(0..page.text.as_str().len());
        if let Some(query) = query {
            return self.show_matching(&overview::in_full(&page.text, &within), &query, selection);
        }
        let overview = overview::of(&page.text, &within);
        self.notes.extend(overview.notes);
        self.show_window(
            &Text::flat(overview.markdown),
            selection.offset.unwrap_or(0),
            selection.limit,
        )
    }

    fn show_matching(&mut self, list: &str, query: &Query, selection: &Selection) -> Result<()> {
        let matching = listing::filter(list, query);
        let count = matching.lines().count();
        let total = list.lines().count();
        self.notes.push(Note::hint(format!(
            "Lines that match find: {count} of {total}."
        )));
        self.show_window(
            &Text::flat(matching),
            selection.offset.unwrap_or(0),
            selection.limit,
        )
    }

    fn show_passages(
        &mut self,
        page: &Page,
        query: &Query,
        selection: &Selection,
        cancel: &CancellationToken,
    ) -> Result<()> {
        let from = selection.offset.unwrap_or(0);
        let mut found = find::search(&page.text, query, from, selection.limit, cancel)?;
        self.rest_offset = found.rest_offset;
        found.notes.extend(found.rest_offset.map(|offset| {
            Note::hint(format!(
                "To get them, repeat this find with offset {offset}."
            ))
        }));
        if find::is_only_in(&page.outside.text, &page.text, query) {
            found.notes.push(Note::hint(
                "Some of those words are only in text outside the main content. To get it, pass \
 mode \"full\".",
            ));
        }
        if found.passages.is_empty() && found.notes.is_empty() {
            found.notes.push(Note::hint(
                "No passage has any of those words. Try others, in the page's language, or read \
                 without find.",
            ));
        }
        self.notes.extend(found.notes);
        self.offset = found.passages.first().map_or(0, |best| best.offset);
        self.markdown = find::show(&found.passages);
        self.passages = Some(found.passages);
        Ok(())
    }
}
