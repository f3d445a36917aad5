//! The results of fetching, converting and signing in. `lib/core.d.ts` documents the types that are
//! public.

use document::view::find;
use napi_derive::napi;

use super::summary::Summary;
use crate::{audience::Audience, fetch, note::CallerHint, tools::web_fetch};

#[napi(object, object_from_js = false)]
pub struct FetchResult {
    pub url: String,
    pub path: Option<String>,
    pub status: u16,
    pub title: Option<String>,
    pub markdown: String,
    pub header: Option<String>,
    pub lines: Option<Lines>,
    #[napi(ts_type = "'http' | 'cdp' | 'tavily' | 'github' | 'file'")]
    pub source: String,
    pub offset: f64,
    pub next_offset: Option<f64>,
    pub total_chars: f64,
    pub notes: Vec<String>,
    pub passages: Option<Vec<Passage>>,
    pub pages: Option<f64>,
    pub image: Option<Image>,
}

#[napi(object, object_from_js = false)]
pub struct Passage {
    pub offset: f64,
    pub headings: Vec<String>,
    pub markdown: String,
    pub anchor: Option<String>,
    pub page: Option<f64>,
    pub line: Option<f64>,
    pub pointer: Option<String>,
}

#[napi(object, object_from_js = false)]
pub struct Lines {
    pub first: f64,
    pub last: f64,
    pub total: f64,
}

#[napi(object, object_from_js = false)]
pub struct Image {
    /// The bytes of the image, in base64.
    pub data: String,
    #[napi(ts_type = "'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp'")]
    pub media_type: String,
}

#[napi(object, object_from_js = false)]
pub struct ConvertResult {
    pub title: Option<String>,
    pub markdown: String,
    pub notes: Option<Vec<String>>,
    pub pages: Option<f64>,
    pub image: Option<Image>,
}

/// A result in the shape that DSH expects from a fetch provider.
#[napi(object, object_from_js = false)]
pub struct ProvidedPage {
    pub url: String,
    pub status_code: u16,
    pub body: ProvidedBody,
    pub truncated: bool,
    /// The summary for the tool's row in the chat. JavaScript removes it before DSH gets the result.
    pub summary: Summary,
}

#[napi(
    discriminant = "kind",
    discriminant_case = "camelCase",
    object_from_js = false
)]
pub enum ProvidedBody {
    Text { content: String },
}

#[napi(object, object_from_js = false)]
pub struct LoggedIn {
    pub host: String,
    /// The hosts that the user must still add to `fetch.signedInHosts`.
    pub unlisted: Vec<String>,
    /// Whether the host is private, so that the user must add it to `fetch.allowHosts` too.
    pub is_blocked: bool,
}

#[napi(object, object_from_js = false)]
pub struct LoggedOut {
    pub forgotten: Vec<String>,
    pub remaining: Vec<String>,
}

impl FetchResult {
    pub fn new(mut page: fetch::Fetched, audience: Audience) -> Self {
        if page.has_relative_links {
            page.notes
                .push(CallerHint::RelativeLinks(page.url.clone()).into());
        }
        Self {
            url: page.url,
            status: page.status,
            title: page.title,
            path: page.path,
            markdown: page.view.markdown,
            header: page.view.header,
            lines: page.view.lines.map(|lines| Lines {
                first: lines.first as f64,
                last: lines.last as f64,
                total: lines.total as f64,
            }),
            source: page.source.into(),
            offset: page.view.offset as f64,
            next_offset: page.view.next_offset.map(|offset| offset as f64),
            total_chars: page.view.total_chars as f64,
            notes: audience.notes(&page.notes),
            passages: page
                .view
                .passages
                .map(|all| all.into_iter().map(Passage::from).collect()),
            pages: page.pages.map(|count| count as f64),
            image: page.image.map(Image::from),
        }
    }
}

impl From<find::Passage> for Passage {
    fn from(passage: find::Passage) -> Self {
        Self {
            offset: passage.offset as f64,
            headings: passage.headings,
            markdown: passage.markdown,
            anchor: passage.anchor,
            page: passage.page.map(|page| page as f64),
            line: passage.lines.map(|lines| lines.first as f64),
            pointer: passage.pointer,
        }
    }
}

impl From<fetch::Image> for Image {
    fn from(fetch::Image { data, media_type }: fetch::Image) -> Self {
        Self { data, media_type }
    }
}

impl ConvertResult {
    pub fn new(converted: fetch::Converted, audience: Audience) -> Self {
        Self {
            title: converted.title,
            markdown: converted.markdown,
            notes: Some(audience.notes(&converted.notes)).filter(|notes| !notes.is_empty()),
            pages: converted.pages.map(|count| count as f64),
            image: converted.image.map(Image::from),
        }
    }
}

impl From<web_fetch::ProvidedPage> for ProvidedPage {
    fn from(page: web_fetch::ProvidedPage) -> Self {
        Self {
            url: page.url,
            status_code: page.status,
            body: ProvidedBody::Text { content: page.text },
            // If this were true, DSH would advise a narrower URL, against our advice to read on.
            truncated: false,
            summary: page.summary.into(),
        }
    }
}

impl From<fetch::LoggedIn> for LoggedIn {
    fn from(
        fetch::LoggedIn {
            host,
            unlisted,
            is_blocked,
        }: fetch::LoggedIn,
    ) -> Self {
        Self {
            host,
            unlisted,
            is_blocked,
        }
    }
}

impl From<fetch::LoggedOut> for LoggedOut {
    fn from(
        fetch::LoggedOut {
            forgotten,
            remaining,
        }: fetch::LoggedOut,
    ) -> Self {
        Self {
            forgotten,
            remaining,
        }
    }
}
