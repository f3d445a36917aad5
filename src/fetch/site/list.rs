//! Lists the pages under a URL, for `mode: 'site'`.
//!
//! The pages of the site's files and those in its index, if `research` has made one, join one
//! [`PageList`]. If that stays empty, the links of the page itself are listed. A file that fails or
//! breaks off costs only its own pages, and a note names it.

use std::{
    collections::{HashSet, VecDeque},
    fmt::Write,
};

use document::{LinkResolver, LinkStyle, Linking, markdown::bracket_text, view::IndexedText};
use futures_util::future::join_all;
use url::Url;

use super::{
    MAX_SITEMAPS, files,
    listing::{self, SiteListing},
    page_key::root_key,
    page_list::{ListedPage, MAX_PAGES, PageList},
    robots::RobotsRules,
    root::SiteRoot,
    scope::SiteScope,
};
use crate::{
    error::{Error, Result, SiteFileFault},
    fetch::{job::Job, page::Page},
    note::{Note, SiteNote},
    runtime::lanes::Lane,
    site_index::{Exclusion, FileKind, FileRecord, PageState, Placement, SiteIndexes, Snapshot},
};

const FILES_AT_ONCE: usize = 3;
const MAX_FAILURES_NAMED: usize = 5;

#[derive(Default)]
struct SiteListBuilder {
    list: PageList,
    notes: Vec<Note>,
    /// The files that could not be read whole.
    failures: Vec<(Url, Error)>,
    ran_out_of_time: bool,
}

/// Lists the pages under the job's URL. `own_links` reads that page in mode `links`, and is awaited
/// only if no page is known.
pub async fn list(
    job: &Job<'_>,
    indexes: &SiteIndexes,
    style: LinkStyle,
    own_links: impl Future<Output = Result<Page>>,
) -> Result<Page> {
    let mut job = job.clone();
    job.deadline = job.deadline_for_extras().before_fallback();
    let (mut root, was_reached) = read_root(&job).await;
    // The index is no way around the address guard, nor a stand-in for a site that is down.
    let kept = if was_reached {
        indexed_site(&job, indexes, &root).await
    } else {
        None
    };
    if let Some(indexed) = &kept {
        root.scope = SiteScope::of(&indexed.site.folder);
    }

    let mut builder = SiteListBuilder::default();
    let mut files = root.files(builder.named_sitemaps(&job, &root.scope).await?);
    files.retain(|file| file.kind != FileKind::FullText);
    builder.read_files(&job, &root, files).await?;
    if let Some(indexed) = kept {
        builder.add_indexed(indexed);
    }
    let mut page = Page::of_text("http", job.url.clone());
    if builder.list.pages.is_empty() {
        page = own_links.await?;
        builder.add_links(&page, &root.scope);
    }
    Ok(builder.into_page(page, style))
}

/// Also returns whether the site answered. Its files may list pages though the root itself fails.
async fn read_root(job: &Job<'_>) -> (SiteRoot, bool) {
    let for_root = Job {
        deadline: job.deadline.shared_among(2),
        ..job.clone()
    };
    match files::get(&for_root, job.url.clone()).await {
        Ok(Some(page)) => (SiteRoot::new(&job.url, &page.url, &page.text), true),
        outcome => {
            let was_reached = outcome.is_ok() || outcome.is_err_and(|error| error.is_challenge());
            (SiteRoot::new(&job.url, &job.url, ""), was_reached)
        }
    }
}

/// An index that cannot be read adds nothing, and `research` builds it again.
async fn indexed_site(job: &Job<'_>, indexes: &SiteIndexes, root: &SiteRoot) -> Option<Snapshot> {
    let placement = Placement::choose(job.call, job.login_id().as_deref());
    let folder = indexes
        .folder_of(job.call, &placement, &root_key(&job.url))
        .await
        .ok()?;
    let folder = folder.filter(|folder| SiteScope::of(folder).contains(&root.start_page));
    let index = indexes.find(
        job.call,
        &placement,
        folder.as_ref().unwrap_or(&root.scope.folder),
    )?;
    index.snapshot().await.ok()?
}

fn cut_error() -> Error {
    Error::SiteFile(SiteFileFault::Cut)
}

impl SiteListBuilder {
    /// Records a failure. Only the end of the whole call is an error.
    fn record<T>(&mut self, url: &Url, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(error @ (Error::Aborted | Error::Closed)) => Err(error),
            Err(error) => {
                self.failures.push((url.clone(), error));
                Ok(None)
            }
        }
    }

    async fn named_sitemaps(&mut self, job: &Job<'_>, scope: &SiteScope) -> Result<Vec<Url>> {
        let url = scope.robots_url();
        let Some(file) = self
            .record(&url, files::get(job, url.clone()).await)?
            .flatten()
        else {
            return Ok(Vec::new());
        };
        self.failures
            .extend(file.is_cut.then(|| (url, cut_error())));
        let parse = move |_: &_| Ok(RobotsRules::parse(file.whole_lines()).sitemap_urls(&file.url));
        job.call.tasks.compute(Lane::SmallText, parse).await
    }

    async fn read_files(
        &mut self,
        job: &Job<'_>,
        root: &SiteRoot,
        files: Vec<FileRecord>,
    ) -> Result<()> {
        let scope = &root.scope;
        let mut seen: HashSet<_> = files.iter().map(|file| file.url.clone()).collect();
        let mut files_left = MAX_SITEMAPS
            + files
                .iter()
                .filter(|file| file.kind != FileKind::Sitemap)
                .count();
        let mut queue = VecDeque::from(files);
        while !queue.is_empty() && files_left > 0 && !self.list.is_cut && !job.deadline.has_passed()
        {
            let batch: Vec<_> = queue
                .drain(..queue.len().min(FILES_AT_ONCE).min(files_left))
                .collect();
            files_left -= batch.len();
            let reads = batch
                .iter()
                .map(|file| listing::read(job, file, root.docsify.as_ref()));
            for (file, outcome) in batch.iter().zip(join_all(reads).await) {
                let SiteListing {
                    pages,
                    sitemaps,
                    is_cut,
                } = self.record(&file.url, outcome)?.unwrap_or_default();
                self.failures
                    .extend(is_cut.then(|| (file.url.clone(), cut_error())));
                for mut page in pages.into_iter().filter(|page| scope.contains(&page.url)) {
                    if file.kind != FileKind::LlmsTxt {
                        page.title = bracket_text(&page.title);
                    }
                    self.list.add(page);
                }
                for url in sitemaps.into_iter().filter(|url| seen.insert(url.clone())) {
                    let place = if scope.is_likely_listed_in(&url) {
                        0
                    } else {
                        queue.len()
                    };
                    queue.insert(place, FileRecord::new(url, FileKind::Sitemap, true));
                }
            }
        }
        let count = queue.len();
        self.ran_out_of_time = count > 0 && job.deadline.has_passed();
        self.notes
            .extend((count > 0).then(|| SiteNote::SitemapsUnread { count }.into()));
        Ok(())
    }

    fn add_indexed(&mut self, indexed: Snapshot) {
        let mut pages: Vec<_> = indexed.pages.into_values().collect();
        pages.retain(|page| {
            !matches!(page.state, PageState::Absent | PageState::LeftOut(_))
                || page.state == PageState::LeftOut(Exclusion::Robots)
        });
        pages.sort_by(|one, other| one.url.cmp(&other.url));
        let count = pages
            .iter()
            .filter(|page| page.state == PageState::Unread)
            .count();
        self.notes
            .extend((count > 0).then(|| SiteNote::CrawlUnfinished { count }.into()));
        for page in pages {
            self.list.add(ListedPage {
                title: bracket_text(&page.title.unwrap_or_default()),
                ..ListedPage::untitled(page.url)
            });
        }
    }

    fn add_links(&mut self, page: &Page, requested: &SiteScope) {
        let redirected = SiteScope::of(&page.url);
        let links = page.links.iter().filter_map(|link| {
            Some(ListedPage {
                title: link.text.clone(),
                ..ListedPage::untitled(page.url.join(&link.address).ok()?)
            })
        });
        let under =
            links.filter(|link| requested.contains(&link.url) || redirected.contains(&link.url));
        under.for_each(|link| self.list.add(link));
        self.notes.push(SiteNote::FromLinks.into());
    }

    fn into_page(mut self, page: Page, style: LinkStyle) -> Page {
        if self.list.is_cut {
            let count = MAX_PAGES;
            self.notes.push(SiteNote::Cut { count }.into());
        }
        let count = self.failures.len();
        for (url, error) in self.failures.iter().take(MAX_FAILURES_NAMED) {
            self.notes.push(
                SiteNote::FileFailed {
                    url: url.to_string(),
                    count,
                    cause: Box::new(error.clone()),
                }
                .into(),
            );
        }
        let links = LinkResolver::new(
            None,
            Linking {
                style,
                page: Some(&page.url),
            },
            usize::MAX / 8,
        );
        let mut markdown = String::new();
        for ListedPage {
            url,
            title,
            summary,
            ..
        } in &self.list.pages
        {
            let address = links
                .address(url.as_str())
                .unwrap_or_else(|| url.to_string());
            let colon = if summary.is_empty() { "" } else { ": " };
            let _ = writeln!(markdown, "- [{title}]({address}){colon}{summary}");
        }
        Page {
            text: IndexedText::flat(markdown),
            links: Vec::new(),
            has_relative_links: links.document().has_relative_links,
            is_partial: page.is_partial || count > 0 || self.ran_out_of_time,
            notes: [self.notes, page.notes].concat(),
            ..page
        }
    }
}
