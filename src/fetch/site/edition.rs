//! Recognises the parts of an address that name an edition of a site: a version or a language.

use std::sync::LazyLock;

use regex::Regex;

/// The query parameters with which sites choose an edition.
pub const EDITION_PARAMETERS: [&str; 6] = ["hl", "lang", "language", "locale", "version", "view"];

/// Whether a segment of a path looks like the name of a version or of a language.
pub fn is_edition(segment: &str) -> bool {
    static EDITION: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?xi-u)^(?:
            v?\d+(?:[.](?:\d+|x))+(?:-?[a-z]+\d*)? | v\d+ | \d{1,2}
            | latest | stable | current | next | dev | devel | nightly | beta | master | main
            | (?:ar|bg|bn|ca|cn|cs|da|de|el|en|es|fa|fi|fr|he|hi|hr|hu|id|it|ja|jp|ko|kr|nb|nl|no|pl
                |pt|ro|ru|sk|sv|th|tr|tw|uk|vi|zh)(?:[-_](?:[a-z]{2}|hans|hant))?
        )$";
        Regex::new(pattern).expect("the pattern is valid")
    });
    EDITION.is_match(segment)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_and_languages_are_editions_and_other_names_are_not() {
        for name in [
            "3.11",
            "v2",
            "2.x",
            "16",
            "1.0.0-rc1",
            "latest",
            "zh-CN",
            "zh_Hans",
            "en",
        ] {
            assert!(is_edition(name), "{name}");
        }
        for name in [
            "docs",
            "2024",
            "api",
            "go",
            "js",
            "v",
            "index.html",
            "de-duplication",
            "",
        ] {
            assert!(!is_edition(name), "{name}");
        }
    }
}
