//! The time by which a call must answer.
//!
//! A front end makes one [`Deadline`] for a call, and passes it down. Each step takes its own time
//! from it, so DSH's timeouts are named here and nowhere else.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

/// DSH ends a call of `web_fetch` after this long, and then tells the model only that it timed out.
const DSH_FETCH_TIMEOUT: Duration = Duration::from_secs(30);
/// DSH ends a call of `web_search` after this long.
const DSH_SEARCH_TIMEOUT: Duration = Duration::from_mins(1);
/// A timer takes a time this far away without overflow on every system.
const FAR_FUTURE: Duration = Duration::from_hours(24 * 365);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deadline(Instant);

impl Deadline {
    pub fn after(time: Duration) -> Self {
        Self(Instant::now() + time.min(FAR_FUTURE))
    }

    /// The deadline of a caller who waits for as long as the timeouts in the settings allow.
    pub fn never() -> Self {
        Self::after(FAR_FUTURE)
    }

    /// The deadline of a call that reads pages. It is just before DSH's, so that the model gets our
    /// reason for a failure.
    pub fn for_fetch() -> Self {
        Self::after(DSH_FETCH_TIMEOUT).reserving(Duration::from_secs(1))
    }

    /// The deadline of a search. Like that of a fetch, it is before DSH's.
    pub fn for_search() -> Self {
        Self::after(DSH_SEARCH_TIMEOUT).reserving(Duration::from_secs(5))
    }

    pub fn instant(self) -> Instant {
        self.0
    }

    pub fn remaining(self) -> Duration {
        self.0.saturating_duration_since(Instant::now())
    }

    pub fn has_passed(self) -> bool {
        self.remaining().is_zero()
    }

    /// The deadline of a step that also has a timeout of its own, counted from now.
    pub fn within(self, timeout: Duration) -> Self {
        self.min(Self::after(timeout))
    }

    /// The deadline of a step that must leave this much time for the steps after it.
    pub fn reserving(self, time: Duration) -> Self {
        Self::after(self.remaining().saturating_sub(time))
    }

    /// The deadline of the first of several steps that share the remaining time equally.
    pub fn shared_among(self, steps: usize) -> Self {
        Self::after(self.remaining().div_f64(steps as f64))
    }

    /// The deadline of an attempt that has a fallback, for which it leaves a third of the time.
    pub fn before_fallback(self) -> Self {
        self.reserving(self.remaining() / 3)
    }

    /// Runs the work until the deadline. The result is `None` if the deadline came first.
    pub async fn run<T>(self, work: impl Future<Output = T>) -> Option<T> {
        timeout_at(self.0, work).await.ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(deadline: Deadline) -> u64 {
        deadline.remaining().as_secs()
    }

    #[tokio::test(start_paused = true)]
    async fn each_step_takes_its_time_from_the_deadline_of_the_call() {
        let call = Deadline::after(Duration::from_secs(30));
        assert_eq!(seconds(call.within(Duration::from_secs(5))), 5);
        assert_eq!(seconds(call.within(Duration::MAX)), 30);
        assert_eq!(seconds(call.reserving(Duration::from_secs(4))), 26);
        assert_eq!(seconds(call.shared_among(3)), 10);
        assert_eq!(seconds(call.before_fallback()), 20);
        tokio::time::advance(Duration::from_secs(24)).await;
        assert_eq!(seconds(call.before_fallback()), 4);
        assert!(call.reserving(Duration::from_secs(7)).has_passed());
    }

    #[tokio::test(start_paused = true)]
    async fn our_deadlines_come_before_those_of_dsh() {
        let started = Instant::now();
        let endless = std::future::pending::<()>();
        assert_eq!(Deadline::for_fetch().run(endless).await, None);
        assert!(started.elapsed() < DSH_FETCH_TIMEOUT);
        assert!(Deadline::for_search().remaining() < DSH_SEARCH_TIMEOUT);
    }
}
