//! Chooses the route to a URL: which proxy it goes through, and whether the guard applies.

use std::sync::Arc;

use url::Url;

use super::{
    address,
    clients::{ClientKind, Clients},
    crawl_limit::CrawlLimiters,
    guard::HostClass,
    host_limit::HostLimiter,
    policy::NetworkPolicy,
    proxy_guard::ProxyGuard,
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
    pub(super) proxy_guard: ProxyGuard,
    clients: Arc<Clients>,
}

impl Network {
    pub fn new(policy: NetworkPolicy) -> Self {
        Self {
            clients: Arc::new(Clients::new(policy.clone())),
            proxy_guard: ProxyGuard::new(policy.guard.clone()),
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
        let url = address::as_http(url);
        let proxy = self.policy.proxies.for_url(&url)?.cloned();
        let is_guarded = self.is_guarded(&url, trust, proxy.is_some())?;
        let proxy_guard = (is_guarded && proxy.is_some()).then(|| self.proxy_guard.clone());
        let kind = ClientKind {
            guarded: is_guarded && proxy.is_none(),
            proxy,
            http1_only,
        };
        Route::new(&self.clients, kind, url, proxy_guard)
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

    /// Whether the guard must still check the DNS answers. Returns an error if the guard refuses
    /// the URL without a lookup.
    pub(super) fn is_guarded(&self, url: &Url, trust: Trust, is_proxied: bool) -> Result<bool> {
        Ok(trust == Trust::Fetched
            && self.policy.guard.check(url, is_proxied)? == HostClass::Public)
    }
}
