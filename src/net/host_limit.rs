//! Limits how many requests run at the same time against one host.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use tokio::{sync::Semaphore, time::timeout};

use crate::{
    deadline::Deadline,
    error::Result,
    runtime::{lock::MutexExt, queue},
};

const REQUESTS_PER_HOST: usize = 3;
/// A request releases its permit after this long, so that one that hangs does not block the others.
const MAX_PERMIT_TIME: Duration = Duration::from_secs(5);

/// A concurrency limit for each host. A host's semaphore lives only while a request uses it.
#[derive(Default)]
pub struct HostLimiter(Mutex<HashMap<String, Weak<Semaphore>>>);

impl HostLimiter {
    /// Runs the work as soon as the host has a free permit.
    pub async fn run<T>(
        &self,
        host: &str,
        deadline: Deadline,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let semaphore = self.semaphore(host);
        let with_permit = |permit| async move {
            let mut work = std::pin::pin!(work);
            if let Ok(outcome) = timeout(MAX_PERMIT_TIME, &mut work).await {
                return outcome;
            }
            drop(permit);
            work.await
        };
        let name = format!("{host}, which gets {REQUESTS_PER_HOST} requests at a time");
        queue::wait_and_run(&name, deadline, semaphore.acquire_owned(), with_permit).await
    }

    fn semaphore(&self, host: &str) -> Arc<Semaphore> {
        let mut hosts = self.0.locked();
        hosts.retain(|_, semaphore| semaphore.strong_count() > 0);
        if let Some(semaphore) = hosts.get(host).and_then(Weak::upgrade) {
            return semaphore;
        }
        let semaphore = Arc::new(Semaphore::new(REQUESTS_PER_HOST));
        hosts.insert(host.into(), Arc::downgrade(&semaphore));
        semaphore
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;
    use tokio::time::{Instant, sleep};

    use super::*;

    /// Starts a request to each host at once, and returns the second at which each one ran.
    async fn start_times(hosts: &[&str], seconds_each: u64) -> Vec<u64> {
        let limiter = HostLimiter::default();
        let started = Instant::now();
        let work = async || {
            let at = started.elapsed().as_secs();
            sleep(Duration::from_secs(seconds_each)).await;
            Ok(at)
        };
        let runs = hosts
            .iter()
            .map(|host| limiter.run(host, Deadline::never(), work()));
        join_all(runs)
            .await
            .into_iter()
            .map(Result::unwrap)
            .collect()
    }

    #[tokio::test(start_paused = true)]
    async fn a_fourth_request_waits_only_for_its_own_host() {
        assert_eq!(
            start_times(&["a", "a", "a", "a", "b"], 2).await,
            [0, 0, 0, 2, 0]
        );
    }

    #[tokio::test(start_paused = true)]
    async fn a_slow_request_gives_up_its_permit() {
        assert_eq!(start_times(&["a"; 4], 60).await, [0, 0, 0, 5]);
    }
}
