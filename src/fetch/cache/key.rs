//! The keys of the cache.

use std::sync::Arc;

use url::Url;

use crate::fetch::{actions::Action, job::Job, request::SourceChoice};

/// All of a request that decides which copy of a page answers it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PageKey {
    pub url: Url,
    pub source: SourceChoice,
    pub wait_for: Option<String>,
    pub actions: Arc<[Action]>,
    /// The id of the login that the page is read with, so that such a copy answers nobody else.
    login: Option<String>,
}

/// Like a [`PageKey`], but with the source that made the download in place of the caller's choice.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DownloadKey {
    url: Url,
    source: &'static str,
    wait_for: Option<String>,
    actions: Arc<[Action]>,
    login: Option<String>,
}

impl PageKey {
    pub fn of(job: &Job, source: SourceChoice) -> Self {
        Self {
            url: job.url.clone(),
            source,
            wait_for: job.wait_for.clone(),
            actions: job.actions.clone(),
            login: job.login_id(),
        }
    }

    /// The key of a read that names no source, no selector and no steps, and has no login.
    pub fn plain(url: Url) -> Self {
        Self {
            url,
            source: SourceChoice::Auto,
            wait_for: None,
            actions: Arc::default(),
            login: None,
        }
    }

    pub(super) fn download_from(&self, source: &'static str) -> DownloadKey {
        DownloadKey {
            url: self.url.clone(),
            source,
            wait_for: self.wait_for.clone(),
            actions: self.actions.clone(),
            login: self.login.clone(),
        }
    }
}

impl DownloadKey {
    pub fn of(job: &Job, source: &'static str) -> Self {
        Self {
            url: job.url.clone(),
            source,
            wait_for: job.wait_for.clone(),
            actions: job.actions.clone(),
            login: job.login_id(),
        }
    }
}
