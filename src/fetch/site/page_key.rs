//! Tells when two addresses on one site are the same page.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::{fetch::fallback::names_route, net::address};

/// Makes the key of a page within its site. `/a`, `/a/`, `/a/index.html` and `/a.md` have the same
/// key. `/a.html` has its own, as a site may have both that and `/a/`. A fragment counts only if it
/// is the route of a web app.
pub fn page_key(url: &Url) -> String {
    let path = percent_decode_str(url.path()).decode_utf8();
    let path = path.as_deref().unwrap_or(url.path());
    let path = path.strip_suffix(".md").unwrap_or(path);
    let folder = ["/index.html", "/index.htm", "/index", "/"]
        .iter()
        .find_map(|name| path.strip_suffix(name));
    let mut key = folder.unwrap_or(path).to_owned();
    for (mark, part) in [
        ("?", url.query()),
        ("#", url.fragment().filter(|name| names_route(name))),
    ] {
        if let Some(part) = part.filter(|part| !part.is_empty()) {
            key.extend([mark, part]);
        }
    }
    key
}

/// Removes a fragment that only names a place on the page. A route stays.
pub fn drop_anchor(url: &mut Url) {
    if !url.fragment().is_some_and(names_route) {
        url.set_fragment(None);
    }
}

pub fn is_same_page(one: &Url, other: &Url) -> bool {
    address::authority(one) == address::authority(other) && page_key(one) == page_key(other)
}

/// Makes the key under which an index records a URL that a caller gave for its site.
pub fn root_key(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), page_key(url))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_spellings_of_one_page_share_a_key() {
        let key = |path: &str| page_key(&format!("https://a.example{path}").parse().unwrap());
        for same in [
            "/a/",
            "/a/index.html",
            "/a.md",
            "/a/index.md",
            "/%61#top",
            "/a?",
            "/a/#/",
        ] {
            assert_eq!(key(same), key("/a"), "{same}");
        }
        for other in ["/a.html", "/aindex.html", "/A", "/a?b", "/a#/b", "/a/b"] {
            assert_ne!(key(other), key("/a"), "{other}");
        }
        assert_ne!(key("/%B0%A1"), key("/%B0%A2"));
    }
}
