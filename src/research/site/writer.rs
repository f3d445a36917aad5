//! Stores the changes of a crawl in batches, while the crawl goes on.

use std::{sync::Arc, time::Duration};

use tokio::{task::JoinHandle, time::Instant};

use super::page_table::PageTable;
use crate::{
    error::Result,
    runtime::tasks::Tasks,
    site_index::{Applied, CrawlLock, IndexedPage, SiteIndex, SiteRecord},
};

/// A batch is written when it has this size or this age. Each write waits for the disk, and a call
/// that is cancelled loses the batch that it has not written.
const BATCH_BYTES: usize = 2 << 20;
const BATCH_TIME: Duration = Duration::from_secs(1);
/// When the index is full, a call holds pages with this many bytes of words, and then stops.
const MAX_UNSTORED_BYTES: usize = 8 << 20;

pub struct BatchWriter {
    index: SiteIndex,
    pub lock: Arc<CrawlLock>,
    tasks: Tasks,
    running: Option<JoinHandle<Result<Applied>>>,
    last_write: Instant,
    pub is_full: bool,
    /// The pages that found no room in the index. They are searched in this call alone.
    pub unstored: Vec<IndexedPage>,
    unstored_bytes: usize,
}

impl BatchWriter {
    pub fn new(index: SiteIndex, lock: Arc<CrawlLock>, tasks: Tasks) -> Self {
        Self {
            index,
            lock,
            tasks,
            running: None,
            last_write: Instant::now(),
            is_full: false,
            unstored: Vec::new(),
            unstored_bytes: 0,
        }
    }

    pub fn has_room(&self) -> bool {
        self.unstored_bytes < MAX_UNSTORED_BYTES
    }

    pub fn is_due(&self, table: &PageTable) -> bool {
        table.change_bytes >= BATCH_BYTES || self.last_write.elapsed() >= BATCH_TIME
    }

    /// Starts to write the table's changes, once the write before it has ended.
    pub async fn write(&mut self, site: &SiteRecord, table: &mut PageTable) -> Result<()> {
        self.wait().await?;
        let write = self.index.apply(
            self.lock.clone(),
            site.clone(),
            table.take_changes(),
            !self.is_full,
        );
        self.running = Some(self.tasks.spawn(write));
        self.last_write = Instant::now();
        Ok(())
    }

    pub async fn wait(&mut self) -> Result<()> {
        let Some(running) = self.running.take() else {
            return Ok(());
        };
        let Applied { is_full, unstored } = running.await??;
        self.is_full |= is_full;
        let tokens = unstored.iter().flat_map(|page| &page.tokens);
        self.unstored_bytes += tokens.map(String::len).sum::<usize>();
        self.unstored.extend(unstored);
        Ok(())
    }
}
