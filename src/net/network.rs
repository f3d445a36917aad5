//! Chooses the route to a URL: through which proxy, and under the guard or not.

use std::sync::Arc;

use url::Url;

use super::{
    address,
    clients::{ClientKind, Clients},
    guard::Verdict,
    host_limit::HostLimiter,
    policy::Policy,
    proxy_screen::ProxyScreen,
    rate_limit::RateLimiters,
    route::Route,
};
use crate::error::Result;

/// Who chose a URL.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    /// A model or a page did, so the guard applies.
    Fetched,
    /// The user did, in the settings or in a browser.
    Configured,
}

pub struct Network {
    pub policy: Policy,
    pub rate_limiters: RateLimiters,
    pub host_limiter: HostLimiter,
    pub(super) proxy_screen: ProxyScreen,
    clients: Arc<Clients>,
}

impl Network {
    pub fn new(policy: Policy) -> Self {
        Self {
            clients: Arc::new(Clients::new(policy.clone())),
            proxy_screen: ProxyScreen::new(policy.guard.clone()),
            rate_limiters: RateLimiters::default(),
            host_limiter: HostLimiter::default(),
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
        let screen = (is_guarded && proxy.is_some()).then(|| self.proxy_screen.clone());
        let kind = ClientKind {
            guarded: is_guarded && proxy.is_none(),
            proxy,
            http1_only,
        };
        Route::new(&self.clients, kind, url, screen)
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

    /// Whether the guard must still judge the DNS answers. An error if it refuses the URL as it is.
    pub(super) fn is_guarded(&self, url: &Url, trust: Trust, is_proxied: bool) -> Result<bool> {
        Ok(trust == Trust::Fetched && self.policy.guard.check(url, is_proxied)? == Verdict::Public)
    }
}
