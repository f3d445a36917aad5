//! HTTP clients, built on first need: one for each route, so that no pooled connection skips the guard.

use std::{collections::HashMap, sync::Mutex};

use reqwest::{Certificate, Client, Method, RequestBuilder, redirect};
use url::Url;

use super::{
    address, failure,
    guard::{Guard, Verdict},
    proxy::Proxies,
    resolver::Resolver,
};
use crate::{
    environment::Environment,
    error::{Error, Result},
    lock::Locked,
};

/// Everything that decides how a connection is made.
#[derive(Clone, PartialEq)]
pub struct Policy {
    pub(super) guard: Guard,
    pub(super) proxies: Proxies,
    extra_ca_file: Option<String>,
}

impl Policy {
    pub fn new(guard: Guard, environment: &Environment) -> Self {
        let extra_ca_file = environment.variable("NODE_EXTRA_CA_CERTS").map(str::to_owned);
        Self { guard, proxies: Proxies::new(environment), extra_ca_file }
    }
}

/// Who chose a URL.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    /// A model or a page did, so the guard applies.
    Fetched,
    /// The user did, in the settings.
    Configured,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct ClientKind {
    proxy: Option<Url>,
    guarded: bool,
    /// A WebSocket upgrade breaks if TLS negotiates HTTP/2.
    http1_only: bool,
}

pub struct Network {
    pub policy: Policy,
    clients: Mutex<HashMap<ClientKind, Client>>,
}

/// The way to one URL. It follows no redirect, since the next URL needs a verdict of its own.
pub struct Route {
    client: Client,
    url: Url,
    proxy: Option<Url>,
}

impl Network {
    pub fn new(policy: Policy) -> Self {
        Self { policy, clients: Mutex::default() }
    }

    pub fn route(&self, url: &Url, trust: Trust) -> Result<Route> {
        self.route_with(url, trust, false)
    }

    pub(super) fn route_with(&self, url: &Url, trust: Trust, http1_only: bool) -> Result<Route> {
        let url = address::as_http(url);
        let proxy = self.policy.proxies.for_url(&url).cloned();
        let unlisted = trust == Trust::Fetched && self.policy.guard.check(&url, proxy.is_some())? == Verdict::Public;
        self.route_of(ClientKind { guarded: unlisted && proxy.is_none(), proxy, http1_only }, url)
    }

    pub(super) fn route_through(&self, proxy: &Url, url: Url) -> Result<Route> {
        self.route_of(ClientKind { proxy: Some(proxy.clone()), guarded: false, http1_only: true }, url)
    }

    fn route_of(&self, kind: ClientKind, url: Url) -> Result<Route> {
        let proxy = kind.proxy.clone();
        let mut clients = self.clients.locked();
        let client = match clients.get(&kind) {
            Some(client) => client.clone(),
            None => self.build(&kind).inspect(|client| drop(clients.insert(kind, client.clone())))?,
        };
        Ok(Route { client, url, proxy })
    }

    fn build(&self, kind: &ClientKind) -> Result<Client> {
        let resolver = Resolver { guard: kind.guarded.then(|| self.policy.guard.clone()) };
        let mut builder = Client::builder().no_proxy().redirect(redirect::Policy::none()).dns_resolver(resolver);
        if let Some(proxy) = &kind.proxy {
            let unusable = |_| Error::Unavailable("The proxy address in the environment is not usable.".into());
            builder = builder.proxy(reqwest::Proxy::all(proxy.clone()).map_err(unusable)?);
        }
        if kind.http1_only {
            // A server that refused an upgrade tends to hang up without saying so.
            builder = builder.http1_only().pool_max_idle_per_host(0);
        }
        builder.tls_certs_merge(self.extra_certificates()).build().map_err(|error| {
            let detail = std::error::Error::source(&error).map(ToString::to_string).unwrap_or_default();
            Error::Unavailable(format!(
                "TLS could not be set up ({detail}). Install the system's CA certificates, and check NODE_EXTRA_CA_CERTS."
            ))
        })
    }

    /// Like Node, which has already warned about it, this carries on without a file that it cannot read.
    fn extra_certificates(&self) -> Vec<Certificate> {
        let pem = self.policy.extra_ca_file.as_ref().and_then(|path| std::fs::read(path).ok());
        pem.and_then(|pem| Certificate::from_pem_bundle(&pem).ok()).unwrap_or_default()
    }
}

impl Route {
    pub fn request(&self, method: Method) -> RequestBuilder {
        self.client.request(method, self.url.clone())
    }

    pub fn explain(&self, error: &reqwest::Error) -> Error {
        match failure::explain(error, address::authority(&self.url), self.proxy.as_ref()) {
            // The resolver does not know the port, and the narrowest rule is the one to suggest.
            Error::Blocked { reason, .. } => Error::Blocked { host: address::authority(&self.url).into(), reason },
            other => other,
        }
    }
}
