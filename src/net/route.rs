//! Sends requests to one URL. A route follows no redirect, because the guard must check the next
//! URL too.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use reqwest::{Client, Method, Request, RequestBuilder, Response, header};
use tracing::debug;
use url::Url;

use super::{
    address, body,
    clients::{ClientKind, Clients},
    failure,
    network::Trust,
    proxy_guard::ProxyGuard,
    tls::TlsStack,
};
use crate::error::{Cause, CodeFamily, Error, Result, TlsFault};

/// The content codings that `body.rs` can decode.
const ACCEPT_ENCODING: &str = "gzip, deflate, br, zstd";
/// These limit the downloads of intermediate certificates for one request.
const MAX_ISSUER_DOWNLOADS: usize = 3;
const MAX_ISSUER_REDIRECTS: usize = 2;
const MAX_ISSUER_BYTES: usize = 64 << 10;
const ISSUER_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Route {
    clients: Arc<Clients>,
    kind: ClientKind,
    client: Client,
    url: Url,
    /// This is set if the guard applies and a proxy dials the host, because our resolver is then
    /// never asked.
    proxy_guard: Option<ProxyGuard>,
}

impl Route {
    /// Chooses the proxy that the URL goes through, and whether the guard applies.
    pub(super) fn to(
        clients: &Arc<Clients>,
        url: &Url,
        trust: Trust,
        http1_only: bool,
    ) -> Result<Self> {
        let url = address::as_http(url);
        let proxy = clients.policy.proxies.for_url(&url)?.cloned();
        let is_guarded = clients.policy.is_guarded(&url, trust, proxy.is_some())?;
        let proxy_guard = (is_guarded && proxy.is_some()).then(|| clients.proxy_guard.clone());
        let kind = ClientKind {
            guarded: is_guarded && proxy.is_none(),
            proxy,
            http1_only,
        };
        Self::new(clients, kind, url, proxy_guard)
    }

    pub(super) fn new(
        clients: &Arc<Clients>,
        kind: ClientKind,
        url: Url,
        proxy_guard: Option<ProxyGuard>,
    ) -> Result<Self> {
        Ok(Self {
            client: clients.get(&kind, TlsStack::Rustls)?,
            clients: clients.clone(),
            kind,
            url,
            proxy_guard,
        })
    }

    pub fn request(&self, method: Method) -> RequestBuilder {
        self.client
            .request(method, self.url.clone())
            .header(header::ACCEPT_ENCODING, ACCEPT_ENCODING)
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Response> {
        if let Some(proxy_guard) = &self.proxy_guard {
            proxy_guard.check(&self.url).await?;
        }
        let started = Instant::now();
        let outcome = self.send_on_either_stack(request).await;
        debug!(
            host = self.target(),
            proxy = self.kind.proxy.as_ref().map(address::authority),
            status = outcome
                .as_ref()
                .ok()
                .map(|response| response.status().as_u16()),
            error = outcome
                .as_ref()
                .err()
                .map(|error| error.code(CodeFamily::Web)),
            ms = started.elapsed().as_millis(),
            "request"
        );
        outcome
    }

    async fn send_on_either_stack(&self, request: RequestBuilder) -> Result<Response> {
        let request = request.build().map_err(|error| self.explain(&error))?;
        let second_try = request.try_clone();
        let error = match self.send_with_whole_chain(request).await {
            Ok(response) => return Ok(response),
            Err(error) => error,
        };
        let first_error = self.explain(&error);
        // Nothing has been sent if the handshake failed, so even a POST may be repeated.
        let is_worth_retry = error.is_connect()
            && matches!(&first_error, Error::Unreachable { cause: Cause::Tls(fault), .. } if *fault != TlsFault::Revoked);
        let Some(request) = second_try.filter(|_| is_worth_retry) else {
            return Err(first_error);
        };
        debug!(
            host = self.target(),
            "the handshake failed, so the other TLS stack tries"
        );
        self.clients
            .get(&self.kind, TlsStack::Native)?
            .execute(request)
            .await
            .map_err(|error| match failure::certificate_fault(&error) {
                Some(fault) => Error::Unreachable {
                    target: self.target().into(),
                    cause: Cause::Tls(fault),
                },
                None if error.is_connect() => first_error,
                None => self.explain(&error),
            })
    }

    /// Sends on the first stack, and again after each intermediate certificate that it downloads.
    async fn send_with_whole_chain(&self, mut request: Request) -> reqwest::Result<Response> {
        let host = self.url.host_str().unwrap_or("").trim_matches(['[', ']']);
        let mut tried = Vec::new();
        loop {
            let again = request.try_clone();
            let error = match self.client.execute(request).await {
                Err(error)
                    if error.is_connect()
                        && failure::certificate_fault(&error) == Some(TlsFault::Untrusted) =>
                {
                    error
                }
                outcome => return outcome,
            };
            let mut has_issuer = false;
            for url in self.clients.issuers.named_by(host) {
                if !has_issuer && !tried.contains(&url) && tried.len() < MAX_ISSUER_DOWNLOADS {
                    let file = tokio::time::timeout(
                        ISSUER_TIMEOUT,
                        Box::pin(self.download_issuer(url.clone())),
                    )
                    .await;
                    has_issuer = file
                        .ok()
                        .flatten()
                        .is_some_and(|file| self.clients.issuers.add(host, &file));
                    tried.push(url);
                }
            }
            request = again.filter(|_| has_issuer).ok_or(error)?;
        }
    }

    /// A certificate that nobody has verified names the address, so the guard applies to it.
    async fn download_issuer(&self, mut url: Url) -> Option<Vec<u8>> {
        for _ in 0..=MAX_ISSUER_REDIRECTS {
            let route = Self::to(&self.clients, &url, Trust::Fetched, false).ok()?;
            if let Some(proxy_guard) = &route.proxy_guard {
                proxy_guard.check(&route.url).await.ok()?;
            }
            let response = route.request(Method::GET).send().await.ok()?;
            let location = response
                .headers()
                .get(header::LOCATION)
                .filter(|_| response.status().is_redirection());
            match location {
                Some(location) => {
                    url = address::web_page(url.join(location.to_str().ok()?).ok()?).ok()?;
                }
                None => {
                    return Some(
                        body::read(&route, response, MAX_ISSUER_BYTES)
                            .await
                            .ok()??
                            .bytes,
                    );
                }
            }
        }
        None
    }

    /// The host and port. Unlike the rest of the URL, they are safe to show.
    pub fn target(&self) -> &str {
        address::authority(&self.url)
    }

    pub fn explain(&self, error: &reqwest::Error) -> Error {
        match failure::explain(error, self.target(), self.kind.proxy.as_ref()) {
            // The resolver does not know the port. It is added here, so that the error suggests the
            // narrowest rule for `fetch.allowHosts`.
            Error::Blocked { reason, .. } => Error::Blocked {
                host: self.target().into(),
                reason,
            },
            other => other,
        }
    }
}
