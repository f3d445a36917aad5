//! Opens a socket to the gateway, with the user's credentials.

use std::time::Duration;

use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use tokio::time::timeout;
use url::Url;

use crate::{
    call::Call,
    config::{Secret, credentials},
    error::{Error, GatewayProblem, Outage, Result},
    net::{
        address,
        websocket::{self, Socket, UpgradeError},
    },
};

/// This leaves a margin above the 6 MiB to which the gateway limits its frames.
const MAX_INCOMING_BYTES: usize = 16 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub async fn open_socket(call: &Call) -> Result<Socket> {
    let url = url(call);
    let opening = websocket::connect(&call.network, &url, headers(call)?, MAX_INCOMING_BYTES);
    let Ok(outcome) = timeout(CONNECT_TIMEOUT, opening).await else {
        return Err(unreachable(call, Outage::NoAnswer));
    };
    outcome.map_err(|refusal| match refusal {
        UpgradeError::Status(status) if status == 401 => GatewayProblem::CredentialsRefused {
            url: address::without_secrets(&url),
        }
        .into(),
        UpgradeError::Status(status) => unreachable(call, Outage::Status(status.as_u16())),
        UpgradeError::Failed(Error::Unreachable { cause, .. }) => {
            unreachable(call, Outage::Connection(cause))
        }
        UpgradeError::Failed(other) => unreachable(call, Outage::Other(Box::new(other))),
    })
}

pub fn unreachable(call: &Call, outage: Outage) -> Error {
    let url = address::without_secrets(&url(call));
    GatewayProblem::Unavailable { url, outage }.into()
}

fn url(call: &Call) -> Url {
    let settings = &call.settings.jiuwen;
    let mut url = settings.gateway_url.url().clone();
    let path = url.path().trim_end_matches('/').to_owned();
    url.set_path(if path.is_empty() { "/ws" } else { &path });
    url.query_pairs_mut()
        .append_pair("user_id", &settings.user_id);
    let access_token = secret(call, &settings.access_token, credentials::ACCESS_TOKEN);
    if let Some(token) = access_token.or(auth_token(call)) {
        url.query_pairs_mut().append_pair("access_token", token);
    }
    url
}

fn headers(call: &Call) -> Result<HeaderMap> {
    let settings = &call.settings.jiuwen;
    let bearer =
        auth_token(call).map(|token| format!("Bearer {}", token.trim_start_matches("Bearer ")));
    let authorization = secret(call, &settings.authorization, credentials::AUTHORIZATION);
    let cookie = secret(call, &settings.cookie, credentials::COOKIE);
    let x_token = secret(call, &settings.x_token, credentials::X_TOKEN);
    let headers = [
        // A gateway that checks origins refuses a handshake with none, and always accepts this one.
        (header::ORIGIN, Some("http://127.0.0.1")),
        (header::AUTHORIZATION, authorization.or(bearer.as_deref())),
        (header::COOKIE, cookie),
        (HeaderName::from_static("x-token"), x_token),
    ];
    let encode = |(name, value): (HeaderName, &str)| match HeaderValue::from_str(value) {
        Ok(value) => Ok((name, value)),
        Err(_) => Err(GatewayProblem::MalformedCredential {
            header: name.to_string(),
        }
        .into()),
    };
    headers
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
        .map(encode)
        .collect()
}

fn auth_token(call: &Call) -> Option<&str> {
    secret(
        call,
        &call.settings.jiuwen.auth_token,
        credentials::AUTH_TOKEN,
    )
}

/// Returns a secret from the settings, or else from DSH's credentials.
fn secret<'a>(call: &'a Call, setting: &'a Secret, name: &str) -> Option<&'a str> {
    setting.expose().or(call.environment.stored(name))
}
