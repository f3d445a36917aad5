//! Reading a URL: download, convert, keep, and hand out one window.

mod cache;
mod cdp;
mod fetcher;
mod find;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod http;
mod page;
mod picture;
mod source;
pub mod tavily;
mod text;

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::{cache::Wanted, find::Passage};
pub use self::{
    cdp::{VARIABLES, local_browser},
    fetcher::{AUTO_BUDGET, Fetcher},
    picture::Image,
    text::units,
};
use crate::{
    call::Call,
    document::{self, Mode},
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
    pub wait_for: Option<String>,
    pub fresh: Option<bool>,
    /// The caller's own limit on the whole fetch.
    #[serde(skip)]
    pub budget: Option<Duration>,
}

#[derive(Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SourceChoice {
    #[default]
    Auto,
    Http,
    Cdp,
    Tavily,
}

#[derive(Default, Serialize)]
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pages: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
}

pub async fn fetch(call: &Call, fetcher: &Fetcher, request: &FetchRequest) -> Result<Fetched> {
    let mut url = address::web_page(address::parse_typed(&request.url)?)?;
    // A fragment such as `#/settings` is a route: it chooses the page that a script shows.
    let fragment = url.fragment().filter(|name| !name.starts_with(['/', '!'])).map(str::to_owned);
    if fragment.is_some() {
        url.set_fragment(None);
    }
    let source = match request.source.unwrap_or_default() {
        SourceChoice::Auto if request.wait_for.is_some() => SourceChoice::Cdp,
        chosen => chosen,
    };
    let wanted = Wanted { url, source, wait_for: request.wait_for.clone() };
    if request.fresh == Some(true) {
        fetcher.forget(&wanted).await;
    }
    let page_number = fragment.as_deref().and_then(document::page_in);
    if request.mode == Some(Mode::Image) {
        if request.find.is_some() || request.offset.is_some_and(|offset| offset > 0) {
            let advice = "An image has no find or offset. To choose a page, end the URL in #page=2.";
            return Err(Error::InvalidArgument(advice.into()));
        }
        return fetcher.picture(call, &wanted, page_number.unwrap_or(1), request.budget).await;
    }
    let page = fetcher.page(call, &wanted, request.mode.unwrap_or_default(), request.budget).await?;
    let limit = request.max_chars.unwrap_or(call.settings.fetch.max_chars);
    let mut result = Fetched {
        url: page.url.to_string(),
        status: page.status,
        title: page.title.clone(),
        source: page.source,
        total_chars: page.text.len(),
        notes: page.notes.clone(),
        pages: page.pages,
        ..Fetched::default()
    };
    if let Some(question) = request.find.clone() {
        let from = request.offset.unwrap_or(0);
        let passages =
            call.tasks.compute(move |cancel| find::search(&page.text, &question, from, limit, cancel)).await?;
        if passages.is_empty() {
            result.notes.push(
                "No passage has any of those words. Try others, in the page's language, or read without find.".into(),
            );
        }
        result.offset = passages.first().map_or(0, |best| best.offset);
        (result.markdown, result.passages) = (find::show(&passages), Some(passages));
        return Ok(result);
    }
    let fragment = page.pages.and(page_number).map(|number| format!("page={number}")).or(fragment);
    let section = fragment.filter(|name| !name.is_empty() && request.offset.is_none()).and_then(|name| {
        let offset = page.text.section(&name);
        result.notes.extend(
            offset.is_none().then(|| "The URL's #fragment names no section, so this starts at the top.".into()),
        );
        offset
    });
    let window = page.text.window(request.offset.or(section).unwrap_or(0), limit)?;
    (result.markdown, result.offset, result.next_offset) = (window.text.into(), window.offset, window.next_offset);
    if page.status >= 400 && result.next_offset.is_none() {
        // An error page is often gone a moment later.
        fetcher.forget(&wanted).await;
    }
    Ok(result)
}
