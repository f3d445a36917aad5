//! Sends requests to one URL. A route follows no redirect, because the guard must check the next
//! URL too.

use std::{sync::Arc, time::Instant};

use reqwest::{Client, Method, RequestBuilder, Response, header};
use tracing::debug;
use url::Url;

use super::{
    address,
    clients::{ClientKind, Clients},
    failure,
    proxy_guard::ProxyGuard,
    tls::TlsStack,
};
use crate::error::{Cause, CodeFamily, Error, Result, TlsFault};

/// The content codings that `body.rs` can decode.
const ACCEPT_ENCODING: &str = "gzip, deflate, br, zstd";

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
        let error = match self.client.execute(request).await {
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
