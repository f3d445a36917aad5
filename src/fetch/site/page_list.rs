//! The pages that were found, each listed once.

use std::collections::HashSet;

use url::Url;

/// The list holds as many pages as one sitemap may.
pub const MAX_PAGES: usize = 50_000;

#[derive(Clone)]
pub struct ListedPage {
    pub url: Url,
    /// The title as Markdown. It is empty for a page from a sitemap, and so is the summary.
    pub title: String,
    pub summary: String,
}

#[derive(Default)]
pub struct PageList {
    pub pages: Vec<ListedPage>,
    /// Whether more than [`MAX_PAGES`] pages were found.
    pub is_cut: bool,
    seen: HashSet<String>,
}

impl ListedPage {
    pub fn untitled(url: Url) -> Self {
        Self {
            url,
            title: String::new(),
            summary: String::new(),
        }
    }
}

impl PageList {
    /// Adds a page unless it is listed already. `/a`, `/a/`, `/a/index.html` and `/a.md` count as
    /// one page.
    pub fn add(&mut self, mut page: ListedPage) {
        page.url.set_fragment(None);
        let path = page
            .url
            .path()
            .trim_end_matches(".md")
            .trim_end_matches("index.html");
        let key = format!(
            "{}?{}",
            path.trim_end_matches('/'),
            page.url.query().unwrap_or("")
        );
        if self.seen.contains(&key) {
            return;
        }
        self.is_cut |= self.pages.len() == MAX_PAGES;
        if !self.is_cut {
            self.seen.insert(key);
            self.pages.push(page);
        }
    }
}
