//! How far a research call has come, for a terminal to show.

use std::sync::{Arc, Mutex};

use crate::runtime::lock::MutexExt;

#[derive(Default, Clone)]
pub struct Progress(Arc<Mutex<Stage>>);

#[derive(Default, Clone, Copy)]
pub struct Stage {
    /// 0 until the pages are chosen.
    pub pages: usize,
    /// Those that were read, or have failed.
    pub done: usize,
}

impl Progress {
    pub fn stage(&self) -> Stage {
        *self.0.locked()
    }

    pub(super) fn start_reading(&self, pages: usize) {
        self.0.locked().pages = pages;
    }

    pub(super) fn finish_page(&self) {
        self.0.locked().done += 1;
    }
}
