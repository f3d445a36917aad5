//! Finds the pages that belong to another version or language of the site.
//!
//! A name such as `it` or `v1` in a path proves nothing. A folder is taken for another edition only if
//! its pages have twins in the site's own edition, as `/fr/guide` has in `/guide`.

use std::collections::{HashMap, HashSet};

use url::Url;

use crate::fetch::site::{
    edition::{EDITION_PARAMETERS, is_edition},
    page_key,
};

pub struct Editions {
    /// The key of the site's folder.
    folder: String,
    /// The segments and the parameters that name the edition of the first page.
    own: Vec<String>,
    /// The pages of the site's own edition, by their keys without any edition.
    own_pages: HashSet<String>,
    /// The other editions that have a page which the site's own is not known to have.
    awaited: HashMap<String, Vec<String>>,
    counts: HashMap<String, TwinCounts>,
}

#[derive(Default)]
struct TwinCounts {
    pages: usize,
    twins: usize,
}

/// A page's key, taken apart.
struct SplitKey {
    /// The key up to the first name of an edition that is not the site's own, or such a parameter.
    other_edition: Option<String>,
    /// The key without any edition.
    page: String,
}

/// A bare number is more often that of a chapter than of a version.
fn is_edition_segment(segment: &str) -> bool {
    is_edition(segment) && segment.parse::<u8>().is_err()
}

fn is_edition_parameter(pair: &str) -> bool {
    pair.split_once('=')
        .is_some_and(|(name, _)| EDITION_PARAMETERS.contains(&name))
}

impl Editions {
    pub fn new(folder: &Url, start_page: &Url) -> Self {
        let segments = start_page
            .path()
            .strip_prefix(folder.path())
            .unwrap_or("")
            .split('/');
        let parameters = start_page.query().unwrap_or("").split('&');
        let own = segments.filter(|segment| is_edition_segment(segment));
        Self {
            folder: page_key(folder),
            own: own
                .chain(parameters.filter(|pair| is_edition_parameter(pair)))
                .map(String::from)
                .collect(),
            own_pages: HashSet::new(),
            awaited: HashMap::new(),
            counts: HashMap::new(),
        }
    }

    fn split(&self, key: &str) -> SplitKey {
        let below = key.strip_prefix(&self.folder).unwrap_or(key);
        let (path, query) = below.split_once('?').unwrap_or((below, ""));
        let is_own = |name: &str| self.own.iter().any(|own| own == name);
        let mut split = SplitKey {
            other_edition: None,
            page: String::new(),
        };
        for segment in path.split('/').filter(|segment| !segment.is_empty()) {
            if !is_edition_segment(segment) {
                split.page.extend(["/", segment]);
            } else if !is_own(segment) {
                split
                    .other_edition
                    .get_or_insert_with(|| format!("{}/{segment}", split.page));
            }
        }
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            if !is_edition_parameter(pair) {
                split.page.extend(["&", pair]);
            } else if !is_own(pair) {
                split
                    .other_edition
                    .get_or_insert_with(|| format!("?{pair}"));
            }
        }
        split
    }

    /// Adds a page that was not known before.
    pub fn add(&mut self, key: &str) {
        let SplitKey {
            other_edition,
            page,
        } = self.split(key);
        let Some(edition) = other_edition else {
            for edition in self.awaited.remove(&page).unwrap_or_default() {
                self.counts.entry(edition).or_default().twins += 1;
            }
            self.own_pages.insert(page);
            return;
        };
        // `/releases/2.1` is no twin of `/releases`.
        if edition
            .rsplit_once('/')
            .is_some_and(|(folder, _)| folder == page)
        {
            return;
        }
        let counts = self.counts.entry(edition.clone()).or_default();
        counts.pages += 1;
        if self.own_pages.contains(&page) {
            counts.twins += 1;
        } else {
            self.awaited.entry(page).or_default().push(edition);
        }
    }

    /// Whether the page looks like one of another edition, with or without proof.
    pub fn is_suspect(&self, key: &str) -> bool {
        self.split(key).other_edition.is_some()
    }

    pub fn is_other(&self, key: &str) -> bool {
        let Some(edition) = self.split(key).other_edition else {
            return false;
        };
        let name = edition
            .strip_prefix('?')
            .and_then(|pair| pair.split_inclusive('=').next());
        let contradicts_root =
            name.is_some_and(|name| self.own.iter().any(|own| own.starts_with(name)));
        contradicts_root
            || self
                .counts
                .get(&edition)
                .is_some_and(|counts| 2 * counts.twins >= counts.pages)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn others<'a>(start_page: &str, keys: &[&'a str]) -> Vec<&'a str> {
        let folder = Url::parse("https://a.example/d/").unwrap();
        let mut editions = Editions::new(&folder, &folder.join(start_page).unwrap());
        for key in keys {
            editions.add(key);
        }
        keys.iter()
            .copied()
            .filter(|key| editions.is_other(key))
            .collect()
    }

    #[test]
    fn a_folder_whose_pages_have_twins_is_another_edition_in_whatever_order_they_come() {
        let mut keys = [
            "/d",
            "/d/a",
            "/d/fr",
            "/d/fr/a",
            "/d/api/x",
            "/d/api/2.x/x",
            "/d/api/2.x/old",
            "/d/a?lang=de",
        ];
        let mut expected = [
            "/d/fr",
            "/d/fr/a",
            "/d/api/2.x/x",
            "/d/api/2.x/old",
            "/d/a?lang=de",
        ];
        assert_eq!(others("", &keys), expected);
        keys.reverse();
        expected.reverse();
        assert_eq!(others("", &keys), expected);
    }

    #[test]
    fn a_name_alone_leaves_nothing_out() {
        let keys = [
            "/d",
            "/d/contact",
            "/d/it/contact",
            "/d/it/printers",
            "/d/it/vpn",
            "/d/releases",
            "/d/releases/2.1",
            "/d/api/v1/users",
            "/d/api/v2/users",
            "/d/lesson/quiz",
            "/d/lesson/3/quiz",
        ];
        assert!(others("", &keys).is_empty());
    }

    #[test]
    fn the_first_page_says_which_edition_is_the_site_s_own() {
        assert_eq!(others("m/zh/", &["/d/m/zh/a", "/d/m/en/a"]), ["/d/m/en/a"]);
        assert_eq!(
            others("?hl=zh", &["/d/a?hl=zh", "/d/b?hl=en"]),
            ["/d/b?hl=en"]
        );
    }
}
