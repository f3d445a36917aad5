//! Reading a URL: download, convert, keep, and hand out one window.

mod cache;
mod cdp;
mod convert;
mod converter;
mod cut;
mod download;
mod escalation;
mod fetched;
mod fetcher;
mod find;
mod fragment;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod github;
mod http;
mod image;
mod index;
pub mod listing;
mod login_wall;
mod overview;
mod page;
mod picture;
mod readings;
mod request;
pub mod sign_in;
pub mod site;
mod source;
pub mod tavily;
mod text;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio_util::sync::CancellationToken;
use tracing::{Instrument, info, info_span};
use url::Url;

use self::{
    cache::Purpose, fetched::Selection, fragment::Fragment, readings::Reading, request::Wanted,
    sign_in::SignIn, source::Job,
};
pub use self::{
    cdp::{LoggedIn, VARIABLES, local_browser, login},
    convert::{Body, Converted, convert},
    fetched::{Fetched, relative_links_note},
    fetcher::{AUTO_BUDGET, Fetcher},
    find::{Candidate, Passage, Query, rank},
    image::Image,
    page::Page,
    readings::Readings,
    request::{FetchRequest, SourceChoice},
    sign_in::{LoggedOut, logout},
    text::units,
};
use crate::{
    call::Call,
    document::Mode,
    error::{Error, Family, Result},
    net::address,
    runtime::lanes::Lane,
};

/// The sources end with the budget, and their errors say more. This is for the conversion after
/// them.
const CONVERSION_GRACE: Duration = Duration::from_secs(1);

/// Searching this much takes about as long as converting a small page.
const SMALL_SEARCH_BYTES: usize = 4 << 20;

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

/// The converted page, from the cache if it is there. It may outlast the request's budget.
pub async fn whole_page(
    call: &Call,
    fetcher: &Fetcher,
    request: &FetchRequest,
) -> Result<Arc<Page>> {
    let url = address::web_page(address::parse_typed(&request.url)?)?;
    let (wanted, sign_in) = identify(call, request, url).await?;
    let job = Job::new(call, &wanted, sign_in, request.budget);
    let form = request.form().for_conversion();
    let page = fetcher
        .page(job, &wanted, form, Purpose::NewReading)
        .await?;
    let reading = Reading {
        readings: &fetcher.readings,
        wanted: &wanted,
        form,
        fingerprint: page.text.fingerprint,
    };
    if !page.is_stand_in() {
        reading.hand_out(Vec::new()).await;
    }
    Ok(page)
}

/// Which copy of a page a request is for, and the sign-in to read it with.
async fn identify(
    call: &Call,
    request: &FetchRequest,
    mut url: Url,
) -> Result<(Wanted, Option<Arc<SignIn>>)> {
    if !url.fragment().is_some_and(escalation::is_route) {
        url.set_fragment(None);
    }
    let source = match request.source.unwrap_or_default() {
        SourceChoice::Auto if request.wait_for.is_some() => SourceChoice::Cdp,
        SourceChoice::Http | SourceChoice::Tavily if request.wait_for.is_some() => {
            let advice = "waitFor needs the browser, so source must be auto or cdp.";
            return Err(Error::InvalidArgument(advice.into()));
        }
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
    Ok((wanted, sign_in))
}

async fn fetch_in_any_time(
    call: &Call,
    fetcher: &Fetcher,
    request: &FetchRequest,
    url: Url,
) -> Result<Fetched> {
    let fragment = url.fragment().filter(|name| !escalation::is_route(name));
    let fragment = fragment.and_then(Fragment::new);
    let (wanted, sign_in) = identify(call, request, url).await?;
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
        let absence = sign_in::absence_note(&job).await?;
        let page = fragment.as_ref().and_then(Fragment::page).unwrap_or(1);
        let mut picture = fetcher.picture(job, &wanted, page).await?;
        picture.notes.extend(absence);
        return Ok(picture);
    }
    let purpose = if resumed_at.is_some() {
        Purpose::ReadingOn
    } else {
        Purpose::NewReading
    };
    let form = request.form().for_conversion();
    let page = fetcher.page(job, &wanted, form, purpose).await?;
    let reading = Reading {
        readings: &fetcher.readings,
        wanted: &wanted,
        form,
        fingerprint: page.text.fingerprint,
    };
    let mut result = Fetched::about(&page);
    let mut offset = request.offset;
    if let Some(resumed_at) = resumed_at {
        offset = Some(result.resume(&page, resumed_at, &reading.continuity(resumed_at).await));
    }
    let selection = Selection {
        mode,
        fragment,
        offset,
        find: request.find.clone(),
        limit: request.max_chars.unwrap_or(call.settings.fetch.max_chars),
    };
    let result = select(call, page.clone(), selection, result).await?;
    // An error page in between must not hide that the copies before and after it differ.
    if !page.is_stand_in() {
        let found = result
            .passages
            .iter()
            .flatten()
            .map(|passage| passage.offset);
        reading
            .hand_out(
                found
                    .chain(result.next_offset)
                    .chain(result.rest_offset)
                    .collect(),
            )
            .await;
    }
    Ok(result)
}

/// A window is cut at once. A search or an outline waits its turn with other work on text.
async fn select(
    call: &Call,
    page: Arc<Page>,
    selection: Selection,
    mut result: Fetched,
) -> Result<Fetched> {
    let is_window = selection.find.is_none() && selection.mode != Mode::Outline;
    let lane = if page.text.as_str().len() <= SMALL_SEARCH_BYTES {
        Lane::SmallText
    } else {
        Lane::LargeText
    };
    let work = move |cancel: &CancellationToken| {
        result.select(&page, &selection, cancel)?;
        Ok(result)
    };
    if is_window {
        work(&CancellationToken::new())
    } else {
        call.tasks.compute(lane, work).await
    }
}
