//! Decides which addresses are under the URL that the caller gave.

use url::{Position, Url};

use super::edition::is_edition;

/// A file is looked for in this many folders from the scope upward, and at the top of the site.
const MAX_FOLDERS: usize = 8;

/// The part of a site whose pages are listed or crawled.
#[derive(Clone)]
pub struct SiteScope {
    /// The URL of the folder, which ends in a slash.
    pub folder: Url,
}

impl SiteScope {
    /// Makes the scope of a URL. The scope of a file is the folder that holds it.
    pub fn of(url: &Url) -> Self {
        let (parent, last) = url.path().rsplit_once('/').unwrap_or_default();
        let extension = last.rsplit_once('.').map(|(_, extension)| extension);
        let is_file = extension.is_some_and(|extension| {
            extension.len() > 1 && extension.chars().all(|c| c.is_ascii_alphabetic())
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

    pub fn contains(&self, url: &Url) -> bool {
        matches!(url.scheme(), "http" | "https")
            && site_of(url) == site_of(&self.folder)
            && format!("{}/", url.path()).starts_with(self.folder.path())
    }

    /// Writes an address of the site with the folder's scheme and host. Sitemaps often have `http`
    /// or `www.` where the site does not.
    pub fn adopt(&self, url: &Url) -> Option<Url> {
        let mut own = self.contains(url).then(|| url.clone())?;
        if url[..Position::BeforePath] != self.folder[..Position::BeforePath] {
            own.set_scheme(self.folder.scheme()).ok()?;
            own.set_host(self.folder.host_str()).ok()?;
        }
        Some(own)
    }

    /// Returns the segments of a page's path below the folder.
    pub fn segments_below<'a>(&self, url: &'a Url) -> impl Iterator<Item = &'a str> + use<'a> {
        let below = url.path().strip_prefix(self.folder.path()).unwrap_or("");
        below.split('/').filter(|segment| !segment.is_empty())
    }

    /// Narrows the scope to the version and the language of a page inside it.
    #[must_use]
    pub fn narrowed_to_edition_of(mut self, page: &Url) -> Self {
        for segment in self
            .segments_below(page)
            .take_while(|segment| is_edition(segment))
        {
            let path = format!("{}{segment}/", self.folder.path());
            self.folder.set_path(&path);
        }
        self
    }

    /// A sitemap inside the folder is likelier than another to list the folder's pages.
    pub fn is_likely_listed_in(&self, sitemap: &Url) -> bool {
        self.folder.path() != "/" && self.contains(sitemap)
    }

    pub fn robots_url(&self) -> Url {
        let mut url = self.folder.clone();
        url.set_path("/robots.txt");
        url
    }

    /// Returns the URLs at which to look for a file: in the folder, and in each one above it.
    pub fn candidate_urls(&self, name: &str) -> Vec<Url> {
        let parent = |folder: &Url| folder.join("..").ok().filter(|parent| parent != folder);
        let folders = std::iter::successors(Some(self.folder.clone()), parent);
        let folders = folders.take(MAX_FOLDERS).chain(self.folder.join("/"));
        let mut urls: Vec<_> = folders
            .filter_map(|folder| folder.join(name).ok())
            .collect();
        urls.dedup();
        urls
    }
}

fn site_of(url: &Url) -> (Option<&str>, Option<u16>) {
    (
        url.host_str().map(|host| host.trim_start_matches("www.")),
        url.port(),
    )
}
