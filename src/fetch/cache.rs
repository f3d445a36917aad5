//! Recent downloads and their conversions, so that reading on or changing mode costs no second
//! download. Identical requests in flight share one. Only good results answer a new reading.

use std::{sync::Arc, time::Duration};

use tokio::time::Instant;
use tracing::debug;
use url::Url;

use super::{
    download::{Download, is_final},
    page::Page,
    request::Wanted,
    source::Job,
};
use crate::{
    document::Form,
    error::{Error, Result},
};

/// For each of the two stores.
const CAPACITY_BYTES: u64 = 32 << 20;
const ENTRY_OVERHEAD: usize = 1024;
/// Calls whose time ends this close together take one outcome, however poor.
const SAME_TIME: Duration = Duration::from_millis(250);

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
struct Passing<T> {
    outcome: Result<Arc<T>>,
    /// When the time of the call that made the load was to end.
    time_end: Instant,
}

trait Loaded: Send + Sync + 'static {
    /// For the log.
    const NAME: &str;

    fn is_good(&self) -> bool;

    fn is_partial(&self) -> bool;
}

impl Loaded for Download {
    const NAME: &str = "download";

    fn is_good(&self) -> bool {
        is_final(self.status) && !self.is_partial && self.hints.challenger.is_none()
    }

    fn is_partial(&self) -> bool {
        self.is_partial
    }
}

impl Loaded for Page {
    const NAME: &str = "page";

    fn is_good(&self) -> bool {
        !self.is_partial && !self.is_stand_in()
    }

    /// A page stays a shell if the browser had no time for it.
    fn is_partial(&self) -> bool {
        self.is_partial || self.is_shell()
    }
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

    pub async fn download<'a, Load: Future<Output = Result<Download>>>(
        &self,
        source: &'static str,
        job: &Job<'a>,
        load: impl Fn(Job<'a>) -> Load,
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
        get_or_load(&self.downloads, key, job, load).await
    }

    pub async fn page<'a, Load: Future<Output = Result<Page>>>(
        &self,
        job: &Job<'a>,
        wanted: &Wanted,
        form: Form,
        purpose: Purpose,
        load: impl Fn(Job<'a>) -> Load,
    ) -> Result<Arc<Page>> {
        let partial_key = (wanted.clone(), form, Purpose::ReadingOn);
        if purpose == Purpose::ReadingOn
            && let Some(partial) = self.pages.get(&partial_key).await
        {
            debug!(what = "partial page", "cache hit");
            return Ok(partial);
        }
        let key = (wanted.clone(), form, Purpose::NewReading);
        let page = get_or_load(&self.pages, key, job, load).await?;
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

/// A call that joins another's load has its own time. If that load ends for want of time and this
/// call has more, it loads again.
async fn get_or_load<'a, K, V: Loaded, Load: Future<Output = Result<V>>>(
    store: &Store<K, V>,
    key: K,
    job: &Job<'a>,
    load: impl Fn(Job<'a>) -> Load,
) -> Result<Arc<V>>
where
    K: Clone + Eq + std::hash::Hash + Send + Sync + 'static,
{
    let entered = Instant::now();
    let time_end = entered + job.time_left(job.call.settings.fetch.timeout_ms);
    loop {
        let mut was_loaded = false;
        let judged = async {
            was_loaded = true;
            let mut job = job.clone();
            job.waited += entered.elapsed();
            match load(job).await.map(Arc::new) {
                Ok(value) if value.is_good() => Ok(value),
                outcome => Err(Passing { outcome, time_end }),
            }
        };
        let outcome = store.try_get_with(key.clone(), judged).await;
        if !was_loaded {
            debug!(what = V::NAME, "cache hit");
        }
        let passing = match outcome {
            Ok(value) => return Ok(value),
            Err(passing) => passing,
        };
        let may_lack_time = match &passing.outcome {
            Ok(value) => value.is_partial(),
            Err(error) => error.is_timeout() || matches!(error, Error::NoSource { .. }),
        };
        if !may_lack_time || time_end <= passing.time_end + SAME_TIME {
            return passing.outcome.clone();
        }
    }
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
