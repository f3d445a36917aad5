//! The parts of Tavily's API that search and fetch share: the key, the addresses and the refusals.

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

/// Finds the key for searches: in `search.apiKey`, else in DSH's credentials, else in the
/// environment.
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

/// Posts a request to Tavily. Without a key, the request uses keyless mode.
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
    let read = |response: ApiResponse| {
        let reply = response.json();
        if !response.status.is_success() || reply["error"]["code"].is_string() {
            return Err(refusal(&client, &response, &reply["error"]));
        }
        let is_tavily = reply["results"].is_array() || reply["failed_results"].is_array();
        is_tavily
            .then_some(reply)
            .ok_or_else(|| client.unexpected_reply())
    };
    client.execute(url, request, read).await
}

fn refusal(client: &Client, response: &ApiResponse, error: &Value) -> Error {
    let is_keyless = client.key.is_none();
    let code = error["code"].as_str();
    let is_cap = code.is_some_and(|code| is_keyless || code.ends_with("cap_reached"));
    let fault = match response.status.as_u16() {
        401 if is_keyless => {
            return client.refusal_with(response, ServiceFault::BadKey, Remedy::GetTavilyKey);
        }
        ..500 if is_cap => return cap(client, response, error),
        403 => ServiceFault::BadRequest,
        432 | 433 => ServiceFault::NoCredit,
        // Tavily's advice for status 434 is to retry without `max_age_hours`. We never send that
        // field, so a plain retry is all that is left.
        434 => ServiceFault::Server(None),
        status => fault_of(status, response).unwrap_or(ServiceFault::BadRequest),
    };
    client.refusal(response, fault)
}

/// Makes the error for a usage cap. The reply's `next_actions` are offers addressed to an agent, so
/// they stay out of the message.
fn cap(client: &Client, response: &ApiResponse, error: &Value) -> Error {
    let seconds = error["retry_after_seconds"]
        .as_u64()
        .map(|seconds| seconds.min(86_400));
    let problem = ServiceProblem::Capped {
        status: response.status.as_u16(),
        reason: client.reason(response),
        is_keyless: client.key.is_none(),
        lifts_in: seconds.map(Duration::from_secs),
    };
    Error::service(NAME, problem)
}
