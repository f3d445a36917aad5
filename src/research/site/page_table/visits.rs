//! Records what a crawl has learnt of a page, from the page itself or from a file of the site.

use std::collections::HashSet;

use url::Url;

use super::{PageTable, Referrer, found_record};
use crate::{
    research::site::{
        frontier::Urgency,
        links::FoundLink,
        prepare::{PreparedPage, Visit},
    },
    site_index::{self, Change, Exclusion, IndexedPage, PageRecord, PageState, Retry},
};

impl PageTable {
    /// `moved_to` is the link that a redirect leads to, if that is inside the site.
    pub fn record_visit(&mut self, key: &str, visit: Visit, moved_to: Option<FoundLink>) {
        let Some(record) = self.pages.get(key).cloned() else {
            return;
        };
        let is_from_file = record.text_file().is_some();
        match (visit, moved_to) {
            (Visit::Read(page), _) => self.record_page(key, &record, *page),
            (Visit::Unchanged, _) => {
                self.series.add(&record);
                self.update(key, |record| {
                    record.checked_at = site_index::now();
                    record.retry = Retry::default();
                });
            }
            (Visit::Moved(_), Some(link)) => {
                // The target is what was asked for, so it does not wait behind other pages.
                let referrer = if record.is_listed {
                    Referrer::List
                } else {
                    Referrer::Page {
                        record: &record,
                        is_repeat: record.is_doubtful,
                    }
                };
                self.close(key, PageState::Absent);
                let target = self.add_link(link, referrer);
                if let Some(target) =
                    target.filter(|target| self.pages[target].is_due_for_quote(self.freshness))
                {
                    self.frontier.add(&target, Urgency::Quoted, 0);
                }
            }
            (Visit::Moved(_), None) => self.close(key, PageState::LeftOut(Exclusion::Elsewhere)),
            // The site's own index still has the page, and is all that can be quoted of it.
            (Visit::Absent, _) if is_from_file => {
                self.record_failure(key, "The page is gone.".into(), false, true);
            }
            (Visit::Absent, _) => self.close(key, PageState::Absent),
            (Visit::Failed { problem, may_pass }, _) => {
                let keeps_text = is_from_file || may_pass && record.has_text();
                self.record_failure(key, problem, may_pass, keeps_text);
            }
        }
    }

    fn record_failure(&mut self, key: &str, problem: String, may_pass: bool, keeps_text: bool) {
        self.update(key, |record| {
            record.retry.fail(problem, may_pass);
            if !keeps_text {
                record.state = PageState::Failed;
                record.chunks = 0;
            }
            if !(keeps_text && may_pass) {
                record.checked_at = site_index::now();
            }
        });
    }

    fn record_page(&mut self, key: &str, known: &PageRecord, mut page: PreparedPage) {
        // A stale original may be gone by now, as when a page has moved with no redirect.
        let is_current = |original: &PageRecord| {
            original.state == PageState::Indexed
                && original.hashes.0 == page.hashes.0
                && !self.freshness.is_stale(original.checked_at)
        };
        let original = self
            .originals
            .get(&page.hashes.0)
            .filter(|original| *original != key);
        let is_duplicate = page.text.is_some()
            && original.is_some_and(|original| is_current(&self.pages[original]));
        let mut record = record_of(known, &mut page, PageState::Indexed);
        let is_repeat = self.series.add(&record);
        if !(is_duplicate && known.is_doubtful) {
            for link in std::mem::take(&mut page.links) {
                self.add_link(
                    link,
                    Referrer::Page {
                        record: &record,
                        is_repeat,
                    },
                );
            }
        }
        if is_duplicate {
            record.state = PageState::Duplicate;
        } else {
            self.originals.insert(record.hashes.0, key.into());
        }
        self.store(key, record, page);
    }

    /// Whether a file's text for a page is to be indexed. `hash` is that of the text.
    pub fn wants_text(&self, key: &str, state: &PageState, hash: u64) -> bool {
        self.pages.get(key).is_some_and(|known| match &known.state {
            own if own == state => known.hashes.0 != hash,
            PageState::Unread | PageState::Failed => true,
            PageState::FromSearchIndex(_) => matches!(state, PageState::FromFullText(_)),
            _ => false,
        })
    }

    /// Records the text that a file of the site has for a page.
    pub fn record_text(&mut self, key: &str, state: PageState, hash: u64, mut page: PreparedPage) {
        let Some(known) = self.pages.get(key).filter(|_| page.text.is_some()) else {
            return;
        };
        page.hashes = (hash, hash);
        let record = record_of(known, &mut page, state);
        for link in std::mem::take(&mut page.links) {
            self.add_link(
                link,
                Referrer::Page {
                    record: &record,
                    is_repeat: false,
                },
            );
        }
        self.store(key, record, page);
    }

    /// Has the crawl look for the pages whose text a file no longer has.
    pub fn drop_texts_of(&mut self, file: &Url, still_there: &HashSet<String>) {
        let is_dropped = |(key, record): &(&String, &PageRecord)| {
            record.text_file() == Some(file) && !still_there.contains(*key)
        };
        let dropped: Vec<_> = self
            .pages
            .iter()
            .filter(is_dropped)
            .map(|(key, record)| (key.clone(), record.url.clone()))
            .collect();
        for (key, url) in dropped {
            let unread = found_record(url, Referrer::List);
            self.enqueue(&key, &unread);
            self.update(&key, |record| *record = unread);
        }
    }

    fn store(&mut self, key: &str, mut record: PageRecord, page: PreparedPage) {
        self.labels.remove(key);
        if let Some(text) = page.text.filter(|_| record.has_text()) {
            self.pages.insert(key.into(), record.clone());
            let page = IndexedPage {
                key: key.into(),
                record,
                text,
                tokens: page.tokens,
            };
            return self.push(Change::Text(Box::new(page)));
        }
        if record.state != PageState::Duplicate {
            record.state = PageState::Absent;
        }
        record.chunks = 0;
        self.update(key, |known| *known = record);
    }
}

fn record_of(known: &PageRecord, page: &mut PreparedPage, state: PageState) -> PageRecord {
    let mut retry = Retry::default();
    if page.is_partial {
        retry = known.retry.clone();
        retry.fail(page.gap.clone().unwrap_or_default(), true);
    }
    PageRecord {
        url: page.url.clone(),
        state,
        title: page.title.take(),
        checked_at: site_index::now(),
        chunks: page.tokens.len(),
        hashes: page.hashes,
        validators: std::mem::take(&mut page.validators),
        gap: page.gap.take(),
        retry,
        ..known.clone()
    }
}
