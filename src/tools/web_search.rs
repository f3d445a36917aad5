//! Serves DSH's own `web_search` tool as its provider. DSH formats the results.

use serde_json::Value;

use super::tool::Summary;
use crate::{
    call::Call,
    deadline::Deadline,
    diagnostic::{self, FrontEnd},
    error::Result,
    input,
    search::{self, SearchHit},
    text,
};

pub struct ProvidedSearch {
    pub sources: Vec<SearchHit>,
    /// Our notes, followed by the engine's own answer to the query.
    pub content: Option<String>,
    pub summary: Summary,
}

/// DSH's tool always asks for this many results, and shows no more. The user did not choose the
/// number, so `search.maxResults` may lower it.
const DSH_MAX_RESULTS: u64 = 8;

/// DSH cuts a longer summary without marking the cut.
const MAX_SUMMARY_CHARS: usize = 800;

pub fn summary(source: &search::SearchHit) -> Option<String> {
    Some(text::shorten(source.snippet.as_ref()?, MAX_SUMMARY_CHARS))
}

pub async fn provide(call: &Call, mut arguments: Value) -> Result<ProvidedSearch> {
    if let Some(requested) = arguments["maxResults"].as_u64() {
        let own_limit = match requested {
            DSH_MAX_RESULTS => call.settings.search.max_results as u64,
            _ => search::MAX_RESULTS,
        };
        // DSH means `maxResults` as an upper bound, so a value above our limit is lowered and not
        // refused.
        arguments["maxResults"] = requested.clamp(1, own_limit).into();
    }
    let results = search::search(
        call,
        &input::host_arguments(&arguments)?,
        Deadline::for_search(),
    )
    .await?;
    let summary = Summary {
        links: Vec::new(),
        source: results.engine.as_str(),
        status: None,
        total_chars: None,
        extent: None,
        notes: results.notes.clone(),
    };
    let paragraphs: Vec<_> = diagnostic::messages(&results.notes, FrontEnd::Tools)
        .into_iter()
        .chain(results.answer)
        .collect();
    let content = (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n"));
    Ok(ProvidedSearch {
        sources: results.sources,
        content,
        summary,
    })
}
