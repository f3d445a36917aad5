//! Reading a URL: download, convert, keep, and hand out one window.

mod cache;
mod cdp;
mod doubt;
mod fetched;
mod fetcher;
mod find;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod http;
mod page;
mod picture;
mod readings;
pub mod sign_in;
mod source;
pub mod tavily;
mod text;

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::{
    cache::{Purpose, Wanted},
    readings::Reading,
    sign_in::SignIn,
    source::Job,
};
pub use self::{
    cdp::{VARIABLES, local_browser, login},
    fetched::Fetched,
    fetcher::{AUTO_BUDGET, Fetcher},
    picture::Image,
    readings::Readings,
    sign_in::logout,
    text::units,
};
use crate::{
    call::Call,
    document::{self, Mode},
    error::{Error, Result},
    net::address,
};

/// The sources end with the budget, and their errors say more. This is for the conversion after them.
const CONVERSION_GRACE: Duration = Duration::from_secs(1);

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

pub async fn fetch(call: &Call, fetcher: &Fetcher, request: &FetchRequest) -> Result<Fetched> {
    let work = Box::pin(fetch_in_any_time(call, fetcher, request));
    let Some(limit) = request.budget.map(|budget| budget + CONVERSION_GRACE) else { return work.await };
    tokio::time::timeout(limit, work).await.map_err(|_| Error::Overdue(limit.as_secs()))?
}

async fn fetch_in_any_time(call: &Call, fetcher: &Fetcher, request: &FetchRequest) -> Result<Fetched> {
    let mut url = address::web_page(address::parse_typed(&request.url)?)?;
    let fragment = url.fragment().filter(|name| !doubt::is_route(name)).map(str::to_owned);
    if fragment.is_some() {
        url.set_fragment(None);
    }
    let source = match request.source.unwrap_or_default() {
        SourceChoice::Auto if request.wait_for.is_some() => SourceChoice::Cdp,
        chosen => chosen,
    };
    let sign_in = SignIn::for_page(call, &url).await?;
    let login = sign_in.as_ref().map(|sign_in| sign_in.login_id().to_owned());
    let wanted = Wanted { url, source, wait_for: request.wait_for.clone(), login };
    if request.fresh == Some(true) {
        fetcher.forget(&wanted).await;
    }
    let job = Job::new(call, &wanted, sign_in, request.budget);
    let (mode, resumed_at) = (request.mode.unwrap_or_default(), request.offset.filter(|offset| *offset > 0));
    if mode == Mode::Image {
        if request.find.is_some() || resumed_at.is_some() {
            let advice = "An image has no find or offset. To choose a page, end the URL in #page=2.";
            return Err(Error::InvalidArgument(advice.into()));
        }
        return fetcher.picture(job, &wanted, fragment.as_deref().and_then(document::page_in).unwrap_or(1)).await;
    }
    let purpose = if resumed_at.is_some() { Purpose::ReadingOn } else { Purpose::NewReading };
    let page = fetcher.page(job, &wanted, mode, purpose).await?;
    let reading = Reading { readings: &fetcher.readings, wanted: &wanted, mode, fingerprint: page.text.fingerprint };
    let mut result = Fetched::about(&page);
    let mut offset = request.offset;
    if let Some(resumed_at) = resumed_at {
        offset = Some(result.resume(&page, resumed_at, &reading.continuity(resumed_at).await));
    }
    let limit = request.max_chars.unwrap_or(call.settings.fetch.max_chars);
    match request.find.clone() {
        Some(question) => result.search(call, page.clone(), question, offset.unwrap_or(0), limit).await?,
        None => result.show(&page, offset, fragment, limit)?,
    }
    // An error page in between must not hide that the copies before and after it differ.
    if !page.is_stand_in() {
        let found = result.passages.iter().flatten().map(|passage| passage.offset);
        reading.hand_out(found.chain(result.next_offset).collect()).await;
    }
    Ok(result)
}
