//! The `web_fetch_tavily` tool reads a page through Tavily, or the top pages about a topic.

use document::view::units;
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{
    page::{self, Continuation, ViewArguments},
    tool::{SummaryLink, Tool, ToolReply, note_lines, with_alias},
    untrusted::{UNTRUSTED_NOTICE, enclosed_page},
};
use crate::{
    call::Call,
    diagnostic::FrontEnd,
    error::{ArgumentFault, Result},
    fetch::{
        FetchRequest, Fetcher, Mode, SourceChoice,
        tavily::{self, Excerpt, TopPages},
    },
    input,
    net::address,
    note::Note,
    research::ProgressTracker,
};

const CONTINUATION: Continuation = Continuation {
    tool: "web_fetch_tavily",
    url_argument: "query",
};
const DEFAULT_PAGES: usize = 5;

pub struct WebFetchTavily;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TavilyFetchArguments {
    /// A URL, or a topic.
    query: String,
    /// Pages for a topic. Default 5.
    #[schemars(range(min = 1, max = 20))]
    max_results: Option<usize>,
    #[serde(flatten)]
    view: ViewArguments,
}

impl Tool for WebFetchTavily {
    fn name(&self) -> &'static str {
        CONTINUATION.tool
    }

    fn description(&self, _: FrontEnd) -> String {
        "Read a public URL through Tavily, for a site that blocks web_fetch; the other \
         arguments work as in web_read. Given a topic, read the top pages about it."
            .into()
    }

    fn parameters(&self, _: FrontEnd) -> Value {
        input::schema_of::<TavilyFetchArguments>()
    }

    fn is_offered(&self, call: &Call, fetcher: &Fetcher) -> bool {
        fetcher.available(call, SourceChoice::Tavily).is_ok()
    }

    fn run<'a>(
        &self,
        call: &'a Call,
        fetcher: &'a Fetcher,
        arguments: &'a Value,
        _: &'a ProgressTracker,
    ) -> BoxFuture<'a, Result<ToolReply>> {
        Box::pin(async move {
            let arguments = with_alias(arguments, "query", "url");
            let TavilyFetchArguments {
                query,
                max_results,
                view,
            } = input::arguments(&arguments)?;
            // A path is no topic, and Tavily must not learn of it.
            let is_path = address::is_local_path(&query)
                || ["/", "./", "../"]
                    .iter()
                    .any(|start| query.starts_with(start) && !query.contains(' '));
            if !is_path && !address::looks_like_url(&query) {
                let count = max_results.unwrap_or(DEFAULT_PAGES);
                return read_topic(call, &query, count, &view).await;
            }
            let request = FetchRequest {
                source: Some(SourceChoice::Tavily),
                ..view.into_request(call, query)
            };
            page::read(call, fetcher, &request, CONTINUATION).await
        })
    }
}

async fn read_topic(
    call: &Call,
    topic: &str,
    count: usize,
    view: &ViewArguments,
) -> Result<ToolReply> {
    let is_about_one_page = !view.find.is_empty()
        || view.offset.is_some_and(|offset| offset != 0)
        || view.mode.is_some_and(|mode| mode != Mode::default());
    if is_about_one_page {
        return Err(ArgumentFault::WindowOfTopic.into());
    }
    let TopPages { excerpts, notes } =
        tavily::topic(call, topic, count, view.window_chars(call)).await?;
    let links = excerpts
        .iter()
        .map(|page| SummaryLink::new(page.url.as_str(), page.title.as_deref()));
    Ok(ToolReply::listing(
        render(&excerpts, &notes),
        "tavily",
        links.collect(),
        notes,
    ))
}

fn render(pages: &[Excerpt], notes: &[Note]) -> String {
    let lead = if pages.is_empty() {
        "No pages were found. Try other words."
    } else {
        "Source: tavily. To read the whole of a page, pass its URL to web_fetch."
    };
    let mut lines = vec![lead.to_owned()];
    lines.extend(note_lines(notes, FrontEnd::Tools));
    lines.extend((!pages.is_empty()).then(|| UNTRUSTED_NOTICE.into()));
    for (
        number,
        Excerpt {
            url,
            title,
            markdown,
            total_chars,
        },
    ) in (1..).zip(pages)
    {
        lines.push(format!(
            "\n{number}. {url}, characters 0 to {} of {total_chars}",
            units(markdown)
        ));
        lines.push(enclosed_page(title.as_deref(), markdown.trim_end()));
    }
    lines.join("\n")
}
