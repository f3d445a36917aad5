//! Checks whether a rendered page is still an empty shell, a placeholder or a bot challenge.

use document::{Conversion, Input, Obstacle};

use crate::{
    error::Result,
    fetch::{
        converter::{self, Converter},
        download::Download,
        job::Job,
    },
};

/// Returns an obstacle that the page's scripts may still clear, so a login wall does not count. If
/// the caller gave a selector, that decides whether the page is ready, and the text is not examined.
pub async fn find(job: &Job<'_>, download: &Download) -> Result<Option<Obstacle>> {
    if download.headers.challenger.is_some() || job.wait_for.is_some() {
        return Ok(download.headers.challenger.map(Obstacle::Challenge));
    }
    let bytes = download.bytes.clone();
    let url = download.url.clone();
    let converter = Converter::of(job.call);
    let examine = move |cancel: &_| {
        let input = Input {
            bytes: &bytes,
            is_decoded: true,
            content_type: Some("text/html"),
            url: Some(&url),
        };
        let obstacle = converter
            .convert(&input, Conversion::default(), cancel)?
            .obstacle;
        Ok(obstacle.filter(|obstacle| *obstacle != Obstacle::LoginWall))
    };
    job.call
        .tasks
        .convert(converter::workload(&download.input()), examine)
        .await
}
