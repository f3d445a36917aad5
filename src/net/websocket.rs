//! Opens WebSockets to configured endpoints, over the same routes as HTTP.

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::percent_decode_str;
use reqwest::{
    Method, StatusCode, Upgraded,
    header::{self, HeaderMap},
};
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{
        self,
        client::IntoClientRequest,
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};
use url::{Position, Url};

use super::{
    address,
    network::{Network, Trust},
    proxy,
};
use crate::error::{Cause, Error};

pub type Socket = WebSocketStream<Upgraded>;

pub enum UpgradeError {
    /// The server answered, but not with an upgrade.
    Status(StatusCode),
    Failed(Error),
}

pub async fn connect(
    network: &Network,
    url: &Url,
    headers: HeaderMap,
    max_message: usize,
) -> Result<Socket, UpgradeError> {
    let limits = WebSocketConfig::default()
        .max_message_size(Some(max_message))
        .max_frame_size(Some(max_message));
    let plain = address::as_http(url);
    let proxy = network
        .policy
        .proxies
        .for_url(&plain)
        .map_err(UpgradeError::Failed)?;
    if let Some(proxy) = proxy.filter(|proxy| plain.scheme() == "http" && !proxy::is_socks(proxy)) {
        let tunnel = network
            .connect_through(proxy, &plain)
            .await
            .map_err(UpgradeError::Failed)?;
        return handshake(tunnel, &plain, headers, limits).await;
    }
    let route = network
        .route_with(url, Trust::Configured, true)
        .map_err(UpgradeError::Failed)?;
    let failed = |error| UpgradeError::Failed(route.explain(&error));
    let request = route
        .request(Method::GET)
        .header(header::CONNECTION, "Upgrade")
        .header(header::UPGRADE, "websocket")
        .header(header::SEC_WEBSOCKET_VERSION, "13")
        .header(header::SEC_WEBSOCKET_KEY, generate_key())
        .headers(headers);
    let response = route.send(request).await.map_err(UpgradeError::Failed)?;
    if response.status() != StatusCode::SWITCHING_PROTOCOLS {
        return Err(UpgradeError::Status(response.status()));
    }
    Ok(Socket::from_raw_socket(
        response.upgrade().await.map_err(failed)?,
        Role::Client,
        Some(limits),
    )
    .await)
}

/// Performs the WebSocket handshake inside a tunnel. For a URL without TLS, reqwest would ask the
/// proxy itself to upgrade, which many proxies cannot do.
async fn handshake(
    tunnel: Upgraded,
    url: &Url,
    headers: HeaderMap,
    limits: WebSocketConfig,
) -> Result<Socket, UpgradeError> {
    let target = address::authority(url);
    let failed = |error| match error {
        tungstenite::Error::Http(response) => UpgradeError::Status(response.status()),
        _ => UpgradeError::Failed(Error::Unreachable {
            target: target.into(),
            cause: Cause::Other("the handshake broke off".into()),
        }),
    };
    let mut request = format!("ws://{}", &url[Position::BeforeHost..Position::AfterQuery])
        .into_client_request()
        .map_err(failed)?;
    if let Some(password) = url.password() {
        let login: Vec<_> = percent_decode_str(&format!("{}:{password}", url.username())).collect();
        request.headers_mut().extend(
            format!("Basic {}", BASE64_STANDARD.encode(login))
                .parse()
                .ok()
                .map(|value| (header::AUTHORIZATION, value)),
        );
    }
    request.headers_mut().extend(headers);
    Ok(client_async_with_config(request, tunnel, Some(limits))
        .await
        .map_err(failed)?
        .0)
}
