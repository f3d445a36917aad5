//! The `web_research` tool gathers the evidence for a question from several pages in one call.

use document::LinkStyle;
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{
    page::MAX_RESULT_CHARS,
    tool::{SummaryLink, Tool, ToolReply, note_lines},
    untrusted::{UNTRUSTED_NOTICE, enclosed},
};
use crate::{
    call::Call,
    config::EngineId,
    deadline::Deadline,
    error::Result,
    fetch::Fetcher,
    input,
    note::{Note, ResearchNote},
    research::{self, ProgressTracker, Research, ResearchRequest},
};

pub struct WebResearch;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ResearchArguments {
    question: String,
    /// Read these, and do not search.
    urls: Option<Vec<String>>,
    /// Pick the pages from those under this URL, and do not search.
    site: Option<String>,
    /// Default 5.
    #[schemars(range(min = 1, max = 20))]
    max_pages: Option<usize>,
    /// Default 4000.
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
}

impl Tool for WebResearch {
    fn name(&self) -> &'static str {
        "web_research"
    }

    fn description(&self) -> &'static str {
        "Answer a question from the web in one call: it searches, reads the top pages, and returns \
         their best passages word for word, with addresses to cite. Far cheaper than web_search \
         and several fetches. It matches words, so ask in the language of the pages."
    }

    fn parameters(&self) -> Value {
        input::schema_of::<ResearchArguments>()
    }

    fn is_offered(&self, _: &Call, _: &Fetcher) -> bool {
        true
    }

    fn run<'a>(
        &self,
        call: &'a Call,
        fetcher: &'a Fetcher,
        arguments: &'a Value,
    ) -> BoxFuture<'a, Result<ToolReply>> {
        Box::pin(async move {
            let arguments: ResearchArguments = input::arguments(arguments)?;
            let style = call.settings.fetch.link_style;
            let request = ResearchRequest {
                question: arguments.question,
                urls: arguments.urls,
                site: arguments.site,
                max_pages: arguments.max_pages,
                max_chars: arguments
                    .max_chars
                    .map(|requested| requested.min(MAX_RESULT_CHARS)),
                link_style: Some(style),
            };
            let result = research::research(
                call,
                fetcher,
                &request,
                &ProgressTracker::default(),
                Deadline::for_fetch(),
            )
            .await?;
            Ok(reply(&result, style))
        })
    }
}

fn reply(research: &Research, style: LinkStyle) -> ToolReply {
    let failures = research.pages.iter().filter_map(|page| {
        Some(
            ResearchNote::PageFailed {
                url: page.url.clone(),
                failure: page.failure.clone()?,
            }
            .into(),
        )
    });
    let notes: Vec<Note> = research.notes.iter().cloned().chain(failures).collect();
    let read: Vec<_> = research
        .pages
        .iter()
        .filter(|page| page.failure.is_none())
        .collect();

    let engine = research
        .engine
        .map(|engine| format!(" Engine: {}.", engine.as_str()));
    let mut lines = vec![format!(
        "Passages: {}, best first. Pages read: {} of {}.{}",
        research.evidence.len(),
        read.len(),
        research.pages.len(),
        engine.unwrap_or_default()
    )];
    lines.extend(note_lines(&notes));
    let is_quoted = |url: &String| {
        research
            .evidence
            .iter()
            .any(|evidence| evidence.url == *url)
    };
    let unquoted: Vec<_> = read
        .iter()
        .filter(|page| !is_quoted(&page.url))
        .map(|page| page.url.as_str())
        .collect();
    if !unquoted.is_empty() {
        lines.push(format!("Read, but not quoted: {}", unquoted.join(" ")));
    }
    if style == LinkStyle::Short && research.markdown.contains("](") {
        lines.push("Links are relative to the address above their passage.".into());
    }
    if !research.evidence.is_empty() {
        lines.extend([UNTRUSTED_NOTICE.into(), enclosed(&research.markdown)]);
    }
    let sources = read
        .iter()
        .map(|page| SummaryLink::new(&page.url, page.title.as_deref()));
    let source = research.engine.map_or("http", EngineId::as_str);
    ToolReply::listing(lines.join("\n"), source, sources.collect(), notes)
}
