//! Finds the pages of a whole site that best match a question.
//!
//! [`search`] brings the site's index up to date, as far as the call's time and its `maxPages` allow,
//! and then asks the index. An index that is fresh and whole costs no request.
//!
//! 1. `start` reads `robots.txt` and the root, which settle the site's folder and so its index.
//! 2. `crawl` reads the files that list pages, and then the pages. `frontier` puts first those whose
//!    links fit the question. `politeness` spaces the requests out.
//! 3. `prepare` turns a download into tokens and links, which `links` cleans. `page_table` records
//!    the outcome, and `writer` stores it. `editions` and `series` find the pages to leave out.
//! 4. `retrieval` loads the best pages from the index, and `report` notes what was not searched.
//!
//! All that the next call needs to go on is in the index, and nothing runs between calls.

mod crawl;
mod editions;
mod frontier;
mod links;
mod page_table;
mod politeness;
mod prepare;
mod report;
mod retrieval;
mod series;
mod start;
mod task;
mod writer;

use document::view::find::TermStatistics;
use url::Url;

pub use self::task::SiteTask;
use self::{crawl::Crawl, start::CrawlStart};
use super::pages::{LoadedPage, PageOutcome};
use crate::{
    error::{Error, Result, StorageFault},
    fetch::{Crawler, site::root_key},
    note::{CrawlNote, Note},
    site_index::{Coverage, IndexedPage, PageState, Placement, SiteIndex, SiteIndexes, Snapshot},
};

pub struct SiteFindings {
    pub outcome: SiteOutcome,
    /// The pages that match best, best first.
    pub pages: Vec<LoadedPage>,
    pub statistics: TermStatistics,
    /// The first few of the pages that could not be read.
    pub failures: Vec<PageOutcome>,
    pub notes: Vec<Note>,
}

pub struct SiteOutcome {
    /// The folder that was searched, or the URL as it was given if the site failed.
    pub url: String,
    pub coverage: Coverage,
}

/// One call's search of one site.
struct SiteSearch<'a> {
    task: &'a SiteTask<'a>,
    crawler: Crawler<'a>,
    placement: Placement,
    /// The index that was opened last, which is the one to clear if it proves to be damaged.
    index: Option<SiteIndex>,
    notes: Vec<Note>,
}

pub async fn search(task: &SiteTask<'_>) -> Result<SiteFindings> {
    let SiteTask {
        call,
        fetcher,
        root,
        ..
    } = task;
    let crawler = Crawler::new(call, fetcher, root, task.link_style).await?;
    SiteIndexes::enforce_limit(call).await?;
    let mut search = SiteSearch {
        task,
        placement: Placement::choose(call, crawler.login_id.as_deref()),
        notes: Vec::from_iter(crawler.sign_in_note(root).await?),
        index: None,
        crawler,
    };
    let mut was_rebuilt = false;
    loop {
        let mut outcome = Box::pin(search.run()).await;
        if let (Err(Error::Storage(StorageFault::IndexDamaged { .. })), false) =
            (&outcome, was_rebuilt)
        {
            was_rebuilt = true;
            match search.clear_damaged().await {
                Ok(()) => continue,
                Err(error) => outcome = Err(error),
            }
        }
        match outcome {
            Err(cause @ Error::Storage(_)) if search.placement == Placement::Disk => {
                search.notes.push(
                    CrawlNote::IndexNotKept {
                        cause: Box::new(cause),
                    }
                    .into(),
                );
                search.placement = Placement::Memory(None);
            }
            outcome => return outcome,
        }
    }
}

impl SiteSearch<'_> {
    async fn run(&mut self) -> Result<SiteFindings> {
        let task = self.task;
        let indexes = &task.fetcher.site_indexes;
        let mut kept = match indexes
            .folder_of(task.call, &self.placement, &root_key(&task.root))
            .await?
        {
            Some(folder) => Some(self.open(&folder).await?),
            None => None,
        }
        .and_then(|(index, snapshot)| Some((index, snapshot?)));

        let has_work = match &kept {
            Some((index, snapshot)) => crawl::has_work(task, index, snapshot).await?,
            None => true,
        };
        let snapshot = kept.as_ref().map(|(_, snapshot)| snapshot);
        let start = if start::is_due(task, snapshot, has_work) {
            match (
                start::read(task, &self.crawler, snapshot).await,
                kept.take(),
            ) {
                (Ok(start), _) => Some(start),
                (Err(cause), Some((index, snapshot)))
                    if may_answer_despite(&cause, task, &snapshot) =>
                {
                    let url = snapshot.site.folder.to_string();
                    self.notes.push(
                        CrawlNote::NotReached {
                            url,
                            cause: Box::new(cause),
                        }
                        .into(),
                    );
                    return self.findings(&index, &snapshot, Vec::new()).await;
                }
                (Err(error), _) => return Err(error),
            }
        } else {
            None
        };
        match (start, kept) {
            (Some(start), _) => {
                let (index, _) = self.open(&start.site.folder).await?;
                self.crawl(&index, Some(start)).await
            }
            (None, Some((index, snapshot))) if !has_work => {
                self.findings(&index, &snapshot, Vec::new()).await
            }
            (None, Some((index, _))) => self.crawl(&index, None).await,
            (None, None) => unreachable!("a site with no index is always started"),
        }
    }

    /// An index that is found damaged here is cleared at once, so that no download is repeated.
    async fn open(&mut self, folder: &Url) -> Result<(SiteIndex, Option<Snapshot>)> {
        let SiteTask { call, fetcher, .. } = self.task;
        let index = fetcher.site_indexes.open(call, &self.placement, folder)?;
        self.index = Some(index.clone());
        match index.snapshot().await {
            Err(Error::Storage(StorageFault::IndexDamaged { .. })) => {
                self.clear_damaged().await?;
                Ok((index, None))
            }
            snapshot => Ok((index, snapshot?)),
        }
    }

    async fn clear_damaged(&mut self) -> Result<()> {
        if let Some(index) = &self.index {
            let lock = self.task.deadline.run(index.lock()).await;
            index
                .clear(lock.ok_or_else(|| self.task.overdue())??)
                .await?;
        }
        self.notes.push(CrawlNote::IndexRebuilt.into());
        Ok(())
    }

    /// Crawls in turns with any other call that wants the same site.
    async fn crawl(
        &mut self,
        index: &SiteIndex,
        mut start: Option<CrawlStart>,
    ) -> Result<SiteFindings> {
        let task = self.task;
        let root_error = start.as_mut().and_then(|start| start.root_error.take());
        let mut unstored = Vec::new();
        let snapshot = loop {
            let Some(lock) = task.deadline.run(index.lock()).await.transpose()? else {
                break index.snapshot().await?.ok_or_else(|| task.overdue())?;
            };
            let crawl = Crawl::load(task, &self.crawler, index, lock.clone(), start.take()).await?;
            let turn = Box::pin(crawl.run()).await?;
            unstored.extend(turn.unstored);
            let pages = || turn.snapshot.pages.values();
            if !pages().any(|page| page.has_text() || page.state == PageState::Unread)
                && turn.has_read_files
            {
                index.clear(lock).await?;
                root_error.map_or(Ok(()), Err)?;
                break turn.snapshot;
            }
            if !turn.has_yielded {
                break turn.snapshot;
            }
        };
        self.crawler.forget_list(&task.root).await?;
        self.findings(index, &snapshot, unstored).await
    }

    async fn findings(
        &self,
        index: &SiteIndex,
        snapshot: &Snapshot,
        unstored: Vec<IndexedPage>,
    ) -> Result<SiteFindings> {
        let mut notes = self.notes.clone();
        let url = snapshot.site.folder.to_string();
        notes.extend(
            (!unstored.is_empty()).then(|| CrawlNote::IndexFull { url: url.clone() }.into()),
        );
        notes.extend(report::notes(self.task, snapshot));
        let (pages, statistics) =
            retrieval::best_pages(self.task, index, snapshot, unstored).await?;
        Ok(SiteFindings {
            outcome: SiteOutcome {
                url,
                coverage: Coverage::of(&snapshot.site, snapshot.pages.values()),
            },
            failures: report::failures(snapshot),
            pages,
            statistics,
            notes,
        })
    }
}

/// Whether the index may answer although the site could not be asked. It may not if the settings
/// that let us reach the site may be gone.
fn may_answer_despite(failure: &Error, task: &SiteTask, kept: &Snapshot) -> bool {
    let is_end = matches!(
        failure,
        Error::Aborted | Error::Closed | Error::Blocked { .. } | Error::Redirect(_)
    );
    !is_end && kept.site.allowed_hosts == task.allowed_hosts()
}
