//! Lets one call at a time crawl a site. Two calls then neither download a page twice nor double
//! the rate of requests.

use std::{
    fs::File,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use tokio::sync::{Mutex, OwnedMutexGuard};

use super::folder;
use crate::{error::Result, runtime::store};

/// The calls of this process that want to crawl one site. They get their turns in order.
#[derive(Default)]
pub struct CrawlQueue {
    turn: Arc<Mutex<()>>,
    /// The number of calls that have the turn or wait for it.
    calls: AtomicUsize,
}

/// The right to crawl a site and to write to its index.
pub struct CrawlLock {
    _file: Option<File>,
    _turn: OwnedMutexGuard<()>,
    place: QueuePlace,
}

struct QueuePlace(Arc<CrawlQueue>);

impl Drop for QueuePlace {
    fn drop(&mut self) {
        self.0.calls.fetch_sub(1, Ordering::Relaxed);
    }
}

impl CrawlLock {
    /// `index` is the file of the index, whose lock keeps other processes out.
    pub(super) async fn acquire(queue: Arc<CrawlQueue>, index: Option<&Path>) -> Result<Self> {
        queue.calls.fetch_add(1, Ordering::Relaxed);
        let place = QueuePlace(queue);
        let turn = place.0.turn.clone().lock_owned().await;
        let file = match index {
            Some(index) => Some(lock_file(index).await?),
            None => None,
        };
        Ok(Self {
            _file: file,
            _turn: turn,
            place,
        })
    }

    /// Whether another call of this process waits for its turn.
    pub fn is_wanted(&self) -> bool {
        self.place.0.calls.load(Ordering::Relaxed) > 1
    }
}

/// The lock's file is empty, and is never deleted, as two processes could then lock two files.
pub(super) async fn lock_file(index: &Path) -> Result<File> {
    let path = folder::lock_path(index);
    folder::create_private(&path)?;
    store::lock(&path)
        .await
        .map_err(|error| store::failure(&path, &error))
}
