//! WebSockets to configured endpoints, over the same routes as HTTP.

use reqwest::{
    Method, StatusCode, Upgraded,
    header::{self, HeaderMap},
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};
use url::Url;

use super::{Network, Trust};
use crate::error::Error;

pub type Socket = WebSocketStream<Upgraded>;

pub enum Refusal {
    /// The server answered, but not with an upgrade.
    Status(StatusCode),
    Failed(Error),
}

pub async fn connect(network: &Network, url: &Url, headers: HeaderMap, max_message: usize) -> Result<Socket, Refusal> {
    let route = network.route_with(url, Trust::Configured, true).map_err(Refusal::Failed)?;
    let failed = |error| Refusal::Failed(route.explain(&error));
    let request = route
        .request(Method::GET)
        .header(header::CONNECTION, "Upgrade")
        .header(header::UPGRADE, "websocket")
        .header(header::SEC_WEBSOCKET_VERSION, "13")
        .header(header::SEC_WEBSOCKET_KEY, generate_key())
        .headers(headers);
    let response = request.send().await.map_err(failed)?;
    if response.status() != StatusCode::SWITCHING_PROTOCOLS {
        return Err(Refusal::Status(response.status()));
    }
    let limits = WebSocketConfig::default().max_message_size(Some(max_message)).max_frame_size(Some(max_message));
    Ok(Socket::from_raw_socket(response.upgrade().await.map_err(failed)?, Role::Client, Some(limits)).await)
}
