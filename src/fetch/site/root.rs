//! Learns from a site's first page which folder the site is, and which files may list its pages.

use regex::Regex;
use url::Url;

use super::{docsify, edition::is_edition, scope::SiteScope};
use crate::{
    fetch::fallback::is_for_login,
    site_index::{Docsify, FileKind, FileRecord},
};

/// The usual places of a search index, for a page that does not show its generator.
const SEARCH_INDEXES: [&str; 3] = [
    "searchindex.js",
    "search/search_index.json",
    "searchindex.json",
];

/// The file of a generator that a page links to, with the search index beside it. The first group
/// is the way to the top of the generated site. An empty name means that it is the index itself.
const GENERATORS: [(&str, &str); 4] = [
    (r#"["']([^"'\s]*searchindex-\w+[.]js)["']"#, ""),
    (
        r#"["']([^"'\s]*?)_static/(?:documentation_options|doctools)[.]js"#,
        "searchindex.js",
    ),
    (
        r#"["']([^"'\s]*?)(?:assets/javascripts/bundle[.]|search/main[.]js)"#,
        "search/search_index.json",
    ),
    (r#"["']([^"'\s]*?)searcher[.]js["']"#, "searchindex.js"),
];

pub struct SiteRoot {
    pub scope: SiteScope,
    /// The page to start from. For a docsify site, it is a Markdown file.
    pub start_page: Url,
    pub docsify: Option<Docsify>,
    search_index: Option<FileRecord>,
}

impl SiteRoot {
    /// `page` is the URL that `asked` led to, and `source` is what it sent.
    pub fn new(asked: &Url, page: &Url, source: &str) -> Self {
        let page = if is_for_login(page) { asked } else { page };
        let docsify = docsify::detect(page, source);
        let route = format!(
            "#/{}",
            asked
                .fragment()
                .and_then(|name| name.strip_prefix('/'))
                .unwrap_or("")
        );
        let first_file = docsify
            .as_ref()
            .and_then(|site| docsify::file_of(site, &site.base, &route));
        let start_page = first_file.unwrap_or_else(|| page.clone());
        let scope = match &docsify {
            Some(site) => SiteScope::of(&site.base),
            None => scope_after_redirect(asked, page),
        };
        Self {
            scope: scope.narrowed_to_edition_of(&start_page),
            search_index: search_index_named_in(page, source),
            start_page,
            docsify,
        }
    }

    /// Takes `/docs/intro` for a page of `/docs/`, if it links to other pages there and to none
    /// below itself.
    pub fn widen_if_page(&mut self, links: &[Url]) {
        let path = self.start_page.path();
        let name = path.rsplit('/').next().unwrap_or("");
        let Ok(folder) = self.start_page.join(".") else {
            return;
        };
        let is_own_scope = self.scope.folder.path() == format!("{path}/") && !is_edition(name);
        if !is_own_scope || folder.path() == "/" {
            return;
        }
        let parent = SiteScope::of(&folder);
        let is_below = |scope: &SiteScope, link: &Url| {
            scope.contains(link)
                && link.path() != path
                && scope.segments_below(link).next().is_some()
        };
        let has_below = |scope| links.iter().any(|link| is_below(scope, link));
        if !has_below(&self.scope) && has_below(&parent) {
            self.scope = parent;
        }
    }

    /// Returns the files to look for. `named_sitemaps` are those of `robots.txt`.
    pub fn files(&self, named_sitemaps: Vec<Url>) -> Vec<FileRecord> {
        let guessed = |urls: Vec<Url>, kind| {
            urls.into_iter()
                .map(move |url| FileRecord::new(url, kind, false))
        };
        let in_folder = |names: &[&str]| {
            names
                .iter()
                .filter_map(|name| self.scope.folder.join(name).ok())
                .collect()
        };
        let mut files = Vec::new();
        match (&self.docsify, &self.search_index) {
            (Some(site), _) => {
                let mut menus: Vec<_> = in_folder(&[&site.sidebar, "_navbar.md"]);
                menus.extend(
                    site.base
                        .join(&site.sidebar)
                        .ok()
                        .filter(|url| !menus.contains(url)),
                );
                return guessed(menus, FileKind::DocsifySidebar).collect();
            }
            (None, Some(file)) => files.push(file.clone()),
            (None, None) => {
                files.extend(guessed(in_folder(&SEARCH_INDEXES), FileKind::SearchIndex));
            }
        }
        files.extend(guessed(
            self.scope.candidate_urls("llms-full.txt"),
            FileKind::FullText,
        ));
        files.extend(guessed(
            self.scope.candidate_urls("llms.txt"),
            FileKind::LlmsTxt,
        ));
        // A manual in a folder often has a sitemap of its own, which robots.txt does not name.
        let mut sitemaps = self.scope.candidate_urls("sitemap.xml");
        sitemaps.pop_if(|_| !named_sitemaps.is_empty());
        sitemaps.retain(|url| !named_sitemaps.contains(url));
        files.extend(guessed(sitemaps, FileKind::Sitemap));
        files.extend(
            named_sitemaps
                .into_iter()
                .map(|url| FileRecord::new(url, FileKind::Sitemap, true)),
        );
        files.sort_by_key(|file| file.kind);
        files
    }
}

/// A root that leads to a page inside its own folder keeps that folder, on whichever host.
fn scope_after_redirect(asked: &Url, page: &Url) -> SiteScope {
    let mut folder = page.clone();
    folder.set_path(SiteScope::of(asked).folder.path());
    let same_path = SiteScope::of(&folder);
    let is_same_site = SiteScope::of(asked).contains(page) || folder.path() != "/";
    if is_same_site && same_path.contains(page) {
        return same_path;
    }
    // Elsewhere, `/manual/en/intro/` is most likely the first page of `/manual/en/`.
    let segments: Vec<_> = page.path().split('/').collect();
    if let Some(last) = segments.iter().rposition(|segment| is_edition(segment)) {
        folder.set_path(&format!("{}/", segments[..=last].join("/")));
        return SiteScope::of(&folder);
    }
    SiteScope::of(page)
}

fn search_index_named_in(page: &Url, source: &str) -> Option<FileRecord> {
    let url = GENERATORS.iter().find_map(|(pattern, name)| {
        let (_, [top]) = Regex::new(pattern).ok()?.captures(source)?.extract();
        page.join(&format!("{top}{name}")).ok()
    })?;
    let has_folders = source.contains("genindex/\"")
        || source.contains("search/\"") && source.contains("_static/");
    let kind = if has_folders {
        FileKind::SphinxIndexOfFolders
    } else {
        FileKind::SearchIndex
    };
    // The generator's scripts may come from a CDN, which has no index.
    (url.origin() == page.origin()).then(|| FileRecord::new(url, kind, false))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(path: &str) -> Url {
        Url::parse("https://a.example").unwrap().join(path).unwrap()
    }

    #[test]
    fn a_redirect_chooses_the_edition_and_does_not_narrow_to_a_page() {
        for (asked, page, folder) in [
            ("/docs", "/docs/", "/docs/"),
            ("/docs/", "/docs/getting-started/", "/docs/"),
            ("/", "/en/latest/", "/en/latest/"),
            ("/docs/", "/docs/v2/intro.html", "/docs/v2/"),
            ("/docs/current/", "/docs/17/", "/docs/17/"),
            (
                "/docs/17/sql/",
                "//b.example/docs/17/sql/",
                "//b.example/docs/17/sql/",
            ),
            (
                "/docs/",
                "//b.example/manual/zh/intro/",
                "//b.example/manual/zh/",
            ),
            (
                "/",
                "//b.example/team/project/",
                "//b.example/team/project/",
            ),
            ("/docs/", "/login?next=/docs/", "/docs/"),
        ] {
            let root = SiteRoot::new(&url(asked), &url(page), "");
            assert_eq!(root.scope.folder, url(folder), "{asked} {page}");
        }
    }

    #[test]
    fn a_page_with_nothing_below_it_stands_for_its_folder() {
        for (page, link, folder) in [
            ("/docs/intro", "/docs/setup", "/docs/"),
            ("/docs/intro", "/docs/intro/more", "/docs/intro/"),
            ("/docs/intro", "/blog", "/docs/intro/"),
            ("/docs/intro/", "/docs/setup", "/docs/intro/"),
            ("/docs/v2", "/docs/v1/", "/docs/v2/"),
            ("/docs", "/blog", "/docs/"),
        ] {
            let mut root = SiteRoot::new(&url(page), &url(page), "");
            root.widen_if_page(&[url(link), url(page), url("/docs/")]);
            assert_eq!(root.scope.folder, url(folder), "{page} {link}");
        }
    }

    #[test]
    fn a_generator_shows_where_its_search_index_is() {
        for (source, index) in [
            (
                r#"<script src="../_static/doctools.js?v=1">"#,
                "/m/searchindex.js",
            ),
            (
                r#"<script src="../assets/javascripts/bundle.1a.min.js">"#,
                "/m/search/search_index.json",
            ),
            (
                r#"window.path_to_searchindex_js = "../searchindex-9f.js";"#,
                "/m/searchindex-9f.js",
            ),
            (r#"<script src="searcher.js">"#, "/m/part/searchindex.js"),
        ] {
            assert_eq!(
                search_index_named_in(&url("/m/part/"), source).unwrap().url,
                url(index)
            );
        }
    }
}
