//! Splits a list of addresses that was typed as one string. A path may hold commas and semicolons
//! of its own, so such a separator splits only where another address follows it.

use url::Host;

use super::address;
use crate::text::LIST_SEPARATORS;

pub fn split(typed: &str) -> Vec<String> {
    // Models often send an array as its JSON text.
    if let Ok(items) = serde_json::from_str(typed) {
        return items;
    }
    let is_gap = |c: char| c.is_whitespace() || LIST_SEPARATORS.contains(&c);
    let mut items: Vec<String> = Vec::new();
    let mut last_shape = AddressShape::default();
    let mut rest = typed;
    while let Some(start) = rest.find(|c| !is_gap(c)) {
        let (gap, after) = rest.split_at(start);
        let (word, after) = after.split_at(after.find(is_gap).unwrap_or(after.len()));
        rest = after;
        match items.last_mut() {
            Some(last) if !last_shape.ends_before(gap, word) => last.extend([gap, word]),
            _ => {
                last_shape = AddressShape::of(word);
                items.push(word.into());
            }
        }
    }
    items
}

/// The parts of an address that tell where it can end.
#[derive(Default)]
struct AddressShape {
    has_scheme: bool,
    has_path: bool,
}

impl AddressShape {
    fn of(word: &str) -> Self {
        let (scheme, rest) = word.split_once("://").unwrap_or(("", word));
        let scheme = scheme.trim_start_matches(|c: char| !c.is_alphanumeric());
        Self {
            has_scheme: !scheme.is_empty() && scheme.chars().all(|c| c.is_ascii_alphabetic()),
            has_path: rest.trim_end_matches('/').contains(['/', '?', '#']),
        }
    }

    /// Whether the address ends at `gap`, so that `word` starts the next address.
    fn ends_before(&self, gap: &str, word: &str) -> bool {
        // In a list with no spaces, a person who writes one scheme writes them all.
        let may_lack_scheme = !self.has_scheme || gap.contains(char::is_whitespace);
        gap.contains('\n')
            || !self.has_path && gap.contains(LIST_SEPARATORS)
            || Self::of(word).has_scheme
            || may_lack_scheme && starts_with_host(word)
    }
}

fn starts_with_host(word: &str) -> bool {
    let word = word.strip_prefix("*.").unwrap_or(word);
    address::parse_typed(word).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name.contains('.') || url.port().is_some(),
        // A number such as 40.7 parses as an IP address too.
        Some(ip) => word.contains(&ip.to_string()),
        None => false,
    })
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn a_sign_inside_an_address_does_not_divide_it() {
        for typed in [
            "https://example.org/a,b",
            "https://example.org/a,b.json",
            "https://example.org/cart;jsessionid=1?ids=1,2,3",
            "https://example.org/@40.7,-74.0,15z/data",
            "https://example.org/wiki/甲、乙，丙",
            "https://example.org/wiki/Paris, Texas",
            "https://example.org/annual report.pdf",
            "example.org/a,b.html",
            "example.org/map/40.7,74.1",
        ] {
            assert_eq!(split(typed), [typed]);
        }
    }

    #[test]
    fn a_list_is_divided_however_it_is_typed() {
        let both = ["https://a.org/x,y", "https://b.org/z"];
        for gap in [",", ", ", " ", "\r\n", "；", " ,\n"] {
            assert_eq!(split(&format!(" {},", both.join(gap))), both, "{gap:?}");
        }
        assert_eq!(split(&serde_json::json!(both).to_string()), both);
        for (typed, items) in [
            ("wiki,intranet", ["wiki", "intranet"]),
            ("github.com/rust,docs.rs", ["github.com/rust", "docs.rs"]),
            ("a.org/x,*.gov.uk", ["a.org/x", "*.gov.uk"]),
            ("https://a.org/,b.org", ["https://a.org/", "b.org"]),
            ("https://a.org/x, b.org", ["https://a.org/x", "b.org"]),
            ("a.org/x,127.0.0.1:81", ["a.org/x", "127.0.0.1:81"]),
        ] {
            assert_eq!(split(typed), items);
        }
    }
}
