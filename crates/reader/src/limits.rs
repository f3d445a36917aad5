//! The limits on this process's memory and CPU time. They start small, and each `allow_for_`
//! function raises them in proportion to the work ahead.

use std::{
    alloc::System,
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use cap::Cap;

const BASE_MEMORY: usize = 256 << 20;
const MAX_MEMORY: usize = 2 << 30;
const BASE_MICROSECONDS: usize = 1_500_000;
const MAX_MICROSECONDS: usize = 60_000_000;

#[global_allocator]
static MEMORY: Cap<System> = Cap::new(System, BASE_MEMORY);
static MICROSECONDS: AtomicUsize = AtomicUsize::new(BASE_MICROSECONDS);

pub fn allow_for_input(bytes: usize) {
    allow(bytes, 0);
}

pub fn allow_for_file(bytes: usize) {
    allow(bytes.saturating_mul(48), bytes.saturating_mul(20));
}

/// Raises the limits for the unpacked size of a package. XML compresses well, and its parsed tree
/// is many times its size.
pub fn allow_for_unpacked(bytes: usize) {
    allow(bytes.saturating_mul(40), bytes / 2);
}

/// Raises the limits for bytes that have left a decompressor. Their buffer grows by doubling.
pub fn allow_for_decompressed(bytes: usize) {
    allow(bytes.saturating_mul(3), bytes / 10);
}

/// Raises the limits by a fixed amount, since a small file can hold an image of many pixels.
pub fn allow_for_drawing() {
    allow(512 << 20, 8_000_000);
}

fn allow(memory: usize, microseconds: usize) {
    // This cannot fail, since the allocator refuses only a limit below the memory in use.
    let _ = MEMORY.set_limit(MEMORY.limit().saturating_add(memory).min(MAX_MEMORY));
    MICROSECONDS.fetch_add(microseconds, Ordering::Relaxed);
}

/// Blocks until the process has used up its time. It counts CPU time, so that a busy machine causes
/// no file to fail.
pub fn wait_until_time_is_up() {
    let slowness = if cfg!(debug_assertions) { 20 } else { 1 };
    let limit = || {
        Duration::from_micros(MICROSECONDS.load(Ordering::Relaxed).min(MAX_MICROSECONDS) as u64)
            * slowness
    };
    while cpu_time::ProcessTime::now().as_duration() < limit() {
        std::thread::sleep(Duration::from_millis(20));
    }
}
