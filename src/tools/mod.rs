//! What a model is offered, and the text that it gets back. Each tool has a file.

mod outside;
mod page;
mod tool;
pub mod web_fetch;
mod web_fetch_cdp;
mod web_fetch_tavily;
mod web_read;
mod web_research;
pub mod web_search;
mod web_search_tavily;

use serde_json::Value;

pub use self::{
    page::request_for,
    tool::{Link, Summary, Tool, ToolReply},
};
use crate::{
    call::Call,
    error::{ArgumentFault, Result},
    fetch::Fetcher,
};

/// Besides DSH's own two, which we serve as providers.
const TOOLS: [&dyn Tool; 5] = [
    &web_read::WebRead,
    &web_research::WebResearch,
    &web_fetch_cdp::WebFetchCdp,
    &web_fetch_tavily::WebFetchTavily,
    &web_search_tavily::WebSearchTavily,
];

/// The tools that would work with the present settings and keys.
pub fn offered(call: &Call, fetcher: &Fetcher) -> Vec<&'static dyn Tool> {
    TOOLS
        .into_iter()
        .filter(|tool| tool.is_offered(call, fetcher))
        .collect()
}

pub async fn run(
    call: &Call,
    fetcher: &Fetcher,
    name: &str,
    arguments: &Value,
) -> Result<ToolReply> {
    let tool = TOOLS.into_iter().find(|tool| tool.name() == name);
    let tool = tool.ok_or_else(|| ArgumentFault::UnknownTool(name.into()))?;
    tool.run(call, fetcher, arguments).await
}
