//! `mode: "image"`: a picture as it is, a page of a PDF drawn, or a screenshot of a web page.

use std::sync::Arc;

use serde::Serialize;

use super::{Fetched, page::Page, source::Download};
use crate::{
    call::Call,
    converter,
    document::{Mode, reader::Picture},
    error::Result,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    /// In base64.
    pub data: String,
    pub media_type: String,
}

impl Image {
    /// Adds to the notes what the image does not show.
    pub fn of(picture: Picture, page: usize, notes: &mut Vec<String>) -> Self {
        if let Some((width, height)) = picture.shrunk_from {
            notes.push(format!("The picture was shrunk from {width} by {height} pixels, so small print may be lost."));
        }
        if let Some(count) = picture.pages.filter(|count| *count > 1) {
            let other = page % count + 1;
            notes.push(format!("This is page {page} of {count}. For another, end the URL in #page={other}."));
        }
        Self { data: picture.data, media_type: picture.media_type }
    }
}

/// `None` if it is a web page of which no screenshot was taken.
pub(super) async fn of_download(call: &Call, download: Arc<Download>, page: usize) -> Result<Option<Fetched>> {
    let (picture, title) = if let Some(screenshot) = download.screenshot.clone() {
        // This also refuses a bot challenge.
        (screenshot, Page::convert(call, Arc::clone(&download), Mode::Full).await?.title)
    } else {
        let (converter, file) = (call.converter.clone(), Arc::clone(&download));
        match call
            .tasks
            .compute(converter::lane(&download.input()), move |cancel| converter.draw(&file.input(), page, cancel))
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
