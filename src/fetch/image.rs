//! The mode `image`: a picture as it is, a page of a PDF drawn, or a screenshot of a web page.

use std::sync::Arc;

use document::{
    Content, Conversion, LinkStyle,
    reader::{Picture, notes_on_picture},
};

use super::{
    cache::PageKey,
    converter::{self, Converter},
    download::Download,
    fetched::Fetched,
    fetcher::Fetcher,
    job::Job,
    page::Page,
    request::SourceChoice,
    sign_in,
    sources::{self, Source, http::Http},
};
use crate::{
    error::{ArgumentFault, Error, Result},
    note::Note,
};

/// Pages count from 1.
pub async fn fetch(
    fetcher: &Fetcher,
    mut job: Job<'_>,
    key: &PageKey,
    page: usize,
) -> Result<Fetched> {
    let absence = match job.sign_in {
        None => sign_in::absence_note(job.call, &job.url).await?,
        Some(_) => None,
    };
    job.screenshot = Some(page);
    let mut result = from_any_source(fetcher, &job, key, page).await?;
    result.notes.extend(absence);
    Ok(result)
}

/// A file comes over HTTP, and from the cache for each further page. A web page needs the browser.
async fn from_any_source(
    fetcher: &Fetcher,
    job: &Job<'_>,
    key: &PageKey,
    page: usize,
) -> Result<Fetched> {
    let is_allowed = |choice| [SourceChoice::Auto, choice].contains(&key.source);
    if is_allowed(SourceChoice::Http) {
        let download = fetcher.loader().download(&Http, job).await?;
        if let Some(drawn) = draw(job, download, page).await? {
            return Ok(drawn);
        }
        // Nothing has checked that the download is no challenge, so it must not stay in the cache.
        fetcher.forget_downloads(key).await;
    }
    if !is_allowed(SourceChoice::Cdp) {
        return Err(ArgumentFault::ScreenshotWithoutBrowser.into());
    }
    let browser = &fetcher.sources.browser;
    browser.available(job.call)?;
    let download = Arc::new(sources::download(browser, job).await?);
    draw(job, download, page).await?.ok_or(Error::NoScreenshot)
}

/// The result is `None` for a web page of which no screenshot was taken.
pub async fn draw(job: &Job<'_>, download: Arc<Download>, page: usize) -> Result<Option<Fetched>> {
    let call = job.call;
    if let Some(screenshot) = download.screenshot.clone() {
        // Converting the page gives its title, and refuses a bot challenge.
        let whole = Conversion::new(Content::Full, LinkStyle::default());
        let title = Page::convert(call, download.clone(), whole).await?.title;
        return Ok(Some(result_of(&download, screenshot, page, title)));
    }
    let converter = Converter::of(call);
    let workload = converter::workload(&download.input());
    let file = download.clone();
    let selection = job.selection.clone();
    let work = move |cancel: &_| converter.draw(&selection.applied_to(&file.input()), page, cancel);
    let picture = call.tasks.convert(workload, work).await?;
    Ok(picture.map(|picture| result_of(&download, picture, page, None)))
}

fn result_of(download: &Download, picture: Picture, page: usize, title: Option<String>) -> Fetched {
    let mut notes = download.notes.clone();
    notes.extend(notes_on_picture(&picture, page).into_iter().map(Note::from));
    Fetched {
        url: download.url.to_string(),
        status: download.status,
        title,
        source: download.source,
        pages: picture.pages,
        image: Some(picture.into()),
        notes,
        ..Fetched::default()
    }
}
