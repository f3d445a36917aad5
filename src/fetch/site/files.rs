//! Downloads a site's `robots.txt`, its sitemaps and its other files.

use async_compression::tokio::bufread::GzipDecoder;
use tokio::io::AsyncReadExt;
use url::Url;

use crate::{
    error::{Error, Result, SiteFileFault},
    fetch::{
        job::Job,
        sources::{Source, http::Http},
    },
    net::address,
};

pub struct SiteFile {
    /// The URL after any redirects.
    pub url: Url,
    pub text: String,
    /// Whether the server's answer broke off.
    pub is_cut: bool,
}

/// Returns `None` if the site has no such file. The address guard applies, because the site may
/// have chosen the URL.
pub async fn get(site: &Job<'_>, url: Url) -> Result<Option<SiteFile>> {
    let mut job = site.clone();
    job.redirect_to(url)?;
    let host_limiter = &job.call.network.host_limiter;
    let deadline = job.deadline_within(job.call.settings.fetch.timeout_ms);
    // The `async` block keeps the download's timeout from starting while it waits in the queue.
    let fetch = async { Http.fetch(&job).await };
    let outcome = host_limiter
        .run(address::authority(&job.url), deadline, fetch)
        .await;
    let download = match &job.sign_in {
        Some(sign_in) => sign_in.finish(job.call, outcome).await?,
        None => outcome?,
    };
    let status = download.status;
    if let Some(by) = download.headers.challenger {
        return Err(Error::Challenged { by, status });
    }
    if let Some(error) = download.request_for_pause() {
        return Err(error);
    }
    match status {
        202 | 408 | 425 | 500.. => return Err(Error::BadStatus(status)),
        ..300 => {}
        // Many hosts answer 403 for a file that they do not have.
        _ => return Ok(None),
    }
    let bytes = decompress(download.bytes, job.call.settings.fetch.max_bytes).await?;
    Ok(Some(SiteFile {
        url: download.url,
        text: encoding_rs::UTF_8.decode(&bytes).0.into(),
        is_cut: download.is_partial,
    }))
}

impl SiteFile {
    /// Returns the text without a last line that broke off, which may hold half an address.
    pub fn whole_lines(&self) -> &str {
        if self.is_cut {
            self.text.trim_end_matches(|c| c != '\n')
        } else {
            &self.text
        }
    }
}

/// Decompresses a `.gz` file, which servers send with no `Content-Encoding`. Other files pass
/// unchanged.
async fn decompress(bytes: Vec<u8>, limit: usize) -> Result<Vec<u8>> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes);
    }
    let mut whole = Vec::new();
    let mut decoder = GzipDecoder::new(&bytes[..]).take(limit as u64 + 1);
    let broken =
        |error: std::io::Error| Error::SiteFile(SiteFileFault::BrokenGzip(error.to_string()));
    decoder.read_to_end(&mut whole).await.map_err(broken)?;
    if whole.len() > limit {
        return Err(Error::TooLarge { limit });
    }
    Ok(whole)
}
