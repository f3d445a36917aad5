//! The bytes that a source received, before they are converted.

use std::time::Duration;

use document::{Input, reader::Picture};
use url::Url;

use crate::{error::Error, net::retry_after, note::Note, site_index::Validators};

pub struct Download {
    pub source: &'static str,
    pub url: Url,
    /// The path, if the bytes are those of a local file.
    pub path: Option<String>,
    pub status: u16,
    pub content_type: Option<String>,
    pub bytes: Vec<u8>,
    /// The bytes are UTF-8, whatever they declare.
    pub is_rendered: bool,
    /// The load was cut or did not settle, and a note says so.
    pub is_partial: bool,
    pub is_signed_in: bool,
    pub redirects: usize,
    pub headers: HeaderFacts,
    pub title: Option<String>,
    pub notes: Vec<Note>,
    pub screenshot: Option<Picture>,
}

impl Download {
    /// Makes a download of a text that a source has produced itself.
    pub fn rendered(source: &'static str, url: Url, content_type: &str, text: String) -> Self {
        Self {
            source,
            url,
            path: None,
            status: 200,
            content_type: Some(content_type.into()),
            bytes: text.into_bytes(),
            is_rendered: true,
            is_partial: false,
            is_signed_in: false,
            redirects: 0,
            headers: HeaderFacts::default(),
            title: None,
            notes: Vec::new(),
            screenshot: None,
        }
    }

    /// Returns the error if the site asks for a pause in place of an answer.
    pub fn request_for_pause(&self) -> Option<Error> {
        let (status, retry_after) = (self.status, self.headers.retry_after);
        let is_busy = status == 429 || status >= 400 && retry_after.is_some();
        is_busy.then_some(Error::SiteBusy {
            status,
            retry_after,
        })
    }

    pub fn input(&self) -> Input<'_> {
        let content_type = self.content_type.as_deref();
        Input {
            bytes: &self.bytes,
            is_decoded: self.is_rendered,
            content_type,
            // The links of a local file stay as they are written.
            url: self.path.is_none().then_some(&self.url),
            path: self.path.as_deref(),
            ..Input::default()
        }
    }
}

/// Whether an answer with this status is the page itself. 202 means that the server is still at work.
pub fn is_final(status: u16) -> bool {
    status < 400 && status != 202
}

/// What a response's headers say about its body.
#[derive(Default, Clone)]
pub struct HeaderFacts {
    /// The vendor whose header says that this is a bot challenge.
    pub challenger: Option<&'static str>,
    pub refresh: Option<String>,
    /// The server wants a password or a token in a header, which no cookie stands in for.
    pub wants_authorization: bool,
    pub validators: Validators,
    pub location: Option<String>,
    pub retry_after: Option<Duration>,
}

impl HeaderFacts {
    pub fn read(header: impl Fn(&str) -> Option<String>) -> Self {
        let vendors = [
            ("cf-mitigated", "Cloudflare"),
            ("x-amzn-waf-action", "AWS WAF"),
            ("x-vercel-mitigated", "Vercel"),
        ];
        let challenges = |name| matches!(header(name).as_deref(), Some("challenge" | "captcha"));
        Self {
            challenger: vendors
                .into_iter()
                .find(|(name, _)| challenges(name))
                .map(|(_, vendor)| vendor),
            refresh: header("refresh"),
            wants_authorization: header("www-authenticate").is_some(),
            validators: Validators {
                etag: header("etag"),
                last_modified: header("last-modified"),
            },
            location: header("location"),
            retry_after: header("retry-after").and_then(|given| retry_after::parse(&given)),
        }
    }
}
