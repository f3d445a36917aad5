//! Holds the policy, the clients and the limiters that all connections share.

use std::sync::Arc;

use url::Url;

use super::{
    clients::{ClientKind, Clients},
    crawl_limit::CrawlLimiters,
    guard::HostClass,
    host_limit::HostLimiter,
    policy::NetworkPolicy,
    rate_limit::RateLimiters,
    route::Route,
};
use crate::error::Result;

/// Says who chose a URL, which decides whether the guard applies.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    /// A model or a page chose the URL, so the guard applies.
    Fetched,
    /// The user chose the URL, in the settings or in a browser.
    Configured,
}

pub struct Network {
    pub policy: NetworkPolicy,
    pub rate_limiters: RateLimiters,
    pub host_limiter: HostLimiter,
    pub crawl_limiters: CrawlLimiters,
    pub(super) clients: Arc<Clients>,
}

impl Network {
    pub fn new(policy: NetworkPolicy) -> Self {
        Self {
            clients: Arc::new(Clients::new(policy.clone())),
            rate_limiters: RateLimiters::default(),
            host_limiter: HostLimiter::default(),
            crawl_limiters: CrawlLimiters::default(),
            policy,
        }
    }

    pub fn route(&self, url: &Url, trust: Trust) -> Result<Route> {
        self.route_with(url, trust, false)
    }

    pub(super) fn route_with(&self, url: &Url, trust: Trust, http1_only: bool) -> Result<Route> {
        Route::to(&self.clients, url, trust, http1_only)
    }

    pub(super) fn route_through(&self, proxy: &Url, url: Url) -> Result<Route> {
        Route::new(
            &self.clients,
            ClientKind {
                proxy: Some(proxy.clone()),
                guarded: false,
                http1_only: true,
            },
            url,
            None,
        )
    }
}

impl NetworkPolicy {
    /// Whether the guard must still check the DNS answers. Returns an error if the guard refuses
    /// the URL without a lookup.
    pub(super) fn is_guarded(&self, url: &Url, trust: Trust, is_proxied: bool) -> Result<bool> {
        Ok(trust == Trust::Fetched && self.guard.check(url, is_proxied)? == HostClass::Public)
    }
}
