//! Counts the pages of a research call, so that a terminal can show its progress.

use std::sync::{Arc, Mutex};

use crate::runtime::lock::MutexExt;

/// Holds the counts of each site, and those of the single pages.
#[derive(Default, Clone)]
pub struct ProgressTracker(Arc<Mutex<Vec<PageCounts>>>);

/// One part of a call's progress.
pub struct ProgressSlot(ProgressTracker, usize);

#[derive(Default, Clone, Copy)]
pub struct PageCounts {
    /// The number of pages to load, which is 0 until they are chosen. It grows as a crawl finds more.
    pub pages: usize,
    /// The number of those that are done.
    pub done: usize,
}

impl ProgressTracker {
    pub fn counts(&self) -> PageCounts {
        let slots = self.0.locked();
        PageCounts {
            pages: slots.iter().map(|slot| slot.pages).sum(),
            done: slots.iter().map(|slot| slot.done).sum(),
        }
    }

    pub(super) fn add_slot(&self, pages: usize) -> ProgressSlot {
        let mut slots = self.0.locked();
        slots.push(PageCounts { pages, done: 0 });
        ProgressSlot(self.clone(), slots.len() - 1)
    }
}

impl ProgressSlot {
    pub(super) fn set(&self, counts: PageCounts) {
        self.0.0.locked()[self.1] = counts;
    }

    pub(super) fn finish_page(&self) {
        self.0.0.locked()[self.1].done += 1;
    }
}
