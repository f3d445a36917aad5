//! The `web_search_tavily` tool searches with Tavily, and offers filters that `web_search` lacks.

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::{
    tool::{SummaryLink, Tool, ToolReply, note_lines},
    untrusted::{UNTRUSTED_NOTICE, enclosed},
};
use crate::{
    api::tavily,
    call::Call,
    config::EngineId,
    deadline::Deadline,
    diagnostic::FrontEnd,
    error::{Error, Result},
    fetch::Fetcher,
    input,
    search::{self, SearchRequest, SearchResults},
    text,
};

const MAX_SNIPPET_CHARS: usize = 1800;
const DATE_CHARS: usize = "2026-03-01".len();

pub struct WebSearchTavily;

impl Tool for WebSearchTavily {
    fn name(&self) -> &'static str {
        "web_search_tavily"
    }

    fn description(&self) -> &'static str {
        "Search the web with Tavily, with filters that web_search lacks: topic, time range and \
         domains."
    }

    fn parameters(&self) -> Value {
        input::schema_of::<SearchRequest>()
    }

    fn is_offered(&self, call: &Call, _: &Fetcher) -> bool {
        // Keyless mode must not send a query to an engine that the user left out.
        if call.settings.search.order().contains(&EngineId::Tavily) {
            !matches!(
                search::readiness(call, EngineId::Tavily),
                Err(Error::CredentialMissing(_))
            )
        } else {
            !matches!(tavily::search_key(call), Ok(None))
        }
    }

    fn run<'a>(
        &self,
        call: &'a Call,
        _: &'a Fetcher,
        arguments: &'a Value,
    ) -> BoxFuture<'a, Result<ToolReply>> {
        Box::pin(async move {
            let request = input::arguments(arguments)?;
            let results =
                search::search_among(call, &[EngineId::Tavily], &request, Deadline::for_search())
                    .await?;
            let links = results
                .sources
                .iter()
                .map(|source| SummaryLink::new(source.url.as_str(), source.title.as_deref()));
            Ok(ToolReply::listing(
                render(&results),
                "tavily",
                links.collect(),
                results.notes,
            ))
        })
    }
}

fn render(results: &SearchResults) -> String {
    let mut lines = note_lines(&results.notes, FrontEnd::Tools);
    if results.sources.is_empty() && results.answer.is_none() {
        lines.push("No results. Try other words, or fewer filters.".into());
        return lines.join("\n");
    }
    let mut blocks = Vec::new();
    if let Some(answer) = &results.answer {
        blocks.push(format!("Tavily's summary: {answer}"));
    }
    for (number, source) in (1..).zip(&results.sources) {
        let title = source.title.as_deref().unwrap_or("Untitled");
        let day = source
            .published_at
            .as_ref()
            .map(|instant| text::head(instant, DATE_CHARS));
        let date = day.map(|day| format!(" ({day})")).unwrap_or_default();
        let snippet = text::one_line(source.snippet.as_deref().unwrap_or(""));
        let snippet = text::shorten(&snippet, MAX_SNIPPET_CHARS);
        let block = format!("{number}. {title}{date}\n   {}\n   {snippet}", source.url);
        blocks.push(block.trim_end().into());
    }
    lines.push(UNTRUSTED_NOTICE.into());
    lines.push(enclosed(&blocks.join("\n\n")));
    lines.join("\n")
}
