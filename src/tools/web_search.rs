//! The `web_search` tool. DSH has its own, which [`provide`] serves as its provider, and whose
//! results DSH formats. [`WebSearch`] is the whole tool, for MCP.

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::{
    search_results,
    tool::{Summary, Tool, ToolReply},
};
use crate::{
    call::Call,
    deadline::Deadline,
    diagnostic::{self, FrontEnd},
    error::Result,
    fetch::Fetcher,
    input,
    research::ProgressTracker,
    search::{self, SearchHit, SearchRequest},
    text,
};

pub struct WebSearch;

impl Tool for WebSearch {
    fn name(&self) -> &'static str {
        "web_search"
    }

    fn description(&self, _: FrontEnd) -> String {
        "Search the web. It returns titles, addresses and snippets. To read a result, pass its URL \
         to web_read."
            .into()
    }

    fn parameters(&self, _: FrontEnd) -> Value {
        input::schema_of::<SearchRequest>()
    }

    /// It is offered without a key too, as its error tells the user which one to set.
    fn is_offered(&self, _: &Call, _: &Fetcher) -> bool {
        true
    }

    fn run<'a>(
        &self,
        call: &'a Call,
        _: &'a Fetcher,
        arguments: &'a Value,
        _: &'a ProgressTracker,
    ) -> BoxFuture<'a, Result<ToolReply>> {
        Box::pin(async move {
            let request = input::arguments(arguments)?;
            let results = search::search(call, &request, Deadline::for_search()).await?;
            Ok(search_results::reply(results, call.front_end))
        })
    }
}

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
