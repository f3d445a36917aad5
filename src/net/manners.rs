//! How often and how many at once: a pace and a rest for each service, and slots for each host.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use tokio::{
    sync::Semaphore,
    time::{Instant, sleep_until, timeout},
};

use crate::{
    deadline::Deadline,
    error::{Error, Result},
    runtime::{lock::Locked, queue},
};

const REQUESTS_PER_HOST: usize = 3;
/// A request that hangs gives up its slot after this, so that it costs only itself.
const LONGEST_SLOT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Manners {
    services: Mutex<HashMap<&'static str, Arc<Standing>>>,
    hosts: Mutex<HashMap<String, Weak<Semaphore>>>,
}

/// What is known of one service.
#[derive(Default)]
pub struct Standing {
    last_request: tokio::sync::Mutex<Option<Instant>>,
    /// The time between two requests, if the service has told us.
    interval: Mutex<Option<Duration>>,
    rest: Mutex<Option<Rest>>,
}

#[derive(Clone)]
pub struct Rest {
    pub until: Instant,
    pub reason: Error,
    /// A hash of the key that failed. Another key ends the rest.
    pub key: u64,
}

impl Manners {
    pub fn of(&self, service: &'static str) -> Arc<Standing> {
        self.services.locked().entry(service).or_default().clone()
    }

    /// Runs the work once fewer than a few others are under way for this host.
    pub async fn in_turn<T>(
        &self,
        host: &str,
        deadline: Deadline,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let slots = self.slots_of(host);
        let with_slot = |slot| async move {
            let mut work = std::pin::pin!(work);
            if let Ok(outcome) = timeout(LONGEST_SLOT, &mut work).await {
                return outcome;
            }
            drop(slot);
            work.await
        };
        let name = format!("{host}, which gets {REQUESTS_PER_HOST} requests at a time");
        queue::wait_and_run(&name, deadline.instant(), slots.acquire_owned(), with_slot).await
    }

    fn slots_of(&self, host: &str) -> Arc<Semaphore> {
        let mut hosts = self.hosts.locked();
        hosts.retain(|_, slots| slots.strong_count() > 0);
        if let Some(slots) = hosts.get(host).and_then(Weak::upgrade) {
            return slots;
        }
        let slots = Arc::new(Semaphore::new(REQUESTS_PER_HOST));
        hosts.insert(host.into(), Arc::downgrade(&slots));
        slots
    }
}

impl Standing {
    /// Returns when the next request may go.
    pub async fn wait_for_turn(&self, usual_interval: Duration) {
        if usual_interval.is_zero() {
            return;
        }
        let mut last = self.last_request.lock().await;
        let interval = self.interval.locked().unwrap_or(usual_interval);
        if let Some(last) = *last {
            sleep_until(last + interval).await;
        }
        *last = Some(Instant::now());
    }

    pub fn set_interval(&self, interval: Duration) {
        *self.interval.locked() = Some(interval);
    }

    pub fn rest(&self, key: u64) -> Option<Rest> {
        let rest = self.rest.locked().clone();
        rest.filter(|rest| rest.key == key && rest.until > Instant::now())
    }

    pub fn set_rest(&self, rest: Option<Rest>) {
        *self.rest.locked() = rest;
    }
}
