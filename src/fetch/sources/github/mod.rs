//! Reads GitHub through its API, because its pages hide most of a long thread and load a file by
//! script.
//!
//! `target` parses a page's URL into a [`GithubTarget`]: a repository, and the [`Subject`] in it.
//! The module for that subject (`thread`, `files`, `changes` or `releases`) makes its requests
//! through an [`Api`], gets the typed `replies`, and writes them with the help of `markdown` as one
//! [`GithubContent`]. That becomes the `Download`. If a request fails or a reply lacks a required
//! field, the source fails, and the caller reads the web page with a note.

mod api;
mod changes;
mod content;
mod files;
mod markdown;
mod releases;
mod replies;
mod target;
mod thread;

use futures_util::future::BoxFuture;
use url::Url;

use self::{
    api::Api,
    content::GithubContent,
    target::{GithubTarget, Subject},
};
use super::source::Source;
use crate::{
    call::Call,
    error::Result,
    fetch::{download::Download, job::Job},
    note::Note,
};

pub struct Github;

impl Source for Github {
    fn name(&self) -> &'static str {
        "github"
    }

    /// The API answers without a token, so the settings can only switch it off for every URL.
    fn available(&self, _: &Call) -> Result<()> {
        Ok(())
    }

    fn serves(&self, job: &Job) -> bool {
        target(job).is_some()
    }

    fn fetch<'a>(&'a self, job: &'a Job) -> BoxFuture<'a, Result<Download>> {
        Box::pin(download(job))
    }
}

/// The result is `None` if the API is switched off, or does not serve the URL.
fn target(job: &Job) -> Option<GithubTarget> {
    let settings = &job.call.settings.fetch.github;
    GithubTarget::parse(&job.url, settings.web_url.url()).filter(|_| settings.enabled)
}

async fn download(job: &Job<'_>) -> Result<Download> {
    let target = target(job).ok_or_else(api::not_found)?;
    let deadline = job.deadline_within(job.call.settings.fetch.timeout_ms);
    let mut api = Api::new(job.call, &target.repository, deadline)?;
    let content = match &target.subject {
        Subject::Thread { number } => thread::read(&mut api, *number).await?,
        Subject::Changes { path } => changes::read(&mut api, path).await?,
        Subject::Commits { number } => changes::commits(&mut api, *number).await?,
        Subject::File { segments } => files::file(&mut api, segments).await?,
        Subject::Folder { segments } => files::folder(&mut api, segments).await?,
        Subject::Releases => releases::all(&mut api).await?,
        Subject::Release { path } => releases::one(&api, path).await?,
    };
    Ok(into_download(content, job.url.clone(), api.notes))
}

fn into_download(content: GithubContent, url: Url, notes: Vec<Note>) -> Download {
    Download {
        title: Some(content.title),
        bytes: content.bytes,
        is_rendered: false,
        is_partial: notes.iter().any(|note| note.cause().is_some()),
        notes,
        ..Download::rendered(Github.name(), url, content.media_type, String::new())
    }
}
