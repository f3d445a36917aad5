//! The records of all pages of a site during a crawl. Each change to them is also queued for the index.

mod visits;

use std::{
    collections::{HashMap, HashSet},
    hash::BuildHasher,
    sync::Arc,
};

use document::view::find::Query;
use foldhash::quality::FixedState;
use percent_encoding::percent_decode_str;
use url::Url;

use super::{
    editions::Editions,
    frontier::{Frontier, Urgency},
    links::{self, FoundLink, LinkLabel},
    series::{self, SeriesTracker},
};
use crate::{
    fetch::site::{MAX_PAGES, RobotsRules},
    site_index::{self, Change, Exclusion, Freshness, PageRecord, PageState, Retry, SiteRecord},
};

/// Links may add as many pages again as the sitemaps, since they may be the ones that fit a question.
const MAX_KNOWN_PAGES: usize = 2 * MAX_PAGES;
/// Further labels of one page are dropped. A book's index has some hundreds for a long page.
const MAX_LABELS: usize = 400;
/// An address that may be a mere view of a page counts as this many links further away.
const DETOUR: u32 = 10;

pub struct PageTable {
    pub pages: HashMap<String, PageRecord>,
    /// The changes that the index does not have yet, and their size.
    changes: Vec<Change>,
    pub change_bytes: usize,
    /// A page was not recorded, as there are too many.
    pub is_cut: bool,
    frontier: Frontier,
    editions: Editions,
    series: SeriesTracker,
    /// The key of the page that has each text, by the hash of its words.
    originals: HashMap<u64, String>,
    /// The hashes of the labels of each unread page.
    labels: HashMap<String, HashSet<u64>>,
    folder: Url,
    query: Arc<Query>,
    freshness: Freshness,
}

/// How a link was found.
#[derive(Clone, Copy)]
pub enum Referrer<'a> {
    /// The caller gave it, or a file of the site lists it.
    List,
    Page {
        record: &'a PageRecord,
        is_repeat: bool,
    },
}

impl PageTable {
    pub fn new(
        site: &SiteRecord,
        pages: HashMap<String, PageRecord>,
        labels: Vec<(String, String)>,
        query: Arc<Query>,
        freshness: Freshness,
    ) -> Self {
        let mut table = Self {
            pages: HashMap::with_capacity(pages.len()),
            changes: Vec::new(),
            change_bytes: 0,
            is_cut: false,
            frontier: Frontier::new(query.clone()),
            editions: Editions::new(&site.folder, &site.start_page),
            series: SeriesTracker::default(),
            originals: HashMap::new(),
            labels: HashMap::new(),
            folder: site.folder.clone(),
            query,
            freshness,
        };
        let mut pages: Vec<_> = pages.into_iter().collect();
        pages.sort_by(|(one, a), (other, b)| (a.checked_at, one).cmp(&(b.checked_at, other)));
        for (key, record) in pages {
            table.editions.add(&key);
            if matches!(record.state, PageState::Indexed | PageState::Duplicate)
                && !freshness.is_stale(record.checked_at)
            {
                table.series.add(&record);
            }
            if record.state == PageState::Indexed {
                table.originals.insert(record.hashes.0, key.clone());
            }
            if record.is_due(freshness) {
                table.enqueue(&key, &record);
            }
            table.pages.insert(key, record);
        }
        for (key, text) in labels {
            table.count_label(&key, &LinkLabel::new(text, &table.query));
        }
        table
    }

    pub fn take_changes(&mut self) -> Vec<Change> {
        self.change_bytes = 0;
        std::mem::take(&mut self.changes)
    }

    fn push(&mut self, change: Change) {
        self.change_bytes += change.bytes();
        self.changes.push(change);
    }

    fn update(&mut self, key: &str, change: impl FnOnce(&mut PageRecord)) {
        if let Some(record) = self.pages.get_mut(key) {
            change(record);
            let record = Box::new(record.clone());
            self.push(Change::Update {
                key: key.into(),
                record,
            });
        }
    }

    /// Marks a page as checked, with no text.
    fn close(&mut self, key: &str, state: PageState) {
        self.update(key, |record| {
            record.state = state;
            record.checked_at = site_index::now();
            record.chunks = 0;
            record.gap = None;
            record.retry = Retry::default();
        });
    }

    fn enqueue(&mut self, key: &str, record: &PageRecord) {
        let is_detour = record.is_doubtful
            || series::looks_generated(&record.url)
            || self.editions.is_suspect(key);
        let urgency = if record.state == PageState::Indexed {
            Urgency::Stale
        } else {
            Urgency::Unread
        };
        self.frontier.add(
            key,
            urgency,
            record.depth + if is_detour { DETOUR } else { 0 },
        );
        let address = record
            .url
            .as_str()
            .strip_prefix(self.folder.as_str())
            .unwrap_or("");
        let words = percent_decode_str(address).decode_utf8_lossy();
        // The slash keeps a page that is called `index` from passing for one.
        self.frontier
            .add_label(key, &LinkLabel::new(format!("/{words}"), &self.query));
    }

    /// Returns whether the label is new.
    fn count_label(&mut self, key: &str, label: &LinkLabel) -> bool {
        let known = self.labels.entry(key.into()).or_default();
        let is_new =
            known.len() < MAX_LABELS && known.insert(FixedState::default().hash_one(&label.text));
        if is_new {
            self.frontier.add_label(key, label);
        }
        is_new
    }

    /// Returns the key under which a page is known. `a.md` and `a.html` are one page, though their
    /// keys differ.
    fn known_key(&self, link: &FoundLink) -> String {
        let is_markdown = |url: &Url| url.path().rsplit('.').next() == Some("md");
        let twin = match link.key.strip_suffix(".html") {
            _ if self.pages.contains_key(&link.key) => None,
            Some(stem) => self
                .pages
                .get(stem)
                .filter(|twin| is_markdown(&twin.url))
                .map(|_| stem.into()),
            None if is_markdown(&link.url) => Some(format!("{}.html", link.key)),
            None => None,
        };
        twin.filter(|twin| self.pages.contains_key(twin))
            .unwrap_or_else(|| link.key.clone())
    }

    /// Records a link, and returns the key of its page unless there is no room for another.
    pub fn add_link(&mut self, link: FoundLink, referrer: Referrer) -> Option<String> {
        let key = self.known_key(&link);
        let is_open = |record: &PageRecord| {
            matches!(
                record.state,
                PageState::Unread | PageState::LeftOut(Exclusion::Endless | Exclusion::Action)
            )
        };
        if self.pages.get(&key).is_some_and(|known| !is_open(known)) {
            return Some(key);
        }
        let found = found_record(link.url, referrer);
        match self.pages.get(&key) {
            None if self.pages.len()
                >= if found.is_listed {
                    MAX_PAGES
                } else {
                    MAX_KNOWN_PAGES
                } =>
            {
                self.is_cut = true;
                return None;
            }
            None => {
                self.editions.add(&key);
                self.enqueue(&key, &found);
                self.push(Change::Found {
                    key: key.clone(),
                    record: Box::new(found.clone()),
                });
                self.pages.insert(key.clone(), found);
            }
            // A better way to a page may lift the doubt about it.
            Some(known)
                if !known.is_listed
                    && (found.is_listed
                        || known.is_doubtful && !found.is_doubtful
                        || found.place_in_series < known.place_in_series) =>
            {
                let better = PageRecord {
                    url: known.url.clone(),
                    is_doubtful: known.is_doubtful && found.is_doubtful,
                    place_in_series: known.place_in_series.min(found.place_in_series),
                    ..found
                };
                if known.state != PageState::Unread {
                    self.enqueue(&key, &better);
                }
                self.update(&key, |record| *record = better);
            }
            Some(_) => {}
        }
        for label in link.labels {
            if self.pages[&key].state == PageState::Unread && self.count_label(&key, &label) {
                self.push(Change::Label {
                    key: key.clone(),
                    label: label.text,
                });
            }
        }
        Some(key)
    }

    /// Has the pages visited first that would be quoted from a copy that is due. Returns whether
    /// there are any.
    pub fn want_for_quote<'a>(&mut self, keys: impl Iterator<Item = &'a String>) -> bool {
        let is_due = |key: &&String| {
            self.pages
                .get(*key)
                .is_some_and(|page| page.is_due_for_quote(self.freshness))
        };
        let due: Vec<_> = keys.filter(is_due).collect();
        for (rank, key) in (0..).zip(&due) {
            self.frontier.add(key, Urgency::Quoted, rank);
        }
        !due.is_empty()
    }

    /// Returns the next page to ask for, and records those before it that are to be left out.
    pub fn next(
        &mut self,
        least: Urgency,
        robots: &RobotsRules,
        is_signed_in: bool,
    ) -> Option<(String, &PageRecord)> {
        loop {
            let key = self.frontier.pop(least)?;
            let record = self.pages.get(&key)?;
            let is_due = if least == Urgency::Quoted {
                PageRecord::is_due_for_quote
            } else {
                PageRecord::is_due
            };
            if !is_due(record, self.freshness) {
                continue;
            }
            let exclusion = if !robots.allow(&record.url) {
                Exclusion::Robots
            } else if self.editions.is_other(&key) {
                Exclusion::OtherEdition
            } else if record.state != PageState::Indexed && self.series.is_endless(record) {
                Exclusion::Endless
            } else if is_signed_in && !record.is_listed && links::may_be_action(&record.url) {
                Exclusion::Action
            } else {
                return self.pages.get(&key).map(|record| (key, record));
            };
            self.close(&key, PageState::LeftOut(exclusion));
        }
    }

    /// Leaves out the pages that have only now proved to be of another edition, or that `robots.txt`
    /// forbids, without waiting for their turn.
    pub fn drop_excluded(&mut self, robots: &RobotsRules) {
        let excluded = |(key, record): (&String, &PageRecord)| {
            let exclusion = match record.state {
                PageState::Absent | PageState::LeftOut(_) => return None,
                _ if self.editions.is_other(key) => Exclusion::OtherEdition,
                _ if !robots.allow(&record.url) => Exclusion::Robots,
                _ => return None,
            };
            Some((key.clone(), exclusion))
        };
        for (key, exclusion) in self.pages.iter().filter_map(excluded).collect::<Vec<_>>() {
            self.close(&key, PageState::LeftOut(exclusion));
        }
    }
}

fn found_record(url: Url, referrer: Referrer) -> PageRecord {
    let Referrer::Page { record, is_repeat } = referrer else {
        return PageRecord {
            is_listed: true,
            depth: 1,
            ..PageRecord::unread(url)
        };
    };
    let is_same_series = series::series_of(&url) == series::series_of(&record.url);
    PageRecord {
        depth: record.depth + 1,
        place_in_series: if is_same_series {
            record.place_in_series + 1
        } else {
            0
        },
        is_doubtful: is_repeat && (is_same_series || url.query().is_some()),
        ..PageRecord::unread(url)
    }
}
