//! DSH's own `web_search`, which we serve as its provider. DSH renders the sources.

use serde_json::Value;

use crate::{
    call::Call,
    error::Result,
    input,
    search::{self, Source},
    text,
};

pub struct ProvidedSearch {
    pub sources: Vec<Source>,
    /// Our notes, and the engine's answer.
    pub content: Option<String>,
}

/// DSH cuts a longer summary with no mark.
const MAX_SUMMARY_CHARS: usize = 800;

pub fn summary(source: &search::Source) -> Option<String> {
    Some(text::shorten(source.snippet.as_ref()?, MAX_SUMMARY_CHARS))
}

pub async fn provide(call: &Call, mut arguments: Value) -> Result<ProvidedSearch> {
    // To DSH this is an upper bound, which may be above ours.
    if let Some(most) = arguments["maxResults"].as_u64() {
        arguments["maxResults"] = most.clamp(1, 20).into();
    }
    let results = search::search(call, &input::arguments(&arguments)?).await?;
    let paragraphs: Vec<_> = results.notes.into_iter().chain(results.answer).collect();
    let content = (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n"));
    Ok(ProvidedSearch {
        sources: results.sources,
        content,
    })
}
