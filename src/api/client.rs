//! Sends one request to a service, and retries it after a transient failure. No redirect is
//! followed, so a key goes only to the address that the user configured.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use reqwest::{
    RequestBuilder, StatusCode,
    header::{self, HeaderMap},
};
use serde_json::Value;
use url::Url;

use super::key::Key;
use crate::{
    call::Call,
    deadline::Deadline,
    diagnostic::Remedy,
    error::{Error, Result, ServiceFault, ServiceProblem},
    net::{
        Route, Trust, address,
        body::{self, DecodedBody},
        json, retry_after,
    },
    secrets, text,
};

const MAX_RETRIES: usize = 2;
/// A service's reply may always be this large, because a lower `fetch.maxBytes` is meant for pages.
const MIN_REPLY_LIMIT: usize = 32 << 20;
/// Secrets are masked in this many characters of a service's message, before it is cut to
/// `QUOTED_CHARS`.
const MASKED_CHARS: usize = 4000;
const QUOTED_CHARS: usize = 500;

/// Says how long a request may take, and whether it may be repeated.
#[derive(Clone, Copy)]
pub struct RetryPolicy {
    pub deadline: Deadline,
    /// Whether a transient failure is retried. It is not if another service can be asked instead.
    pub retries: bool,
}

pub struct Client<'a> {
    pub call: &'a Call,
    /// The service's name, as a person writes it.
    pub service: &'static str,
    /// The name of the setting that holds the service's address.
    pub address_setting: &'static str,
    pub key: Option<&'a Key>,
    pub retry_policy: RetryPolicy,
}

pub struct ApiResponse {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl RetryPolicy {
    /// Allows retries until the deadline.
    pub fn until(deadline: Deadline) -> Self {
        Self {
            deadline,
            retries: true,
        }
    }
}

impl ApiResponse {
    /// Parses the body as JSON. The result is null if the body is not JSON.
    pub fn json(&self) -> Value {
        json::parse_lossy(&self.bytes).unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    pub fn retry_after(&self) -> Option<Duration> {
        retry_after::parse(self.header(header::RETRY_AFTER.as_str())?)
    }
}

impl Client<'_> {
    /// Sends the request that `request` builds. `read` turns the response into a result or an
    /// error, and the fault of that error decides whether the request is retried.
    pub async fn execute<T>(
        &self,
        url: &Url,
        request: impl Fn(&Route) -> RequestBuilder,
        read: impl Fn(ApiResponse) -> Result<T>,
    ) -> Result<T> {
        let mut url = url.clone();
        if self.key.is_some() {
            // A login in the address would be a second `Authorization` header, which servers refuse.
            _ = url.set_username("").and(url.set_password(None));
        }
        let route = self.call.network.route(&url, Trust::Configured)?;
        let RetryPolicy { deadline, retries } = self.retry_policy;
        let backoff = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(400))
            .with_max_times(if retries { MAX_RETRIES } else { 0 });
        let attempts = (async || read(self.send(&route, request(&route)).await?))
            .retry(backoff)
            .when(|error: &Error| {
                error
                    .service_fault()
                    .is_some_and(ServiceFault::is_transient)
            })
            .adjust(|error, planned| {
                let asked = error.service_fault().and_then(ServiceFault::asked_wait);
                let wait = planned.map(|planned| asked.unwrap_or(planned));
                wait.filter(|wait| *wait < deadline.remaining())
            });
        let timed_out = || {
            let address = address::authority(&url).into();
            Error::service(self.service, ServiceProblem::TimedOut { address })
        };
        deadline.run(attempts).await.ok_or_else(timed_out)?
    }

    async fn send(&self, route: &Route, request: RequestBuilder) -> Result<ApiResponse> {
        let service = self.service;
        let unreachable = |error| Error::ServiceUnreachable {
            service,
            cause: Box::new(error),
        };
        // Some services, and the firewalls before them, block a request that has no user agent.
        let agent = self.call.settings.fetch.user_agent.as_str();
        let request = request.header(header::USER_AGENT, agent);
        let response = route.send(request).await.map_err(unreachable)?;
        let status = response.status();
        let headers = response.headers().clone();
        let limit = self.call.settings.fetch.max_bytes.max(MIN_REPLY_LIMIT);
        let body = body::read(route, response, limit)
            .await
            .map_err(unreachable)?;
        let too_large = || {
            Error::service(
                service,
                ServiceProblem::ReplyTooLarge {
                    limit_mib: limit >> 20,
                },
            )
        };
        let DecodedBody { bytes, is_cut, .. } = body.ok_or_else(too_large)?;
        // If a refusal is truncated, its status is more useful than the truncation.
        if is_cut && status.is_success() {
            return Err(Error::service(service, ServiceProblem::ReplyCut));
        }
        Ok(ApiResponse {
            status,
            headers,
            bytes,
        })
    }

    /// Makes the error for a refusal, with the service's own reason and the usual remedy for this
    /// fault.
    pub fn refusal(&self, response: &ApiResponse, fault: ServiceFault) -> Error {
        let service = self.service;
        let remedy = match (fault, fault.asked_wait(), self.key) {
            (_, Some(wait), _) => Remedy::TryAfter(wait),
            (ServiceFault::BadKey, _, Some(key)) => Remedy::CheckKey(key.origin.clone()),
            (ServiceFault::BadKey, ..) => Remedy::Advice("It wants a key or a login."),
            (ServiceFault::NoCredit, ..) => Remedy::AddCredit(service),
            (ServiceFault::RateLimit(_), ..) => Remedy::Advice("Try again in a minute."),
            (ServiceFault::BadRequest, ..) => Remedy::Advice("Correct the request."),
            (ServiceFault::Misconfigured, ..) if response.status.is_redirection() => {
                Remedy::SetFinalAddress(self.address_setting)
            }
            (ServiceFault::Misconfigured, ..) => Remedy::CheckAddress(self.address_setting),
            _ => Remedy::TryLater,
        };
        self.refusal_with(response, fault, remedy)
    }

    pub fn refusal_with(
        &self,
        response: &ApiResponse,
        fault: ServiceFault,
        remedy: Remedy,
    ) -> Error {
        let problem = ServiceProblem::Refused {
            fault,
            status: response.status.as_u16(),
            reason: self.reason(response),
            remedy,
        };
        Error::service(self.service, problem)
    }

    /// The service's own reason for a refusal, without our secrets.
    pub fn reason(&self, response: &ApiResponse) -> String {
        let reason = reason_in(&response.json());
        let reason = reason.as_deref().or(response.status.canonical_reason());
        quoted(self.call, reason.unwrap_or("no reason given"))
    }

    /// Makes the error for a successful status whose body does not have the expected shape.
    pub fn unexpected_reply(&self) -> Error {
        let address_setting = self.address_setting;
        Error::service(
            self.service,
            ServiceProblem::UnexpectedReply { address_setting },
        )
    }
}

/// Maps a status to the fault that most services mean by it. A success has no fault.
pub fn fault_of(status: u16, response: &ApiResponse) -> Option<ServiceFault> {
    Some(match status {
        200..=299 => return None,
        400 | 413 | 414 | 422 => ServiceFault::BadRequest,
        401 | 403 => ServiceFault::BadKey,
        402 => ServiceFault::NoCredit,
        429 => ServiceFault::RateLimit(response.retry_after()),
        408 | 500..=599 => ServiceFault::Server(response.retry_after()),
        _ => ServiceFault::Misconfigured,
    })
}

/// Appends an operation's path to a base URL. People paste a base that already has none, some or
/// all of that path.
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

/// Formats a service's message for an error: short, on one line and without our secrets.
pub fn quoted(call: &Call, message: &str) -> String {
    let masked = secrets::SecretMasker::of(call).mask(text::head(message, MASKED_CHARS));
    text::shorten(text::one_line(&masked).trim_end_matches('.'), QUOTED_CHARS)
}

/// Finds the error message in a reply. Each service puts it in another field.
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
    let pointers = [
        "/detail/error",
        "/error/message",
        "/error/detail",
        "/detail",
        "/error",
        "/message",
        "/msg",
    ];
    let message = pointers
        .into_iter()
        .find_map(|pointer| reply.pointer(pointer)?.as_str());
    message.map(str::to_owned)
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
