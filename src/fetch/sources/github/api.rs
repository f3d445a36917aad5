//! Makes the requests about one repository. The token goes to `fetch.github.apiURL`, and nowhere else.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::Method;
use serde::de::DeserializeOwned;
use tokio::time::Instant;
use url::Url;

use crate::{
    api::{self, ApiResponse, Client, Key, RetryPolicy},
    call::Call,
    config::credentials,
    deadline::Deadline,
    diagnostic::Remedy,
    error::{Error, Result, ServiceFault, ServiceProblem, UrlFault},
    net::{Route, rate_limit::Cooldown},
    note::{FetchNote, Note},
};

const SERVICE: &str = "GitHub";
const JSON: &str = "application/vnd.github+json";
pub const RAW: &str = "application/vnd.github.raw+json";
pub const DIFF: &str = "application/vnd.github.diff";
const MAX_REDIRECTS: usize = 3;

pub struct Api<'a> {
    call: &'a Call,
    pub repository: &'a str,
    token: Option<Key>,
    deadline: Deadline,
    /// The notes on what the result lacks.
    pub notes: Vec<Note>,
}

impl<'a> Api<'a> {
    pub fn new(call: &'a Call, repository: &'a str, deadline: Deadline) -> Result<Self> {
        let name = credentials::github_token(&call.settings);
        Ok(Self {
            call,
            repository,
            token: Key::named(call, SERVICE, name)?,
            deadline,
            notes: Vec::new(),
        })
    }

    /// The address of a page of this repository.
    pub fn web_address(&self, path: &str) -> String {
        let site = self.call.settings.fetch.github.web_url.url();
        let site = crate::net::address::without_secrets(site);
        format!("{site}/{}/{path}", self.repository)
    }

    /// Requests a path under the repository. The result is `None` if the API answers 404.
    pub async fn get_optional(&self, path: &str, accept: &str) -> Result<Option<ApiResponse>> {
        let response = self.follow_redirects(self.address(path)?, accept).await?;
        Ok(Some(response).filter(|response| response.status != 404))
    }

    pub async fn get(&self, path: &str, accept: &str) -> Result<ApiResponse> {
        self.get_optional(path, accept).await?.ok_or_else(not_found)
    }

    pub async fn optional_json<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        let response = self.get_optional(path, JSON).await?;
        response
            .map(|response| self.deserialize(&response))
            .transpose()
    }

    pub async fn json<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.optional_json(path).await?.ok_or_else(not_found)
    }

    /// Reads every page of a list, up to a limit. If a page after the first fails, the items so far
    /// are returned, and a note says that `what` is incomplete.
    pub async fn list<T: DeserializeOwned>(
        &mut self,
        path: &str,
        what: &str,
        max_pages: usize,
    ) -> Result<Vec<T>> {
        self.list_in::<Vec<T>, T>(path, what, max_pages).await
    }

    /// Like [`Self::list`], for pages that hold their items in another shape.
    pub async fn list_in<Page: DeserializeOwned + Into<Vec<T>>, T>(
        &mut self,
        path: &str,
        what: &str,
        max_pages: usize,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut next = Some(self.address(&format!("{path}?per_page=100"))?);
        for page in 0.. {
            let Some(url) = next.take() else { break };
            let count = items.len();
            if page == max_pages {
                self.notes.push(cut_note(what, count, None));
                break;
            }
            match self.page::<Page>(url).await {
                Ok((more, after)) => {
                    items.extend(more.into());
                    next = after;
                }
                Err(error) if page > 0 => self.notes.push(cut_note(what, count, Some(error))),
                Err(error) => return Err(error),
            }
        }
        Ok(items)
    }

    async fn page<T: DeserializeOwned>(&self, url: Url) -> Result<(T, Option<Url>)> {
        let response = self.follow_redirects(url.clone(), JSON).await?;
        let items = self.deserialize(&response)?;
        let mut links = response.header("link").unwrap_or("").split(',');
        let next = links.find(|link| link.contains("rel=\"next\""));
        let address = |link: &str| url.join(link.split(['<', '>']).nth(1)?).ok();
        let next = next.map(|link| address(link).ok_or_else(|| self.client().unexpected_reply()));
        Ok((items, next.transpose()?))
    }

    fn deserialize<T: DeserializeOwned>(&self, response: &ApiResponse) -> Result<T> {
        serde_json::from_value(response.json()).map_err(|_| self.client().unexpected_reply())
    }

    fn base(&self) -> &Url {
        self.call.settings.fetch.github.api_url.url()
    }

    fn address(&self, path: &str) -> Result<Url> {
        let root = self.base().path().trim_end_matches('/');
        let whole = format!("{root}/repos/{}/{path}", self.repository);
        self.base()
            .join(&whole)
            .map_err(|error| Error::InvalidUrl(UrlFault::Derived(error)))
    }

    fn client(&self) -> Client<'_> {
        Client {
            call: self.call,
            service: SERVICE,
            address_setting: "fetch.github.apiURL",
            key: self.token.as_ref(),
            retry_policy: RetryPolicy {
                deadline: self.deadline,
                retries: false,
            },
        }
    }

    /// Follows redirects within the API, which it sends for a repository that was renamed.
    async fn follow_redirects(&self, mut url: Url, accept: &str) -> Result<ApiResponse> {
        for _ in 0..=MAX_REDIRECTS {
            if url.origin() != self.base().origin() {
                break;
            }
            let response = self.request(&url, accept).await?;
            let location = response
                .header("location")
                .filter(|_| response.status.is_redirection());
            match location.and_then(|location| url.join(location).ok()) {
                Some(next) => url = next,
                None => return Ok(response),
            }
        }
        let address_setting = "fetch.github.apiURL";
        Err(Error::service(
            SERVICE,
            ServiceProblem::RedirectedAway { address_setting },
        ))
    }

    async fn request(&self, url: &Url, accept: &str) -> Result<ApiResponse> {
        let limiter = self.call.network.rate_limiters.get(SERVICE);
        let key = Key::fingerprint(self.token.as_ref());
        // GitHub may ban a client that goes on sending requests past its rate limit.
        if let Some(cooldown) = limiter.cooldown(key) {
            return Err(cooldown.reason);
        }
        let start_cooldown = |reason: &Error, wait: Duration| {
            let until = Instant::now() + wait;
            limiter.set_cooldown(Some(Cooldown {
                until,
                reason: reason.clone(),
                key,
            }));
        };
        let client = self.client();
        let request = |route: &Route| {
            let request = route.request(Method::GET).header("accept", accept);
            match &self.token {
                Some(token) => request.bearer_auth(token.expose()),
                None => request,
            }
        };
        let read = |response: ApiResponse| {
            if let Some(wait) = rate_limit_wait(&response) {
                // A token raises the hourly limit, and does not lift the one on bursts.
                let advice = if is_secondary_limit(&response) {
                    Remedy::TryAfter(wait)
                } else {
                    Remedy::EnterGithubToken { is_for_limit: true }
                };
                let reason =
                    client.refusal_with(&response, ServiceFault::RateLimit(Some(wait)), advice);
                start_cooldown(&reason, wait);
                return Err(reason);
            }
            match api::fault_of(response.status.as_u16(), &response) {
                // A diff that is too large is no fault of the address.
                Some(_) if response.status == 406 => {
                    Err(client.refusal(&response, ServiceFault::BadRequest))
                }
                Some(fault) if response.status != 404 && !response.status.is_redirection() => {
                    Err(client.refusal(&response, fault))
                }
                _ => Ok(response),
            }
        };
        let outcome = client.execute(url, request, read).await;
        // Where the API is blocked, each page would otherwise wait for it first.
        if let Err(reason) = &outcome
            && reason.service_fault() == Some(ServiceFault::Unreachable)
        {
            start_cooldown(reason, Duration::from_mins(1));
        }
        outcome
    }
}

pub fn not_found() -> Error {
    Error::service(SERVICE, ServiceProblem::NotFoundOrPrivate)
}

pub fn cut_note(what: &str, count: usize, cause: Option<Error>) -> Note {
    FetchNote::GithubCut {
        count,
        what: what.into(),
        cause: cause.map(Box::new),
    }
    .into()
}

/// GitHub's limit on bursts shows only in the message.
fn is_secondary_limit(response: &ApiResponse) -> bool {
    let message = response.json()["message"]
        .as_str()
        .unwrap_or("")
        .to_lowercase();
    message.contains("secondary rate limit") || message.contains("abuse detection")
}

/// Returns how long to wait, if the response says that a rate limit is used up.
fn rate_limit_wait(response: &ApiResponse) -> Option<Duration> {
    if response.status != 403 && response.status != 429 {
        return None;
    }
    let until_reset = || {
        let is_spent = response.header("x-ratelimit-remaining")? == "0";
        let reset: i64 = response.header("x-ratelimit-reset")?.parse().ok()?;
        let seconds = reset
            .saturating_sub(Timestamp::now().as_second())
            .clamp(1, 3600);
        is_spent.then(|| Duration::from_secs(seconds.unsigned_abs()))
    };
    let usual =
        (response.status == 429 || is_secondary_limit(response)).then_some(Duration::from_mins(1));
    response.retry_after().or_else(until_reset).or(usual)
}
