//! One request to a service, repeated where that is worth it. No redirect is followed, so a key
//! goes only where the user sent it.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use reqwest::{
    RequestBuilder, StatusCode,
    header::{self, HeaderMap},
};
use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use super::key::Key;
use crate::{
    call::Call,
    error::{Error, Result, ServiceFault},
    net::{
        Route, Trust, address,
        body::{self, Body},
        json,
    },
    secrets, text,
};

const MAX_RETRIES: usize = 2;
/// A lower `fetch.maxBytes` is meant for pages, and does not bind a service.
const LEAST_REPLY_LIMIT: usize = 32 << 20;
/// Of what a service said, this much is masked, and then this much is shown.
const MASKED_CHARS: usize = 4000;
const QUOTED_CHARS: usize = 500;
const LONGEST_WAIT: Duration = Duration::from_hours(24);

#[derive(Clone, Copy)]
pub struct Patience {
    pub deadline: Instant,
    /// Not where another service can be asked instead.
    pub retries: bool,
}

pub struct Client<'a> {
    pub call: &'a Call,
    /// Its name, as a person writes it.
    pub service: &'static str,
    /// The setting that holds its address.
    pub address_setting: &'static str,
    pub key: Option<&'a Key>,
    pub patience: Patience,
}

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Patience {
    pub fn until(deadline: Instant) -> Self {
        Self {
            deadline,
            retries: true,
        }
    }
}

impl Answer {
    /// Null if it is none.
    pub fn json(&self) -> Value {
        json::parse_lossy(&self.bytes).unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    /// It is given in seconds, or as a date.
    pub fn retry_after(&self) -> Option<Duration> {
        let given = self.header(header::RETRY_AFTER.as_str())?;
        let until_date = || {
            let date = DateTimeParser::new()
                .relaxed_weekday(true)
                .parse_timestamp(given)
                .ok()?;
            Some(
                date.duration_since(Timestamp::now())
                    .try_into()
                    .unwrap_or_default(),
            )
        };
        let wait = given
            .parse()
            .ok()
            .map(Duration::from_secs)
            .or_else(until_date)?;
        Some(wait.min(LONGEST_WAIT))
    }
}

impl Client<'_> {
    /// `read` makes the result of an answer, or names its fault.
    pub async fn ask<T>(
        &self,
        url: &Url,
        request: impl Fn(&Route) -> RequestBuilder,
        read: impl Fn(Answer) -> Result<T>,
    ) -> Result<T> {
        let mut url = url.clone();
        if self.key.is_some() {
            // A login in the address would be a second `Authorization` header, which servers refuse.
            _ = url.set_username("").and(url.set_password(None));
        }
        let route = self.call.network.route(&url, Trust::Configured)?;
        let Patience { deadline, retries } = self.patience;
        let backoff = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(400))
            .with_max_times(if retries { MAX_RETRIES } else { 0 });
        let attempts = (async || read(self.send(&route, request(&route)).await?))
            .retry(backoff)
            .when(|error: &Error| error.service_fault().is_some_and(ServiceFault::passes))
            .adjust(|error, planned| {
                let asked = error.service_fault().and_then(ServiceFault::asked_wait);
                let wait = planned.map(|planned| asked.unwrap_or(planned));
                wait.filter(|wait| Instant::now() + *wait < deadline)
            });
        let timed_out = |_| {
            let message = format!(
                "{} at {} timed out. Try again later.",
                self.service,
                address::authority(&url)
            );
            ServiceFault::Timeout.error(self.service, message)
        };
        tokio::time::timeout_at(deadline, attempts)
            .await
            .map_err(timed_out)?
    }

    async fn send(&self, route: &Route, request: RequestBuilder) -> Result<Answer> {
        let service = self.service;
        let unreachable =
            |error| ServiceFault::Unreachable.error(service, format!("{service} at {error}"));
        // Some services, and the firewalls before them, take a request without one for a bot's.
        let agent = self.call.settings.fetch.user_agent.as_str();
        let request = request.header(header::USER_AGENT, agent);
        let response = route.send(request).await.map_err(unreachable)?;
        let status = response.status();
        let headers = response.headers().clone();
        let limit = self.call.settings.fetch.max_bytes.max(LEAST_REPLY_LIMIT);
        let body = body::read(route, response, limit)
            .await
            .map_err(unreachable)?;
        let too_large = || {
            let message = format!(
                "{service}'s reply is over {} MiB. Ask for less.",
                limit >> 20
            );
            ServiceFault::BadRequest.error(service, message)
        };
        let Body { bytes, is_cut } = body.ok_or_else(too_large)?;
        // The status of a refusal says more than that its text was cut.
        if is_cut && status.is_success() {
            let message = format!("{service}'s reply broke off before its end. Try again.");
            return Err(ServiceFault::Server(None).error(service, message));
        }
        Ok(Answer {
            status,
            headers,
            bytes,
        })
    }

    /// With the service's own reason, and the usual advice for this fault.
    pub fn refusal(&self, answer: &Answer, fault: ServiceFault) -> Error {
        let service = self.service;
        let advice = match (fault, fault.asked_wait(), self.key) {
            (_, Some(wait), _) => format!("Try again in {} s.", wait.as_secs_f64().ceil()),
            (ServiceFault::BadKey, _, Some(key)) => {
                format!(
                    "The key came from {}; the user should check it.",
                    key.origin
                )
            }
            (ServiceFault::BadKey, ..) => "It wants a key or a login.".into(),
            (ServiceFault::NoCredit, ..) => {
                format!(
                    "Tell the user that their {service} credits or spending limit have run out."
                )
            }
            (ServiceFault::RateLimit(_), ..) => "Try again in a minute.".into(),
            (ServiceFault::BadRequest, ..) => "Correct the request.".into(),
            (ServiceFault::Misconfigured, ..) if answer.status.is_redirection() => format!(
                "Redirects are not followed, to protect the key. Set {} to the final address.",
                self.address_setting
            ),
            (ServiceFault::Misconfigured, ..) => {
                format!(
                    "Repeating the request will not help. Check {}.",
                    self.address_setting
                )
            }
            _ => "Try again later.".into(),
        };
        self.refusal_with(answer, fault, &advice)
    }

    pub fn refusal_with(&self, answer: &Answer, fault: ServiceFault, advice: &str) -> Error {
        let reason = reason_in(&answer.json());
        let reason = reason.as_deref().or(answer.status.canonical_reason());
        let reason = quoted(self.call, reason.unwrap_or("no reason given"));
        let status = answer.status.as_u16();
        let message = format!(
            "{} answered HTTP {status}: {reason}. {advice}",
            self.service
        );
        fault.error(self.service, message)
    }

    /// For a good status on a reply of some other shape.
    pub fn stranger(&self) -> Error {
        let Self {
            service,
            address_setting,
            ..
        } = self;
        let message = format!(
            "The reply is not one of {service}'s. Check the setting {address_setting} and any proxy."
        );
        ServiceFault::Misconfigured.error(service, message)
    }
}

/// What most services mean by this status.
pub fn fault_of(status: u16, answer: &Answer) -> Option<ServiceFault> {
    Some(match status {
        200..=299 => return None,
        400 | 413 | 414 | 422 => ServiceFault::BadRequest,
        401 | 403 => ServiceFault::BadKey,
        402 => ServiceFault::NoCredit,
        429 => ServiceFault::RateLimit(answer.retry_after()),
        408 | 500..=599 => ServiceFault::Server(answer.retry_after()),
        _ => ServiceFault::Misconfigured,
    })
}

/// The address of an operation. People paste a base with none, some or all of that path on it.
pub fn endpoint(base: &Url, path: &str) -> Url {
    let given = base.path().trim_end_matches('/');
    let steps = path
        .match_indices('/')
        .map(|(at, _)| at)
        .chain([path.len()]);
    let root = steps.rev().find_map(|end| given.strip_suffix(&path[..end]));
    let mut url = base.clone();
    url.set_path(&format!("{}{path}", root.unwrap_or(given)));
    url
}

/// What a service said, on one line and without our secrets.
pub fn quoted(call: &Call, said: &str) -> String {
    let masked = secrets::SecretMasker::of(call).mask(text::head(said, MASKED_CHARS));
    text::shorten(text::one_line(&masked).trim_end_matches('.'), QUOTED_CHARS)
}

fn reason_in(reply: &Value) -> Option<String> {
    if let Some(problems) = reply["detail"].as_array() {
        let describe = |problem: &Value| {
            let path = problem["loc"].as_array();
            let field = path.and_then(|path| path.iter().rev().find_map(Value::as_str));
            let complaint = problem["msg"].as_str().unwrap_or("invalid");
            format!("{}: {complaint}", field.unwrap_or("request"))
        };
        return Some(problems.iter().map(describe).collect::<Vec<_>>().join("; "));
    }
    let places = [
        "/detail/error",
        "/error/message",
        "/error/detail",
        "/detail",
        "/error",
        "/message",
        "/msg",
    ];
    let said = places
        .into_iter()
        .find_map(|place| reply.pointer(place)?.as_str());
    said.map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_may_hold_any_start_of_the_path() {
        for typed in ["/via", "/via/", "/via/v1", "/via/v1/tools/search/"] {
            let base = Url::parse(&format!("https://a.example{typed}")).unwrap();
            assert_eq!(
                endpoint(&base, "/v1/tools/search").path(),
                "/via/v1/tools/search"
            );
        }
    }
}
