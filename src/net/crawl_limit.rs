//! Limits the rate at which a crawl sends requests to each host.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::time::{Instant, sleep_until};
use url::Url;

use super::{
    address,
    ip::{ip_literal, is_private},
};
use crate::{deadline::Deadline, runtime::lock::MutexExt};

/// A public host gets four requests a second.
const PUBLIC_INTERVAL: Duration = Duration::from_millis(250);
/// The wait after a 429 that names none.
const DEFAULT_PAUSE: Duration = Duration::from_secs(5);
/// After a 429, the interval doubles, within these bounds.
const SLOWED_INTERVALS: (Duration, Duration) = (Duration::from_millis(50), Duration::from_secs(4));

/// The limiters of the hosts that are being crawled, or that must still be left alone.
#[derive(Default)]
pub struct CrawlLimiters(Mutex<HashMap<String, Arc<CrawlLimiter>>>);

/// All crawls of one host share its limiter.
pub struct CrawlLimiter(Mutex<Schedule>);

struct Schedule {
    next_request: Instant,
    interval: Duration,
}

/// The least time between two requests to a host that asks for no delay. A name that could be
/// public counts as public, wherever it leads.
fn usual_interval(url: &Url) -> Duration {
    let is_local = match url.host().as_ref().and_then(ip_literal) {
        Some(ip) => is_private(ip),
        None => url.domain().is_some_and(address::is_local_name),
    };
    if is_local {
        Duration::ZERO
    } else {
        PUBLIC_INTERVAL
    }
}

impl CrawlLimiters {
    pub fn get(&self, url: &Url) -> Arc<CrawlLimiter> {
        let mut hosts = self.0.locked();
        hosts.retain(|_, limiter| Arc::strong_count(limiter) > 1 || !limiter.wait().is_zero());
        let new = || {
            Arc::new(CrawlLimiter(Mutex::new(Schedule {
                next_request: Instant::now(),
                interval: usual_interval(url),
            })))
        };
        let host = address::authority(url).into();
        hosts.entry(host).or_insert_with(new).clone()
    }
}

impl CrawlLimiter {
    /// Waits until the next request may be sent. Returns false at once if that is after the deadline.
    pub async fn acquire(&self, deadline: Deadline) -> bool {
        loop {
            let next_request = {
                let mut schedule = self.0.locked();
                let now = Instant::now();
                if schedule.next_request.max(now) >= deadline.instant() {
                    return false;
                }
                if schedule.next_request <= now {
                    schedule.next_request = now + schedule.interval;
                    return true;
                }
                schedule.next_request
            };
            sleep_until(next_request).await;
        }
    }

    /// The time until the next request may be sent.
    pub fn wait(&self) -> Duration {
        let next_request = self.0.locked().next_request;
        next_request.saturating_duration_since(Instant::now())
    }

    pub fn interval(&self) -> Duration {
        self.0.locked().interval
    }

    /// Keeps at least this time between two requests from now on.
    pub fn raise_interval(&self, interval: Duration) {
        let mut schedule = self.0.locked();
        schedule.interval = schedule.interval.max(interval);
    }

    /// Sends no request for this long.
    pub fn pause(&self, time: Duration) {
        let mut schedule = self.0.locked();
        schedule.next_request = schedule.next_request.max(Instant::now() + time);
    }

    /// Pauses as a host that is busy asks, and slows down after that.
    pub fn back_off(&self, retry_after: Option<Duration>) {
        // The requests that were under way together get the same answer, and count as one.
        let interval = self.interval();
        if self.wait() <= interval {
            self.raise_interval((2 * interval).clamp(SLOWED_INTERVALS.0, SLOWED_INTERVALS.1));
        }
        self.pause(retry_after.unwrap_or(DEFAULT_PAUSE));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limiter(url: &str) -> Arc<CrawlLimiter> {
        CrawlLimiters::default().get(&url.parse().unwrap())
    }

    async fn time_for(limiter: &CrawlLimiter, requests: usize) -> Duration {
        let started = Instant::now();
        for _ in 0..requests {
            assert!(limiter.acquire(Deadline::never()).await);
        }
        started.elapsed()
    }

    #[tokio::test(start_paused = true)]
    async fn only_a_host_that_is_surely_local_gets_more_than_four_requests_a_second() {
        for (url, seconds) in [
            ("https://docs.example.com", 2),
            ("http://8.8.8.8", 2),
            ("http://wiki.corp.example", 2),
            ("http://127.0.0.1:81", 0),
            ("http://10.1.2.3", 0),
            ("http://wiki", 0),
        ] {
            assert_eq!(time_for(&limiter(url), 9).await.as_secs(), seconds, "{url}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_busy_host_gets_its_pause_and_then_half_the_rate() {
        let limiter = limiter("https://docs.example.com");
        for _ in 0..3 {
            limiter.back_off(Some(Duration::from_secs(7)));
        }
        assert!(
            !limiter
                .acquire(Deadline::after(Duration::from_secs(6)))
                .await
        );
        assert_eq!(time_for(&limiter, 5).await.as_secs(), 7 + 2);
    }

    #[tokio::test(start_paused = true)]
    async fn a_pause_outlasts_the_crawl_that_was_told_of_it() {
        let limiters = CrawlLimiters::default();
        let url = "https://docs.example.com".parse().unwrap();
        limiters.get(&url).back_off(None);
        assert_eq!(limiters.get(&url).wait(), DEFAULT_PAUSE);
    }
}
