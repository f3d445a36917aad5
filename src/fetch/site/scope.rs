//! Which addresses are under a URL, and the list of those found. Pure.

use std::collections::HashSet;

use url::Url;

/// As many as one sitemap may hold.
pub const MAX_PAGES: usize = 50_000;

#[derive(Clone)]
pub struct Scope {
    /// It ends in a slash.
    pub folder: Url,
}

#[derive(Clone)]
pub struct ListedPage {
    pub url: Url,
    /// As Markdown. Both are empty for a page of a sitemap.
    pub title: String,
    pub summary: String,
}

#[derive(Default)]
pub struct PageList {
    pub pages: Vec<ListedPage>,
    /// There were more than [`MAX_PAGES`].
    pub is_cut: bool,
    seen: HashSet<String>,
}

impl Scope {
    /// A file stands for its folder.
    pub fn of(url: &Url) -> Self {
        let (parent, last) = url.path().rsplit_once('/').unwrap_or_default();
        let ending = last.rsplit_once('.').map(|(_, ending)| ending);
        let is_file = ending.is_some_and(|ending| {
            ending.len() > 1 && ending.chars().all(|c| c.is_ascii_alphabetic())
        });
        let path = if is_file {
            parent
        } else {
            url.path().trim_end_matches('/')
        };
        let mut folder = url.clone();
        folder.set_path(&format!("{path}/"));
        folder.set_query(None);
        folder.set_fragment(None);
        Self { folder }
    }

    pub fn holds(&self, url: &Url) -> bool {
        matches!(url.scheme(), "http" | "https")
            && site_of(url) == site_of(&self.folder)
            && format!("{}/", url.path()).starts_with(self.folder.path())
    }

    /// A file of this name in the folder, and then at the top of the site. With a leading slash, only
    /// the latter.
    pub fn places_of(&self, name: &str) -> Vec<Url> {
        let references = [
            name.to_owned(),
            format!("/{}", name.trim_start_matches('/')),
        ];
        let mut places: Vec<_> = references
            .iter()
            .filter_map(|reference| self.folder.join(reference).ok())
            .collect();
        places.dedup();
        places
    }
}

fn site_of(url: &Url) -> (Option<&str>, Option<u16>) {
    (
        url.host_str().map(|host| host.trim_start_matches("www.")),
        url.port(),
    )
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
    /// A page counts once, also beside its Markdown twin.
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
