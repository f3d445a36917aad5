//! Sends the requests of a crawl at the rate that the site wants.

use std::{sync::Arc, time::Duration};

use tokio::time::Instant;
use url::Url;

use super::task::SiteTask;
use crate::{
    deadline::Deadline,
    error::{Error, Result},
    fetch::site::RobotsRules,
    net::crawl_limit::CrawlLimiter,
    runtime::lanes::Lane,
    site_index::{self, SiteRecord},
};

/// A request that is answered with a call for a pause is sent this many times in all.
const MAX_ATTEMPTS: usize = 3;
/// A request that runs this long and into the deadline has failed. A shorter one only came too late.
const FAIR_TIME: Duration = Duration::from_secs(13);

/// A host's `robots.txt` and its rate limiter.
pub struct HostRules {
    pub robots: Arc<RobotsRules>,
    pub limiter: Arc<CrawlLimiter>,
}

impl HostRules {
    pub async fn new(task: &SiteTask<'_>, host: &Url, robots_txt: String) -> Result<Self> {
        let parse = move |_: &_| Ok(RobotsRules::parse(&robots_txt));
        let robots = task.call.tasks.compute(Lane::SmallText, parse).await?;
        let limiter = task.call.network.crawl_limiters.get(host);
        limiter.raise_interval(robots.crawl_delay());
        Ok(Self {
            robots: Arc::new(robots),
            limiter,
        })
    }
}

/// Returns the site's limiter, which now also keeps a pause that an earlier process was asked for.
pub fn limiter_of(task: &SiteTask, site: &SiteRecord) -> Arc<CrawlLimiter> {
    let limiter = task.call.network.crawl_limiters.get(&site.folder);
    let pause = u64::try_from(site.paused_until - site_index::now()).unwrap_or(0);
    limiter.pause(Duration::from_millis(pause));
    limiter
}

/// Runs a request in its turn, and again after any pause that the site asks for. The result is `None`
/// if the deadline leaves no time for it.
pub async fn send<T, Request: Future<Output = Result<T>>>(
    limiter: &CrawlLimiter,
    deadline: Deadline,
    request: impl Fn() -> Request,
) -> Option<Result<T>> {
    send_by(limiter, deadline, deadline, request).await
}

/// Like [`send`], for a request that must begin some time before the deadline.
pub async fn send_by<T, Request: Future<Output = Result<T>>>(
    limiter: &CrawlLimiter,
    last_start: Deadline,
    deadline: Deadline,
    request: impl Fn() -> Request,
) -> Option<Result<T>> {
    let mut attempts = 0;
    while limiter.acquire(last_start).await {
        attempts += 1;
        let started = Instant::now();
        let outcome = deadline.run(Box::pin(request())).await;
        let ran = started.elapsed();
        match outcome.unwrap_or(Err(Error::Overdue(ran.as_secs()))) {
            Err(error @ Error::SiteBusy { retry_after, .. }) => {
                limiter.back_off(retry_after);
                if attempts == MAX_ATTEMPTS {
                    return Some(Err(error));
                }
            }
            Err(error) if error.is_timeout() && deadline.has_passed() && ran < FAIR_TIME => break,
            outcome => return Some(outcome),
        }
    }
    None
}
