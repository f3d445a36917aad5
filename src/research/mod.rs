//! From a question to its evidence: choose pages, read them side by side, and rank all their
//! passages together. No model is involved.

mod addresses;
mod evidence;
mod leads;
mod progress;
mod reading;
mod repeats;
mod request;

use std::time::Duration;

use tokio::time::Instant;

pub use self::{
    evidence::Evidence,
    progress::{Progress, Stage},
    reading::PageOutcome,
    request::ResearchRequest,
};
use crate::{
    call::Call,
    config::EngineId,
    error::Result,
    fetch::{Fetcher, Query},
    note::{Note, note},
    runtime::lanes::Lane,
};

/// With the ranking after it, the call ends within 28 s, as DSH gives a tool 30.
const READING_ENDS: Duration = Duration::from_millis(26_500);
/// For the search, or for the list of a site's pages.
const CHOOSING_TIME: Duration = Duration::from_secs(14);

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
) -> Result<Research> {
    let deadline = Instant::now() + READING_ENDS;
    let leads = leads::choose(call, fetcher, request, CHOOSING_TIME).await?;
    let style = request.link_style.unwrap_or_default();
    let read = reading::read_all(call, fetcher, leads.pages, style, deadline, progress).await?;
    let mut notes = [leads.notes, read.notes].concat();

    let query = Query::new(&request.question);
    notes.extend(query.shortening_note());
    let limit = request.max_chars();
    let has_pages = !read.pages.is_empty();
    let gather = move |cancel: &_| evidence::gather(&read.pages, &query, limit, cancel);
    let gathered = call.tasks.compute(Lane::SmallText, gather).await?;
    if gathered.evidence.is_empty() && gathered.left_out == 0 && has_pages {
        notes.push(note!(
            "noEvidence",
            "No passage of these pages has any of the question's words. Try others, in the pages' language."
        ));
    }
    notes.extend(gathered.notes());
    Ok(Research {
        markdown: evidence::show(&gathered.evidence),
        evidence: gathered.evidence,
        pages: read.outcomes,
        engine: leads.engine,
        notes,
    })
}
