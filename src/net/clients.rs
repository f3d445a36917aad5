//! Builds HTTP clients when they are first needed. Each kind of route has a client of its own, so
//! that no pooled connection skips the guard.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use reqwest::{Client, redirect};
use url::Url;

use super::{
    issuers::Issuers,
    policy::NetworkPolicy,
    proxy_guard::ProxyGuard,
    resolver::Resolver,
    tls::{self, TlsStack},
};
use crate::{
    error::{Error, Result, SetupFault},
    runtime::lock::MutexExt,
};

/// The default limit of 100 headers is less than some sites send in cookies alone.
const MAX_HEADERS: usize = 2000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ClientKind {
    pub proxy: Option<Url>,
    pub guarded: bool,
    /// A WebSocket upgrade breaks if TLS negotiates HTTP/2.
    pub http1_only: bool,
}

pub struct Clients {
    pub policy: NetworkPolicy,
    pub proxy_guard: ProxyGuard,
    pub issuers: Arc<Issuers>,
    built: Mutex<HashMap<(ClientKind, TlsStack), Client>>,
}

impl Clients {
    pub fn new(policy: NetworkPolicy) -> Self {
        Self {
            proxy_guard: ProxyGuard::new(policy.guard.clone()),
            policy,
            issuers: Arc::default(),
            built: Mutex::default(),
        }
    }

    pub fn get(&self, kind: &ClientKind, stack: TlsStack) -> Result<Client> {
        let mut built = self.built.locked();
        let key = (kind.clone(), stack);
        match built.get(&key) {
            Some(client) => Ok(client.clone()),
            None => self
                .build(kind, stack)
                .inspect(|client| drop(built.insert(key, client.clone()))),
        }
    }

    fn build(&self, kind: &ClientKind, stack: TlsStack) -> Result<Client> {
        let resolver = Resolver {
            guard: kind.guarded.then(|| self.policy.guard.clone()),
        };
        let mut builder = Client::builder()
            .no_proxy()
            .redirect(redirect::Policy::none())
            .dns_resolver(resolver)
            // Browsers tolerate all of these faults in a response.
            .http1_max_headers(MAX_HEADERS)
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_ignore_invalid_headers_in_responses(true);
        if let Some(proxy) = &kind.proxy {
            let unusable = |_| Error::Unavailable(SetupFault::ProxyAddress);
            builder = builder.proxy(reqwest::Proxy::all(proxy.clone()).map_err(unusable)?);
        }
        if kind.http1_only {
            // A server that refused an upgrade tends to hang up without saying so.
            builder = builder.http1_only().pool_max_idle_per_host(0);
        }
        let authorities = self.policy.extra_authorities();
        let unavailable = |detail: String| Error::Unavailable(SetupFault::Tls(detail));
        let builder = match stack {
            TlsStack::Rustls => {
                tls::with_rustls(builder, &authorities, self.issuers.clone(), kind.http1_only)
                    .map_err(|error| unavailable(error.to_string()))?
            }
            TlsStack::Native => tls::with_native(builder, &authorities),
        };
        builder.build().map_err(|error| {
            unavailable(
                std::error::Error::source(&error)
                    .map(ToString::to_string)
                    .unwrap_or_default(),
            )
        })
    }
}
