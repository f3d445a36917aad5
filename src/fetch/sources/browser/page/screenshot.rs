//! Takes a picture of a page. A long page is cut into several pictures, since a model cannot read
//! one that was shrunk to fit.

use document::reader::Picture;
use serde_json::json;

use crate::{
    error::Result,
    fetch::sources::browser::{cdp::connection::string_of, tabs::tab::BrowserTab},
};

/// A picture of this width and height is within the pixel count that DSH stores without shrinking.
const MAX_WIDTH: u64 = 1920;
const PAGE_HEIGHT: u64 = 2100;

/// Takes one of the pictures into which the page is cut. They count from 1.
pub async fn take(tab: &BrowserTab, page: usize) -> Result<Picture> {
    let BrowserTab {
        connection,
        session,
        ..
    } = tab;
    let metrics = connection
        .call(session, "Page.getLayoutMetrics", &json!({}))
        .await?;
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "a length in pixels"
    )]
    let length = |side: &str| {
        metrics["cssContentSize"][side]
            .as_f64()
            .map_or(1, |length| length.max(1.0) as u64)
    };
    let width = length("width");
    let height = length("height");
    let count = usize::try_from(height.div_ceil(PAGE_HEIGHT)).unwrap_or(usize::MAX);
    if !(1..=count).contains(&page) {
        return Err(document::Error::NoSuchPage {
            format: "screenshot".into(),
            count,
        }
        .into());
    }
    let top = (page as u64 - 1) * PAGE_HEIGHT;
    let scale = (MAX_WIDTH as f64 / width as f64).min(1.0);
    let shown_height = PAGE_HEIGHT.min(height - top);
    let clip = json!({ "x": 0, "y": top, "width": width, "height": shown_height, "scale": scale });
    let options = json!({ "format": "png", "clip": clip, "captureBeyondViewport": true });
    let shot = connection
        .call(session, "Page.captureScreenshot", &options)
        .await?;
    let size = u32::try_from(width)
        .ok()
        .zip(u32::try_from(shown_height).ok());
    Ok(Picture {
        data: string_of(&shot["data"]),
        media_type: "image/png".into(),
        pages: Some(count),
        shrunk_from: size.filter(|_| width > MAX_WIDTH),
    })
}
