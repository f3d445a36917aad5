//! The pages that were found, each listed once.

use std::collections::HashMap;

use url::Url;

use super::page_key::{drop_anchor, page_key};

/// The list holds as many pages as one sitemap may.
pub const MAX_PAGES: usize = 50_000;

#[derive(Clone)]
pub struct ListedPage {
    pub url: Url,
    /// The title is empty for a page from a sitemap, and so is the summary. Those from `llms.txt`
    /// are Markdown.
    pub title: String,
    pub summary: String,
    /// Its headings, and other words that a search index has for it.
    pub topics: Vec<String>,
    pub text: Option<ListedText>,
}

/// The text that a file has for a page.
#[derive(Clone)]
pub enum ListedText {
    Markdown(String),
    Html(String),
}

#[derive(Default)]
pub struct PageList {
    pub pages: Vec<ListedPage>,
    /// Whether more than [`MAX_PAGES`] pages were found.
    pub is_cut: bool,
    places: HashMap<String, usize>,
}

impl ListedPage {
    pub fn untitled(url: Url) -> Self {
        Self {
            url,
            title: String::new(),
            summary: String::new(),
            topics: Vec::new(),
            text: None,
        }
    }
}

impl PageList {
    /// Adds a page. If it is listed already, it only gets the title that it lacks.
    pub fn add(&mut self, mut page: ListedPage) {
        drop_anchor(&mut page.url);
        let key = page_key(&page.url);
        if let Some(known) = self.places.get(&key).map(|place| &mut self.pages[*place]) {
            if known.title.is_empty() {
                known.title = page.title;
            }
            return;
        }
        self.is_cut |= self.pages.len() == MAX_PAGES;
        if !self.is_cut {
            self.places.insert(key, self.pages.len());
            self.pages.push(page);
        }
    }
}
