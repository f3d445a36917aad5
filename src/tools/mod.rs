//! What a model is offered, and the text that it gets back.

mod render;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    call::Call,
    document::Mode,
    error::Result,
    fetch::{self, Cache, FetchRequest},
    input,
    search::{self, SearchRequest},
};

/// DSH's `web_fetch` gives up at 30 s with a bare timeout, so ours must answer first.
const STOCK_FETCH_BUDGET: std::time::Duration = std::time::Duration::from_secs(28);
/// Above about 50,000 characters DSH cuts out the middle of a result.
const MAX_RESULT_CHARS: usize = 45_000;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    WebRead,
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
    /// main (default): the content. full: the whole visible page. raw: the source.
    mode: Option<Mode>,
}

/// The tools that would work with the present settings and keys.
pub fn offered(call: &Call) -> Vec<Definition> {
    let mut tools = vec![Definition {
        name: Tool::WebRead,
        description: "Read a web page or PDF as Markdown. Use it to read on in a long document that web_fetch cut, or to find something in it.",
        parameters: input::schema_of::<ReadArguments>(),
    }];
    tools.extend(search::is_available(call).then(|| Definition {
        name: Tool::WebSearchTavily,
        description: "Search the web with Tavily, with filters that web_search lacks: topic, time range and domains.",
        parameters: input::schema_of::<SearchRequest>(),
    }));
    tools
}

/// Runs a tool. The reply's `text` is for the model.
pub async fn run(call: &Call, cache: &Cache, tool: Tool, arguments: &Value) -> Result<Value> {
    let text = match tool {
        Tool::WebRead => {
            let ReadArguments { url, offset, find, mode } = input::arguments(arguments)?;
            let request = FetchRequest { url, mode, offset, find, ..for_model(call) };
            render::page(&request, &fetch::fetch(call, cache, &request).await?)
        }
        Tool::WebSearchTavily => render::results(&search::search(call, &input::arguments(arguments)?).await?),
    };
    Ok(json!({ "text": text }))
}

/// Answers DSH's own `web_fetch`, in the shape of a fetch provider.
pub async fn provide_fetch(call: &Call, cache: &Cache, arguments: &Value) -> Result<Value> {
    let FetchRequest { url, .. } = input::arguments(arguments)?;
    let request = FetchRequest { url, budget: Some(STOCK_FETCH_BUDGET), ..for_model(call) };
    let fetched = fetch::fetch(call, cache, &request).await?;
    let body = json!({ "kind": "text", "content": render::page_body(&request, &fetched) });
    // `truncated` would add DSH's advice to fetch a narrower URL, against our own to read on.
    Ok(json!({ "url": fetched.url, "statusCode": fetched.status, "body": body, "truncated": false }))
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

fn for_model(call: &Call) -> FetchRequest {
    FetchRequest { max_chars: Some(call.settings.fetch.max_chars.min(MAX_RESULT_CHARS)), ..FetchRequest::default() }
}
