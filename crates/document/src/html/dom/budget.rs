//! Limits the CPU time that one page may take, since the limits on size and depth do not catch
//! every slow page.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use cpu_time::ThreadTime;

use crate::{
    cancellation::Cancellation,
    error::{Error, Result},
};

/// A debug build is this many times slower.
const SLOWNESS: u64 = if cfg!(debug_assertions) { 10 } else { 1 };
/// The CPU time that every page may take. Real pages take about a tenth of their budget. Time spent
/// waiting on a busy machine does not count.
const FREE_TIME: Duration = Duration::from_millis(600 * SLOWNESS);
const TIME_PER_BYTE: Duration = Duration::from_nanos(500 * SLOWNESS);
/// A loop reads the clock only once in this many steps.
const STEPS_PER_CHECK: u32 = 128;

pub struct CpuBudget {
    cancel: Cancellation,
    started: ThreadTime,
    /// The wall clock is never behind the thread's, and is read without a system call.
    started_by_wall: Instant,
    allowed: Duration,
    steps: Cell<u32>,
}

impl CpuBudget {
    pub fn new(cancel: &Cancellation) -> Self {
        Self {
            cancel: cancel.clone(),
            started_by_wall: Instant::now(),
            started: ThreadTime::now(),
            allowed: FREE_TIME,
            steps: Cell::new(0),
        }
    }

    /// Allows more time for this many bytes of input, which have just been parsed.
    pub fn extend_for(&mut self, bytes: usize) {
        self.allowed += TIME_PER_BYTE * u32::try_from(bytes).unwrap_or(u32::MAX);
    }

    pub fn check(&self) -> Result<()> {
        self.cancel.check()?;
        if self.started_by_wall.elapsed() > self.allowed && self.started.elapsed() > self.allowed {
            Err(Error::TooDense)
        } else {
            Ok(())
        }
    }

    /// Whether the time has run out or the call was cancelled. This is cheap enough to call at each
    /// step of a loop. Once it is true it stays true, and [`Self::check`] gives the reason.
    pub fn is_spent(&self) -> bool {
        let steps = self.steps.get();
        let is_spent = steps == STEPS_PER_CHECK && self.check().is_err();
        self.steps.set(if is_spent {
            steps
        } else {
            steps % STEPS_PER_CHECK + 1
        });
        is_spent
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    };

    use super::*;

    #[test]
    fn cancelling_ends_a_loop_within_one_check_and_for_good() {
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let flag = is_cancelled.clone();
        let budget = CpuBudget::new(&Cancellation::when(move || flag.load(Ordering::Relaxed)));
        assert!(!(0..1000).any(|_| budget.is_spent()));
        is_cancelled.store(true, Ordering::Relaxed);
        assert!((0..STEPS_PER_CHECK).any(|_| budget.is_spent()));
        assert!((0..1000).all(|_| budget.is_spent()));
        assert_eq!(budget.check(), Err(Error::Cancelled));
    }
}
