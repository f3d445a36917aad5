//! Recent downloads and their conversions, so that reading on or changing mode costs no second download.
//! Identical requests in flight share one.

use std::{sync::Arc, time::Duration};

use url::Url;

use super::{Download, Page};
use crate::{document::Mode, error::Result};

/// For each of the two stores.
const CAPACITY_BYTES: u64 = 32 << 20;
const ENTRY_OVERHEAD: usize = 1024;

pub struct Cache {
    downloads: moka::future::Cache<Url, Arc<Download>>,
    pages: moka::future::Cache<(Url, Mode), Arc<Page>>,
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

    pub(super) async fn download(
        &self,
        url: &Url,
        get: impl Future<Output = Result<Download>>,
    ) -> Result<Arc<Download>> {
        self.downloads.try_get_with_by_ref(url, async { get.await.map(Arc::new) }).await.map_err(Arc::unwrap_or_clone)
    }

    pub(super) async fn page(
        &self,
        url: &Url,
        mode: Mode,
        load: impl Future<Output = Result<Page>>,
    ) -> Result<Arc<Page>> {
        self.pages
            .try_get_with((url.clone(), mode), async { load.await.map(Arc::new) })
            .await
            .map_err(Arc::unwrap_or_clone)
    }

    pub(super) async fn forget(&self, url: &Url) {
        self.downloads.invalidate(url).await;
        for mode in [Mode::Main, Mode::Full, Mode::Raw] {
            self.pages.invalidate(&(url.clone(), mode)).await;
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
