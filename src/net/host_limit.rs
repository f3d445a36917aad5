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
