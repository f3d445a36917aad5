//! `mode: 'site'`: the pages under a URL, from `llms.txt` and the sitemaps, or else from its links.

mod files;
mod formats;
mod scope;

use std::{
    collections::{HashSet, VecDeque},
    fmt::Write,
    time::Duration,
};

use futures_util::future::{join, join_all};
use tokio::time::Instant;
use url::Url;

use self::{
    formats::Sitemap,
    scope::{MAX_PAGES, PageList, Scope},
};
pub use self::{formats::links_in, scope::ListedPage};
use super::{page::Page, source::Job, text::Text};
use crate::{
    document::{LinkStyle, Linking, html::links::Links},
    error::{Error, Result},
    note::{Note, note},
    runtime::tasks::Lane,
};

const MAX_SITEMAPS: usize = 50;
const SITEMAPS_AT_ONCE: usize = 3;
const MAX_FAILURES_NAMED: usize = 5;
const TIME_LIMIT: Duration = Duration::from_secs(20);

#[derive(Default)]
struct Listing {
    list: PageList,
    notes: Vec<Note>,
    failures: Vec<(Url, Error)>,
}

/// `own_links` reads the page in mode `links`, and is awaited only if nothing else lists a page.
pub async fn list(
    job: &Job<'_>,
    style: LinkStyle,
    own_links: impl Future<Output = Result<Page>>,
) -> Result<Page> {
    let scope = Scope::of(&job.url);
    let mut job = job.clone();
    // The links must still have time.
    let time = (job.time_left(u64::MAX) / 3 * 2).min(TIME_LIMIT);
    job.deadline = Some(Instant::now() + time);

    let mut listing = Listing::default();
    let (described, roots) = join(from_llms_txt(&job, &scope), roots(&job, &scope)).await;
    for page in described {
        listing.list.add(page);
    }
    listing.read_sitemaps(&job, &scope, roots).await?;
    let mut page = Page::of_text("http", job.url.clone());
    if listing.list.pages.is_empty() {
        page = own_links.await?;
        listing.take_links(&page, &scope);
    }
    Ok(listing.into_page(page, style))
}

async fn from_llms_txt(job: &Job<'_>, scope: &Scope) -> Vec<ListedPage> {
    let files = join_all(
        scope
            .places_of("llms.txt")
            .into_iter()
            .map(|url| files::get(job, url)),
    )
    .await;
    let files = files.into_iter().flatten().flatten();
    let texts = files.filter(|file| !file.text.trim_start().starts_with('<'));
    let pages = texts.flat_map(|file| links_in(&file.text, &file.url));
    pages.filter(|page| scope.holds(&page.url)).collect()
}

/// A sitemap's address, and whether the site named it. One that we only guess at may be absent.
type Lead = (Url, bool);

async fn roots(job: &Job<'_>, scope: &Scope) -> Vec<Lead> {
    let mut named = Vec::new();
    if let Ok(url) = scope.folder.join("/robots.txt")
        && let Ok(Some(robots)) = files::get(job, url).await
    {
        named = formats::sitemaps_in(&robots.text, &robots.url);
    }
    if !named.is_empty() {
        return named.into_iter().map(|url| (url, true)).collect();
    }
    scope
        .places_of("sitemap.xml")
        .into_iter()
        .map(|url| (url, false))
        .collect()
}

async fn read_sitemap(job: &Job<'_>, url: Url) -> Result<Option<Sitemap>> {
    let Some(file) = files::get(job, url).await? else {
        return Ok(None);
    };
    let parse = move |_: &_| Ok(formats::sitemap(&file.text, &file.url));
    job.call.tasks.compute(Lane::SmallText, parse).await
}

impl Listing {
    async fn read_sitemaps(
        &mut self,
        job: &Job<'_>,
        scope: &Scope,
        roots: Vec<Lead>,
    ) -> Result<()> {
        let mut seen: HashSet<_> = roots.iter().map(|(url, _)| url.clone()).collect();
        let mut waiting = VecDeque::from(roots);
        let mut read = 0;
        while !waiting.is_empty()
            && read < MAX_SITEMAPS
            && !self.list.is_cut
            && !job.time_left(u64::MAX).is_zero()
        {
            let count = waiting.len().min(SITEMAPS_AT_ONCE).min(MAX_SITEMAPS - read);
            let batch: Vec<_> = waiting.drain(..count).collect();
            read += count;
            let outcomes =
                join_all(batch.iter().map(|(url, _)| read_sitemap(job, url.clone()))).await;
            for ((url, is_named), outcome) in batch.into_iter().zip(outcomes) {
                match outcome {
                    Ok(Some(Sitemap::Pages(urls))) => {
                        let under = urls.into_iter().filter(|url| scope.holds(url));
                        under.for_each(|url| self.list.add(ListedPage::untitled(url)));
                    }
                    Ok(Some(Sitemap::Index(urls))) => {
                        for url in urls.into_iter().filter(|url| seen.insert(url.clone())) {
                            // One that lies in the folder is likelier to list its pages.
                            if scope.folder.path() != "/" && scope.holds(&url) {
                                waiting.push_front((url, true));
                            } else {
                                waiting.push_back((url, true));
                            }
                        }
                    }
                    Err(error @ (Error::Aborted | Error::Closed)) => return Err(error),
                    Ok(None) if is_named => {
                        self.failures.push((
                            url,
                            Error::UnsupportedContent("It is missing, or no sitemap.".into()),
                        ));
                    }
                    Err(error) => self.failures.push((url, error)),
                    Ok(None) => {}
                }
            }
        }
        let count = waiting.len();
        self.notes.extend((count > 0).then(|| {
            note!("sitemapsUnread", "The list is cut: sitemaps left unread at the limit of their number or of time: {count}. Give a narrower URL, or search.", count)
        }));
        Ok(())
    }

    fn take_links(&mut self, page: &Page, asked: &Scope) {
        let arrived = Scope::of(&page.url);
        let links = links_in(page.text.as_str(), &page.url).into_iter();
        let under = links.filter(|link| asked.holds(&link.url) || arrived.holds(&link.url));
        under.for_each(|link| self.list.add(link));
        self.notes.push(note!(
            "siteFromLinks",
            "No llms.txt or sitemap lists pages under this URL, so these are only the ones that it links to."
        ));
    }

    fn into_page(mut self, page: Page, style: LinkStyle) -> Page {
        if self.list.is_cut {
            let count = MAX_PAGES;
            self.notes.push(note!(
                "siteCut",
                "The list is cut at {count} pages. Give a narrower URL.",
                count
            ));
        }
        let count = self.failures.len();
        for (url, error) in self.failures.iter().take(MAX_FAILURES_NAMED) {
            let note = note!(
                "sitemapFailed",
                "The pages of the sitemap {url} are missing (sitemaps that failed: {count}).",
                url,
                count
            );
            self.notes.push(note.because(error));
        }
        let links = Links::new(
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
        Page {
            text: Text::flat(markdown),
            has_relative_links: links.document().has_relative_links,
            is_partial: page.is_partial || count > 0,
            notes: [self.notes, page.notes].concat(),
            ..page
        }
    }
}
