//! Says what a search of a site did not cover.

use std::time::Duration;

use super::{politeness, task::SiteTask};
use crate::{
    note::{CrawlNote, Note, PageFailure},
    research::{addresses::listed_addresses, pages::PageOutcome},
    site_index::{Coverage, Exclusion, PageRecord, PageState, Snapshot},
};

const MAX_NAMED: usize = 3;
/// A shorter wait passes before the caller can ask again.
const NOTED_PAUSE: Duration = Duration::from_secs(3);

/// Makes a note of a number of pages and the addresses of the first few.
type MakeNote = fn(usize, String) -> CrawlNote;

/// Returns the pages that pass a test, with those nearest to the root first.
fn pages_where(snapshot: &Snapshot, test: impl Fn(&PageRecord) -> bool) -> Vec<&PageRecord> {
    let mut pages: Vec<_> = snapshot.pages.values().filter(|page| test(page)).collect();
    pages.sort_by_key(|page| (page.url.as_str().len(), &page.url));
    pages
}

fn named(pages: &[&PageRecord]) -> String {
    listed_addresses(pages.iter().take(MAX_NAMED).map(|page| page.url.as_str()))
}

pub fn failures(snapshot: &Snapshot) -> Vec<PageOutcome> {
    let failed = pages_where(snapshot, |page| page.state == PageState::Failed);
    let outcome = |page: &PageRecord| PageOutcome {
        url: named(&[page]),
        title: page.title.clone(),
        failure: page.retry.problem.clone().map(PageFailure::Recorded),
    };
    failed.into_iter().take(MAX_NAMED).map(outcome).collect()
}

pub fn notes(task: &SiteTask, snapshot: &Snapshot) -> Vec<Note> {
    let mut notes = progress_notes(task, snapshot);
    let site = &snapshot.site;
    let url = site.folder.to_string();

    let count = pages_where(snapshot, |page| page.state == PageState::Failed).len();
    notes.extend((count > MAX_NAMED).then(|| CrawlNote::PagesFailed {
        url: url.clone(),
        count,
    }));
    let partial = pages_where(snapshot, |page| page.gap.is_some() && page.has_text());
    notes.extend(partial.first().map(|first| CrawlNote::PagesPartial {
        count: partial.len(),
        url: named(&[first]),
        gap: first.gap.clone().unwrap_or_default(),
    }));
    let mut failed_files: Vec<_> = site
        .files
        .iter()
        .filter(|file| file.retry.problem.is_some())
        .collect();
    failed_files.sort_by_key(|file| !file.is_named);
    notes.extend(failed_files.first().map(|first| CrawlNote::FilesFailed {
        count: failed_files.len(),
        url: listed_addresses([first.url.as_str()].into_iter()),
        problem: first.retry.problem.clone().unwrap_or_default(),
    }));

    let left_out: [(Exclusion, MakeNote); 5] = [
        (Exclusion::Robots, |count, urls| {
            CrawlNote::PagesDisallowed { count, urls }
        }),
        (Exclusion::OtherEdition, |count, urls| {
            CrawlNote::OtherEditions { count, urls }
        }),
        (Exclusion::Endless, |count, urls| CrawlNote::EndlessSeries {
            count,
            urls,
        }),
        (Exclusion::Elsewhere, |count, urls| {
            CrawlNote::PagesElsewhere { count, urls }
        }),
        (Exclusion::Action, |count, urls| CrawlNote::ActionLinks {
            count,
            urls,
        }),
    ];
    for (exclusion, note) in left_out {
        let pages = pages_where(snapshot, |page| page.state == PageState::LeftOut(exclusion));
        notes.extend((!pages.is_empty()).then(|| note(pages.len(), named(&pages))));
    }
    notes.extend(site.is_cut.then_some(CrawlNote::TooLarge { url }));
    notes.into_iter().map(Note::from).collect()
}

/// The notes about what a later call can still add.
fn progress_notes(task: &SiteTask, snapshot: &Snapshot) -> Vec<CrawlNote> {
    let site = &snapshot.site;
    let url = || site.folder.to_string();
    let Coverage {
        indexed,
        known,
        is_complete,
    } = Coverage::of(site, snapshot.pages.values());
    let pages = || snapshot.pages.values();
    let freshness = task.freshness(site);
    let mut notes = Vec::new();

    let is_unfinished = pages().any(|page| page.state == PageState::Unread)
        || site.files.iter().any(|file| file.checked_at == 0);
    notes.extend(is_unfinished.then(|| CrawlNote::Unfinished {
        url: url(),
        indexed,
        known,
    }));
    let is_stale = |page: &&PageRecord| match page.text_file() {
        Some(source) => (site.files.iter()).any(|file| {
            file.url == *source && file.checked_at > 0 && freshness.is_stale(file.checked_at)
        }),
        None => page.state == PageState::Indexed && freshness.is_stale(page.checked_at),
    };
    let count = pages().filter(is_stale).count();
    notes.extend((count > 0).then(|| CrawlNote::PagesStale { url: url(), count }));
    let wait = politeness::limiter_of(task, site).wait();
    if wait >= NOTED_PAUSE && !notes.is_empty() {
        notes.push(CrawlNote::Paused {
            url: url(),
            seconds: wait.as_secs() + 1,
        });
    }
    if is_complete && known <= 1 && site.folder.path() != "/" {
        notes.push(CrawlNote::NoOtherPage { url: url() });
    }
    notes
}
