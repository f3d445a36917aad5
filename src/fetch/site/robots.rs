//! Finds the sitemaps that a `robots.txt` names.

use url::Url;

/// Returns the address in each `Sitemap:` line. Such a line belongs to no group of rules, so the
/// rest of the file does not matter.
pub fn sitemap_urls(robots: &str, base: &Url) -> Vec<Url> {
    let url_in = |line: &str| {
        let (field, value) = line.split_once(':')?;
        let is_sitemap = field.trim().eq_ignore_ascii_case("sitemap");
        let address = value.split_whitespace().next().filter(|_| is_sitemap)?;
        base.join(address).ok()
    };
    robots.lines().filter_map(url_in).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_sitemap_lines_give_addresses() {
        let robots = "Disallow: /a\r\n SITEMAP : /b.xml # all\n# Sitemap: /c\nSitemap:\n\
                      sitemap:https://cdn.example/d.xml";
        let base = Url::parse("https://site.example/robots.txt").unwrap();
        let urls = sitemap_urls(robots, &base);
        assert_eq!(
            urls.iter().map(Url::as_str).collect::<Vec<_>>(),
            ["https://site.example/b.xml", "https://cdn.example/d.xml"]
        );
    }
}
