//! The ways of getting the bytes of a page. Each is a [`Source`], which turns a `Job` into a
//! `Download`. No source converts, caches or chooses another source.

pub mod browser;
pub mod github;
pub mod http;
mod source;
pub mod tavily;

use std::time::Instant;

use tracing::debug;

pub use self::source::Source;
use self::{browser::Browser, github::Github, http::Http, tavily::TavilyExtract};
use super::{download::Download, job::Job, request::SourceChoice};
use crate::error::{CodeFamily, Result};

/// All sources. Only the browser has state, which is its pool of tabs.
#[derive(Default)]
pub struct Sources {
    pub browser: Browser,
}

impl Sources {
    pub fn all(&self) -> [&dyn Source; 4] {
        [&Github, &Http, &self.browser, &TavilyExtract]
    }

    /// The sources to try if plain HTTP does not give the page, in order.
    pub fn fallbacks(&self) -> [&dyn Source; 2] {
        [&self.browser, &TavilyExtract]
    }

    /// The source that the caller named. It is `None` if the caller left the choice to us.
    pub fn chosen(&self, choice: SourceChoice) -> Option<&dyn Source> {
        match choice {
            SourceChoice::Auto => None,
            SourceChoice::Http => Some(&Http),
            SourceChoice::Cdp => Some(&self.browser),
            SourceChoice::Tavily => Some(&TavilyExtract),
        }
    }
}

/// Runs a source, logs the outcome, and saves any cookies that the site renewed.
pub async fn download(source: &dyn Source, job: &Job<'_>) -> Result<Download> {
    let started = Instant::now();
    let outcome = source.fetch(job).await;
    let ms = started.elapsed().as_millis();
    let source = source.name();
    match &outcome {
        Ok(got) => debug!(
            source,
            got.status,
            bytes = got.bytes.len(),
            ms,
            "downloaded"
        ),
        Err(error) => debug!(
            source,
            error = error.code(CodeFamily::Web),
            ms,
            "not downloaded"
        ),
    }
    match &job.sign_in {
        Some(sign_in) => sign_in.finish(job.call, outcome).await,
        None => outcome,
    }
}
