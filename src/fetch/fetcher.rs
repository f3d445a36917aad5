//! Loads pages through the cache, for all calls of one plugin instance.

use std::{sync::Arc, time::Duration};

use document::{Content, Conversion, LinkStyle, Obstacle};

use super::{
    cache::{Cache, OffsetLog, PageKey, ReadStart},
    fallback::{self, Loader},
    job::Job,
    page::Page,
    request::{PageKind, SourceChoice},
    sign_in, site,
    sources::{Source, Sources, github::Github},
};
use crate::{call::Call, config::FetchSettings, error::Result, site_index::SiteIndexes};

/// The sources, the cache, and the indexes of sites that are in memory. They are replaced together when the settings change.
pub struct Fetcher {
    pub(super) sources: Sources,
    pub(super) cache: Cache,
    pub(super) offsets: OffsetLog,
    pub site_indexes: SiteIndexes,
}

impl Fetcher {
    pub fn new(settings: &FetchSettings, offsets: OffsetLog) -> Self {
        Self {
            sources: Sources::default(),
            cache: Cache::new(Duration::from_millis(settings.cache_ttl_ms)),
            offsets,
            site_indexes: SiteIndexes::default(),
        }
    }

    /// The error says why the source cannot be used. This makes no request.
    pub fn available(&self, call: &Call, choice: SourceChoice) -> Result<()> {
        let source = self.sources.chosen(choice);
        source.map_or(Ok(()), |source| source.available(call))
    }

    pub(super) fn loader(&self) -> Loader<'_> {
        Loader {
            sources: &self.sources,
            cache: &self.cache,
        }
    }

    pub(super) async fn forget(&self, key: &PageKey) {
        self.forget_downloads(key).await;
        self.cache.forget_pages(key).await;
    }

    pub(super) async fn forget_downloads(&self, key: &PageKey) {
        let names = self.sources.all().map(Source::name);
        self.cache.forget_downloads(key, &names).await;
    }

    pub(super) async fn page(
        &self,
        job: Job<'_>,
        key: &PageKey,
        kind: PageKind,
        start: ReadStart,
    ) -> Result<Arc<Page>> {
        let load = |job| Box::pin(self.load(job, key, kind));
        self.cache.page(&job, key, kind, start, load).await
    }

    async fn load(&self, job: Job<'_>, key: &PageKey, kind: PageKind) -> Result<Page> {
        let loader = self.loader();
        let outcome = match kind {
            PageKind::Converted(conversion) => loader.page(&job, key.source, conversion).await,
            PageKind::SiteList(style) => {
                let links = Conversion::new(Content::Links, LinkStyle::Absolute);
                let own_links = Box::pin(loader.page(&job, key.source, links));
                site::list(&job, &self.site_indexes, style, own_links).await
            }
        };
        // A download that looked good may prove, once converted, to be a challenge or a stand-in.
        if !outcome.as_ref().is_ok_and(Page::is_complete) {
            self.forget_downloads(key).await;
        }
        let mut page = outcome?;
        if page.obstacle == Some(Obstacle::LoginWall) {
            page.notes.insert(0, fallback::login_wall_note(&page, &job));
        } else if page.source != Github.name() && job.sign_in.is_none() {
            // GitHub's API needs no sign-in.
            page.notes
                .extend(sign_in::absence_note(job.call, &job.url).await?);
        }
        Ok(page)
    }
}
