//! Counts the pages of a research call, so that a terminal can show its progress.

use std::sync::{Arc, Mutex};

use crate::runtime::lock::MutexExt;

#[derive(Default, Clone)]
pub struct ProgressTracker(Arc<Mutex<PageCounts>>);

#[derive(Default, Clone, Copy)]
pub struct PageCounts {
    /// The number of pages to load, which is 0 until they are chosen.
    pub pages: usize,
    /// The number of pages that have loaded or failed.
    pub done: usize,
}

impl ProgressTracker {
    pub fn counts(&self) -> PageCounts {
        *self.0.locked()
    }

    pub(super) fn start_reading(&self, pages: usize) {
        self.0.locked().pages = pages;
    }

    pub(super) fn finish_page(&self) {
        self.0.locked().done += 1;
    }
}
