//! The way to one URL. It follows no redirect, since the next URL needs a verdict of its own.

use std::sync::Arc;

use reqwest::{Client, Method, RequestBuilder, Response, header};
use url::Url;

use super::{
    address, body,
    clients::{ClientKind, Clients},
    failure,
    tls::Stack,
};
use crate::error::{Cause, Error, Result, TlsFault};

pub struct Route {
    clients: Arc<Clients>,
    kind: ClientKind,
    client: Client,
    url: Url,
}

impl Route {
    pub(super) fn new(clients: &Arc<Clients>, kind: ClientKind, url: Url) -> Result<Self> {
        Ok(Self { client: clients.get(&kind, Stack::Rustls)?, clients: clients.clone(), kind, url })
    }

    pub fn request(&self, method: Method) -> RequestBuilder {
        self.client.request(method, self.url.clone()).header(header::ACCEPT_ENCODING, body::ACCEPT_ENCODING)
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let request = request.build().map_err(|error| self.explain(&error))?;
        let second_try = request.try_clone();
        let error = match self.client.execute(request).await {
            Ok(response) => return Ok(response),
            Err(error) => error,
        };
        let refusal = self.explain(&error);
        // Nothing has been sent if the handshake failed, so even a POST may be repeated.
        let is_worth_retry = error.is_connect()
            && matches!(&refusal, Error::Unreachable { cause: Cause::Tls(fault), .. } if *fault != TlsFault::Revoked);
        let Some(request) = second_try.filter(|_| is_worth_retry) else { return Err(refusal) };
        self.clients.get(&self.kind, Stack::Native)?.execute(request).await.map_err(|error| {
            match failure::certificate_fault(&error) {
                Some(fault) => Error::Unreachable { target: self.target().into(), cause: Cause::Tls(fault) },
                None if error.is_connect() => refusal,
                None => self.explain(&error),
            }
        })
    }

    /// The host and port, which may be shown.
    pub fn target(&self) -> &str {
        address::authority(&self.url)
    }

    pub fn explain(&self, error: &reqwest::Error) -> Error {
        match failure::explain(error, self.target(), self.kind.proxy.as_ref()) {
            // The resolver does not know the port, and the narrowest rule is the one to suggest.
            Error::Blocked { reason, .. } => Error::Blocked { host: self.target().into(), reason },
            other => other,
        }
    }
}
