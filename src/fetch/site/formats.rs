//! The addresses in `llms.txt`, `robots.txt`, a sitemap and a list of links. Pure.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::{files::File, scope::ListedPage};
use crate::text;

const MAX_SUMMARY_CHARS: usize = 300;

pub struct Sitemap {
    pub addresses: Vec<Url>,
    /// The addresses are those of other sitemaps.
    pub is_index: bool,
    /// It breaks off. The addresses are the whole ones before that.
    pub is_cut: bool,
}

/// Lines of the form `- [title](address): summary`.
pub fn links_in(markdown: &str, base: &Url) -> Vec<ListedPage> {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| {
        let item = r#"(?m)^[ \t]*(?:[-*+]|\d+\.)?[ \t]*\[((?:[^\]\\\n]|\\.)*)\]\(<?((?:[^()\s>]|\([^()\s]*\))+)>?(?: "[^"\n]*")?\)[: \t-]*(.*)"#;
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
            .trim_matches([' ', '\t'])
            .eq_ignore_ascii_case("sitemap");
        base.join(value.split_whitespace().next().filter(|_| is_sitemap)?)
            .ok()
    };
    robots.lines().filter_map(named).collect()
}

/// XML, or an address on each line. `None` if it is neither, as the page is that many sites give
/// for any path.
pub fn sitemap(file: &File) -> Option<Sitemap> {
    static ROOT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"<((?:\w+:)?(urlset|sitemapindex))\b[^>]*?(/>|>|$)")
            .expect("the pattern is valid")
    });
    // Without its end tag, an address may have lost its own end.
    static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"<(\w+:)?loc>\s*(?:<!\[CDATA\[([^<]+?)\]\]>\s*|([^<]+))</")
            .expect("the pattern is valid")
    });
    if file.text.trim_start().starts_with("http") {
        let lines = file.whole_lines().lines();
        return Some(Sitemap {
            addresses: lines.filter_map(|line| Url::parse(line).ok()).collect(),
            is_index: false,
            is_cut: file.is_cut,
        });
    }
    let address = |found: regex::Captures| {
        // A page's pictures and videos have locations too.
        let is_of_page = !matches!(
            found.get(1).map(|prefix| prefix.as_str()),
            Some("image:" | "video:")
        );
        let written = found.get(2).map(|data| data.as_str().to_owned());
        file.url
            .join(&written.unwrap_or_else(|| unescaped(&found[3])))
            .ok()
            .filter(|_| is_of_page)
    };
    let root = ROOT.captures(&file.text)?;
    let is_closed = &root[3] == "/>" || file.text.contains(&format!("</{}", &root[1]));
    Some(Sitemap {
        addresses: LOCATION
            .captures_iter(&file.text)
            .filter_map(address)
            .collect(),
        is_index: &root[2] == "sitemapindex",
        is_cut: !is_closed,
    })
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
