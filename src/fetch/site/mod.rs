//! Lists the pages under a URL, for `mode: 'site'`.
//!
//! [`list`] downloads the site's `llms.txt` and `robots.txt` with `files`, and then the sitemaps
//! that `robots.txt` names or that lie at the usual paths. `llms_txt`, `robots` and `sitemap` parse
//! one format each, and do no I/O. Every address inside the [`SiteScope`] joins one [`PageList`].
//! If that stays empty, the links of the page itself are listed.
//!
//! A [`SiteListBuilder`] gathers the pages and the failures, and writes them as a [`Page`]. A file
//! that fails or breaks off costs only its own pages, and a note names it.

mod files;
mod llms_txt;
mod page_list;
mod robots;
mod scope;
mod sitemap;
mod xml;

use std::{
    collections::{HashSet, VecDeque},
    fmt::Write,
};

use document::{LinkResolver, LinkStyle, Linking, ListedLink, view::IndexedText};
use futures_util::future::{join, join_all};
use url::Url;

use self::{
    files::SiteFile,
    page_list::{ListedPage, MAX_PAGES, PageList},
    scope::SiteScope,
    sitemap::Sitemap,
};
use super::page::Page;
use crate::{
    error::{Error, Result, SiteFileFault},
    fetch::job::Job,
    note::{Note, SiteNote},
    runtime::lanes::Lane,
};

const MAX_SITEMAPS: usize = 50;
const SITEMAPS_AT_ONCE: usize = 3;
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
/// only if no file lists a page.
pub async fn list(
    job: &Job<'_>,
    style: LinkStyle,
    own_links: impl Future<Output = Result<Page>>,
) -> Result<Page> {
    let scope = SiteScope::of(&job.url);
    let mut job = job.clone();
    job.deadline = job.deadline_for_extras().before_fallback();

    let mut builder = SiteListBuilder::default();
    let get_all = |urls: Vec<Url>| {
        let job = &job;
        let get = move |url: Url| async move { (url.clone(), files::get(job, url).await) };
        join_all(urls.into_iter().map(get))
    };
    let (llms_files, robots_files) = join(
        get_all(scope.candidate_urls("llms.txt")),
        get_all(scope.candidate_urls("/robots.txt")),
    )
    .await;
    for file in builder.record_downloads(llms_files)? {
        builder.add_llms_txt(&job, file, &scope).await?;
    }
    let roots = root_sitemaps(&builder.record_downloads(robots_files)?, &scope);
    builder.read_sitemaps(&job, &scope, roots).await?;
    let mut page = Page::of_text("http", job.url.clone());
    if builder.list.pages.is_empty() {
        page = own_links.await?;
        builder.add_links(&page, &scope);
    }
    Ok(builder.into_page(page, style))
}

/// A sitemap that is yet to be read.
struct SitemapCandidate {
    url: Url,
    /// Whether the site named this URL. If we only guessed it, its absence is no failure.
    is_named: bool,
}

impl SitemapCandidate {
    fn named(url: Url) -> Self {
        Self {
            url,
            is_named: true,
        }
    }

    fn guessed(url: Url) -> Self {
        Self {
            url,
            is_named: false,
        }
    }
}

/// Returns the sitemaps that `robots.txt` names, or else the usual URLs of one.
fn root_sitemaps(robots_files: &[SiteFile], scope: &SiteScope) -> Vec<SitemapCandidate> {
    let named_in = |file: &SiteFile| robots::sitemap_urls(file.whole_lines(), &file.url);
    let named: Vec<_> = robots_files.iter().flat_map(named_in).collect();
    if !named.is_empty() {
        return named.into_iter().map(SitemapCandidate::named).collect();
    }
    let usual = scope.candidate_urls("sitemap.xml");
    usual.into_iter().map(SitemapCandidate::guessed).collect()
}

async fn read_sitemap(job: &Job<'_>, url: Url) -> Result<Option<Sitemap>> {
    let Some(file) = files::get(job, url).await? else {
        return Ok(None);
    };
    let parse = move |_: &_| match sitemap::parse(&file) {
        None if file.is_cut => Err(cut_error()),
        sitemap => Ok(sitemap),
    };
    job.call.tasks.compute(Lane::SmallText, parse).await
}

fn cut_error() -> Error {
    Error::SiteFile(SiteFileFault::Cut)
}

impl SiteListBuilder {
    /// Returns the files that arrived, and records each one that failed or broke off.
    fn record_downloads(
        &mut self,
        outcomes: Vec<(Url, Result<Option<SiteFile>>)>,
    ) -> Result<Vec<SiteFile>> {
        let mut files = Vec::new();
        for (url, outcome) in outcomes {
            match outcome {
                Ok(Some(file)) => {
                    self.failures
                        .extend(file.is_cut.then(|| (url, cut_error())));
                    files.push(file);
                }
                Ok(None) => {}
                Err(error @ (Error::Aborted | Error::Closed)) => return Err(error),
                Err(error) => self.failures.push((url, error)),
            }
        }
        Ok(files)
    }

    async fn add_llms_txt(
        &mut self,
        job: &Job<'_>,
        file: SiteFile,
        scope: &SiteScope,
    ) -> Result<()> {
        let parse = move |_: &_| Ok(llms_txt::parse(&file.text, &file.url));
        let pages = job.call.tasks.compute(Lane::SmallText, parse).await?;
        let under = pages.into_iter().filter(|page| scope.contains(&page.url));
        under.for_each(|page| self.list.add(page));
        Ok(())
    }

    async fn read_sitemaps(
        &mut self,
        job: &Job<'_>,
        scope: &SiteScope,
        roots: Vec<SitemapCandidate>,
    ) -> Result<()> {
        let mut seen: HashSet<_> = roots.iter().map(|root| root.url.clone()).collect();
        let mut queue = VecDeque::from(roots);
        let mut read = 0;
        while !queue.is_empty()
            && read < MAX_SITEMAPS
            && !self.list.is_cut
            && !job.deadline.has_passed()
        {
            let count = queue.len().min(SITEMAPS_AT_ONCE).min(MAX_SITEMAPS - read);
            let batch: Vec<_> = queue.drain(..count).collect();
            read += count;
            let outcomes =
                join_all(batch.iter().map(|next| read_sitemap(job, next.url.clone()))).await;
            for (SitemapCandidate { url, is_named }, outcome) in batch.into_iter().zip(outcomes) {
                if let Ok(Some(Sitemap { is_cut: true, .. })) = outcome {
                    self.failures.push((url.clone(), cut_error()));
                }
                match outcome {
                    Ok(Some(sitemap)) if !sitemap.is_index => {
                        let under = sitemap
                            .addresses
                            .into_iter()
                            .filter(|url| scope.contains(url));
                        under.for_each(|url| self.list.add(ListedPage::untitled(url)));
                    }
                    Ok(Some(index)) => {
                        for url in index
                            .addresses
                            .into_iter()
                            .filter(|url| seen.insert(url.clone()))
                        {
                            // A sitemap inside the folder is likelier to list the folder's pages,
                            // so it is read first.
                            if scope.folder.path() != "/" && scope.contains(&url) {
                                queue.push_front(SitemapCandidate::named(url));
                            } else {
                                queue.push_back(SitemapCandidate::named(url));
                            }
                        }
                    }
                    Err(error @ (Error::Aborted | Error::Closed)) => return Err(error),
                    Ok(None) if is_named => {
                        self.failures
                            .push((url, Error::SiteFile(SiteFileFault::NoSitemap)));
                    }
                    Err(error) => self.failures.push((url, error)),
                    Ok(None) => {}
                }
            }
        }
        let count = queue.len();
        self.ran_out_of_time = count > 0 && job.deadline.has_passed();
        self.notes
            .extend((count > 0).then(|| SiteNote::SitemapsUnread { count }.into()));
        Ok(())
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
        } in &self.list.pages
        {
            let address = links
                .address(url.as_str())
                .unwrap_or_else(|| url.to_string());
            let colon = if summary.is_empty() { "" } else { ": " };
            let _ = writeln!(markdown, "- [{title}]({address}){colon}{summary}");
        }
        let listed = |page: ListedPage| ListedLink {
            address: page.url.into(),
            text: page.title,
        };
        Page {
            text: IndexedText::flat(markdown),
            links: self.list.pages.into_iter().map(listed).collect(),
            has_relative_links: links.document().has_relative_links,
            is_partial: page.is_partial || count > 0 || self.ran_out_of_time,
            notes: [self.notes, page.notes].concat(),
            ..page
        }
    }
}
