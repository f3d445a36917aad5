//! `mode: "image"`: a picture as it is, a page of a PDF drawn, or a screenshot of a web page.

use std::sync::Arc;

use super::{download::Download, fetched::Fetched, image::Image, page::Page};
use crate::{
    call::Call,
    document::{Form, Mode},
    error::Result,
    fetch::converter::{self, Converter},
};

/// `None` if it is a web page of which no screenshot was taken.
pub(super) async fn of_download(
    call: &Call,
    download: Arc<Download>,
    page: usize,
) -> Result<Option<Fetched>> {
    let (picture, title) = if let Some(screenshot) = download.screenshot.clone() {
        // This also refuses a bot challenge.
        (
            screenshot,
            Page::convert(
                call,
                Arc::clone(&download),
                Form {
                    mode: Mode::Full,
                    ..Form::default()
                },
            )
            .await?
            .title,
        )
    } else {
        let converter = Converter::of(call);
        let file = Arc::clone(&download);
        match call
            .tasks
            .convert(converter::workload(&download.input()), move |cancel| {
                converter.draw(&file.input(), page, cancel)
            })
            .await?
        {
            Some(picture) => (picture, None),
            None => return Ok(None),
        }
    };
    let mut notes = download.notes.clone();
    Ok(Some(Fetched {
        url: download.url.to_string(),
        status: download.status,
        title,
        source: download.source,
        pages: picture.pages,
        image: Some(Image::of(picture, page, &mut notes)),
        notes,
        ..Fetched::default()
    }))
}
