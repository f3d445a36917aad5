//! GitHub through its API, since its pages hide most of a long thread and load a file by script.

mod api;
mod content;
mod files;
mod releases;
mod target;
mod thread;
mod writing;

use futures_util::future::BoxFuture;
use url::Url;

use self::{
    api::Api,
    content::Content,
    target::{Subject, Target},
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
fn target(job: &Job) -> Option<Target> {
    let settings = &job.call.settings.fetch.github;
    Target::parse(&job.url, settings.web_url.url()).filter(|_| settings.enabled)
}

async fn download(job: &Job<'_>) -> Result<Download> {
    let target = target(job).ok_or_else(api::not_found)?;
    let deadline = job.deadline_within(job.call.settings.fetch.timeout_ms);
    let mut api = Api::new(job.call, &target.repository, deadline)?;
    let content = match &target.subject {
        Subject::Thread { number } => thread::read(&mut api, *number).await?,
        Subject::Changes { path } => files::changes(&api, path).await?,
        Subject::File { steps } => files::file(&api, steps).await?,
        Subject::Folder { steps } => files::folder(&mut api, steps).await?,
        Subject::Releases => releases::all(&mut api).await?,
        Subject::Release { path } => releases::one(&api, path).await?,
    };
    Ok(into_download(content, job.url.clone(), api.shortfalls))
}

fn into_download(content: Content, url: Url, shortfalls: Vec<Note>) -> Download {
    Download {
        title: Some(content.title),
        bytes: content.bytes,
        is_rendered: false,
        is_partial: shortfalls.iter().any(|note| note.cause().is_some()),
        notes: shortfalls,
        ..Download::rendered(Github.name(), url, content.media_type, String::new())
    }
}
