//! Reading a URL: download, convert, keep, and hand out one window.

mod cache;
mod find;
mod http;
mod text;

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

pub use self::cache::Cache;
use self::{find::Passage, text::Text};
use crate::{
    call::Call,
    document::{self, Document, Input, Mode, Obstacle},
    error::{Error, Result},
    net::address,
};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FetchRequest {
    pub url: String,
    pub source: Option<SourceChoice>,
    pub mode: Option<Mode>,
    pub offset: Option<usize>,
    #[schemars(range(min = 1))]
    pub max_chars: Option<usize>,
    pub find: Option<String>,
    pub fresh: Option<bool>,
    /// The caller's own limit on the whole fetch.
    #[serde(skip)]
    pub budget: Option<Duration>,
}

#[derive(Default, Clone, Copy, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SourceChoice {
    #[default]
    Auto,
    Http,
    Cdp,
    Tavily,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fetched {
    pub url: String,
    pub status: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub markdown: String,
    pub source: &'static str,
    pub offset: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    pub total_chars: usize,
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passages: Option<Vec<Passage>>,
}

/// What a source received, before it is converted.
struct Download {
    url: Url,
    status: u16,
    content_type: Option<String>,
    bytes: Vec<u8>,
    redirects: usize,
    /// Who says in the headers that this is a bot challenge.
    challenger: Option<&'static str>,
}

impl Download {
    async fn convert(self: &Arc<Self>, call: &Call, mode: Mode) -> Result<Page> {
        let download = self.clone();
        let convert = move |cancel: &_| {
            let Download { url, status, content_type, bytes, .. } = &*download;
            let input = Input { bytes, is_decoded: false, content_type: content_type.as_deref(), url: Some(url) };
            let Document { title, markdown, mut notes, anchors, redirect, obstacle } =
                document::convert(&input, mode, cancel)?;
            match download.challenger.map(Obstacle::Challenge).or(obstacle) {
                Some(Obstacle::Challenge(by)) => return Err(Error::Challenged { by, status: *status }),
                Some(shell) => notes.push(shell.to_string()),
                None => {}
            }
            Ok(Page { url: url.clone(), status: *status, title, text: Text::new(markdown, anchors), notes, redirect })
        };
        call.tasks.compute(convert).await
    }
}

/// A converted page, as the cache keeps it.
struct Page {
    url: Url,
    status: u16,
    title: Option<String>,
    text: Text,
    notes: Vec<String>,
    redirect: Option<Url>,
}

pub async fn fetch(call: &Call, cache: &Cache, request: &FetchRequest) -> Result<Fetched> {
    let mut url = address::web_page(address::parse_typed(&request.url)?)?;
    let fragment = url.fragment().map(str::to_owned);
    url.set_fragment(None);
    if matches!(request.source, Some(SourceChoice::Cdp | SourceChoice::Tavily)) {
        return Err(Error::Unavailable("This version fetches over HTTP only. Use source \"http\".".into()));
    }
    if request.fresh == Some(true) {
        cache.forget(&url).await;
    }
    let mode = request.mode.unwrap_or_default();
    let page = cache.page(&url, mode, Box::pin(load(call, cache, &url, mode, request.budget))).await;
    if page.is_err() {
        cache.forget(&url).await;
    }
    let page = page?;
    let limit = request.max_chars.unwrap_or(call.settings.fetch.max_chars);
    let mut fetched = Fetched {
        url: page.url.to_string(),
        status: page.status,
        title: page.title.clone(),
        markdown: String::new(),
        source: "http",
        offset: 0,
        next_offset: None,
        total_chars: page.text.len(),
        notes: page.notes.clone(),
        passages: None,
    };
    if let Some(question) = request.find.clone() {
        let from = request.offset.unwrap_or(0);
        let passages =
            call.tasks.compute(move |cancel| find::search(&page.text, &question, from, limit, cancel)).await?;
        if passages.is_empty() {
            fetched.notes.push(
                "No passage has any of those words. Try others, in the page's language, or read without find.".into(),
            );
        }
        fetched.offset = passages.first().map_or(0, |best| best.offset);
        (fetched.markdown, fetched.passages) = (find::show(&passages), Some(passages));
        return Ok(fetched);
    }
    let section = fragment.filter(|name| !name.is_empty() && request.offset.is_none()).and_then(|name| {
        let offset = page.text.section(&name);
        fetched.notes.extend(
            offset.is_none().then(|| "The URL's #fragment names no section, so this starts at the top.".into()),
        );
        offset
    });
    let window = page.text.window(request.offset.or(section).unwrap_or(0), limit)?;
    (fetched.markdown, fetched.offset, fetched.next_offset) = (window.text.into(), window.offset, window.next_offset);
    if page.status >= 400 && fetched.next_offset.is_none() {
        // An error page is often gone a moment later.
        cache.forget(&url).await;
    }
    Ok(fetched)
}

/// Downloads and converts, following any meta refresh.
async fn load(call: &Call, cache: &Cache, url: &Url, mode: Mode, budget: Option<Duration>) -> Result<Page> {
    let visit = http::Visit::new(call, budget);
    let mut download = cache.download(url, visit.get(url.clone(), 0)).await?;
    loop {
        let page = download.convert(call, mode).await?;
        match page
            .redirect
            .clone()
            .filter(|target| target[..url::Position::AfterQuery] != page.url[..url::Position::AfterQuery])
        {
            Some(target) if matches!(target.scheme(), "http" | "https") => {
                download = Arc::new(visit.get(target, download.redirects + 1).await?);
            }
            _ => return Ok(page),
        }
    }
}
