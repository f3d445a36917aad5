//! Connects to a browser that is already running.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt, future::ready};
use reqwest::{
    Method,
    header::{HOST, HeaderMap, HeaderValue},
};
use tokio_tungstenite::tungstenite::{self, Message};
use tokio_util::sync::CancellationToken;
use url::{Host, Url};

use super::connection::{Connection, max_message_bytes};
use crate::{
    call::Call,
    diagnostic::{Diagnostic, FrontEnd, Remedy},
    error::{Error, Result},
    fetch::sources::browser::error::browser_error_with,
    net::{
        Trust, address, body,
        json::parse_lossy,
        websocket::{self, Socket, UpgradeError},
    },
};

/// This is long because a hosted service may start a browser first, and a desktop browser asks its
/// user.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// The size limit of the reply to `/json/version`.
const MAX_VERSION_BYTES: usize = 1 << 20;

pub async fn connect(call: &Call, endpoint: &Url, closed: CancellationToken) -> Result<Connection> {
    let dialled = tokio::time::timeout(CONNECT_TIMEOUT, dial(call, endpoint)).await;
    let socket = dialled
        .unwrap_or(Err(UpgradeError::Failed(Error::timed_out(
            "it",
            CONNECT_TIMEOUT,
        ))))
        .map_err(|refusal| {
            let why = match refusal {
                UpgradeError::Status(status) => format!("it answered HTTP {status}."),
                UpgradeError::Failed(Error::Unreachable { cause, .. }) => {
                    cause.message(FrontEnd::Tools)
                }
                UpgradeError::Failed(other) => other.to_string(),
            };
            let shown = format!("{}://{}", endpoint.scheme(), address::authority(endpoint));
            let remedy =
                Remedy::UserCan("start it, or clear fetch.cdpEndpoint to use a local browser");
            browser_error_with(
                format!("no connection to {shown}: {}", why.trim_end_matches('.')),
                remedy,
            )
        })?;
    let (sink, stream) = socket.split();
    let sink = sink.with(|text: String| ready(Ok::<_, tungstenite::Error>(Message::text(text))));
    let stream = stream.scan((), |(), message| {
        ready(message.ok().map(Message::into_data))
    });
    let (connection, work) = Connection::open(sink, stream, closed);
    call.tasks.spawn(work);
    Ok(connection)
}

/// Chrome refuses any `Host` but an address or localhost, while a reverse proxy needs its own name.
/// So both are tried.
async fn dial(call: &Call, endpoint: &Url) -> Result<Socket, UpgradeError> {
    let is_plain_name = matches!(endpoint.scheme(), "http" | "ws")
        && matches!(endpoint.host(), Some(Host::Domain(_)));
    match dial_with(call, endpoint, HeaderMap::new()).await {
        Err(UpgradeError::Status(status)) if is_plain_name && (status == 500 || status == 403) => {
            dial_with(
                call,
                endpoint,
                HeaderMap::from_iter([(HOST, HeaderValue::from_static("localhost"))]),
            )
            .await
        }
        outcome => outcome,
    }
}

async fn dial_with(
    call: &Call,
    endpoint: &Url,
    headers: HeaderMap,
) -> Result<Socket, UpgradeError> {
    let open = async |url: &Url| {
        websocket::connect(&call.network, url, headers.clone(), max_message_bytes(call)).await
    };
    if endpoint.scheme().starts_with("ws") {
        match open(endpoint).await {
            // The endpoint has no path, or holds the id of a browser that has restarted since. The
            // right path is looked up below.
            Err(UpgradeError::Status(status)) if status == 404 => {}
            outcome => return outcome,
        }
    }
    let base = ["/devtools/browser", "/json"]
        .iter()
        .find_map(|tail| endpoint.path().split_once(tail));
    let base = base
        .map_or(endpoint.path(), |(base, _)| base)
        .trim_end_matches('/');
    let at = |path: &str| {
        let mut url = endpoint.clone();
        url.set_path(&format!("{base}{path}"));
        url
    };
    let route = call
        .network
        .route(&at("/json/version"), Trust::Configured)
        .map_err(UpgradeError::Failed)?;
    let response = route
        .send(route.request(Method::GET).headers(headers.clone()))
        .await
        .map_err(UpgradeError::Failed)?;
    if !response.status().is_success() && response.status() != 404 {
        return Err(UpgradeError::Status(response.status()));
    }
    let version = body::read(&route, response, MAX_VERSION_BYTES)
        .await
        .map_err(UpgradeError::Failed)?
        .and_then(|body| parse_lossy(&body.bytes));
    let advertised =
        version.and_then(|version| Url::parse(version["webSocketDebuggerUrl"].as_str()?).ok());
    // Only the path is trusted: behind a port mapping the browser does not know its own address.
    let path = advertised.as_ref().map_or("/devtools/browser", |url| {
        url.path().strip_prefix(base).unwrap_or(url.path())
    });
    let mut socket_url = at(path);
    socket_url.set_query(
        endpoint
            .query()
            .or(advertised.as_ref().and_then(Url::query)),
    );
    open(&socket_url).await
}
