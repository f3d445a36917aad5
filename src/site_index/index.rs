//! The index of one site. Each method runs on a thread of its own, and a file is open only while
//! one runs, so that another process can delete it in between.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use document::view::find::Query;
use rusqlite::Connection;

use super::{
    changes::{self, Applied, Change},
    database::{self, Snapshot},
    folder::{self, IndexFolder},
    lock::{CrawlLock, CrawlQueue},
    records::{PageRecord, SiteRecord},
    search::{self, SearchHits},
    text::PackedText,
};
use crate::{
    error::Result,
    runtime::{lock::MutexExt, tasks::Tasks},
};

/// An index in memory holds this much, which is a manual of some 4,000 pages.
const MEMORY_BYTES: u64 = 64 << 20;

#[derive(Clone)]
pub struct SiteIndex {
    pub(super) storage: IndexStorage,
    pub(super) queue: Arc<CrawlQueue>,
    pub(super) tasks: Tasks,
}

#[derive(Clone)]
pub(super) enum IndexStorage {
    Disk {
        folder: IndexFolder,
        path: PathBuf,
        /// The limit for all indexes together.
        max_bytes: u64,
    },
    Memory(Arc<Mutex<Connection>>),
}

/// Reads a file in one transaction. The result is `None` if the index does not exist.
pub(super) fn read_file<T>(
    path: &Path,
    work: impl FnOnce(&Connection) -> Result<T>,
) -> Result<Option<T>> {
    if !path.exists() {
        return Ok(None);
    }
    in_transaction(&mut database::open(path)?, work)
}

fn in_transaction<T>(
    connection: &mut Connection,
    work: impl FnOnce(&Connection) -> Result<T>,
) -> Result<Option<T>> {
    let transaction = connection.transaction()?;
    let exists = database::is_written(&transaction)?;
    exists.then(|| work(&transaction)).transpose()
}

impl IndexStorage {
    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<Option<T>> {
        match self {
            Self::Disk { path, .. } => read_file(path, work),
            Self::Memory(connection) => in_transaction(&mut connection.locked(), work),
        }
    }
}

impl SiteIndex {
    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let storage = self.storage.clone();
        self.tasks.on_own_thread(move |_| storage.read(work)).await
    }

    pub async fn snapshot(&self) -> Result<Option<Snapshot>> {
        self.read(database::snapshot).await
    }

    /// Returns the words of each link to an unread page, with the key of that page.
    pub async fn labels(&self) -> Result<Vec<(String, String)>> {
        Ok(self.read(database::labels).await?.unwrap_or_default())
    }

    pub async fn search(&self, query: Arc<Query>, max_pages: usize) -> Result<SearchHits> {
        let search = move |connection: &_| search::search(connection, &query, max_pages);
        Ok(self.read(search).await?.unwrap_or_default())
    }

    /// Searches, and gives the record and the text of each page that was found. Another process
    /// cannot change the index in between.
    pub async fn search_with_texts(
        &self,
        query: Arc<Query>,
        max_pages: usize,
    ) -> Result<(SearchHits, Vec<(PageRecord, PackedText)>)> {
        let search = move |connection: &_| {
            let hits = search::search(connection, &query, max_pages)?;
            let texts = hits
                .pages
                .iter()
                .map(|(key, _)| database::page(connection, key));
            let texts = texts.collect::<Result<_>>()?;
            Ok((hits, texts))
        };
        Ok(self.read(search).await?.unwrap_or_default())
    }

    pub async fn lock(&self) -> Result<Arc<CrawlLock>> {
        let path = match &self.storage {
            IndexStorage::Disk { path, .. } => Some(path.as_path()),
            IndexStorage::Memory(_) => None,
        };
        Ok(Arc::new(
            CrawlLock::acquire(self.queue.clone(), path).await?,
        ))
    }

    /// Stores the site's record and the changes. Other indexes are deleted if these need their room.
    /// The lock is held until the write ends, even if the call is cancelled.
    pub fn apply(
        &self,
        lock: Arc<CrawlLock>,
        site: SiteRecord,
        changes: Vec<Change>,
        may_grow: bool,
    ) -> impl Future<Output = Result<Applied>> + use<> {
        let Self { storage, tasks, .. } = self.clone();
        let write = move |_: &_| {
            let _held = lock;
            let apply = |connection: &mut Connection, changes, limit| {
                changes::apply(connection, &site, changes, if may_grow { limit } else { 0 })
            };
            match storage {
                IndexStorage::Memory(connection) => {
                    apply(&mut connection.locked(), changes, MEMORY_BYTES)
                }
                IndexStorage::Disk {
                    folder,
                    path,
                    max_bytes,
                } => {
                    // Closing any handle of a file ends all locks that SQLite has on it in this
                    // process, so an existing file is not opened here.
                    if !path.exists() {
                        folder::create_private(&path)?;
                    }
                    folder::touch(&path);
                    let mut connection = database::open(&path)?;
                    let added: usize = changes.iter().map(Change::bytes).sum();
                    let wanted =
                        changes::limit_for(database::used_bytes(&connection)? + added as u64);
                    let others = folder.shrink_to(max_bytes.saturating_sub(wanted), Some(&path));
                    apply(&mut connection, changes, max_bytes.saturating_sub(others))
                }
            }
        };
        async move { tasks.on_own_thread(write).await }
    }

    /// Empties the index.
    pub async fn clear(&self, lock: Arc<CrawlLock>) -> Result<()> {
        let storage = self.storage.clone();
        let clear = move |_: &_| {
            let _held = lock;
            match storage {
                IndexStorage::Disk { path, .. } => folder::remove(&path),
                IndexStorage::Memory(connection) => {
                    *connection.locked() = database::open_in_memory()?;
                    Ok(())
                }
            }
        };
        self.tasks.on_own_thread(clear).await
    }
}
