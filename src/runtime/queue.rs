//! Waits in one of our own queues, so that the time lost there is never blamed on a site.

use tokio::time::Instant;

use crate::{
    deadline::Deadline,
    error::{Error, Result},
};

/// Waits for `acquire`, and then runs `work` with the permit that it gives. A timeout is blamed on
/// the queue if the wait took longer than the work ran. `queue` completes the phrase "the queue
/// for" in that error.
pub async fn wait_and_run<Permit, T, Work: Future<Output = Result<T>>>(
    queue: &str,
    deadline: Deadline,
    acquire: impl Future<Output = Permit>,
    work: impl FnOnce(Permit) -> Work,
) -> Result<T> {
    wait_and_run_with_clock(Instant::now, queue, deadline, acquire, work).await
}

/// Measures the wait and the work with `now`, so that a test can set their lengths.
async fn wait_and_run_with_clock<Permit, T, Work: Future<Output = Result<T>>>(
    now: impl Fn() -> Instant,
    queue: &str,
    deadline: Deadline,
    acquire: impl Future<Output = Permit>,
    work: impl FnOnce(Permit) -> Work,
) -> Result<T> {
    let entered = now();
    let permit = deadline.run(acquire).await;
    let started = now();
    let waited = started - entered;
    let queued = || Error::Queued {
        queue: queue.into(),
        waited_ms: waited.as_millis(),
    };
    match work(permit.ok_or_else(queued)?).await {
        Err(error) if error.is_timeout() && waited > now() - started => Err(queued()),
        outcome => outcome,
    }
}

#[cfg(test)]
mod tests {
    use std::{
        cell::Cell,
        future::{pending, ready},
        time::Duration,
    };

    use super::*;

    fn timeout() -> Result<()> {
        Err(Error::timed_out("site.example", Duration::ZERO))
    }

    /// Runs work that times out, on a clock that moves only by the given numbers of seconds.
    async fn time_out_after(waited: u64, worked: u64) -> Result<()> {
        let clock = Cell::new(Instant::now());
        let advance = |seconds| clock.set(clock.get() + Duration::from_secs(seconds));
        let deadline = Deadline::never();
        let acquire = async { advance(waited) };
        let work = |()| {
            advance(worked);
            ready(timeout())
        };
        wait_and_run_with_clock(|| clock.get(), "it", deadline, acquire, work).await
    }

    #[tokio::test]
    async fn a_timeout_belongs_to_whichever_took_the_time() {
        let expired = Deadline::after(Duration::ZERO);
        let never_served = wait_and_run("it", expired, pending::<()>(), |()| ready(Ok(()))).await;
        assert!(matches!(never_served, Err(Error::Queued { .. })));

        let served_late = time_out_after(2, 1).await;
        assert!(matches!(served_late, Err(Error::Queued { .. })));
        assert_eq!(time_out_after(1, 2).await, timeout());
    }
}
