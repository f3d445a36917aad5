//! Recent downloads and their conversions, so that reading on or changing mode costs no second
//! download. Identical requests in flight share one. Only good results answer a new reading.

use std::{sync::Arc, time::Duration};

use tracing::debug;
use url::Url;

use super::{download::Download, page::Page, request::Wanted, source::Job};
use crate::{
    document::Form,
    error::{Error, Result},
};

/// For each of the two stores.
const CAPACITY_BYTES: u64 = 32 << 20;
const ENTRY_OVERHEAD: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    NewReading,
    /// The windows of one reading come from one copy, even if that is partial.
    ReadingOn,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct DownloadKey {
    url: Url,
    source: &'static str,
    wait_for: Option<String>,
    login: Option<String>,
}

/// What reaches those who wait for a load, and is not stored.
enum Passing<T> {
    Value(Arc<T>),
    Failure(Error),
}

type Store<K, V> = moka::future::Cache<K, Arc<V>>;

pub struct Cache {
    downloads: Store<DownloadKey, Download>,
    pages: Store<(Wanted, Form, Purpose), Page>,
}

impl Cache {
    pub fn new(lifetime: Duration) -> Self {
        Self {
            downloads: store(lifetime, |download: &Download| {
                download.bytes.capacity() + 2 * download.url.as_str().len()
            }),
            pages: store(lifetime, Page::bytes_held),
        }
    }

    pub async fn download(
        &self,
        source: &'static str,
        job: &Job<'_>,
        get: impl Future<Output = Result<Download>>,
    ) -> Result<Arc<Download>> {
        let login = job
            .sign_in
            .as_ref()
            .map(|sign_in| sign_in.login_id().to_owned());
        let key = DownloadKey {
            url: job.url.clone(),
            source,
            wait_for: job.wait_for.map(str::to_owned),
            login,
        };
        get_or_load("download", &self.downloads, key, get, Download::is_good).await
    }

    pub async fn page(
        &self,
        wanted: &Wanted,
        form: Form,
        purpose: Purpose,
        load: impl Future<Output = Result<Page>>,
    ) -> Result<Arc<Page>> {
        let partial_key = (wanted.clone(), form, Purpose::ReadingOn);
        if purpose == Purpose::ReadingOn
            && let Some(partial) = self.pages.get(&partial_key).await
        {
            debug!(what = "partial page", "cache hit");
            return Ok(partial);
        }
        let is_good = |page: &Page| !page.is_partial && !page.is_stand_in();
        let page = get_or_load(
            "page",
            &self.pages,
            (wanted.clone(), form, Purpose::NewReading),
            load,
            is_good,
        )
        .await?;
        if page.is_partial && !page.is_stand_in() {
            self.pages.insert(partial_key, page.clone()).await;
        } else {
            self.pages.invalidate(&partial_key).await;
        }
        Ok(page)
    }

    pub async fn forget_downloads(&self, wanted: &Wanted, sources: &[&'static str]) {
        let Wanted {
            url,
            wait_for,
            login,
            ..
        } = wanted;
        for &source in sources {
            let key = DownloadKey {
                url: url.clone(),
                source,
                wait_for: wait_for.clone(),
                login: login.clone(),
            };
            self.downloads.invalidate(&key).await;
        }
    }

    pub async fn forget_pages(&self, wanted: &Wanted) {
        for form in Form::all_conversions() {
            for purpose in [Purpose::NewReading, Purpose::ReadingOn] {
                self.pages
                    .invalidate(&(wanted.clone(), form, purpose))
                    .await;
            }
        }
    }
}

async fn get_or_load<K, V>(
    what: &'static str,
    store: &Store<K, V>,
    key: K,
    load: impl Future<Output = Result<V>>,
    is_good: fn(&V) -> bool,
) -> Result<Arc<V>>
where
    K: Eq + std::hash::Hash + Send + Sync + 'static,
    V: Send + Sync + 'static,
{
    let mut was_loaded = false;
    let judged = async {
        was_loaded = true;
        let value = Arc::new(load.await.map_err(Passing::Failure)?);
        if is_good(&value) {
            Ok(value)
        } else {
            Err(Passing::Value(value))
        }
    };
    let outcome = store.try_get_with(key, judged).await;
    if !was_loaded {
        debug!(what, "cache hit");
    }
    outcome.or_else(|passing| match &*passing {
        Passing::Value(value) => Ok(value.clone()),
        Passing::Failure(error) => Err(error.clone()),
    })
}

fn store<K, V>(lifetime: Duration, bytes: fn(&V) -> usize) -> Store<K, V>
where
    K: Eq + std::hash::Hash + Send + Sync + 'static,
    V: Send + Sync + 'static,
{
    moka::future::Cache::builder()
        .max_capacity(CAPACITY_BYTES)
        .weigher(move |_, value: &Arc<V>| {
            u32::try_from(bytes(value) + ENTRY_OVERHEAD).unwrap_or(u32::MAX)
        })
        // The default policy may turn a new entry away, and the newest page is the one being read.
        .eviction_policy(moka::policy::EvictionPolicy::lru())
        .time_to_live(lifetime)
        .build()
}
