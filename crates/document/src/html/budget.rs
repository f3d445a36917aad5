//! The CPU time that one page may take, for work that no count shows.

use std::{cell::Cell, time::Duration};

use cpu_time::ThreadTime;

use crate::{
    cancellation::Cancellation,
    error::{Error, Result},
};

/// A debug build is this much slower.
const SLOWNESS: u64 = if cfg!(debug_assertions) { 10 } else { 1 };
/// Real pages take about a tenth of this. A busy machine does not count against them.
const FREE_TIME: Duration = Duration::from_millis(600 * SLOWNESS);
const TIME_PER_BYTE: Duration = Duration::from_nanos(500 * SLOWNESS);
/// Reading the clock is a system call.
const STEPS_PER_CHECK: u32 = 128;

pub struct Budget {
    cancel: Cancellation,
    started: ThreadTime,
    allowed: Duration,
    steps: Cell<u32>,
}

impl Budget {
    pub fn new(cancel: &Cancellation) -> Self {
        Self {
            cancel: cancel.clone(),
            started: ThreadTime::now(),
            allowed: FREE_TIME,
            steps: Cell::new(0),
        }
    }

    pub fn earn(&mut self, bytes: usize) {
        self.allowed += TIME_PER_BYTE * u32::try_from(bytes).unwrap_or(u32::MAX);
    }

    pub fn check(&self) -> Result<()> {
        self.cancel.check()?;
        if self.started.elapsed() > self.allowed {
            Err(Error::TooDense)
        } else {
            Ok(())
        }
    }

    /// For each step of a loop. Once true it stays so, and [`Self::check`] says why.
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
        let budget = Budget::new(&Cancellation::when(move || flag.load(Ordering::Relaxed)));
        assert!(!(0..1000).any(|_| budget.is_spent()));
        is_cancelled.store(true, Ordering::Relaxed);
        assert!((0..STEPS_PER_CHECK).any(|_| budget.is_spent()));
        assert!((0..1000).all(|_| budget.is_spent()));
        assert_eq!(budget.check(), Err(Error::Cancelled));
    }
}
