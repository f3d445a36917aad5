//! The `web_research` tool gathers the evidence for a question from several pages in one call.

use document::LinkStyle;
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{
    page::MAX_RESULT_CHARS,
    tool::{Extent, SummaryLink, Tool, ToolReply, note_lines},
    untrusted::{UNTRUSTED_NOTICE, enclosed},
};
use crate::{
    call::Call,
    config::EngineId,
    deadline::Deadline,
    diagnostic::FrontEnd,
    error::Result,
    fetch::Fetcher,
    input::{self, Wordings},
    note::{Note, ResearchNote},
    research::{self, MAX_SITE_PAGES, ProgressTracker, Research, ResearchRequest, SiteOutcome},
    search::TimeRange,
};

pub struct WebResearch;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ResearchArguments {
    question: String,
    /// Always give these: 2 to 4 other wordings, with the terms and names that the pages would use,
    /// in the pages' language.
    #[serde(default)]
    keywords: Wordings,
    /// Read these, and do not search.
    urls: Option<Vec<String>>,
    /// The root URL of a manual, wiki or other site, or several to compare. Searches the text of all
    /// pages under it. Asking again is fast, and goes on with a large site.
    site: Option<Vec<String>>,
    /// Default 5, at most 20. With site, a limit on new downloads: leave it out.
    #[schemars(range(min = 1, max = MAX_SITE_PAGES))]
    max_pages: Option<usize>,
    /// Default 4000.
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
    /// Check the pages again, and use no kept copy.
    fresh: Option<bool>,
    time_range: Option<TimeRange>,
    include_domains: Option<Vec<String>>,
    exclude_domains: Option<Vec<String>>,
}

impl Tool for WebResearch {
    fn name(&self) -> &'static str {
        "web_research"
    }

    fn description(&self, _: FrontEnd) -> String {
        "Answer a question from the web, or from a whole site, in one call: it returns the best \
         passages word for word, with addresses to cite. Far cheaper than web_search and several \
         fetches. If you know the manual, pass it as site. It matches words, not meaning, so always \
         pass keywords.".into()
    }

    fn parameters(&self, _: FrontEnd) -> Value {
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
        progress: &'a ProgressTracker,
    ) -> BoxFuture<'a, Result<ToolReply>> {
        Box::pin(async move {
            let arguments: ResearchArguments = input::arguments(arguments)?;
            let style = call.settings.fetch.link_style;
            let request = ResearchRequest {
                question: arguments.question,
                keywords: arguments.keywords,
                urls: arguments.urls,
                site: arguments.site,
                max_pages: arguments.max_pages,
                max_chars: arguments
                    .max_chars
                    .map(|requested| requested.min(MAX_RESULT_CHARS)),
                link_style: Some(style),
                is_link_style_fixed: true,
                fresh: arguments.fresh,
                time_range: arguments.time_range,
                include_domains: arguments.include_domains,
                exclude_domains: arguments.exclude_domains,
            };
            let result =
                research::research(call, fetcher, &request, progress, Deadline::for_fetch())
                    .await?;
            Ok(reply(&result, style, call.front_end))
        })
    }
}

fn site_extent(site: &SiteOutcome) -> String {
    let SiteOutcome { url, coverage } = site;
    if coverage.is_complete {
        format!("Searched all {} pages under {url} .", coverage.known)
    } else {
        format!(
            "Searched {} of {} known pages under {url} .",
            coverage.indexed, coverage.known
        )
    }
}

fn reply(research: &Research, style: LinkStyle, front_end: FrontEnd) -> ToolReply {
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
    let extent = if research.sites.is_empty() {
        format!(
            "Pages read: {} of {}.{}",
            read.len(),
            research.pages.len(),
            engine.unwrap_or_default()
        )
    } else {
        let sites: Vec<_> = research.sites.iter().map(site_extent).collect();
        sites.join(" ")
    };
    let order = if research.sites.len() > 1 {
        "site by site"
    } else {
        "best first"
    };
    let mut lines = vec![format!(
        "Passages: {}, {order}. {extent}",
        research.evidence.len()
    )];
    lines.extend(note_lines(&notes, front_end));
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
    let mut reply = ToolReply::listing(lines.join("\n"), source, sources.collect(), notes);
    let indexed: usize = research
        .sites
        .iter()
        .map(|site| site.coverage.indexed)
        .sum();
    reply.summary.extent = Some(Extent::Evidence {
        passages: research.evidence.len(),
        pages: indexed.max(read.len()),
    });
    reply
}
