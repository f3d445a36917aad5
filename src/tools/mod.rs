//! What a model is offered, and the text that it gets back.

mod render;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    call::Call,
    document::Mode,
    error::Result,
    fetch::{self, FetchRequest, Fetcher, SourceChoice},
    input,
    net::address,
    search::{self, SearchRequest},
};

/// Above about 50,000 characters DSH cuts out the middle of a result.
const MAX_RESULT_CHARS: usize = 45_000;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::enum_variant_names, reason = "these are the tools' names")]
pub enum Tool {
    WebRead,
    WebFetchCdp,
    WebFetchTavily,
    WebSearchTavily,
}

#[derive(Serialize)]
pub struct Definition {
    name: Tool,
    description: &'static str,
    parameters: Value,
}

#[derive(Deserialize, JsonSchema)]
struct ReadArguments {
    url: String,
    /// Where to start, from an earlier result.
    offset: Option<usize>,
    /// A question or keywords. Returns only the passages that match best, with their offsets.
    find: Option<String>,
    /// main (default): the content. full: the whole visible page. raw: the source. image: a picture, a screenshot, or the PDF page at #page=N.
    mode: Option<Mode>,
    /// Fetch again, and not from the cache of the last few minutes.
    fresh: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct BrowserArguments {
    url: String,
    /// A CSS selector to wait for.
    wait_for: Option<String>,
    offset: Option<usize>,
    find: Option<String>,
    fresh: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TavilyArguments {
    /// A URL, or a topic.
    query: String,
    /// Pages for a topic. Default 5.
    #[schemars(range(min = 1, max = 20))]
    max_results: Option<usize>,
    offset: Option<usize>,
    find: Option<String>,
}

/// The tools that would work with the present settings and keys.
pub fn offered(call: &Call, fetcher: &Fetcher) -> Vec<Definition> {
    let define = |name, parameters, description| Definition { name, description, parameters };
    let read = define(
        Tool::WebRead,
        input::schema_of::<ReadArguments>(),
        "Read a web page, PDF, Office file, e-book or feed as Markdown, or look at it as an image. Use it to read on in a long document that web_fetch cut, or to find something in it.",
    );
    let browser = fetcher.available(call, SourceChoice::Cdp).is_ok().then(|| define(
        Tool::WebFetchCdp,
        input::schema_of::<BrowserArguments>(),
        "Read a page in a real browser. Slower than web_fetch: use it when that misses content which scripts load. offset, find and fresh work as in web_read.",
    ));
    let tavily = fetcher.available(call, SourceChoice::Tavily).is_ok().then(|| define(
        Tool::WebFetchTavily,
        input::schema_of::<TavilyArguments>(),
        "Read a public URL through Tavily, for a site that blocks web_fetch; offset and find work as in web_read. Given a topic, read the top pages about it.",
    ));
    let search = search::is_available(call).then(|| {
        define(
            Tool::WebSearchTavily,
            input::schema_of::<SearchRequest>(),
            "Search the web with Tavily, with filters that web_search lacks: topic, time range and domains.",
        )
    });
    [Some(read), browser, tavily, search].into_iter().flatten().collect()
}

/// Runs a tool. The reply's `text` is for the model, and its `summary` for the row in the chat.
pub async fn run(call: &Call, fetcher: &Fetcher, tool: Tool, arguments: &Value) -> Result<Value> {
    let request = match tool {
        Tool::WebRead => {
            let ReadArguments { url, offset, find, mode, fresh } = input::arguments(arguments)?;
            FetchRequest { url, mode, offset, find, fresh, ..for_model(call) }
        }
        Tool::WebFetchCdp => {
            let BrowserArguments { url, wait_for, offset, find, fresh } =
                input::arguments(&also_named(arguments, "url", "query"))?;
            FetchRequest { url, source: Some(SourceChoice::Cdp), wait_for, offset, find, fresh, ..for_model(call) }
        }
        Tool::WebFetchTavily => {
            let TavilyArguments { query, max_results, offset, find } =
                input::arguments(&also_named(arguments, "query", "url"))?;
            if !address::looks_like_url(&query) {
                let pages = fetch::tavily::topic(call, &query, max_results.unwrap_or(5), window(call)).await?;
                let summary = listed(pages.iter().map(|page| (page.url.as_str(), page.title.as_deref())));
                return Ok(json!({ "text": render::excerpts(&pages), "summary": summary }));
            }
            FetchRequest { url: query, source: Some(SourceChoice::Tavily), offset, find, ..for_model(call) }
        }
        Tool::WebSearchTavily => {
            let results = search::search(call, &input::arguments(arguments)?).await?;
            let summary = listed(results.sources.iter().map(|source| (source.url.as_str(), source.title.as_deref())));
            return Ok(json!({ "text": render::results(&results), "summary": summary }));
        }
    };
    let page = fetch::fetch(call, fetcher, &request).await?;
    let links = [link(&page.url, page.title.as_deref())];
    let summary =
        json!({ "links": links, "source": page.source, "status": page.status, "totalChars": page.total_chars });
    let mut reply = json!({ "text": render::page(&request, &page), "summary": summary });
    if let Some(image) = &page.image {
        reply["image"] = json!(image);
    }
    Ok(reply)
}

fn link(url: &str, title: Option<&str>) -> Value {
    json!({ "url": url, "title": title.unwrap_or(url) })
}

fn listed<'a>(pages: impl Iterator<Item = (&'a str, Option<&'a str>)>) -> Value {
    json!({ "links": pages.map(|(url, title)| link(url, title)).collect::<Vec<_>>(), "source": "tavily" })
}

/// The arguments, with `other` standing in where `name` is absent.
fn also_named(arguments: &Value, name: &str, other: &str) -> Value {
    let mut arguments = arguments.clone();
    if let Some(value) = arguments.as_object_mut().and_then(|fields| fields.remove(other))
        && input::is_blank(&arguments[name])
    {
        arguments[name] = value;
    }
    arguments
}

/// Answers DSH's own `web_fetch`, in the shape of a fetch provider.
pub async fn provide_fetch(call: &Call, fetcher: &Fetcher, arguments: &Value) -> Result<Value> {
    let FetchRequest { url, .. } = input::arguments(arguments)?;
    let request = stock_request(call, url);
    let page = fetch::fetch(call, fetcher, &request).await?;
    let body = json!({ "kind": "text", "content": render::page_body(&request, &page) });
    // `truncated` would add DSH's advice to fetch a narrower URL, against our own to read on.
    Ok(json!({ "url": page.url, "statusCode": page.status, "body": body, "truncated": false }))
}

/// Answers DSH's own `web_search`, in the shape of a search provider.
pub async fn provide_search(call: &Call, arguments: &Value) -> Result<Value> {
    let mut arguments = arguments.clone();
    // To DSH this is an upper bound, which may be above Tavily's.
    if let Some(most) = arguments["maxResults"].as_u64() {
        arguments["maxResults"] = most.clamp(1, 20).into();
    }
    let results = search::search(call, &input::arguments(&arguments)?).await?;
    let mut reply = json!({ "sources": results.sources, "truncated": false });
    let content: Vec<_> = results.notes.into_iter().chain(results.answer).collect();
    if !content.is_empty() {
        reply["content"] = content.join("\n\n").into();
    }
    Ok(reply)
}

/// What DSH's own `web_fetch` asks for.
pub fn stock_request(call: &Call, url: String) -> FetchRequest {
    FetchRequest { url, budget: Some(fetch::AUTO_BUDGET), ..for_model(call) }
}

fn window(call: &Call) -> usize {
    call.settings.fetch.max_chars.min(MAX_RESULT_CHARS)
}

fn for_model(call: &Call) -> FetchRequest {
    FetchRequest { max_chars: Some(window(call)), ..FetchRequest::default() }
}
