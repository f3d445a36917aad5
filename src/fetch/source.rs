//! What the ways of getting a page have in common.

use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::cookie::Jar;
use tokio::time::Instant;
use url::Url;

use super::cache::Wanted;
use crate::{
    call::Call,
    document::{Input, reader::Picture},
    error::Result,
};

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
    pub cookies: &'a Jar,
}

impl<'a> Job<'a> {
    pub fn new(call: &'a Call, wanted: &'a Wanted, budget: Option<Duration>, cookies: &'a Jar) -> Self {
        Self {
            call,
            url: wanted.url.clone(),
            wait_for: wanted.wait_for.as_deref(),
            screenshot: None,
            deadline: budget.map(|budget| Instant::now() + budget),
            redirects: 0,
            cookies,
        }
    }

    /// The time that a source with this setting has.
    pub fn time_left(&self, setting_ms: u64) -> Duration {
        let left = self.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        left.min(Duration::from_millis(setting_ms))
    }
}

/// What a source received, before it is converted.
pub struct Download {
    pub source: &'static str,
    pub url: Url,
    pub status: u16,
    pub content_type: Option<String>,
    pub bytes: Vec<u8>,
    /// The bytes are UTF-8, and any refresh in them has been followed.
    pub is_rendered: bool,
    pub redirects: usize,
    /// Who says in the headers that this is a bot challenge.
    pub challenger: Option<&'static str>,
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
            redirects: 0,
            challenger: None,
            title: None,
            notes: Vec::new(),
            screenshot: None,
        }
    }

    pub fn input(&self) -> Input<'_> {
        let content_type = self.content_type.as_deref();
        Input { bytes: &self.bytes, is_decoded: self.is_rendered, content_type, url: Some(&self.url) }
    }
}

/// Who a response's headers say is challenging the client.
pub fn challenger<'a>(header: impl Fn(&str) -> Option<&'a str>) -> Option<&'static str> {
    let vendors = [("cf-mitigated", "Cloudflare"), ("x-amzn-waf-action", "AWS WAF"), ("x-vercel-mitigated", "Vercel")];
    vendors
        .into_iter()
        .find(|(name, _)| matches!(header(name), Some("challenge" | "captcha")))
        .map(|(_, vendor)| vendor)
}
