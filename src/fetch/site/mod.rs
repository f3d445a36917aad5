//! `mode: 'site'`: the pages under a URL, from `llms.txt` and the sitemaps, or else from its links.

mod files;
mod formats;
mod scope;

use std::{
    collections::{HashSet, VecDeque},
    fmt::Write,
};

use document::{LinkStyle, Linking, ListedLink, html::links::Links, view::IndexedText};
use futures_util::future::{join, join_all};
use url::Url;

use self::{
    files::File,
    formats::{Sitemap, links_in},
    scope::{ListedPage, MAX_PAGES, PageList, Scope},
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
struct Listing {
    list: PageList,
    notes: Vec<Note>,
    /// The files that could not be read whole.
    failures: Vec<(Url, Error)>,
    ran_out_of_time: bool,
}

/// `own_links` reads the page in mode `links`, and is awaited only if nothing else lists a page.
pub async fn list(
    job: &Job<'_>,
    style: LinkStyle,
    own_links: impl Future<Output = Result<Page>>,
) -> Result<Page> {
    let scope = Scope::of(&job.url);
    let mut job = job.clone();
    job.deadline = job.deadline_for_extras().before_fallback();

    let mut listing = Listing::default();
    let get_all = |places: Vec<Url>| {
        let job = &job;
        let get = move |url: Url| async move { (url.clone(), files::get(job, url).await) };
        join_all(places.into_iter().map(get))
    };
    let (described, rules) = join(
        get_all(scope.places_of("llms.txt")),
        get_all(scope.places_of("/robots.txt")),
    )
    .await;
    for file in listing.received(described)? {
        listing.take_llms_txt(&file, &scope);
    }
    let roots = roots(&listing.received(rules)?, &scope);
    listing.read_sitemaps(&job, &scope, roots).await?;
    let mut page = Page::of_text("http", job.url.clone());
    if listing.list.pages.is_empty() {
        page = own_links.await?;
        listing.take_links(&page, &scope);
    }
    Ok(listing.into_page(page, style))
}

/// A sitemap's address, and whether the site named it. One that we only guess at may be absent.
type Lead = (Url, bool);

fn roots(robots: &[File], scope: &Scope) -> Vec<Lead> {
    let named_in = |file: &File| formats::sitemaps_in(file.whole_lines(), &file.url);
    let named: Vec<_> = robots.iter().flat_map(named_in).collect();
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
    let parse = move |_: &_| match formats::sitemap(&file) {
        None if file.is_cut => Err(broke_off()),
        sitemap => Ok(sitemap),
    };
    job.call.tasks.compute(Lane::SmallText, parse).await
}

fn broke_off() -> Error {
    Error::SiteFile(SiteFileFault::Cut)
}

impl Listing {
    /// The files that the site has. One that failed or broke off is recorded.
    fn received(&mut self, outcomes: Vec<(Url, Result<Option<File>>)>) -> Result<Vec<File>> {
        let mut files = Vec::new();
        for (url, outcome) in outcomes {
            match outcome {
                Ok(Some(file)) => {
                    self.failures
                        .extend(file.is_cut.then(|| (url, broke_off())));
                    files.push(file);
                }
                Ok(None) => {}
                Err(error @ (Error::Aborted | Error::Closed)) => return Err(error),
                Err(error) => self.failures.push((url, error)),
            }
        }
        Ok(files)
    }

    fn take_llms_txt(&mut self, file: &File, scope: &Scope) {
        // Many sites give a web page for any path.
        if !file.text.trim_start().starts_with('<') {
            let links = links_in(&file.text, &file.url).into_iter();
            let under = links.filter(|page| scope.holds(&page.url));
            under.for_each(|page| self.list.add(page));
        }
    }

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
            && !job.deadline.has_passed()
        {
            let count = waiting.len().min(SITEMAPS_AT_ONCE).min(MAX_SITEMAPS - read);
            let batch: Vec<_> = waiting.drain(..count).collect();
            read += count;
            let outcomes =
                join_all(batch.iter().map(|(url, _)| read_sitemap(job, url.clone()))).await;
            for ((url, is_named), outcome) in batch.into_iter().zip(outcomes) {
                if let Ok(Some(Sitemap { is_cut: true, .. })) = outcome {
                    self.failures.push((url.clone(), broke_off()));
                }
                match outcome {
                    Ok(Some(sitemap)) if !sitemap.is_index => {
                        let under = sitemap.addresses.into_iter().filter(|url| scope.holds(url));
                        under.for_each(|url| self.list.add(ListedPage::untitled(url)));
                    }
                    Ok(Some(index)) => {
                        for url in index
                            .addresses
                            .into_iter()
                            .filter(|url| seen.insert(url.clone()))
                        {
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
                        self.failures
                            .push((url, Error::SiteFile(SiteFileFault::NoSitemap)));
                    }
                    Err(error) => self.failures.push((url, error)),
                    Ok(None) => {}
                }
            }
        }
        let count = waiting.len();
        self.ran_out_of_time = count > 0 && job.deadline.has_passed();
        self.notes
            .extend((count > 0).then(|| SiteNote::SitemapsUnread { count }.into()));
        Ok(())
    }

    fn take_links(&mut self, page: &Page, asked: &Scope) {
        let arrived = Scope::of(&page.url);
        let links = page.links.iter().filter_map(|link| {
            Some(ListedPage {
                title: link.text.clone(),
                ..ListedPage::untitled(page.url.join(&link.address).ok()?)
            })
        });
        let under = links.filter(|link| asked.holds(&link.url) || arrived.holds(&link.url));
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
