//! One turn of a crawl, during which the call holds the site's lock.

mod files;
mod summaries;

use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::time::Instant;

use super::{
    frontier::Urgency,
    links::LinkFilter,
    page_table::{PageTable, Referrer},
    politeness::{self, HostRules},
    prepare::{self, Visit},
    retrieval::MAX_QUOTED_PAGES,
    start::CrawlStart,
    task::SiteTask,
    writer::BatchWriter,
};
use crate::{
    deadline::Deadline,
    error::{Error, Result, StorageFault},
    fetch::{Crawled, Crawler, PageRequest},
    research::progress::PageCounts,
    runtime::lanes::Lane,
    site_index::{
        self, Coverage, CrawlLock, Freshness, IndexedPage, Millis, PageState, SiteIndex,
        SiteRecord, Snapshot,
    },
};

/// The number of pages that are under way at once, of which three may be downloading. Where requests
/// are spaced out, fewer keep the order closer to the best.
const PAGES_AT_ONCE: usize = 8;
const SPACED_PAGES_AT_ONCE: usize = 3;
/// Another call that wants the site gets its turn after this long.
const TURN_TIME: Duration = Duration::from_secs(3);
/// The crawl ends after this many failures in a row, as the site is then down or shuts us out.
const MAX_FAILURES_IN_ROW: usize = 12;
/// Downloading the best pages changes which are the best, so they are looked up this many times.
const QUOTE_ROUNDS: usize = 3;
/// A page that came in time may take this much longer to be prepared for the index.
const PREPARATION_TIME: Duration = Duration::from_millis(500);
const LONG_DELAY: Duration = Duration::from_secs(1);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub struct Crawl<'a> {
    task: &'a SiteTask<'a>,
    crawler: &'a Crawler<'a>,
    index: &'a SiteIndex,
    site: SiteRecord,
    freshness: Freshness,
    rules: HostRules,
    links: Arc<LinkFilter>,
    table: PageTable,
    writer: BatchWriter,
    started: Instant,
    reported: Instant,
    failures_in_row: usize,
    /// The next request would come after the deadline.
    is_out_of_time: bool,
}

pub struct CrawlTurn {
    /// The records, in which the pages that were not stored count as indexed.
    pub snapshot: Snapshot,
    pub unstored: Vec<IndexedPage>,
    pub has_read_files: bool,
    /// The turn ended so that another call could have one.
    pub has_yielded: bool,
}

/// Whether a crawl would ask the site for anything.
pub async fn has_work(task: &SiteTask<'_>, index: &SiteIndex, kept: &Snapshot) -> Result<bool> {
    let freshness = task.freshness(&kept.site);
    let pages = || kept.pages.values();
    if kept.site.files.iter().any(|file| file.is_due(freshness))
        || pages().any(|page| page.is_due(freshness))
    {
        return Ok(true);
    }
    if !pages().any(|page| page.is_due_for_quote(freshness)) {
        return Ok(false);
    }
    let hits = index.search(task.query.clone(), MAX_QUOTED_PAGES).await?;
    let mut best = hits.pages.iter().filter_map(|(key, _)| kept.pages.get(key));
    Ok(best.any(|page| page.is_due_for_quote(freshness)))
}

impl<'a> Crawl<'a> {
    /// The records are read here, as another call may have changed them before we got the lock.
    pub async fn load(
        task: &'a SiteTask<'a>,
        crawler: &'a Crawler<'a>,
        index: &'a SiteIndex,
        lock: Arc<CrawlLock>,
        start: Option<CrawlStart>,
    ) -> Result<Self> {
        let (kept, pages) = index
            .snapshot()
            .await?
            .map(|kept| (kept.site, kept.pages))
            .unzip();
        let labels = index.labels().await?;
        let site = match &start {
            Some(start) => start.merged(task, kept),
            None => kept.ok_or_else(|| {
                Error::Storage(StorageFault::IndexDamaged {
                    reason: "it was deleted".into(),
                })
            })?,
        };
        let _paused = politeness::limiter_of(task, &site);
        let freshness = task.freshness(&site);
        let (for_table, query) = (site.clone(), task.query.clone());
        let make_table = move |_: &_| {
            Ok(PageTable::new(
                &for_table,
                pages.unwrap_or_default(),
                labels,
                query,
                freshness,
            ))
        };
        let mut crawl = Self {
            rules: HostRules::new(task, &site.folder, site.robots.text.clone()).await?,
            links: Arc::new(LinkFilter::new(&site, task.query.clone())),
            table: task.call.tasks.compute(Lane::SmallText, make_table).await?,
            writer: BatchWriter::new(index.clone(), lock, task.call.tasks.clone()),
            started: Instant::now(),
            reported: Instant::now(),
            failures_in_row: 0,
            is_out_of_time: false,
            task,
            crawler,
            index,
            site,
            freshness,
        };
        if let Some(start) = start {
            crawl.record_root(start).await?;
        }
        Ok(crawl)
    }

    async fn record_root(&mut self, start: CrawlStart) -> Result<()> {
        // The page of a docsify app is a shell, and its first file takes its place.
        let (url, download) = match &self.site.docsify {
            Some(_) => (self.site.start_page.clone(), None),
            None => start.root,
        };
        let seed = |url| self.links.found(url, true, ["Contents".into()]);
        // A root such as `llms.txt` is no page, and its folder takes its place.
        let (link, download) = match seed(&url) {
            Some(link) => (Some(link), download),
            None => (seed(&self.site.folder), None),
        };
        let key = link.and_then(|link| self.table.add_link(link, Referrer::List));
        if let (Some(key), Some(download)) = (key, download) {
            let visit = self.prepare(Ok(download)).await?;
            self.record_visit(&key, visit);
        }
        Ok(())
    }

    pub async fn run(mut self) -> Result<CrawlTurn> {
        // The files come first, as they are cheap, but they leave time for the pages. Most are only
        // guesses, for which a long crawl delay leaves few requests to spare.
        let share = if self.has_long_delay() { 5 } else { 2 };
        self.read_files(self.task.deadline.shared_among(share))
            .await?;
        self.visit_best_pages().await?;
        // No download is spent on a guess while an index that may know better is under way.
        self.visit_pages(Urgency::Contents).await?;
        self.visit_pages(Urgency::Stale).await?;
        if self.may_go_on() && self.has_due_files() {
            self.read_files(self.task.deadline).await?;
            self.visit_pages(Urgency::Stale).await?;
        }
        self.visit_best_pages().await?;
        let has_yielded = self.must_yield() && self.may_download();
        self.table.drop_excluded(&self.rules.robots);
        self.flush().await?;
        let has_read_files = !self.has_due_files();
        let site = self.site.clone();
        if self.writer.is_full {
            self.forget_file_reads().await?;
        }
        Ok(CrawlTurn {
            snapshot: Snapshot {
                site,
                pages: self.table.pages,
            },
            unstored: self.writer.unstored,
            has_read_files,
            has_yielded,
        })
    }

    fn has_long_delay(&self) -> bool {
        self.rules.limiter.interval() >= LONG_DELAY
    }

    fn must_yield(&self) -> bool {
        self.writer.lock.is_wanted() && self.started.elapsed() >= TURN_TIME
    }

    fn may_download(&self) -> bool {
        self.task.may_download()
            && self.writer.has_room()
            && !self.is_out_of_time
            && self.failures_in_row < MAX_FAILURES_IN_ROW
    }

    fn may_go_on(&self) -> bool {
        self.may_download() && !self.must_yield()
    }

    /// Downloads the pages that match best, where the index has only a stale or a flat copy.
    async fn visit_best_pages(&mut self) -> Result<()> {
        for _ in 0..QUOTE_ROUNDS {
            let mut pages = self.table.pages.values();
            if !self.may_download()
                || !pages.any(|page| page.has_text() && page.is_due_for_quote(self.freshness))
            {
                break;
            }
            self.flush().await?;
            let hits = self
                .index
                .search(self.task.query.clone(), MAX_QUOTED_PAGES)
                .await?;
            if !self
                .table
                .want_for_quote(hits.pages.iter().map(|(key, _)| key))
            {
                break;
            }
            self.visit_pages(Urgency::Quoted).await?;
        }
        Ok(())
    }

    /// Visits the pages that are at least this urgent, for as long as the limits allow.
    async fn visit_pages(&mut self, least: Urgency) -> Result<()> {
        let is_signed_in = self.crawler.login_id.is_some();
        // Later reports come with a finished page, and the first of those may be slow.
        self.report_progress();
        let mut visits = FuturesUnordered::new();
        loop {
            let is_spaced = !self.rules.limiter.interval().is_zero();
            let at_once = if is_spaced {
                SPACED_PAGES_AT_ONCE
            } else {
                PAGES_AT_ONCE
            };
            while visits.len() < at_once
                && (self.may_go_on() || least == Urgency::Quoted && self.may_download())
                && let Some((key, record)) =
                    self.table.next(least, &self.rules.robots, is_signed_in)
            {
                let request = PageRequest {
                    url: record.url.clone(),
                    known_copy: (record.state == PageState::Indexed)
                        .then(|| (record.url.clone(), record.validators.clone())),
                    is_root: false,
                    may_use_browser: self.site.needs_browser,
                };
                self.task.count_download();
                visits.push(Box::pin(self.visit(key, request)));
            }
            match visits.next().await {
                Some((key, Some(visit))) => self.record_visit(&key, visit?),
                Some((_, None)) => self.is_out_of_time = true,
                None => return Ok(()),
            }
            self.write_if_due().await?;
        }
    }

    /// The visit is `None` if there was no time for it, and the page then stays as it is.
    fn visit(
        &self,
        key: String,
        request: PageRequest,
    ) -> impl Future<Output = (String, Option<Result<Visit>>)> + use<'a> {
        let (task, crawler) = (self.task, self.crawler);
        let (limiter, links) = (self.rules.limiter.clone(), self.links.clone());
        async move {
            let download = || crawler.page(&request, task.deadline);
            let Some(outcome) = politeness::send(&limiter, task.deadline, download).await else {
                return (key, None);
            };
            let prepare = prepare::visit(task.call, &links, crawler.link_style, outcome);
            (
                key,
                Deadline::after(task.deadline.remaining() + PREPARATION_TIME)
                    .run(prepare)
                    .await,
            )
        }
    }

    async fn prepare(&self, outcome: Result<Crawled>) -> Result<Visit> {
        prepare::visit(
            self.task.call,
            &self.links,
            self.crawler.link_style,
            outcome,
        )
        .await
    }

    fn record_visit(&mut self, key: &str, visit: Visit) {
        self.failures_in_row = match visit {
            Visit::Failed { .. } => self.failures_in_row + 1,
            _ => 0,
        };
        let moved_to = match &visit {
            Visit::Moved(target) => self.links.found(target, true, []),
            _ => None,
        };
        self.table.record_visit(key, visit, moved_to);
    }

    async fn write_if_due(&mut self) -> Result<()> {
        if self.reported.elapsed() >= PROGRESS_INTERVAL {
            self.report_progress();
        }
        if self.writer.is_due(&self.table) {
            self.write().await?;
        }
        Ok(())
    }

    fn report_progress(&mut self) {
        let Coverage { indexed, known, .. } = Coverage::of(&self.site, self.table.pages.values());
        self.task.progress.set(PageCounts {
            pages: known,
            done: indexed,
        });
        self.reported = Instant::now();
    }

    async fn write(&mut self) -> Result<()> {
        let pause = Millis::try_from(self.rules.limiter.wait().as_millis()).unwrap_or(0);
        self.site.crawled_at = site_index::now();
        self.site.paused_until = self.site.crawled_at + pause;
        self.site.is_cut |= self.table.is_cut;
        self.writer.write(&self.site, &mut self.table).await
    }

    async fn flush(&mut self) -> Result<()> {
        self.report_progress();
        self.write().await?;
        self.writer.wait().await
    }
}
