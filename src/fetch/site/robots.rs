//! Applies a site's `robots.txt`.

use std::time::Duration;

use texting_robots::Robot;
use url::Url;

/// The name by which a `robots.txt` addresses us, whatever `fetch.userAgent` is.
const PRODUCT_TOKEN: &str = "dsh-uplink";
/// RFC 9309 asks a crawler to read at least 500 KiB.
const MAX_BYTES: usize = 512 << 10;
const MAX_DELAY_SECONDS: f32 = 86_400.0;

/// The rules that apply to us.
pub struct RobotsRules(Option<Robot>);

impl RobotsRules {
    /// Returns the whole lines of the file that count.
    pub fn head(text: &str) -> &str {
        match text.floor_char_boundary(MAX_BYTES) {
            end if end < text.len() => text[..end].trim_end_matches(|c| c != '\n'),
            _ => text,
        }
    }

    /// An empty text allows everything. One with a rule that cannot be applied allows nothing.
    pub fn parse(text: &str) -> Self {
        Self(Robot::new(PRODUCT_TOKEN, Self::head(text).as_bytes()).ok())
    }

    pub fn allow(&self, url: &Url) -> bool {
        let page = &url[..url::Position::AfterQuery];
        self.0.as_ref().is_some_and(|rules| rules.allowed(page))
    }

    pub fn crawl_delay(&self) -> Duration {
        let seconds = self.0.as_ref().and_then(|rules| rules.delay).unwrap_or(0.0);
        Duration::try_from_secs_f32(seconds.min(MAX_DELAY_SECONDS)).unwrap_or_default()
    }

    pub fn sitemap_urls(&self, base: &Url) -> Vec<Url> {
        let named = self.0.iter().flat_map(|rules| &rules.sitemaps);
        let url_in = |line: &String| base.join(line.split_whitespace().next()?).ok();
        named.filter_map(url_in).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(path: &str) -> Url {
        Url::parse("https://site.example")
            .unwrap()
            .join(path)
            .unwrap()
    }

    #[test]
    fn only_sitemap_lines_give_addresses() {
        let robots = "Disallow: /a\r\n SITEMAP : /b.xml # all\n# Sitemap: /c\nSitemap:\n\
                      sitemap:https://cdn.example/d.xml";
        assert_eq!(
            RobotsRules::parse(robots).sitemap_urls(&url("/robots.txt")),
            [url("/b.xml"), url("https://cdn.example/d.xml")]
        );
    }

    #[test]
    fn our_own_group_counts_and_its_longest_rule_wins() {
        let rules = RobotsRules::parse(
            "User-agent: *\nDisallow: /\n\nUser-Agent: DSH-Uplink\nDisallow: /a\nAllow: /a/open\n\
             Disallow: /*.pdf$\nDisallow: /内部\nCrawl-delay: 1.5",
        );
        let allowed = ["/b", "/a/open/x", "/a/x", "/b.pdf", "/b.pdf#/x", "/内部/x"]
            .map(|path| rules.allow(&url(path)));
        assert_eq!(allowed, [true, true, false, false, false, false]);
        assert_eq!(rules.crawl_delay(), Duration::from_millis(1500));
    }

    #[test]
    fn a_file_with_no_rules_allows_everything() {
        for text in [
            "",
            "<!doctype html><title>Home</title>",
            "Crawl-delay: -3",
            "Crawl-delay: nan",
        ] {
            let rules = RobotsRules::parse(text);
            assert!(
                rules.allow(&url("/a")) && rules.crawl_delay().is_zero(),
                "{text}"
            );
        }
    }
}
