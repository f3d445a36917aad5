//! Recent downloads and their conversions, so that reading on or changing mode costs no second download.
//! Identical requests in flight share one.

use std::{sync::Arc, time::Duration};

use url::Url;

use super::{
    SourceChoice,
    page::Page,
    source::{Download, Job},
};
use crate::{document::Mode, error::Result};

/// For each of the two stores.
const CAPACITY_BYTES: u64 = 32 << 20;
const ENTRY_OVERHEAD: usize = 1024;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wanted {
    pub url: Url,
    pub source: SourceChoice,
    pub wait_for: Option<String>,
}

pub struct Cache {
    /// By URL, source and selector.
    downloads: moka::future::Cache<(Url, &'static str, Option<String>), Arc<Download>>,
    pages: moka::future::Cache<(Wanted, Mode), Arc<Page>>,
}

impl Cache {
    pub fn new(lifetime: Duration) -> Self {
        Self {
            downloads: store(lifetime, |download: &Download| {
                download.bytes.capacity() + 2 * download.url.as_str().len()
            }),
            pages: store(lifetime, |page: &Page| page.text.bytes_held() + 2 * page.url.as_str().len()),
        }
    }

    pub async fn download(
        &self,
        source: &'static str,
        job: &Job<'_>,
        get: impl Future<Output = Result<Download>>,
    ) -> Result<Arc<Download>> {
        let key = (job.url.clone(), source, job.wait_for.map(str::to_owned));
        self.downloads.try_get_with(key, async { get.await.map(Arc::new) }).await.map_err(Arc::unwrap_or_clone)
    }

    pub async fn page(
        &self,
        wanted: &Wanted,
        mode: Mode,
        load: impl Future<Output = Result<Page>>,
    ) -> Result<Arc<Page>> {
        self.pages
            .try_get_with((wanted.clone(), mode), async { load.await.map(Arc::new) })
            .await
            .map_err(Arc::unwrap_or_clone)
    }

    pub async fn forget(&self, wanted: &Wanted, sources: impl Iterator<Item = &'static str>) {
        for source in sources {
            self.downloads.invalidate(&(wanted.url.clone(), source, wanted.wait_for.clone())).await;
        }
        for mode in [Mode::Main, Mode::Full, Mode::Raw] {
            self.pages.invalidate(&(wanted.clone(), mode)).await;
        }
    }
}

fn store<K, V>(lifetime: Duration, bytes: fn(&V) -> usize) -> moka::future::Cache<K, Arc<V>>
where
    K: Eq + std::hash::Hash + Send + Sync + 'static,
    V: Send + Sync + 'static,
{
    moka::future::Cache::builder()
        .max_capacity(CAPACITY_BYTES)
        .weigher(move |_, value: &Arc<V>| u32::try_from(bytes(value) + ENTRY_OVERHEAD).unwrap_or(u32::MAX))
        // The default policy may turn a new entry away, and the newest page is the one being read.
        .eviction_policy(moka::policy::EvictionPolicy::lru())
        .time_to_live(lifetime)
        .build()
}
