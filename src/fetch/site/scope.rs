//! Decides which addresses are under the URL that the caller gave.

use url::Url;

/// The part of a site whose pages are listed.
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

    /// Returns the URLs at which to look for a file: in the folder, and then at the top of the
    /// site. A name with a leading slash is looked for only at the top.
    pub fn candidate_urls(&self, name: &str) -> Vec<Url> {
        let references = [
            name.to_owned(),
            format!("/{}", name.trim_start_matches('/')),
        ];
        let mut urls: Vec<_> = references
            .iter()
            .filter_map(|reference| self.folder.join(reference).ok())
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
