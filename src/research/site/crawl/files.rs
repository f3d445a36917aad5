//! The part of a crawl that reads the files which list a site's pages, or have their text.

use std::{collections::HashSet, hash::BuildHasher};

use document::{Content, Conversion};
use foldhash::quality::FixedState;
use futures_util::future::join_all;
use url::Url;

use super::Crawl;
use crate::{
    deadline::Deadline,
    error::{Error, Result, SiteFileFault},
    fetch::{
        self,
        site::{ListedPage, ListedText, MAX_SITEMAPS, SiteListing, SiteScope, page_key},
    },
    research::site::{links::FoundLink, page_table::Referrer, politeness, prepare},
    runtime::lanes::Lane,
    site_index::{self, FileKind, FileRecord, PageSource, PageState, Retry},
};

const FILES_AT_ONCE: usize = 3;
/// The sidebars of no more folders of a docsify site are looked for.
const MAX_SIDEBARS: usize = 50;

impl Crawl<'_> {
    pub(super) fn has_due_files(&self) -> bool {
        self.site
            .files
            .iter()
            .any(|file| file.is_due(self.freshness))
    }

    /// A file that there is no time for stays due, for the next call.
    pub(super) async fn read_files(&mut self, deadline: Deadline) -> Result<()> {
        let mut tried = HashSet::new();
        while self.writer.has_room() && !deadline.has_passed() {
            let due = self
                .site
                .files
                .iter()
                .filter(|file| file.is_due(self.freshness) && !tried.contains(&file.url));
            let mut due: Vec<_> = due.collect();
            due.sort_by_key(|file| self.has_long_delay() && !file.is_named);
            let batch: Vec<_> = due.into_iter().take(FILES_AT_ONCE).cloned().collect();
            if batch.is_empty() {
                break;
            }
            tried.extend(batch.iter().map(|file| file.url.clone()));
            let outcomes =
                join_all(batch.iter().map(|file| self.download_file(file, deadline))).await;
            for (file, outcome) in batch.iter().zip(outcomes) {
                let failure = match outcome {
                    None => continue,
                    Some(Err(error @ (Error::Aborted | Error::Closed))) => return Err(error),
                    Some(Err(error)) => Some(error),
                    Some(Ok(listing)) => {
                        let failure = listing
                            .is_cut
                            .then_some(Error::SiteFile(SiteFileFault::Cut));
                        if !self.record_listing(file, listing).await? {
                            continue;
                        }
                        failure
                    }
                };
                self.record_file(&file.url, failure.as_ref());
            }
        }
        Ok(())
    }

    /// A download that has begun may run past `last_start`, or a large file would never be read.
    async fn download_file(
        &self,
        file: &FileRecord,
        last_start: Deadline,
    ) -> Option<Result<SiteListing>> {
        if file.url.origin() == self.site.folder.origin() && !self.rules.robots.allow(&file.url) {
            return Some(Ok(SiteListing::default()));
        }
        let deadline = self.task.deadline;
        let request = || {
            self.crawler
                .listing(file, self.site.docsify.as_ref(), deadline)
        };
        politeness::send_by(&self.rules.limiter, last_start, deadline, request).await
    }

    fn record_file(&mut self, url: &Url, failure: Option<&Error>) {
        for file in self.site.files.iter_mut().filter(|file| file.url == *url) {
            file.checked_at = site_index::now();
            match failure {
                Some(error) => {
                    // A file that breaks off exists, even if we only guessed at it.
                    file.is_named |= *error == Error::SiteFile(SiteFileFault::Cut)
                        && file.kind == FileKind::Sitemap;
                    file.retry.fail(
                        prepare::problem(error, self.task.call.front_end),
                        prepare::may_pass(error),
                    );
                }
                None => file.retry = Retry::default(),
            }
        }
    }

    /// The index was full, so it may lack what the files listed in this call.
    pub(super) async fn forget_file_reads(&mut self) -> Result<()> {
        for file in self
            .site
            .files
            .iter_mut()
            .filter(|file| file.checked_at >= self.task.started)
        {
            file.checked_at = 0;
        }
        self.flush().await
    }

    fn add_file(&mut self, url: Url, kind: FileKind, max_of_kind: usize) -> bool {
        let files = &mut self.site.files;
        let is_known = files.iter().any(|file| file.url == url);
        let has_room = files.iter().filter(|file| file.kind == kind).count() < max_of_kind;
        if !is_known && has_room {
            files.push(FileRecord::new(url, kind, kind == FileKind::Sitemap));
        }
        is_known || has_room
    }

    /// Returns whether all of the listing was recorded and checked before the time or the room ran out.
    async fn record_listing(&mut self, file: &FileRecord, listing: SiteListing) -> Result<bool> {
        let SiteListing {
            pages,
            mut sitemaps,
            is_cut,
        } = listing;
        let scope = SiteScope::of(&self.site.folder);
        sitemaps.sort_by_key(|url| !scope.is_likely_listed_in(url));
        for url in sitemaps {
            self.site.is_cut |= !self.add_file(url, FileKind::Sitemap, MAX_SITEMAPS);
        }

        let (links, own_url) = (self.links.clone(), file.url.clone());
        let find = move |_: &_| {
            let with_link = |mut page: ListedPage| {
                // An `llms-full.txt` that names no pages is a page itself.
                let is_file = page.text.is_some()
                    && page.url.path() == own_url.path()
                    && scope.contains(&page.url);
                let own = || FoundLink {
                    key: page_key(&page.url),
                    url: page.url.clone(),
                    labels: Vec::new(),
                };
                let link = if is_file {
                    own()
                } else {
                    links.of_listed(&mut page)?
                };
                Some((link, page))
            };
            Ok(pages.into_iter().filter_map(with_link).collect::<Vec<_>>())
        };
        let mut with_text = Vec::new();
        for (link, page) in self.task.call.tasks.compute(Lane::SmallText, find).await? {
            let url = link.url.clone();
            if let Some(sidebar) = self
                .site
                .docsify
                .as_ref()
                .and_then(|site| url.join(&site.sidebar).ok())
            {
                self.add_file(sidebar, FileKind::DocsifySidebar, MAX_SIDEBARS);
            }
            if let Some(key) = self
                .table
                .add_link(link, Referrer::List)
                .filter(|_| page.text.is_some())
            {
                with_text.push((key, ListedPage { url, ..page }));
            }
        }
        let is_checked = self.drop_summaries(&mut with_text).await?;
        let (with_text, summaries): (Vec<_>, Vec<_>) = with_text
            .into_iter()
            .partition(|(_, page)| page.text.is_some());
        if !is_cut {
            let keys = with_text.iter().map(|(key, _)| key.clone()).collect();
            self.table.drop_texts_of(&file.url, &keys);
        }
        for (_, mut page) in summaries {
            if let Some(link) = self.links.of_listed(&mut page) {
                self.table.add_link(link, Referrer::List);
            }
        }
        for (key, page) in with_text {
            let deadline = self.task.deadline;
            let record = Box::pin(self.record_text(&file.url, &key, page));
            let outcome = deadline.run(record).await.transpose()?;
            if outcome.is_none() || deadline.has_passed() || !self.writer.has_room() {
                return Ok(false);
            }
            self.write_if_due().await?;
        }
        Ok(is_checked)
    }

    async fn record_text(&mut self, file: &Url, key: &str, listed: ListedPage) -> Result<()> {
        let (state, content_type, text) = match listed.text {
            Some(ListedText::Markdown(text)) => {
                (PageState::FromFullText(file.clone()), "text/markdown", text)
            }
            Some(ListedText::Html(text)) => {
                (PageState::FromSearchIndex(file.clone()), "text/html", text)
            }
            None => return Ok(()),
        };
        let hash = FixedState::default().hash_one(&text);
        if !self.table.wants_text(key, &state, hash) {
            return Ok(());
        }
        let source = PageSource {
            bytes: text.into_bytes(),
            content_type: Some(content_type.into()),
            is_decoded: true,
        };
        let (call, style, links) = (self.task.call, self.crawler.link_style, self.links.clone());
        let conversion = Conversion::new(Content::Full, style).with_outgoing_links();
        let mut page = match fetch::convert_source(call, listed.url, source, conversion).await {
            Err(error @ (Error::Aborted | Error::Closed)) => return Err(error),
            // The page stays unread, so the crawl downloads it.
            Err(_) => return Ok(()),
            Ok(page) => page,
        };
        page.title = Some(listed.title).filter(|title| !title.is_empty());
        page.obstacle = None;
        let prepare = move |_: &_| {
            let outgoing = std::mem::take(&mut page.outgoing);
            let mut prepared = prepare::of_page(&page, style, None)?;
            prepared.links = links.of_page(&page.url, outgoing, false);
            Ok(prepared)
        };
        let prepared = call.tasks.compute(Lane::SmallText, prepare).await?;
        self.table.record_text(key, state, hash, prepared);
        Ok(())
    }
}
