//! Turns the links of a page into the addresses that a crawl may visit.

use std::sync::{Arc, LazyLock};

use document::{OutgoingLinks, view::find::Query};
use regex::Regex;
use url::Url;

use crate::{
    fetch::site::{ListedPage, SiteScope, docsify, edition::EDITION_PARAMETERS, page_key},
    site_index::{Docsify, SiteRecord},
};

/// No page of a site has a longer address.
const MAX_URL_BYTES: usize = 2000;
const SESSION_PARAMETERS: [&str; 7] = [
    "sid",
    "sessid",
    "sessionid",
    "session_id",
    "phpsessid",
    "jsessionid",
    "highlight",
];

/// An address inside the site, with the words that lead to it.
pub struct FoundLink {
    pub key: String,
    pub url: Url,
    pub labels: Vec<LinkLabel>,
}

pub struct LinkLabel {
    pub text: String,
    /// The terms of the question that the text has.
    pub terms: Vec<usize>,
}

pub struct LinkFilter {
    scope: SiteScope,
    docsify: Option<Docsify>,
    /// The parameters of the first page that choose its edition, which every page then gets.
    edition: Vec<(String, String)>,
    query: Arc<Query>,
}

impl LinkLabel {
    pub fn new(text: String, query: &Query) -> Self {
        Self {
            terms: query.terms_in(&text.to_lowercase()),
            text,
        }
    }
}

impl LinkFilter {
    pub fn new(site: &SiteRecord, query: Arc<Query>) -> Self {
        let parameters = site.start_page.query_pairs().into_owned();
        Self {
            scope: SiteScope::of(&site.folder),
            docsify: site.docsify.clone(),
            edition: parameters
                .filter(|(name, _)| EDITION_PARAMETERS.contains(&name.as_str()))
                .collect(),
            query,
        }
    }

    /// A `#/route` counts only if the page has scripts that could follow it.
    pub fn of_page(
        &self,
        page: &Url,
        outgoing: OutgoingLinks,
        has_scripts: bool,
    ) -> Vec<FoundLink> {
        let base = outgoing.base.as_ref().unwrap_or(page);
        // This link of mdBook leads to all pages once more, as one.
        let links = outgoing
            .links
            .into_iter()
            .filter(|link| link.label != "Print this book");
        let found = links.filter_map(|link| {
            let url = match &self.docsify {
                Some(site) => docsify::file_of(site, page, &link.reference)?,
                None => base.join(&link.reference).ok()?,
            };
            self.found(&url, has_scripts, [link.label])
        });
        found.collect()
    }

    pub fn of_listed(&self, page: &mut ListedPage) -> Option<FoundLink> {
        let entry = format!("{} {}", page.title, page.summary);
        // A page that comes with its text needs no words to be found by.
        let topics = std::mem::take(&mut page.topics)
            .into_iter()
            .filter(|_| page.text.is_none());
        self.found(&page.url, true, [entry].into_iter().chain(topics))
    }

    pub fn found(
        &self,
        url: &Url,
        keeps_route: bool,
        labels: impl IntoIterator<Item = String>,
    ) -> Option<FoundLink> {
        let mut url = self.scope.adopt(url).filter(may_be_page)?;
        if !(keeps_route && url.fragment().is_some_and(crate::fetch::names_route)) {
            url.set_fragment(None);
        }
        self.clean_query(&mut url);
        let labels = labels.into_iter().filter(|label| !label.trim().is_empty());
        Some(FoundLink {
            key: page_key(&url),
            url,
            labels: labels
                .map(|label| LinkLabel::new(label, &self.query))
                .collect(),
        })
    }

    fn clean_query(&self, url: &mut Url) {
        if let Some((path, _)) = url.path().split_once(";jsessionid=") {
            let path = path.to_owned();
            url.set_path(&path);
        }
        if url.query().is_some() {
            document::drop_tracking(url);
            let pairs = url.query().unwrap_or("").split('&');
            let kept: Vec<_> = pairs.filter(|pair| !is_about_visitor(pair)).collect();
            let kept = kept.join("&");
            url.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
        }
        for (name, value) in &self.edition {
            if !url.query_pairs().any(|(other, _)| other == *name) {
                url.query_pairs_mut().append_pair(name, value);
            }
        }
    }
}

/// A short `sid` may be the number of a story, and only a long one is a session.
fn is_about_visitor(pair: &str) -> bool {
    let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
    let is_listed = SESSION_PARAMETERS
        .iter()
        .any(|known| known.eq_ignore_ascii_case(name));
    is_listed && (name != "sid" || value.len() >= 16)
}

/// Whether an address may have text of its own. A picture, an archive or a feed has none, and nor has
/// a wiki's view for editing, or Sphinx's copy of a page's source.
fn may_be_page(url: &Url) -> bool {
    static NO_PAGE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?xi-u)
            ^(?u:[^?])*[.](?:png|jpe?g|gif|svg|webp|avif|ico|bmp|tiff?|mp[34]|m4[av]|mov|avi|mkv|webm|wav|ogg|flac
                |zip|gz|tgz|bz2|xz|zst|7z|rar|tar|jar|whl|exe|msi|dmg|pkg|deb|rpm|apk|iso|bin|woff2?|ttf
                |rss|atom)(?:$|[?])
            | /(?:rss|atom|feed|sitemap)[.]xml$ | /_sources/ | /cdn-cgi/ | /llms(?:-full)?[.]txt$
            | [?&](?:action|do)=(?:edit|history|raw|info|diff|revisions|backlink|login|print)(?:$|&)
            | [?&](?:oldid|diff|printable|replytocom|returnto|veaction)=";
        Regex::new(pattern).expect("the pattern is valid")
    });
    url.as_str().len() <= MAX_URL_BYTES
        && url.username().is_empty()
        && !NO_PAGE.is_match(&url[url::Position::BeforePath..url::Position::AfterQuery])
}

/// Whether opening an address as a person who is signed in might change something. Some sites sign
/// out, or delete, on a plain link.
pub fn may_be_action(url: &Url) -> bool {
    static ACTION: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?xi-u)
            (?:log|sign)[-_]?(?:out|off)
            | [/?&=_](?:do)?(?:del|delete|remove|destroy|trash|purge|unsubscribe|subscribe|revoke|cancel
                |approve|reject|accept|decline|reset|restore|revert|rollback|archive|disable|enable|toggle
                |watch|unwatch|follow|unfollow|vote|like|star|leave|join|lock|unlock|stop|restart|run|build)
                (?:$|[/?&=_.]|[a-z]*[.](?:action|do|php|aspx?|jspa?))
            | [?&][a-z_-]*(?:token|nonce|csrf|xsrf|sesskey)[a-z_-]*= | [?&](?:action|do|op|cmd)=";
        Regex::new(pattern).expect("the pattern is valid")
    });
    ACTION.is_match(&url[url::Position::BeforePath..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(path: &str) -> Url {
        Url::parse("https://a.example/d/")
            .unwrap()
            .join(path)
            .unwrap()
    }

    fn found(path: &str, edition: &[(&str, &str)]) -> Option<Url> {
        let filter = LinkFilter {
            scope: SiteScope::of(&url("")),
            docsify: None,
            edition: edition
                .iter()
                .map(|&(name, value)| (name.into(), value.into()))
                .collect(),
            query: Arc::new(Query::new("sluice")),
        };
        filter.found(&url(path), false, []).map(|link| link.url)
    }

    #[test]
    fn an_address_loses_only_what_does_not_choose_the_page() {
        for (given, clean) in [
            ("http://www.a.example/d/x#top", "x"),
            ("x?utm_source=y&id=3&PHPSESSID=1", "x?id=3"),
            ("x;jsessionid=AB12?id=3", "x?id=3"),
            ("x?sid=42", "x?sid=42"),
            ("x?sid=0123456789abcdef", "x"),
            ("next.js", "next.js"),
            ("view?file=a.png", "view?file=a.png"),
        ] {
            assert_eq!(found(given, &[]), Some(url(clean)), "{given}");
        }
        assert_eq!(found("x", &[("hl", "zh-cn")]), Some(url("x?hl=zh-cn")));
    }

    #[test]
    fn what_is_outside_or_has_no_text_is_not_followed() {
        for path in [
            "/dx/a",
            "//b.example/d/",
            "mailto:a@a.example",
            "a.PNG?v=1",
            "_sources/a.txt",
            "a?action=edit",
            "//me@a.example/d/",
        ] {
            assert_eq!(found(path, &[]), None, "{path}");
        }
    }

    #[test]
    fn a_link_that_may_change_something_is_known() {
        for path in [
            "/Logout",
            "/users/sign_out",
            "/p/3/delete",
            "/pages/removepage.action?id=1",
            "/a?atl_token=x",
            "/a?do=x",
        ] {
            assert!(may_be_action(&url(path)), "{path}");
        }
        for path in [
            "/display/OPS/How+to+delete+a+volume",
            "/pages/viewpage.action?pageId=1",
            "/starting",
            "/delivery",
        ] {
            assert!(!may_be_action(&url(path)), "{path}");
        }
    }
}
