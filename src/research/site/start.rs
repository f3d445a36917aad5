//! Begins a crawl: reads `robots.txt` and the root, and learns from them what the site is.

use std::{collections::BTreeMap, time::Duration};

use url::Url;

use super::{
    politeness::{self, HostRules},
    task::SiteTask,
};
use crate::{
    error::{Error, Result},
    fetch::{
        Crawled, CrawledPage, Crawler, PageRequest,
        site::{SiteRoot, SiteScope, page_key, root_key},
    },
    net::crawl_limit::CrawlLimiter,
    site_index::{
        self, FileKind, FileRecord, Millis, PageState, RobotsRecord, RootRecord, SiteRecord,
        Snapshot,
    },
};

/// RFC 9309 lets a crawler keep `robots.txt` for a day.
const ROBOTS_LIFETIME_MS: Millis = 24 * 3_600_000;
/// The first page waits no longer than this after `robots.txt`. With a crawl delay that is as long as
/// a call, no page would ever be read.
const MAX_FIRST_DELAY: Duration = Duration::from_secs(5);
/// A longer wait than this is the site's wish, and not our own rate.
const LONG_WAIT: Duration = Duration::from_secs(1);

pub struct CrawlStart {
    /// The record of the site as if it were new. [`CrawlStart::merged`] adds what is kept.
    pub site: SiteRecord,
    /// The URL of the root after its redirects, and its download. With no download, it is left to
    /// the crawl.
    pub root: (Url, Option<Crawled>),
    /// The error of the call, if no other page of the site is found.
    pub root_error: Option<Error>,
}

/// Whether the root and `robots.txt` must be read before the index is used.
pub fn is_due(task: &SiteTask, kept: Option<&Snapshot>, has_work: bool) -> bool {
    let Some(Snapshot { site, .. }) = kept else {
        return true;
    };
    let root = site.roots.get(&root_key(&task.root));
    root.is_none_or(|root| task.freshness(site).is_stale(root.checked_at))
        || site.allowed_hosts != task.allowed_hosts()
        || has_work && site.robots.checked_at + ROBOTS_LIFETIME_MS < task.started
}

pub async fn read(
    task: &SiteTask<'_>,
    crawler: &Crawler<'_>,
    kept: Option<&Snapshot>,
) -> Result<CrawlStart> {
    let _paused = kept.map(|kept| politeness::limiter_of(task, &kept.site));
    let (mut robots, mut rules) = read_robots(task, crawler, &task.root).await?;
    let known_page = kept
        .and_then(|kept| kept.site.roots.get(&root_key(&task.root)))
        .map(|root| &root.page);
    let known_record = kept
        .zip(known_page)
        .and_then(|(kept, page)| kept.pages.get(&page_key(page)));
    let request = PageRequest {
        url: task.root.clone(),
        known_copy: known_record
            .filter(|record| record.state == PageState::Indexed)
            .map(|record| (record.url.clone(), record.validators.clone())),
        is_root: true,
        may_use_browser: true,
    };
    let download = if rules.robots.allow(&task.root) {
        task.count_download();
        let answer = politeness::send(&rules.limiter, task.deadline, || {
            crawler.page(&request, task.deadline)
        });
        Some(
            answer
                .await
                .ok_or_else(|| no_time_error(task, &rules.limiter))??,
        )
    } else {
        None
    };
    let page = match &download {
        Some(Crawled::Page(page)) => Some(&**page),
        _ => None,
    };
    let root_error = match page.map(|crawled| &crawled.page) {
        Some(page) if page.status >= 400 && page.obstacle.is_none() => {
            Some(Error::BadStatus(page.status))
        }
        None if download.is_none() => Some(Error::Disallowed),
        _ => None,
    };
    let root_url = match page {
        Some(read) if read.page.obstacle != Some(document::Obstacle::LoginWall) => {
            read.page.url.clone()
        }
        _ => known_page.unwrap_or(&task.root).clone(),
    };

    // A root that is unchanged or fails says nothing new about the site.
    let unchanged = kept
        .map(|kept| &kept.site)
        .filter(|_| page.is_none() || root_error.is_some());
    let new_root = site_root(&task.root, &root_url, page);
    let folder = unchanged
        .map_or(&new_root.scope.folder, |site| &site.folder)
        .clone();
    if folder.origin() != task.root.origin() {
        (robots, rules) = read_robots(task, crawler, &folder).await?;
    }
    let named_sitemaps = rules
        .robots
        .sitemap_urls(&SiteScope::of(&folder).robots_url());
    let root = RootRecord {
        page: root_url.clone(),
        checked_at: site_index::now(),
    };
    let site = SiteRecord {
        files: match unchanged {
            Some(_) => named_sitemaps
                .into_iter()
                .map(|url| FileRecord::new(url, FileKind::Sitemap, true))
                .collect(),
            None => new_root.files(named_sitemaps),
        },
        roots: BTreeMap::from([(root_key(&task.root), root)]),
        start_page: unchanged.map_or(new_root.start_page, |site| site.start_page.clone()),
        docsify: unchanged.map_or(new_root.docsify, |site| site.docsify.clone()),
        needs_browser: page.is_some_and(|page| page.was_refused),
        allowed_hosts: task.allowed_hosts(),
        is_cut: false,
        paused_until: 0,
        stale_before: if task.is_fresh { task.started } else { 0 },
        crawled_at: task.started,
        folder,
        robots,
    };
    Ok(CrawlStart {
        site,
        root: (root_url, download),
        root_error,
    })
}

fn site_root(asked: &Url, url: &Url, crawled: Option<&CrawledPage>) -> SiteRoot {
    let Some(crawled) = crawled else {
        return SiteRoot::new(asked, url, "");
    };
    let mut root = SiteRoot::new(asked, url, &String::from_utf8_lossy(crawled.source().bytes));
    let outgoing = &crawled.page.outgoing;
    let base = outgoing.base.as_ref().unwrap_or(url);
    let links: Vec<_> = outgoing
        .links
        .iter()
        .filter_map(|link| base.join(&link.reference).ok())
        .collect();
    if !crawled.page.is_stand_in() {
        root.widen_if_page(&links);
    }
    root
}

async fn read_robots(
    task: &SiteTask<'_>,
    crawler: &Crawler<'_>,
    host: &Url,
) -> Result<(RobotsRecord, HostRules)> {
    let limiter = task.call.network.crawl_limiters.get(host);
    let sent = politeness::send(&limiter, task.deadline, || {
        crawler.robots(host, task.deadline)
    });
    let text = sent.await.ok_or_else(|| no_time_error(task, &limiter))??;
    let rules = HostRules::new(task, host, text.clone()).await?;
    limiter.pause(rules.robots.crawl_delay().min(MAX_FIRST_DELAY));
    let checked_at = site_index::now();
    Ok((RobotsRecord { text, checked_at }, rules))
}

fn no_time_error(task: &SiteTask, limiter: &CrawlLimiter) -> Error {
    match limiter.wait() {
        wait if wait > LONG_WAIT => Error::SitePaused(wait),
        _ => task.overdue(),
    }
}

impl CrawlStart {
    /// Returns the site's record with what the index already knows.
    pub fn merged(&self, task: &SiteTask, kept: Option<SiteRecord>) -> SiteRecord {
        let mut site = self.site.clone();
        let Some(mut kept) = kept else {
            return site;
        };
        site.stale_before = site.stale_before.max(kept.stale_before);
        site.paused_until = kept.paused_until;
        let freshness = task.freshness(&site);
        // A stale sitemap comes back if `robots.txt` or a sitemap index still names it.
        kept.files.retain(|file| {
            !file.is_named || !freshness.is_stale(file.checked_at) || file.checked_at == 0
        });
        site.is_cut = kept.is_cut && !kept.files.iter().any(|file| file.is_due(freshness));
        site.files
            .retain(|file| !kept.files.iter().any(|known| known.url == file.url));
        site.files.splice(..0, kept.files);
        kept.roots
            .retain(|_, root| !freshness.is_stale(root.checked_at));
        kept.roots.append(&mut site.roots);
        site.roots = kept.roots;
        site
    }
}
