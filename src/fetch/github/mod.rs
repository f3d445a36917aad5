//! GitHub through its API, since its pages hide most of a long thread and load a file by script.

mod api;
mod content;
mod files;
mod releases;
mod target;
mod thread;
mod writing;

use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use self::{
    api::Api,
    content::Content,
    target::{Subject, Target},
};
use super::{download::Download, source::Job};
use crate::{error::Result, note::Note};

pub const NAME: &str = "github";
/// The page must still have time, if the API fails.
const TIME_LIMIT: Duration = Duration::from_secs(17);

/// `None` if the URL is none of those that the API serves.
pub async fn read(job: &Job<'_>) -> Option<Result<Download>> {
    let settings = &job.call.settings.fetch.github;
    let target = Target::parse(&job.url, settings.web_url.url()).filter(|_| settings.enabled)?;
    let time = job
        .time_left(job.call.settings.fetch.timeout_ms)
        .min(TIME_LIMIT);
    Some(download(job, &target, Instant::now() + time).await)
}

async fn download(job: &Job<'_>, target: &Target, deadline: Instant) -> Result<Download> {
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
        is_partial: shortfalls.iter().any(|note| note.cause.is_some()),
        notes: shortfalls,
        ..Download::rendered(NAME, url, content.media_type, String::new())
    }
}
