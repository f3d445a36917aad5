//! The tools that a model is offered, and the text that it gets back from them.
//!
//! Each tool has a file, and implements [`Tool`]. [`offered`] lists the tools that would work with
//! the present settings. [`named`] finds a tool by its name. The tool reads its JSON arguments
//! through `input`, calls `fetch`, `search` or `research`, and returns a [`ToolReply`]: the text
//! for the model, and a [`Summary`] for the tool's row in the chat.
//!
//! DSH defines [`web_fetch`] and [`web_search`] itself, and we serve them as their provider, so
//! those two have a `provide` function. `page` formats a page for every tool that reads one, and
//! `search_results` a search. `untrusted` marks the text that came from the web, and `approval`
//! has the questions that a person must answer before a tool goes on.

mod approval;
mod page;
pub mod read_document;
mod search_results;
mod tool;
mod untrusted;
pub mod web_fetch;
mod web_fetch_cdp;
mod web_fetch_tavily;
mod web_read;
mod web_research;
pub mod web_search;
mod web_search_tavily;

use serde_json::Value;

pub use self::{
    approval::{PrivateHost, named_urls, private_hosts},
    page::request_for,
    tool::{Extent, Summary, SummaryLink, Tool, ToolReply},
};
use crate::{
    call::Call,
    diagnostic::FrontEnd,
    error::{ActionFault, ArgumentFault, Error, Result},
    fetch::Fetcher,
    locale::Phrase,
};

/// The tools that we define in DSH. DSH's own two are not among them, because we serve those as a
/// provider.
const TOOLS: [&dyn Tool; 6] = [
    &web_read::WebRead,
    &read_document::ReadDocument,
    &web_research::WebResearch,
    &web_fetch_cdp::WebFetchCdp,
    &web_fetch_tavily::WebFetchTavily,
    &web_search_tavily::WebSearchTavily,
];

/// The tools of `dsh-uplink mcp`.
const MCP_TOOLS: [&dyn Tool; 5] = [
    &web_read::WebRead,
    &web_search::WebSearch,
    &web_research::WebResearch,
    &read_document::ReadDocument,
    &web_fetch_cdp::WebFetchCdp,
];

fn all(front_end: FrontEnd) -> impl Iterator<Item = &'static dyn Tool> {
    let tools: &[_] = if front_end.is_mcp() {
        &MCP_TOOLS
    } else {
        &TOOLS
    };
    tools.iter().copied()
}

/// The tools that would work with the present settings and keys.
pub fn offered(call: &Call, fetcher: &Fetcher) -> Vec<&'static dyn Tool> {
    all(call.front_end)
        .filter(|tool| tool.is_offered(call, fetcher))
        .collect()
}

pub fn named(name: &str, front_end: FrontEnd) -> Result<&'static dyn Tool> {
    let tool = all(front_end).find(|tool| tool.name() == name);
    Ok(tool.ok_or_else(|| ArgumentFault::UnknownTool(name.into()))?)
}

/// Returns the question to put to the person, if the tool has failed only for want of their approval.
pub fn approval_for(error: &Error, arguments: &Value) -> Option<Phrase> {
    (*error == Error::Action(ActionFault::NotApproved))
        .then(|| web_fetch_cdp::approval_request(arguments).ok())?
}
