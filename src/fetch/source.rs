//! What the ways of getting a page have in common.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use reqwest::cookie::Jar;
use tokio::time::Instant;
use tracing::debug;
use url::Url;

use super::{download::Download, request::Wanted, sign_in::SignIn};
use crate::{
    call::Call,
    error::{Error, Result},
    net::address,
};

pub const MAX_REDIRECTS: usize = 10;

pub trait Source: Send + Sync {
    /// As in a request's and a result's `source`.
    fn name(&self) -> &'static str;

    /// An error says why it cannot be used. This makes no request, and starts nothing.
    fn available(&self, call: &Call) -> Result<()>;

    fn fetch<'a>(&'a self, job: &'a Job) -> BoxFuture<'a, Result<Download>>;
}

#[derive(Clone)]
pub struct Job<'a> {
    pub call: &'a Call,
    pub url: Url,
    pub wait_for: Option<&'a str>,
    /// The page of a screenshot that the browser is to take.
    pub screenshot: Option<usize>,
    /// The caller's limit, on top of the source's own.
    pub deadline: Option<Instant>,
    /// How long it has waited for another call's download of the same page. That counts against a
    /// source's own limit.
    pub waited: Duration,
    /// The redirects that led here, and the cookies that they set.
    pub redirects: usize,
    pub cookies: Arc<Jar>,
    /// `None` from the moment that a redirect leaves the signed-in hosts, even if another leads
    /// back.
    pub sign_in: Option<Arc<SignIn>>,
}

impl<'a> Job<'a> {
    pub fn new(
        call: &'a Call,
        wanted: &'a Wanted,
        sign_in: Option<Arc<SignIn>>,
        budget: Option<Duration>,
    ) -> Self {
        Self {
            call,
            url: wanted.url.clone(),
            wait_for: wanted.wait_for.as_deref(),
            screenshot: None,
            deadline: budget.map(|budget| Instant::now() + budget),
            waited: Duration::ZERO,
            redirects: 0,
            cookies: Arc::default(),
            sign_in,
        }
    }

    /// The time that a source with this setting has.
    pub fn time_left(&self, setting_ms: u64) -> Duration {
        let left = self.deadline.map_or(Duration::MAX, |deadline| {
            deadline.saturating_duration_since(Instant::now())
        });
        left.min(Duration::from_millis(setting_ms).saturating_sub(self.waited))
    }

    /// For a source that had this much time.
    pub fn timed_out(&self, time: Duration) -> Error {
        Error::timed_out(address::authority(&self.url), time + self.waited)
    }

    pub fn redirect_to(&mut self, url: Url) -> Result<()> {
        if self.redirects >= MAX_REDIRECTS {
            return Err(Error::Redirect(format!(
                "The page redirects more than {MAX_REDIRECTS} times."
            )));
        }
        self.redirects += 1;
        self.url = address::web_page(url).map_err(|error| {
            Error::Redirect(format!(
                "The page redirects to an address that is refused. {error}"
            ))
        })?;
        // A site may put a part of the sign-in into a path.
        let path_is_safe = self.sign_in.is_none();
        let target = || {
            if path_is_safe {
                address::for_log(&self.url)
            } else {
                address::authority(&self.url).into()
            }
        };
        debug!(to = target(), "redirect");
        self.sign_in
            .take_if(|sign_in| !sign_in.is_listed(&self.url));
        Ok(())
    }
}
