//! The addresses in `llms.txt`, `robots.txt`, a sitemap and a list of links. Pure.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::scope::ListedPage;
use crate::text;

const MAX_SUMMARY_CHARS: usize = 300;

pub enum Sitemap {
    Pages(Vec<Url>),
    /// It names other sitemaps.
    Index(Vec<Url>),
}

/// Lines of the form `- [title](address): summary`.
pub fn links_in(markdown: &str, base: &Url) -> Vec<ListedPage> {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| {
        let item = r#"(?m)^[ \t]*(?:[-*+]|\d+\.)?[ \t]*\[((?:[^\]\\\n]|\\.)*)\]\(<?([^)\s>]+)>?(?: "[^"\n]*")?\)[: \t-]*(.*)"#;
        Regex::new(item).expect("the pattern is valid")
    });
    let page = |found: regex::Captures| {
        Some(ListedPage {
            url: base.join(&found[2]).ok()?,
            title: text::one_line(&found[1]),
            summary: text::shorten(&text::one_line(&found[3]), MAX_SUMMARY_CHARS),
        })
    };
    ITEM.captures_iter(markdown).filter_map(page).collect()
}

pub fn sitemaps_in(robots: &str, base: &Url) -> Vec<Url> {
    let named = |line: &str| {
        let (field, value) = line.split_once(':')?;
        let is_sitemap = field
            .trim_matches([' ', '\t', '\u{feff}'])
            .eq_ignore_ascii_case("sitemap");
        base.join(value.split_whitespace().next().filter(|_| is_sitemap)?)
            .ok()
    };
    robots.lines().filter_map(named).collect()
}

/// XML, or an address on each line. `None` if it is neither, as the page is that many sites give
/// for any path.
pub fn sitemap(text: &str, base: &Url) -> Option<Sitemap> {
    static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"<(\w+:)?loc>\s*(?:<!\[CDATA\[\s*([^\s\]]+)|([^<]+))")
            .expect("the pattern is valid")
    });
    let address = |found: regex::Captures| {
        // A page's pictures and videos have locations too.
        let is_of_page = !matches!(
            found.get(1).map(|prefix| prefix.as_str()),
            Some("image:" | "video:")
        );
        let written = found.get(2).map(|data| data.as_str().to_owned());
        base.join(&written.unwrap_or_else(|| unescaped(&found[3])))
            .ok()
            .filter(|_| is_of_page)
    };
    let start = text::head(text.trim_start_matches('\u{feff}').trim_start(), 4000);
    let addresses = || LOCATION.captures_iter(text).filter_map(address).collect();
    if start.starts_with("http") {
        let lines = text.trim_start_matches('\u{feff}').lines();
        Some(Sitemap::Pages(
            lines.filter_map(|line| Url::parse(line).ok()).collect(),
        ))
    } else if start.contains("sitemapindex") {
        Some(Sitemap::Index(addresses()))
    } else {
        start
            .contains("urlset")
            .then(|| Sitemap::Pages(addresses()))
    }
}

/// An address can hold no other of XML's entities unencoded.
fn unescaped(xml: &str) -> String {
    let entities = [
        ("&apos;", "'"),
        ("&quot;", "\""),
        ("&#38;", "&"),
        ("&#x26;", "&"),
        ("&amp;", "&"),
    ];
    entities
        .iter()
        .fold(xml.to_owned(), |text, (entity, sign)| {
            text.replace(entity, sign)
        })
}
