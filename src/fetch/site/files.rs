//! Downloads the small files by which a site describes itself.

use async_compression::tokio::bufread::GzipDecoder;
use tokio::io::AsyncReadExt;
use url::Url;

use crate::{
    error::{Error, Result},
    fetch::{
        http::Http,
        source::{Job, Source},
    },
    net::address,
};

pub struct File {
    /// After redirects.
    pub url: Url,
    pub text: String,
}

/// `None` if the site has none. The address guard applies, as a site chose the URL.
pub async fn get(site: &Job<'_>, url: Url) -> Result<Option<File>> {
    let mut job = site.clone();
    job.redirect_to(url)?;
    let manners = &job.call.network.manners;
    let outcome = manners
        .in_turn(address::authority(&job.url), Http.fetch(&job))
        .await;
    let download = match &job.sign_in {
        Some(sign_in) => sign_in.wind_up(job.call, outcome).await?,
        None => outcome?,
    };
    match download.status {
        ..300 => {}
        429 | 500.. => return Err(Error::BadStatus(download.status)),
        _ => return Ok(None),
    }
    let bytes = inflated(download.bytes, job.call.settings.fetch.max_bytes).await?;
    Ok(Some(File {
        url: download.url,
        text: String::from_utf8_lossy(&bytes).into(),
    }))
}

/// A `.gz` file comes with no `Content-Encoding`.
async fn inflated(bytes: Vec<u8>, limit: usize) -> Result<Vec<u8>> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes);
    }
    let mut whole = Vec::new();
    let mut decoder = GzipDecoder::new(&bytes[..]).take(limit as u64 + 1);
    let broken = |error| Error::UnsupportedContent(format!("Its gzip data is broken ({error})."));
    decoder.read_to_end(&mut whole).await.map_err(broken)?;
    if whole.len() > limit {
        return Err(Error::over_max_bytes(limit));
    }
    Ok(whole)
}
