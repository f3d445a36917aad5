//! Takes a request through the steps of a fetch, within its deadline.

use std::{sync::Arc, time::Instant};

use document::{
    Cancellation,
    view::{Fragment, View, ViewKind, ViewRequest},
};
use tracing::{Instrument, info, info_span};
use url::Url;

use super::{
    cache::{Continuity, PageCopy, PageKey, ReadStart},
    converter::cancellation,
    fallback,
    fetched::Fetched,
    fetcher::Fetcher,
    image,
    job::Job,
    page::Page,
    request::{FetchRequest, Operation, PageKind},
    sign_in::SignIn,
};
use crate::{
    call::Call,
    deadline::Deadline,
    error::{CodeFamily, Error, Result},
    net::address,
    note::{CallerHint, FetchNote},
    runtime::lanes::Lane,
};

/// Searching this much takes about as long as converting a small page.
const SMALL_SEARCH_BYTES: usize = 4 << 20;

/// Reads the URL, and gives the view of it that the request asks for.
pub async fn fetch(
    call: &Call,
    fetcher: &Fetcher,
    request: &FetchRequest,
    deadline: Deadline,
) -> Result<Fetched> {
    let url = address::typed_page(&request.url)?;
    let span = info_span!("fetch", url = address::for_log(&url));
    let started = Instant::now();
    let work = Box::pin(run(call, fetcher, request, url, deadline)).instrument(span.clone());
    let outcome = in_time(deadline, work).await;
    let ms = started.elapsed().as_millis();
    match &outcome {
        Ok(page) => {
            info!(parent: span, page.source, page.status, page.total_chars = page.view.total_chars, ms, "fetched");
        }
        Err(error) => info!(parent: span, error = error.code(CodeFamily::Web), ms, "failed"),
    }
    outcome.map_err(|error| address::with_advice_on_path(&request.url, error))
}

/// Reads the URL, and gives the whole page with no view cut from it.
pub async fn whole_page(
    call: &Call,
    fetcher: &Fetcher,
    url: &str,
    kind: PageKind,
    is_fresh: bool,
    deadline: Deadline,
) -> Result<Arc<Page>> {
    let url = address::typed_page(url)?;
    let work = async {
        let (key, job) = prepare(call, &FetchRequest::default(), url, deadline).await?;
        if is_fresh {
            fetcher.forget(&key).await;
        }
        let page = fetcher.page(job, &key, kind, ReadStart::New).await?;
        fetcher
            .offsets
            .record(&PageCopy::of(&key, kind, &page), Vec::new())
            .await;
        Ok(page)
    };
    in_time(deadline, Box::pin(work)).await
}

/// Records that offsets were given out for a copy of a page that the cache does not have. A caller
/// who reads from one of them is then told if the page has changed.
pub async fn record_offsets(fetcher: &Fetcher, page: &Page, kind: PageKind, offsets: Vec<usize>) {
    let key = PageKey::plain(page.url.clone());
    fetcher
        .offsets
        .record(&PageCopy::of(&key, kind, page), offsets)
        .await;
}

/// The sources end earlier with errors that say more, so this mostly ends a slow conversion.
async fn in_time<T>(deadline: Deadline, work: impl Future<Output = Result<T>>) -> Result<T> {
    let allowed = deadline.remaining();
    let overdue = || Error::Overdue(allowed.as_secs() + u64::from(allowed.subsec_millis() >= 500));
    deadline.run(work).await.ok_or_else(overdue)?
}

/// Finds which copy of a page the request is for, and the sign-in to read it with.
async fn prepare<'a>(
    call: &'a Call,
    request: &FetchRequest,
    mut url: Url,
    deadline: Deadline,
) -> Result<(PageKey, Job<'a>)> {
    if !url.fragment().is_some_and(fallback::is_route) {
        url.set_fragment(None);
    }
    let actions = request.actions.parse()?;
    let source = request.source(!actions.is_empty())?;
    let sign_in = SignIn::for_page(call, &url).await?;
    let job = Job {
        may_press: actions.is_empty(),
        actions: actions.into(),
        selection: request.selection()?,
        ..Job::new(call, url, request.wait_for.clone(), sign_in, deadline)
    };
    Ok((PageKey::of(&job, source), job))
}

async fn run(
    call: &Call,
    fetcher: &Fetcher,
    request: &FetchRequest,
    url: Url,
    deadline: Deadline,
) -> Result<Fetched> {
    let fragment = url.fragment().and_then(|name| {
        if fallback::is_route(name) {
            Some(Fragment::in_route(name))
        } else {
            Fragment::new(name)
        }
    });
    let (key, job) = prepare(call, request, url, deadline).await?;
    if request.fresh == Some(true) {
        fetcher.forget(&key).await;
    }
    match request.operation()? {
        Operation::Draw => {
            let page_number = fragment.as_ref().and_then(Fragment::page).unwrap_or(1);
            image::fetch(fetcher, job, &key, page_number).await
        }
        Operation::Read(kind, view) => {
            let (key, page) = load(fetcher, job, key, kind, request).await?;
            show(
                call,
                fetcher,
                page,
                &key,
                kind,
                request.view(call, view, fragment),
            )
            .await
        }
    }
}

/// Returns the page with the key under which it is kept. Each route is a page of its own, but all
/// pointers into JSON or YAML share one. Only the content tells which of the two `#/a` is.
async fn load(
    fetcher: &Fetcher,
    job: Job<'_>,
    key: PageKey,
    kind: PageKind,
    request: &FetchRequest,
) -> Result<(PageKey, Arc<Page>)> {
    let plain_key = key.without_route();
    let has_route = key != plain_key;
    if has_route && let Some(page) = fetcher.cache.data_page(&plain_key, kind).await {
        if request.fresh != Some(true) {
            return Ok((plain_key, page));
        }
        fetcher.forget(&plain_key).await;
    }
    let page = fetcher.page(job, &key, kind, request.read_start()).await?;
    if has_route && page.text.contents.format.has_pointers() {
        fetcher.forget_downloads(&key).await;
        fetcher.cache.move_page(&key, &plain_key, kind).await;
        return Ok((plain_key, page));
    }
    Ok((key, page))
}

/// Cuts the view from a page, and records the offsets that it gives out.
pub(super) async fn show(
    call: &Call,
    fetcher: &Fetcher,
    page: Arc<Page>,
    key: &PageKey,
    kind: PageKind,
    mut view: ViewRequest,
) -> Result<Fetched> {
    let copy = PageCopy::of(key, kind, &page);
    let mut result = Fetched::about(&page);
    result.offers_outline &= kind.is_content();
    if let Some(offset) = view
        .offset
        .filter(|offset| *offset > 0)
        .map(isize::unsigned_abs)
    {
        let continuity = fetcher.offsets.continuity(&copy, offset).await;
        view.offset = Some(resume(&mut result, &page, offset, continuity).cast_signed());
    }
    result.show(&page, cut_view(call, page.clone(), view).await?);
    result.offers_outline &= result.view.kind != ViewKind::Outline;
    let view = &result.view;
    let passages = view.passages.iter().flatten().map(|passage| passage.offset);
    let offsets: Vec<_> = passages
        .chain(view.next_offset)
        .chain(view.rest_offset)
        .collect();
    fetcher.offsets.record(&copy, offsets).await;
    Ok(result)
}

/// Decides where to go on from an offset that may be from another copy of the page, and notes any
/// doubt in the result.
fn resume(result: &mut Fetched, page: &Page, offset: usize, continuity: Continuity) -> usize {
    let is_offset_past_end = offset >= page.text.len();
    let has_changed = continuity == Continuity::OtherCopy;
    if page.is_stand_in() && (is_offset_past_end || has_changed) {
        let status = page.status;
        result
            .notes
            .push(CallerHint::NotTheDocument { status, offset }.into());
        return 0;
    }
    result.is_offset_unchecked = continuity == Continuity::Unknown && !page.is_stand_in();
    if !has_changed {
        return offset;
    }
    result
        .notes
        .push(FetchNote::PageChanged { is_offset_past_end }.into());
    if is_offset_past_end { 0 } else { offset }
}

/// A window is cut at once. A search or an outline waits its turn with other work on text.
async fn cut_view(call: &Call, page: Arc<Page>, request: ViewRequest) -> Result<View> {
    let is_window = request.is_window(&page.text);
    let lane = if page.text.as_str().len() <= SMALL_SEARCH_BYTES {
        Lane::SmallText
    } else {
        Lane::LargeText
    };
    let cut =
        move |cancel: &Cancellation| Ok(View::of(&page.text, &page.outside, &request, cancel)?);
    if is_window {
        cut(&Cancellation::default())
    } else {
        call.tasks
            .compute(lane, move |token| cut(&cancellation(token)))
            .await
    }
}
