//! From a question to its evidence: choose pages, read them side by side, and rank all their
//! passages together. No model is involved.

mod addresses;
mod candidates;
mod evidence;
mod pages;
mod progress;
mod request;

use std::time::Duration;

use document::view::find::Query;

pub use self::{
    evidence::Evidence,
    pages::PageOutcome,
    progress::{Progress, Stage},
    request::ResearchRequest,
};
use crate::{
    call::Call, config::EngineId, deadline::Deadline, error::Result, fetch, fetch::Fetcher,
    note::Note, runtime::lanes::Lane,
};

/// Reading the pages leaves this much of the call's time for ranking their passages.
const RANKING_TIME: Duration = Duration::from_millis(2500);

pub struct Research {
    pub markdown: String,
    /// Best first.
    pub evidence: Vec<Evidence>,
    pub pages: Vec<PageOutcome>,
    /// The one that found the pages.
    pub engine: Option<EngineId>,
    pub notes: Vec<Note>,
}

pub async fn research(
    call: &Call,
    fetcher: &Fetcher,
    request: &ResearchRequest,
    progress: &Progress,
    deadline: Deadline,
) -> Result<Research> {
    let reading_deadline = deadline.reserving(RANKING_TIME);
    // Choosing the pages and reading them get half of the time each.
    let candidates = candidates::choose(call, fetcher, request, deadline.shared_among(2)).await?;
    let style = request.link_style.unwrap_or_default();
    let read = pages::read_all(
        call,
        fetcher,
        candidates.pages,
        style,
        reading_deadline,
        progress,
    )
    .await?;
    let mut notes = [candidates.notes, read.notes].concat();

    let query = Query::new(&request.question);
    notes.extend(query.shortening_note().map(Note::from));
    let limit = request.max_chars();
    let front_end = call.front_end;
    let quote = move |token: &_| {
        evidence::quote(
            &read.pages,
            &query,
            limit,
            front_end,
            &fetch::cancellation(token),
        )
    };
    let quotations = call.tasks.compute(Lane::SmallText, quote).await?;
    notes.extend(quotations.notes);
    Ok(Research {
        markdown: quotations.markdown,
        evidence: quotations.evidence,
        pages: read.outcomes,
        engine: candidates.engine,
        notes,
    })
}
