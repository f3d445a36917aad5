//! Converts a rendered page, to learn whether its content is still to come.

use document::{Control, Conversion, Input, Obstacle, rendered};

use crate::{
    error::Result,
    fetch::{
        converter::{self, Converter},
        download::Download,
        job::Job,
    },
};

#[derive(Default)]
pub struct Examination {
    /// An obstacle that the page's scripts may still clear, so a login wall does not count.
    pub obstacle: Option<Obstacle>,
    pub controls: Vec<Control>,
    /// The main content.
    pub markdown: String,
    /// The length of all the visible text, in the main content and outside it.
    pub text_length: usize,
}

/// If the caller gave a selector, that decides whether the page is ready, and not its text.
pub async fn examine(job: &Job<'_>, download: &Download) -> Result<Examination> {
    if let Some(by) = download.headers.challenger {
        let obstacle = Some(Obstacle::Challenge(by));
        return Ok(Examination {
            obstacle,
            ..Examination::default()
        });
    }
    let bytes = download.bytes.clone();
    let url = download.url.clone();
    let converter = Converter::of(job.call);
    let has_selector = job.wait_for.is_some();
    let examine = move |cancel: &_| {
        let input = Input {
            bytes: &bytes,
            is_decoded: true,
            content_type: Some(rendered::MEDIA_TYPE),
            url: Some(&url),
            ..Input::default()
        };
        let page = converter.convert(&input, Conversion::default(), cancel)?;
        Ok(Examination {
            obstacle: page
                .obstacle
                .filter(|obstacle| *obstacle != Obstacle::LoginWall && !has_selector),
            controls: page.controls,
            text_length: page.markdown.len() + page.outside.text.len(),
            markdown: page.markdown,
        })
    };
    job.call
        .tasks
        .convert(converter::workload(&download.input()), examine)
        .await
}
