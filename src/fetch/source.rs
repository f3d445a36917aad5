//! What the ways of getting a page have in common.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use reqwest::cookie::Jar;
use tokio::time::Instant;
use url::Url;

use super::{cache::Wanted, sign_in::SignIn};
use crate::{
    call::Call,
    document::{Input, reader::Picture},
    error::{Error, Result},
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
    /// The redirects that led here, and the cookies that they set.
    pub redirects: usize,
    pub cookies: Arc<Jar>,
    /// `None` from the moment that a redirect leaves the signed-in hosts, even if another leads back.
    pub sign_in: Option<Arc<SignIn>>,
}

impl<'a> Job<'a> {
    pub fn new(call: &'a Call, wanted: &'a Wanted, sign_in: Option<Arc<SignIn>>, budget: Option<Duration>) -> Self {
        Self {
            call,
            url: wanted.url.clone(),
            wait_for: wanted.wait_for.as_deref(),
            screenshot: None,
            deadline: budget.map(|budget| Instant::now() + budget),
            redirects: 0,
            cookies: Arc::default(),
            sign_in,
        }
    }

    /// The time that a source with this setting has.
    pub fn time_left(&self, setting_ms: u64) -> Duration {
        let left = self.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        left.min(Duration::from_millis(setting_ms))
    }

    pub fn redirect_to(&mut self, url: Url) -> Result<()> {
        if self.redirects >= MAX_REDIRECTS {
            return Err(Error::Redirect(format!("The page redirects more than {MAX_REDIRECTS} times.")));
        }
        self.redirects += 1;
        self.url = crate::net::address::web_page(url)
            .map_err(|error| Error::Redirect(format!("The page redirects to an address that is refused. {error}")))?;
        self.sign_in.take_if(|sign_in| !sign_in.is_listed(&self.url));
        Ok(())
    }
}

/// What a source received, before it is converted.
pub struct Download {
    pub source: &'static str,
    pub url: Url,
    pub status: u16,
    pub content_type: Option<String>,
    pub bytes: Vec<u8>,
    /// The bytes are UTF-8, whatever they declare.
    pub is_rendered: bool,
    /// The load was cut or did not settle, and a note says so.
    pub is_partial: bool,
    pub is_signed_in: bool,
    pub redirects: usize,
    pub hints: Hints,
    pub title: Option<String>,
    pub notes: Vec<String>,
    pub screenshot: Option<Picture>,
}

impl Download {
    pub fn rendered(source: &'static str, url: Url, content_type: &str, text: String) -> Self {
        Self {
            source,
            url,
            status: 200,
            content_type: Some(content_type.into()),
            bytes: text.into_bytes(),
            is_rendered: true,
            is_partial: false,
            is_signed_in: false,
            redirects: 0,
            hints: Hints::default(),
            title: None,
            notes: Vec::new(),
            screenshot: None,
        }
    }

    pub fn input(&self) -> Input<'_> {
        let content_type = self.content_type.as_deref();
        Input { bytes: &self.bytes, is_decoded: self.is_rendered, content_type, url: Some(&self.url) }
    }

    /// Whether asking again would likely give nothing better.
    pub fn is_good(&self) -> bool {
        is_final(self.status) && !self.is_partial && self.hints.challenger.is_none()
    }
}

/// 202 means that the server is still at work.
pub fn is_final(status: u16) -> bool {
    status < 400 && status != 202
}

/// What a response's headers say about its body.
#[derive(Default, Clone)]
pub struct Hints {
    /// Who says that this is a bot challenge.
    pub challenger: Option<&'static str>,
    pub refresh: Option<String>,
    /// It wants a password or a token in a header, which no cookie stands in for.
    pub wants_authorization: bool,
}

impl Hints {
    pub fn read(header: impl Fn(&str) -> Option<String>) -> Self {
        let vendors =
            [("cf-mitigated", "Cloudflare"), ("x-amzn-waf-action", "AWS WAF"), ("x-vercel-mitigated", "Vercel")];
        let challenges = |name| matches!(header(name).as_deref(), Some("challenge" | "captcha"));
        Self {
            challenger: vendors.into_iter().find(|(name, _)| challenges(name)).map(|(_, vendor)| vendor),
            refresh: header("refresh"),
            wants_authorization: header("www-authenticate").is_some(),
        }
    }
}
