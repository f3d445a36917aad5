//! Applies the address guard to a URL that goes through a proxy.
//!
//! The proxy looks the name up itself, so we cannot pin its answer. But a proxy usually runs on
//! this machine or this network, so we look the name up too, and refuse a name that is private
//! here.

use std::{net::IpAddr, sync::Arc, time::Duration};

use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use moka::future::Cache;
use tokio::time::{Instant, timeout_at};
use url::{Host, Url};

use super::{guard::Guard, resolver};
use crate::error::Result;

/// Behind a company's proxy, a lookup of an outside name may get no reply at all.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(1);
/// A lookup is cached for this long, so that a page's many requests to one host share it.
const ANSWER_LIFETIME: Duration = Duration::from_secs(30);
const MAX_NAMES: u64 = 4096;

/// A DNS lookup that continues after its deadline, so that a late answer still counts for the next
/// request.
#[derive(Clone)]
struct PendingLookup {
    answers: Shared<BoxFuture<'static, Vec<IpAddr>>>,
    deadline: Instant,
}

#[derive(Clone)]
pub struct ProxyGuard {
    guard: Arc<Guard>,
    lookups: Cache<String, PendingLookup>,
}

impl ProxyGuard {
    pub fn new(guard: Guard) -> Self {
        let lookups = Cache::builder()
            .max_capacity(MAX_NAMES)
            .time_to_live(ANSWER_LIFETIME)
            .build();
        Self {
            guard: Arc::new(guard),
            lookups,
        }
    }

    pub async fn check(&self, url: &Url) -> Result<()> {
        self.check_with(&self.guard, url).await
    }

    pub async fn check_with(&self, guard: &Guard, url: &Url) -> Result<()> {
        let Some(Host::Domain(name)) = url.host() else {
            return Ok(());
        };
        let started = async { PendingLookup::start(name.to_owned()) };
        let lookup = self.lookups.get_with_by_ref(name, started).await;
        let answers = timeout_at(lookup.deadline, lookup.answers).await;
        guard.admit_through_proxy(url, &answers.unwrap_or_default())
    }
}

impl PendingLookup {
    fn start(name: String) -> Self {
        // A name that does not resolve here may well do so at the proxy.
        let task = tokio::spawn(async move { resolver::addresses_of(&name).await });
        let answers = async { task.await.unwrap_or_default() };
        Self {
            answers: answers.boxed().shared(),
            deadline: Instant::now() + LOOKUP_TIMEOUT,
        }
    }
}
