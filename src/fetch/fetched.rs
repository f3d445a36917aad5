//! The result of a fetch.

use document::{reader::Picture, view::View};

use super::page::Page;
use crate::note::Note;

/// A document needs this many sections or pages for its outline to help.
const MIN_OUTLINE_ENTRIES: usize = 3;

#[derive(Default)]
pub struct Fetched {
    /// The URL after all redirects.
    pub url: String,
    /// The absolute path, for a local file.
    pub path: Option<String>,
    pub status: u16,
    pub title: Option<String>,
    pub source: &'static str,
    /// The part of the page that was asked for. Its notes are among those of this result.
    pub view: View,
    pub notes: Vec<Note>,
    /// The number of pages, for a PDF or a screenshot.
    pub pages: Option<usize>,
    pub image: Option<Image>,
    /// No earlier result is on record by which to tell whether the request's offset fits this copy.
    pub is_offset_unchecked: bool,
    /// Some of the links in the view are relative to `url`.
    pub has_relative_links: bool,
    /// The document's outline would help to find one's way in this text.
    pub offers_outline: bool,
}

pub struct Image {
    /// The bytes, in base64.
    pub data: String,
    pub media_type: String,
}

impl Fetched {
    /// Starts a result with all that does not depend on the view.
    pub(super) fn about(page: &Page) -> Self {
        let entries = page.text.contents.entries.len();
        Self {
            url: page.url.to_string(),
            status: page.status,
            title: page.title.clone(),
            source: page.source,
            notes: page.notes.clone(),
            pages: page.pages,
            offers_outline: entries.max(page.pages.unwrap_or(0)) >= MIN_OUTLINE_ENTRIES
                || page.text.contents.format.has_pointers(),
            ..Self::default()
        }
    }

    pub(super) fn show(&mut self, page: &Page, mut view: View) {
        self.notes.extend(view.notes.drain(..).map(Note::from));
        self.has_relative_links = page.has_relative_links && view.markdown.contains("](");
        self.view = view;
    }
}

impl From<Picture> for Image {
    fn from(picture: Picture) -> Self {
        Self {
            data: picture.data,
            media_type: picture.media_type,
        }
    }
}
