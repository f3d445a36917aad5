//! Limits the rate of our requests to each service, and remembers a cooldown after a failure.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::time::{Instant, sleep_until};

use crate::{error::Error, runtime::lock::MutexExt};

/// The rate limiters of all services, by the name of the service.
#[derive(Default)]
pub struct RateLimiters(Mutex<HashMap<&'static str, Arc<RateLimiter>>>);

/// Spaces out the requests to one service, and holds that service's cooldown.
#[derive(Default)]
pub struct RateLimiter {
    last_request: tokio::sync::Mutex<Option<Instant>>,
    /// The time between two requests, if the service has told us its rate.
    interval: Mutex<Option<Duration>>,
    cooldown: Mutex<Option<Cooldown>>,
}

/// A period after a failure in which callers should avoid a service.
#[derive(Clone)]
pub struct Cooldown {
    pub until: Instant,
    pub reason: Error,
    /// A hash of the API key that failed. The cooldown does not apply to any other key.
    pub key: u64,
}

impl RateLimiters {
    pub fn get(&self, service: &'static str) -> Arc<RateLimiter> {
        self.0.locked().entry(service).or_default().clone()
    }
}

impl RateLimiter {
    /// Waits until the next request may be sent. `default_interval` is the time between two
    /// requests until the service tells us its own rate.
    pub async fn acquire(&self, default_interval: Duration) {
        if default_interval.is_zero() {
            return;
        }
        let mut last = self.last_request.lock().await;
        let interval = self.interval.locked().unwrap_or(default_interval);
        if let Some(last) = *last {
            sleep_until(last + interval).await;
        }
        *last = Some(Instant::now());
    }

    pub fn set_interval(&self, interval: Duration) {
        *self.interval.locked() = Some(interval);
    }

    /// The cooldown that is in force for the API key with this hash, if there is one.
    pub fn cooldown(&self, key: u64) -> Option<Cooldown> {
        let cooldown = self.cooldown.locked().clone();
        cooldown.filter(|cooldown| cooldown.key == key && cooldown.until > Instant::now())
    }

    pub fn set_cooldown(&self, cooldown: Option<Cooldown>) {
        *self.cooldown.locked() = cooldown;
    }
}
