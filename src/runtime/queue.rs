//! Waits in one of our own queues, so that the time lost there is never blamed on a site.

use tokio::time::{Instant, timeout_at};

use crate::error::{Error, Result};

/// Waits for `acquire`, and then runs `work` with the permit that it gives. A timeout is blamed on
/// the queue if the wait took longer than the work ran. `queue` completes the phrase "the queue
/// for" in that error.
pub async fn wait_and_run<Permit, T, Work: Future<Output = Result<T>>>(
    queue: &str,
    deadline: Instant,
    acquire: impl Future<Output = Permit>,
    work: impl FnOnce(Permit) -> Work,
) -> Result<T> {
    let entered = Instant::now();
    let permit = timeout_at(deadline, acquire).await;
    let started = Instant::now();
    let waited = started - entered;
    let queued = || Error::Queued {
        queue: queue.into(),
        waited_ms: waited.as_millis(),
    };
    match work(permit.map_err(|_| queued())?).await {
        Err(error) if error.is_timeout() && waited > started.elapsed() => Err(queued()),
        outcome => outcome,
    }
}

#[cfg(test)]
mod tests {
    use std::{
        future::{pending, ready},
        time::Duration,
    };

    use tokio::time::sleep;

    use super::*;

    const WAIT: Duration = Duration::from_millis(200);

    fn timeout() -> Result<()> {
        Err(Error::timed_out("site.example", Duration::ZERO))
    }

    #[tokio::test]
    async fn a_timeout_belongs_to_whichever_took_the_time() {
        let soon = Instant::now() + WAIT;
        let never_served = wait_and_run("it", soon, pending::<()>(), |()| ready(Ok(()))).await;
        assert!(matches!(never_served, Err(Error::Queued { .. })));

        let far = Instant::now() + Duration::from_mins(1);
        let served_late = wait_and_run("it", far, sleep(WAIT), |()| ready(timeout())).await;
        assert!(matches!(served_late, Err(Error::Queued { .. })));

        let slow_site = async |()| {
            sleep(WAIT).await;
            timeout()
        };
        assert_eq!(
            wait_and_run("it", far, ready(()), slow_site).await,
            timeout()
        );
    }
}
