//! Opens raw connections for a browser, under the same guard and through the same proxy as our own
//! requests.

use std::time::Duration;

use futures_util::future::select_ok;
use percent_encoding::percent_decode_str;
use reqwest::{Method, Upgraded};
use tokio::net::TcpStream;
use tokio_socks::tcp::Socks5Stream;
use tokio_util::either::Either;
use url::{Host, Url};

use super::{
    address, failure,
    guard::{Guard, HostClass},
    ip,
    network::{Network, Trust},
    proxy, resolver,
};
use crate::error::{Cause, Error, Result, UrlFault};

/// Each address is dialled this long after the one before it, so that a dead IPv6 route costs
/// little.
const ATTEMPT_DELAY: Duration = Duration::from_millis(250);

impl Network {
    pub async fn tunnel(&self, url: &Url, trust: Trust) -> Result<Either<TcpStream, Upgraded>> {
        let via = self.policy.proxies.for_url(url)?;
        let guard = self
            .policy
            .is_guarded(url, trust, via.is_some())?
            .then_some(&self.policy.guard);
        if via.is_some() && guard.is_some() {
            self.clients.proxy_guard.check(url).await?;
        }
        match via {
            Some(via) if proxy::is_socks(via) => {
                return connect_through_socks(via, url).await.map(Either::Left);
            }
            Some(via) => return self.connect_through(via, url).await.map(Either::Right),
            None => {}
        }
        let target = address::authority(url);
        let port = url.port_or_known_default().unwrap_or(443);
        let addresses = match url.host() {
            Some(Host::Domain(name)) => resolver::lookup(name, port, guard).await?,
            host => host
                .as_ref()
                .and_then(ip::ip_literal)
                .map(|ip| (ip, port).into())
                .into_iter()
                .collect(),
        };
        if addresses.is_empty() {
            return Err(Error::Unreachable {
                target: target.into(),
                cause: Cause::Dns("no address".into()),
            });
        }
        let attempts = (0..).zip(addresses).map(|(index, address)| {
            Box::pin(async move {
                tokio::time::sleep(ATTEMPT_DELAY * index).await;
                TcpStream::connect(address).await
            })
        });
        let (stream, _) = select_ok(attempts)
            .await
            .map_err(|error| failure::explain(&error, target, None))?;
        let _ = stream.set_nodelay(true);
        Ok(Either::Left(stream))
    }

    /// Checks a tunnel again once it turns out to carry no TLS. A tunnel is first checked as
    /// `https`, for which the guard is more lenient behind a proxy, but a browser opens one for a
    /// plain WebSocket too.
    pub async fn check_plain_tunnel(&self, url: &Url, trust: Trust) -> Result<()> {
        let is_proxied = self.policy.proxies.for_url(url)?.is_some();
        if is_proxied && self.policy.is_guarded(url, trust, true)? {
            self.clients.proxy_guard.check(&without_tls(url)?).await?;
        }
        Ok(())
    }

    /// Opens a tunnel to the URL through an HTTP proxy.
    pub(super) async fn connect_through(&self, via: &Url, url: &Url) -> Result<Upgraded> {
        // With an http URL the client sends our CONNECT to the proxy, in place of making a tunnel
        // of its own.
        let route = self.route_through(via, without_tls(url)?)?;
        let response = route.send(route.request(Method::CONNECT)).await?;
        if !response.status().is_success() {
            let cause = Cause::Proxy {
                proxy: proxy::label(via),
                reason: format!("HTTP {}", response.status()),
            };
            return Err(Error::Unreachable {
                target: address::authority(url).into(),
                cause,
            });
        }
        response
            .upgrade()
            .await
            .map_err(|error| route.explain(&error))
    }

    /// Applies the guard to a URL that another program will dial. A name that does not resolve on
    /// this machine passes.
    pub async fn check_url(&self, url: &Url) -> Result<()> {
        self.check_url_with(&self.policy.guard, url).await
    }

    /// Whether a URL may be told to a third party: it is neither private nor one of the user's
    /// listed hosts.
    pub async fn is_public(&self, url: &Url) -> bool {
        let strict = Guard {
            allow_hosts: Vec::new(),
            ..self.policy.guard.clone()
        };
        self.policy.guard.check(url, true) == Ok(HostClass::Public)
            && self.check_url_with(&strict, url).await.is_ok()
    }

    async fn check_url_with(&self, guard: &Guard, url: &Url) -> Result<()> {
        let is_proxied = self.policy.proxies.for_url(url)?.is_some();
        let (HostClass::Public, Some(Host::Domain(name))) =
            (guard.check(url, is_proxied)?, url.host())
        else {
            return Ok(());
        };
        if is_proxied {
            return self.clients.proxy_guard.check_with(guard, url).await;
        }
        match resolver::lookup(name, 0, Some(guard)).await {
            Err(Error::Blocked { reason, .. }) => Err(Error::Blocked {
                host: address::authority(url).into(),
                reason,
            }),
            Err(_) => guard.check(url, true).map(drop),
            Ok(_) => Ok(()),
        }
    }
}

/// Makes an http URL with the same host and port.
fn without_tls(url: &Url) -> Result<Url> {
    let port = url.port_or_known_default().unwrap_or(443);
    Url::parse(&format!("http://{}:{port}", url.host_str().unwrap_or("")))
        .map_err(|error| Error::InvalidUrl(UrlFault::Derived(error)))
}

async fn connect_through_socks(via: &Url, url: &Url) -> Result<TcpStream> {
    let proxy = proxy::label(via);
    let target = (
        url.host_str().unwrap_or("").trim_matches(['[', ']']),
        url.port_or_known_default().unwrap_or(443),
    );
    let decoded = |part| percent_decode_str(part).decode_utf8_lossy();
    let connected = match via.password() {
        Some(password) => {
            let user = decoded(via.username());
            let password = decoded(password);
            Socks5Stream::connect_with_password(proxy.as_str(), target, &user, &password).await
        }
        None => Socks5Stream::connect(proxy.as_str(), target).await,
    };
    connected
        .map(Socks5Stream::into_inner)
        .map_err(|error| Error::Unreachable {
            target: address::authority(url).into(),
            cause: Cause::Proxy {
                proxy,
                reason: error.to_string(),
            },
        })
}
