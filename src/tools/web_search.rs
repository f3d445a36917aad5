//! DSH's own `web_search`, which we serve as its provider. DSH renders the sources.

use serde_json::Value;

use super::tool::Summary;
use crate::{
    call::Call,
    deadline::Deadline,
    diagnostic::{self, FrontEnd},
    error::Result,
    input,
    search::{self, Source},
    text,
};

pub struct ProvidedSearch {
    pub sources: Vec<Source>,
    /// Our notes, and the engine's answer.
    pub content: Option<String>,
    pub summary: Summary,
}

/// What DSH's tool asks for every time, and the most that it shows. Nobody chose that number, so
/// the setting may lower it.
const ASKED_BY_DSH: u64 = 8;

/// DSH cuts a longer summary with no mark.
const MAX_SUMMARY_CHARS: usize = 800;

pub fn summary(source: &search::Source) -> Option<String> {
    Some(text::shorten(source.snippet.as_ref()?, MAX_SUMMARY_CHARS))
}

pub async fn provide(call: &Call, mut arguments: Value) -> Result<ProvidedSearch> {
    if let Some(most) = arguments["maxResults"].as_u64() {
        let own_limit = match most {
            ASKED_BY_DSH => call.settings.search.max_results as u64,
            _ => search::MAX_RESULTS,
        };
        // To DSH this is an upper bound, which may be above ours.
        arguments["maxResults"] = most.clamp(1, own_limit).into();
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
