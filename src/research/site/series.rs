//! Keeps a crawl out of endless address spaces, such as a calendar, the filters of a shop, or a
//! relative link that makes its own path longer each time.
//!
//! Addresses that differ only in their numbers or their query form a series. A series is given up
//! when its pages stop saying anything new. A page that a sitemap lists, or that a page with text of
//! its own links to, is still read.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use regex::Regex;
use url::Url;

use crate::site_index::PageRecord;

/// The number of pages that may only repeat others, in a series of queries or dates.
const MAX_GENERATED_REPEATS: usize = 20;
/// The same for any other series, such as numbered tables.
const MAX_REPEATS: usize = 200;
/// A series of queries or dates is followed from page to page for no more steps than this.
const MAX_GENERATED_STEPS: u32 = 100;
const MAX_SEGMENTS: usize = 20;
const MAX_SAME_SEGMENTS: usize = 2;

#[derive(Default)]
pub struct SeriesTracker {
    /// The hashes of the pages' words without their numbers.
    texts: HashSet<u64>,
    /// The number of pages of each series that only repeated another.
    repeats: HashMap<String, usize>,
}

/// Writes an address so that it is the same for all of its series.
pub fn series_of(url: &Url) -> String {
    let mut series = String::new();
    for c in url.path().chars() {
        match c {
            '0'..='9' if series.ends_with('0') => {}
            '0'..='9' => series.push('0'),
            _ => series.push(c),
        }
    }
    series.extend(url.query().map(|_| '?'));
    series.extend(url.fragment());
    series
}

/// Whether a program may make such an address up for as long as it is asked.
pub fn looks_generated(url: &Url) -> bool {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)/(?:19|20)\d\d(?:$|[-/])|/calendar/").expect("the pattern is valid")
    });
    url.query().is_some() || DATE.is_match(url.path())
}

fn has_loop(url: &Url) -> bool {
    let segments: Vec<_> = url
        .path()
        .split('/')
        .filter(|segment| !segment.is_empty())
        .collect();
    // The numbers of `/1/1/1` are those of a subsection, or of a date.
    let is_repeated = |segment: &&str| {
        segment.parse::<u32>().is_err()
            && segments.iter().filter(|other| *other == segment).count() > MAX_SAME_SEGMENTS
    };
    segments.len() > MAX_SEGMENTS || segments.iter().any(is_repeated)
}

impl SeriesTracker {
    /// Records a page that was read, and returns whether it only repeats another.
    pub fn add(&mut self, page: &PageRecord) -> bool {
        let is_repeat = !self.texts.insert(page.hashes.1);
        if is_repeat {
            *self.repeats.entry(series_of(&page.url)).or_default() += 1;
        }
        is_repeat
    }

    pub fn is_endless(&self, page: &PageRecord) -> bool {
        let is_generated = looks_generated(&page.url);
        let limit = if is_generated {
            MAX_GENERATED_REPEATS
        } else {
            MAX_REPEATS
        };
        let repeats = || {
            self.repeats
                .get(&series_of(&page.url))
                .copied()
                .unwrap_or(0)
        };
        !page.is_listed
            && (has_loop(&page.url)
                || page.is_doubtful && repeats() >= limit
                || is_generated && page.place_in_series > MAX_GENERATED_STEPS)
    }
}
