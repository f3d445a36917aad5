//! The keys of the cache.

use std::sync::Arc;

use url::Url;

use crate::fetch::{actions::Action, job::Job, request::SourceChoice, selection::Selection};

/// All of a request that decides which copy of a page answers it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PageKey {
    pub url: Url,
    pub source: SourceChoice,
    pub wait_for: Option<String>,
    pub actions: Arc<[Action]>,
    /// The id of the login that the page is read with, so that such a copy answers nobody else.
    login: Option<String>,
    pub selection: Selection,
    /// The hash of a local file's bytes, so that a changed file has another key.
    content: Option<u64>,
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
            selection: job.selection.clone(),
            content: None,
        }
    }

    pub fn with_content(self, hash: u64) -> Self {
        Self {
            content: Some(hash),
            ..self
        }
    }

    /// The key of the same URL with no route.
    pub fn without_route(&self) -> Self {
        let mut key = self.clone();
        key.url.set_fragment(None);
        key
    }

    /// Whether the pages of both keys are made of one download.
    pub(super) fn shares_download(&self, other: &Self) -> bool {
        self.source == other.source && self.download_from("") == other.download_from("")
    }

    /// The key of a read that names no source, no selector and no steps, and has no login.
    pub fn plain(url: Url) -> Self {
        Self {
            url,
            source: SourceChoice::Auto,
            wait_for: None,
            actions: Arc::default(),
            login: None,
            selection: Selection::default(),
            content: None,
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
