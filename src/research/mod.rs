//! Finds the evidence for a question in several pages. No model is involved.
//!
//! [`research`] takes a [`ResearchRequest`] and returns a [`Research`], in three steps:
//!
//! 1. `candidates` chooses the pages: the URLs that the caller gave, the best matches in a site's
//!    list of pages, or the hits of a web search.
//! 2. `pages` loads them concurrently through `fetch`. A page that fails is reported in its
//!    [`PageOutcome`], and does not fail the call.
//! 3. `evidence` has the `document` crate rank the passages of all pages together. It labels each
//!    [`EvidencePassage`] with its address, and with the call that reads the text around it.
//!
//! A [`ProgressTracker`] lets the caller see how many pages are done in the meantime.

mod addresses;
mod candidates;
mod evidence;
mod pages;
mod progress;
mod request;

use std::time::Duration;

use document::view::find::Query;

pub use self::{
    evidence::EvidencePassage,
    pages::PageOutcome,
    progress::{PageCounts, ProgressTracker},
    request::ResearchRequest,
};
use crate::{
    call::Call,
    config::EngineId,
    deadline::Deadline,
    error::Result,
    fetch::{self, Fetcher},
    note::Note,
    runtime::lanes::Lane,
};

/// Reading the pages leaves this much of the call's time for ranking their passages.
const RANKING_TIME: Duration = Duration::from_millis(2500);

pub struct Research {
    pub markdown: String,
    /// The passages, best first.
    pub evidence: Vec<EvidencePassage>,
    pub pages: Vec<PageOutcome>,
    /// The search engine that found the pages, if there was a search.
    pub engine: Option<EngineId>,
    pub notes: Vec<Note>,
}

pub async fn research(
    call: &Call,
    fetcher: &Fetcher,
    request: &ResearchRequest,
    progress: &ProgressTracker,
    deadline: Deadline,
) -> Result<Research> {
    let reading_deadline = deadline.reserving(RANKING_TIME);
    // Choosing the pages and reading them get half of the time each.
    let candidates = candidates::choose(call, fetcher, request, deadline.shared_among(2)).await?;
    let style = request.link_style.unwrap_or_default();
    let loaded = pages::load_all(
        call,
        fetcher,
        candidates.pages,
        style,
        reading_deadline,
        progress,
    )
    .await?;
    let mut notes = [candidates.notes, loaded.notes].concat();

    let query = Query::new(&request.question);
    notes.extend(query.shortening_note().map(Note::from));
    let limit = request.max_chars();
    let front_end = call.front_end;
    let select = move |token: &_| {
        evidence::select(
            &loaded.pages,
            &query,
            limit,
            front_end,
            &fetch::cancellation(token),
        )
    };
    let selected = call.tasks.compute(Lane::SmallText, select).await?;
    notes.extend(selected.notes);
    Ok(Research {
        markdown: selected.markdown,
        evidence: selected.evidence,
        pages: loaded.outcomes,
        engine: candidates.engine,
        notes,
    })
}
