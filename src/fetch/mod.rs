//! Reading a URL: download, convert, keep, and hand out one window.

mod cache;
mod cdp;
mod convert;
mod converter;
mod download;
mod escalation;
mod fetched;
mod fetcher;
mod find;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod http;
mod image;
mod login_wall;
mod page;
mod picture;
mod readings;
mod request;
pub mod sign_in;
mod source;
pub mod tavily;
mod text;

use std::time::{Duration, Instant};

use tracing::{Instrument, info, info_span};
use url::Url;

use self::{cache::Purpose, readings::Reading, request::Wanted, sign_in::SignIn, source::Job};
pub use self::{
    cdp::{LoggedIn, VARIABLES, local_browser, login},
    convert::{Body, Converted, convert},
    fetched::Fetched,
    fetcher::{AUTO_BUDGET, Fetcher},
    find::Passage,
    image::Image,
    readings::Readings,
    request::{FetchRequest, SourceChoice},
    sign_in::{LoggedOut, logout},
    text::units,
};
use crate::{
    call::Call,
    document::{self, Mode},
    error::{Error, Family, Result},
    net::address,
};

/// The sources end with the budget, and their errors say more. This is for the conversion after
/// them.
const CONVERSION_GRACE: Duration = Duration::from_secs(1);

pub async fn fetch(call: &Call, fetcher: &Fetcher, request: &FetchRequest) -> Result<Fetched> {
    let url = address::web_page(address::parse_typed(&request.url)?)?;
    let span = info_span!("fetch", url = address::for_log(&url));
    let started = Instant::now();
    let work = Box::pin(fetch_in_any_time(call, fetcher, request, url)).instrument(span.clone());
    let outcome = match request.budget.map(|budget| budget + CONVERSION_GRACE) {
        Some(limit) => tokio::time::timeout(limit, work)
            .await
            .unwrap_or(Err(Error::Overdue(limit.as_secs()))),
        None => work.await,
    };
    let ms = started.elapsed().as_millis();
    match &outcome {
        Ok(page) => info!(parent: span, page.source, page.status, page.total_chars, ms, "fetched"),
        Err(error) => info!(parent: span, error = error.code(Family::Web), ms, "failed"),
    }
    outcome
}

async fn fetch_in_any_time(
    call: &Call,
    fetcher: &Fetcher,
    request: &FetchRequest,
    mut url: Url,
) -> Result<Fetched> {
    let fragment = url
        .fragment()
        .filter(|name| !escalation::is_route(name))
        .map(str::to_owned);
    if fragment.is_some() {
        url.set_fragment(None);
    }
    let source = match request.source.unwrap_or_default() {
        SourceChoice::Auto if request.wait_for.is_some() => SourceChoice::Cdp,
        chosen => chosen,
    };
    let sign_in = SignIn::for_page(call, &url).await?;
    let login = sign_in
        .as_ref()
        .map(|sign_in| sign_in.login_id().to_owned());
    let wanted = Wanted {
        url,
        source,
        wait_for: request.wait_for.clone(),
        login,
    };
    if request.fresh == Some(true) {
        fetcher.forget(&wanted).await;
    }
    let job = Job::new(call, &wanted, sign_in, request.budget);
    let mode = request.mode.unwrap_or_default();
    let resumed_at = request.offset.filter(|offset| *offset > 0);
    if mode == Mode::Image {
        if request.find.is_some() || resumed_at.is_some() {
            let advice =
                "An image has no find or offset. To choose a page, end the URL in #page=2.";
            return Err(Error::InvalidArgument(advice.into()));
        }
        return fetcher
            .picture(
                job,
                &wanted,
                fragment.as_deref().and_then(document::page_in).unwrap_or(1),
            )
            .await;
    }
    let purpose = if resumed_at.is_some() {
        Purpose::ReadingOn
    } else {
        Purpose::NewReading
    };
    let page = fetcher.page(job, &wanted, mode, purpose).await?;
    let reading = Reading {
        readings: &fetcher.readings,
        wanted: &wanted,
        mode,
        fingerprint: page.text.fingerprint,
    };
    let mut result = Fetched::about(&page);
    let mut offset = request.offset;
    if let Some(resumed_at) = resumed_at {
        offset = Some(result.resume(&page, resumed_at, &reading.continuity(resumed_at).await));
    }
    let limit = request.max_chars.unwrap_or(call.settings.fetch.max_chars);
    match request.find.clone() {
        Some(question) => {
            result
                .search(call, page.clone(), question, offset.unwrap_or(0), limit)
                .await?;
        }
        None => result.show(&page, offset, fragment, limit)?,
    }
    // An error page in between must not hide that the copies before and after it differ.
    if !page.is_stand_in() {
        let found = result
            .passages
            .iter()
            .flatten()
            .map(|passage| passage.offset);
        reading
            .hand_out(found.chain(result.next_offset).collect())
            .await;
    }
    Ok(result)
}
