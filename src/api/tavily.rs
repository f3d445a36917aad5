//! What search and fetch share of Tavily: its key, its addresses and its refusals.

use std::time::Duration;

use reqwest::Method;
use serde_json::Value;
use url::Url;

use super::{
    client::{ApiResponse, Client, RetryPolicy, fault_of},
    key::Key,
};
use crate::{
    call::Call,
    diagnostic::Remedy,
    error::{Error, Result, ServiceFault, ServiceProblem},
    net::Route,
};

pub const NAME: &str = "Tavily";
pub const MAX_QUERY_CHARS: usize = 1500;

/// The literal setting, else DSH's credentials, else the environment.
pub fn search_key(call: &Call) -> Result<Option<Key>> {
    let search = &call.settings.search;
    match search.api_key.expose() {
        Some(literal) => Key::new(NAME, literal, "the setting search.apiKey".into()).map(Some),
        None => Key::named(call, NAME, search.api_key_env.as_str()),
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

/// Keyless if there is no key.
pub async fn post(
    call: &Call,
    url: &Url,
    key: Option<&Key>,
    body: &Value,
    retry_policy: RetryPolicy,
) -> Result<Value> {
    let client = Client {
        call,
        service: NAME,
        address_setting: "search.baseURL",
        key,
        retry_policy,
    };
    let request = |route: &Route| {
        let request = route
            .request(Method::POST)
            .header("X-Client-Source", "dsh-uplink")
            .json(body);
        match key {
            Some(key) => request.bearer_auth(key.expose()),
            None => request.header("X-Tavily-Access-Mode", "keyless"),
        }
    };
    let read = |answer: ApiResponse| {
        let reply = answer.json();
        if !answer.status.is_success() || reply["error"]["code"].is_string() {
            return Err(refusal(&client, &answer, &reply["error"]));
        }
        let is_tavily = reply["results"].is_array() || reply["failed_results"].is_array();
        is_tavily
            .then_some(reply)
            .ok_or_else(|| client.unexpected_reply())
    };
    client.execute(url, request, read).await
}

fn refusal(client: &Client, answer: &ApiResponse, error: &Value) -> Error {
    let is_keyless = client.key.is_none();
    let code = error["code"].as_str();
    let is_cap = code.is_some_and(|code| is_keyless || code.ends_with("cap_reached"));
    let fault = match answer.status.as_u16() {
        401 if is_keyless => {
            return client.refusal_with(answer, ServiceFault::BadKey, Remedy::GetTavilyKey);
        }
        ..500 if is_cap => return cap(client, answer, error),
        403 => ServiceFault::BadRequest,
        432 | 433 => ServiceFault::NoCredit,
        // The cure for 434 is a retry without `max_age_hours`, which is never sent.
        434 => ServiceFault::Server(None),
        status => fault_of(status, answer).unwrap_or(ServiceFault::BadRequest),
    };
    client.refusal(answer, fault)
}

/// The cap's own `next_actions` are offers addressed to an agent, and stay out of the message.
fn cap(client: &Client, answer: &ApiResponse, error: &Value) -> Error {
    let seconds = error["retry_after_seconds"]
        .as_u64()
        .map(|seconds| seconds.min(86_400));
    let problem = ServiceProblem::Capped {
        status: answer.status.as_u16(),
        reason: client.reason(answer),
        is_keyless: client.key.is_none(),
        lifts_in: seconds.map(Duration::from_secs),
    };
    Error::service(NAME, problem)
}
