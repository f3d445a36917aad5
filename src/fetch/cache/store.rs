//! Keeps recent downloads and their conversions. Identical requests in flight share one load, and
//! only a complete result answers a new read.

use std::{sync::Arc, time::Duration};

use tokio::time::Instant;
use tracing::debug;

use super::key::{DownloadKey, PageKey};
use crate::{
    deadline::Deadline,
    error::{Error, Result},
    fetch::{
        download::{Download, is_final},
        job::Job,
        page::Page,
        request::PageKind,
    },
};

/// Each of the two stores holds at most this much.
const CAPACITY_BYTES: u64 = 32 << 20;
const ENTRY_OVERHEAD: usize = 1024;
/// Calls whose deadlines are this close together share one outcome, however poor.
const DEADLINE_TOLERANCE: Duration = Duration::from_millis(250);

/// Whether a caller starts to read a page, or reads on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ReadStart {
    New,
    /// The windows of one read come from one copy, even if that copy is partial.
    Resumed,
}

/// An outcome that is not stored. It still reaches the calls that wait for the same load.
struct Uncached<T> {
    outcome: Result<Arc<T>>,
    /// The deadline of the call that made the load.
    deadline: Deadline,
}

/// A value that the cache can hold.
trait Cacheable: Send + Sync + 'static {
    /// The name of this kind of value in the log.
    const NAME: &str;

    fn is_complete(&self) -> bool;

    fn is_partial(&self) -> bool;
}

impl Cacheable for Download {
    const NAME: &str = "download";

    fn is_complete(&self) -> bool {
        is_final(self.status) && !self.is_partial && self.headers.challenger.is_none()
    }

    fn is_partial(&self) -> bool {
        self.is_partial
    }
}

impl Cacheable for Page {
    const NAME: &str = "page";

    fn is_complete(&self) -> bool {
        Page::is_complete(self)
    }

    /// A page stays a shell if the browser had no time for it.
    fn is_partial(&self) -> bool {
        self.is_partial || self.is_shell()
    }
}

type LruStore<K, V> = moka::future::Cache<K, Arc<V>>;

pub struct Cache {
    downloads: LruStore<DownloadKey, Download>,
    pages: LruStore<(PageKey, PageKind, ReadStart), Page>,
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
        get_or_load(&self.downloads, DownloadKey::of(job, source), job, load).await
    }

    pub async fn page<'a, Load: Future<Output = Result<Page>>>(
        &self,
        job: &Job<'a>,
        page_key: &PageKey,
        kind: PageKind,
        start: ReadStart,
        load: impl Fn(Job<'a>) -> Load,
    ) -> Result<Arc<Page>> {
        let partial_key = (page_key.clone(), kind, ReadStart::Resumed);
        if start == ReadStart::Resumed
            && let Some(partial) = self.pages.get(&partial_key).await
        {
            debug!(what = "partial page", "cache hit");
            return Ok(partial);
        }
        let key = (page_key.clone(), kind, ReadStart::New);
        let page = get_or_load(&self.pages, key, job, load).await?;
        if page.is_partial && !page.is_stand_in() {
            self.pages.insert(partial_key, page.clone()).await;
        } else {
            self.pages.invalidate(&partial_key).await;
        }
        Ok(page)
    }

    pub async fn forget_downloads(&self, page_key: &PageKey, sources: &[&'static str]) {
        for source in sources {
            self.downloads
                .invalidate(&page_key.download_from(source))
                .await;
        }
    }

    /// Forgets every page that was made of the same download, those of other members too.
    pub async fn forget_pages(&self, page_key: &PageKey) {
        let keys: Vec<_> = self.pages.iter().map(|(key, _)| key).collect();
        for key in keys.iter().filter(|key| key.0.shares_download(page_key)) {
            self.pages.invalidate(&**key).await;
        }
    }

    /// Returns the page if it is JSON or YAML, for which `#/a` is a pointer and no route.
    pub async fn data_page(&self, key: &PageKey, kind: PageKind) -> Option<Arc<Page>> {
        let page = self.pages.get(&(key.clone(), kind, ReadStart::New)).await;
        page.filter(|page| page.text.contents.format.has_pointers())
    }

    /// Keeps a page under another key, if it is kept at all.
    pub async fn move_page(&self, from: &PageKey, to: &PageKey, kind: PageKind) {
        if let Some(page) = self
            .pages
            .remove(&(from.clone(), kind, ReadStart::New))
            .await
        {
            self.pages
                .insert((to.clone(), kind, ReadStart::New), page)
                .await;
        }
    }

    pub async fn forget_kinds(
        &self,
        page_key: &PageKey,
        kinds: impl IntoIterator<Item = PageKind>,
    ) {
        for kind in kinds {
            for start in [ReadStart::New, ReadStart::Resumed] {
                self.pages
                    .invalidate(&(page_key.clone(), kind, start))
                    .await;
            }
        }
    }
}

/// A call that joins another's load has its own time. If that load ends for want of time and this
/// call has more, it loads again.
async fn get_or_load<'a, K, V: Cacheable, Load: Future<Output = Result<V>>>(
    store: &LruStore<K, V>,
    key: K,
    job: &Job<'a>,
    load: impl Fn(Job<'a>) -> Load,
) -> Result<Arc<V>>
where
    K: Clone + Eq + std::hash::Hash + Send + Sync + 'static,
{
    let entered = Instant::now();
    let deadline = job.deadline_within(job.call.settings.fetch.timeout_ms);
    loop {
        let mut was_loaded = false;
        let judged = async {
            was_loaded = true;
            let mut job = job.clone();
            job.waited += entered.elapsed();
            match load(job).await.map(Arc::new) {
                Ok(value) if value.is_complete() => Ok(value),
                outcome => Err(Uncached { outcome, deadline }),
            }
        };
        let outcome = store.try_get_with(key.clone(), judged).await;
        if !was_loaded {
            debug!(what = V::NAME, "cache hit");
        }
        let uncached = match outcome {
            Ok(value) => return Ok(value),
            Err(uncached) => uncached,
        };
        let may_lack_time = match &uncached.outcome {
            Ok(value) => value.is_partial(),
            Err(error) => error.is_timeout() || matches!(error, Error::NoSource { .. }),
        };
        if !may_lack_time || deadline.instant() <= uncached.deadline.instant() + DEADLINE_TOLERANCE
        {
            return uncached.outcome.clone();
        }
    }
}

fn store<K, V>(lifetime: Duration, bytes: fn(&V) -> usize) -> LruStore<K, V>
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
