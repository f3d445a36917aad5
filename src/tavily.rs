//! The Tavily API client that search and fetch share: keys, retries and errors.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use reqwest::{Method, StatusCode, header};
use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use crate::{
    call::Call,
    config::Secret,
    error::{Error, Result},
    net::{Route, Trust, address, body},
    secrets, text,
};

pub const MAX_QUERY_CHARS: usize = 1500;
const MAX_REPLY_BYTES: usize = 32 << 20;
const MAX_RETRIES: usize = 2;

pub struct Key {
    secret: Secret,
    /// Where it came from, in words for the user.
    pub origin: String,
}

impl Key {
    /// The search key: the literal setting, else DSH's credentials, else the environment.
    pub fn for_search(call: &Call) -> Result<Option<Self>> {
        let search = &call.settings.search;
        let literal = search
            .api_key
            .expose()
            .map(|key| (key, "the setting search.apiKey".to_owned()));
        literal
            .or_else(|| call.environment.key(search.api_key_env.as_str()))
            .map(|(key, origin)| Self::new(key, origin))
            .transpose()
    }

    pub fn new(typed: &str, origin: String) -> Result<Self> {
        let bare = typed
            .trim_matches(['"', '\''])
            .trim_start_matches("Bearer ")
            .trim();
        match Secret::try_from(bare.to_owned()) {
            Ok(secret) => Ok(Self { secret, origin }),
            Err(_) => Err(Error::Tavily(format!(
                "The Tavily key from {origin} holds characters that no key has. Paste it again."
            ))),
        }
    }
}

/// The URL of one operation under `search.baseURL`, which people also paste with `/search` on it.
pub fn endpoint(base: &Url, operation: &str) -> Url {
    let mut url = base.clone();
    let root = base
        .path()
        .trim_end_matches('/')
        .trim_end_matches("/search")
        .trim_end_matches("/extract");
    url.set_path(&format!("{root}/{operation}"));
    url
}

struct Failure {
    error: Error,
    retry: Retry,
}

#[derive(Clone, Copy, PartialEq)]
enum Retry {
    Never,
    Soon,
    After(Duration),
}

/// Posts a request, keyless if there is no key, and retries what is worth it until the deadline.
pub async fn post(
    call: &Call,
    url: &Url,
    key: Option<&Key>,
    request: &Value,
    deadline: Instant,
) -> Result<Value> {
    let mut url = url.clone();
    if key.is_some() {
        // A login in the address would be a second `Authorization` header, which servers refuse.
        _ = url.set_username("").and(url.set_password(None));
    }
    let route = call.network.route(&url, Trust::Configured)?;
    let backoff = ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(400))
        .with_max_times(MAX_RETRIES);
    let attempts = (|| attempt(call, &route, key, request))
        .retry(backoff)
        .when(|failure| failure.retry != Retry::Never)
        .adjust(|failure, planned| {
            let wait = planned.map(|planned| {
                if let Retry::After(asked) = failure.retry {
                    asked
                } else {
                    planned
                }
            });
            wait.filter(|wait| *wait < deadline.saturating_duration_since(Instant::now()))
        });
    match tokio::time::timeout_at(deadline, attempts).await {
        Ok(outcome) => outcome.map_err(|failure| failure.error),
        Err(_) => Err(Error::Tavily(format!(
            "Tavily at {} timed out. Try again later.",
            address::authority(&url)
        ))),
    }
}

async fn attempt(
    call: &Call,
    route: &Route,
    key: Option<&Key>,
    request: &Value,
) -> Result<Value, Failure> {
    let fatal = |message: String| Failure {
        error: Error::Tavily(message),
        retry: Retry::Never,
    };
    let unreachable = |error: Error| fatal(format!("Tavily at {error}"));
    let builder = route
        .request(Method::POST)
        .header("X-Client-Source", "dsh-uplink")
        .json(request);
    let builder = match key.and_then(|key| key.secret.expose()) {
        Some(secret) => builder.bearer_auth(secret),
        None => builder.header("X-Tavily-Access-Mode", "keyless"),
    };
    let response = route.send(builder).await.map_err(unreachable)?;
    let status = response.status();
    let retry_after = response
        .headers()
        .get(header::RETRY_AFTER)
        .and_then(|value| value.to_str().ok()?.parse().ok());
    let body = body::read(route, response, MAX_REPLY_BYTES)
        .await
        .map_err(unreachable)?;
    let body =
        body.ok_or_else(|| fatal("Tavily's reply is over 32 MiB. Ask for fewer results.".into()))?;
    let reply: Value = crate::net::json::parse_lossy(&body.bytes).unwrap_or_default();
    if !status.is_success() || reply["error"]["code"].is_string() {
        return Err(refusal(call, status, &reply, retry_after, key));
    }
    if !reply["results"].is_array() && !reply["failed_results"].is_array() {
        return Err(fatal(
            "The reply is not one of Tavily's. Check the setting search.baseURL and any proxy."
                .into(),
        ));
    }
    Ok(reply)
}

fn refusal(
    call: &Call,
    status: StatusCode,
    reply: &Value,
    retry_after: Option<u64>,
    key: Option<&Key>,
) -> Failure {
    let get_a_key = "The user can get a key at tavily.com and store it as TAVILY_API_KEY.";
    let (advice, retry) = match status.as_u16() {
        // The cap's own `next_actions` are offers addressed to an agent, and stay out of the
        // message.
        _ if reply["error"]["code"].is_string() => {
            let wait = reply["error"]["retry_after_seconds"]
                .as_u64()
                .map(|seconds| format!(" It lifts in {seconds} s."));
            (
                format!(
                    "This is the cap of keyless mode.{} {get_a_key}",
                    wait.unwrap_or_default()
                ),
                Retry::Never,
            )
        }
        300..=399 => (
            "Redirects are not followed, to protect the key. Set search.baseURL to the final \
             address."
                .into(),
            Retry::Never,
        ),
        400 | 422 => ("Correct the request.".into(), Retry::Never),
        401 => (
            key.map_or(get_a_key.into(), |key| {
                format!(
                    "The key came from {}; the user should check it.",
                    key.origin
                )
            }),
            Retry::Never,
        ),
        429 => match retry_after {
            Some(seconds) => (
                format!("Try again in {seconds} s."),
                Retry::After(Duration::from_secs(seconds)),
            ),
            None => ("Try again in a minute.".into(), Retry::Soon),
        },
        432 | 433 => (
            "Tell the user that their Tavily credits or spending limit have run out.".into(),
            Retry::Never,
        ),
        // The cure for 434 is a retry without `max_age_hours`, which is never sent.
        434 | 500..=599 => ("Try again later.".into(), Retry::Soon),
        _ => ("Repeating the request will not help.".into(), Retry::Never),
    };
    let reason = reason_in(reply).unwrap_or_else(|| {
        status
            .canonical_reason()
            .unwrap_or("no reason given")
            .into()
    });
    let reason = quoted(call, &reason);
    let message = format!(
        "Tavily answered HTTP {}: {reason}. {advice}",
        status.as_u16()
    );
    Failure {
        error: Error::Tavily(message),
        retry,
    }
}

/// What Tavily said, on one line and without our secrets.
pub fn quoted(call: &Call, said: &str) -> String {
    text::shorten(
        text::one_line(&secrets::Known::of(call).mask(said)).trim_end_matches('.'),
        500,
    )
}

fn reason_in(reply: &Value) -> Option<String> {
    if let Some(problems) = reply["detail"].as_array() {
        let describe = |problem: &Value| {
            let field = problem["loc"]
                .as_array()
                .and_then(|path| path.iter().rev().find_map(Value::as_str));
            format!(
                "{}: {}",
                field.unwrap_or("request"),
                problem["msg"].as_str().unwrap_or("invalid")
            )
        };
        return Some(problems.iter().map(describe).collect::<Vec<_>>().join("; "));
    }
    let places = [
        &reply["detail"]["error"],
        &reply["error"]["message"],
        &reply["detail"],
        &reply["error"],
    ];
    places
        .into_iter()
        .find_map(Value::as_str)
        .map(str::to_owned)
}
