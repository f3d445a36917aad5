//! What is stored about a site and its pages.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use url::Url;

/// A time, in milliseconds since 1970.
pub type Millis = i64;

/// After the second failure in a row, the wait before the next attempt grows by this much each time.
const RETRY_STEP_MS: Millis = 600_000;

pub fn now() -> Millis {
    jiff::Timestamp::now().as_millisecond()
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SiteRecord {
    /// The folder that the site's pages are under.
    pub folder: Url,
    /// The URLs that callers gave for the site.
    pub roots: BTreeMap<String, RootRecord>,
    /// The URL to which the latest root led. Its version and language are those of the site.
    pub start_page: Url,
    /// A hash of `fetch.allowHosts`, as it was when the site was last reached.
    pub allowed_hosts: u64,
    pub robots: RobotsRecord,
    pub files: Vec<FileRecord>,
    pub docsify: Option<Docsify>,
    /// The site refused plain HTTP, and let the browser in.
    pub needs_browser: bool,
    /// The site has more pages than an index lists.
    pub is_cut: bool,
    /// The site wants no request before this time.
    pub paused_until: Millis,
    /// All that was checked before this time is stale, because a caller asked for `fresh`.
    pub stale_before: Millis,
    pub crawled_at: Millis,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RootRecord {
    /// The URL after any redirects.
    pub page: Url,
    pub checked_at: Millis,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RobotsRecord {
    pub text: String,
    pub checked_at: Millis,
}

/// A file that lists pages of the site, or has their text.
#[derive(Clone, Serialize, Deserialize)]
pub struct FileRecord {
    pub url: Url,
    pub kind: FileKind,
    /// Whether the site named this URL. If we only guessed it, its absence is no failure.
    pub is_named: bool,
    /// This is 0 until the file has been read.
    pub checked_at: Millis,
    pub retry: Retry,
}

/// The files of a site are read in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FileKind {
    DocsifySidebar,
    FullText,
    SearchIndex,
    /// The search index of a Sphinx site whose pages are `name/`, and not `name.html`.
    SphinxIndexOfFolders,
    LlmsTxt,
    Sitemap,
}

/// How a docsify site turns its `#/routes` into Markdown files.
#[derive(Clone, Serialize, Deserialize)]
pub struct Docsify {
    /// The page that a person opens.
    pub app: Url,
    /// The folder of the Markdown files.
    pub base: Url,
    pub homepage: String,
    pub sidebar: String,
    /// A link counts from the file that has it, and not from the base.
    pub has_relative_links: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PageRecord {
    pub url: Url,
    pub state: PageState,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub checked_at: Millis,
    /// The number of links between the root and the page.
    pub depth: u32,
    /// The number of pages of the same series that led to this one, as the months of a calendar do.
    pub place_in_series: u32,
    /// Only pages that repeat other pages link to this one.
    pub is_doubtful: bool,
    /// A sitemap or a like file lists the page.
    pub is_listed: bool,
    /// The number of its chunks in the full-text index.
    pub chunks: usize,
    /// The hash of its words, and that of its words without their numbers.
    pub hashes: (u64, u64),
    pub validators: Validators,
    pub retry: Retry,
    /// What the indexed text lacks, in the words of the page's notes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gap: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum PageState {
    Unread,
    Indexed,
    /// The text is from the site's `llms-full.txt` at this URL.
    FromFullText(Url),
    /// The text is from the site's search index at this URL. It has lost its layout, so the page is
    /// downloaded when it is among the best for a question.
    FromSearchIndex(Url),
    /// Another page has the same text, and is searched in its place.
    Duplicate,
    Failed,
    /// There is nothing to index: the page is gone, has moved, or has no text.
    Absent,
    LeftOut(Exclusion),
}

/// The reasons why a page is not crawled.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Exclusion {
    Robots,
    OtherEdition,
    Endless,
    /// It redirects out of the site.
    Elsewhere,
    /// Opening it signed in might change something.
    Action,
}

/// The headers with which a server tells whether a page has changed.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Validators {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub etag: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_modified: Option<String>,
}

/// The latest failure of a download, and when to try again.
#[derive(Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Retry {
    /// The message of the failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// The time of a failure that may pass. Any other is tried again when the record is stale.
    #[serde(skip_serializing_if = "Option::is_none")]
    failed_at: Option<Millis>,
    failures: u32,
}

/// The times by which a call judges what to download again.
#[derive(Clone, Copy)]
pub struct Freshness {
    /// The earliest time of a check that still counts.
    pub since: Millis,
    pub call_started: Millis,
}

/// How much of a site is indexed.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct Coverage {
    pub indexed: usize,
    /// The pages that are indexed, unread or failed.
    pub known: usize,
    /// All pages are indexed, and no list of pages is unread.
    pub is_complete: bool,
}

impl Retry {
    /// A failure that may pass is tried again in the next call, and then ever more rarely.
    pub fn fail(&mut self, problem: String, may_pass: bool) {
        self.problem = Some(problem);
        self.failed_at = may_pass.then(now);
        self.failures += 1;
    }

    fn is_due(&self, checked_at: Millis, freshness: Freshness) -> bool {
        let wait = RETRY_STEP_MS * Millis::from(self.failures.saturating_sub(1));
        match self.failed_at {
            Some(failed_at) => {
                freshness.is_stale(failed_at) || failed_at + wait < freshness.call_started
            }
            None => freshness.is_stale(checked_at),
        }
    }
}

impl Freshness {
    pub fn is_stale(self, checked_at: Millis) -> bool {
        checked_at < self.since
    }
}

impl FileRecord {
    pub fn new(url: Url, kind: FileKind, is_named: bool) -> Self {
        Self {
            url,
            kind,
            is_named,
            checked_at: 0,
            retry: Retry::default(),
        }
    }

    pub fn is_due(&self, freshness: Freshness) -> bool {
        self.checked_at == 0 || self.retry.is_due(self.checked_at, freshness)
    }
}

impl PageRecord {
    pub fn unread(url: Url) -> Self {
        Self {
            url,
            state: PageState::Unread,
            title: None,
            checked_at: 0,
            depth: 0,
            place_in_series: 0,
            is_doubtful: false,
            is_listed: false,
            chunks: 0,
            hashes: (0, 0),
            validators: Validators::default(),
            retry: Retry::default(),
            gap: None,
        }
    }

    pub fn has_text(&self) -> bool {
        self.state == PageState::Indexed || self.text_file().is_some()
    }

    /// The file that the text is from, if it is not from the page itself.
    pub fn text_file(&self) -> Option<&Url> {
        match &self.state {
            PageState::FromFullText(file) | PageState::FromSearchIndex(file) => Some(file),
            _ => None,
        }
    }

    /// Whether a crawl is to visit the page. A text from a file is checked with that file.
    pub fn is_due(&self, freshness: Freshness) -> bool {
        self.state == PageState::Unread
            || self.text_file().is_none() && self.retry.is_due(self.checked_at, freshness)
    }

    /// Whether the page is to be downloaded before it is quoted.
    pub fn is_due_for_quote(&self, freshness: Freshness) -> bool {
        match self.state {
            PageState::FromSearchIndex(_) => {
                self.retry.problem.is_none() || self.retry.is_due(self.checked_at, freshness)
            }
            _ => self.is_due(freshness),
        }
    }
}

impl Coverage {
    pub fn of<'a>(site: &SiteRecord, pages: impl Iterator<Item = &'a PageRecord>) -> Self {
        let mut coverage = Self::default();
        for page in pages {
            let is_searched = page.has_text() || page.state == PageState::Duplicate;
            let is_missing = matches!(page.state, PageState::Unread | PageState::Failed);
            coverage.indexed += usize::from(is_searched);
            coverage.known += usize::from(is_searched || is_missing);
        }
        let is_read = |file: &FileRecord| match file.retry.problem {
            Some(_) => !file.is_named,
            None => file.checked_at > 0,
        };
        coverage.is_complete =
            coverage.indexed == coverage.known && !site.is_cut && site.files.iter().all(is_read);
        coverage
    }
}
