//! The `web_fetch_cdp` tool reads a page through the browser.

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{
    approval,
    page::{self, Continuation, ViewArguments},
    tool::{Tool, ToolReply, with_alias},
};
use crate::{
    call::Call,
    diagnostic::FrontEnd,
    error::Result,
    fetch::{FetchRequest, Fetcher, SourceChoice, TypedActions},
    input,
    locale::Phrase,
    net::address,
    research::ProgressTracker,
};

const CONTINUATION: Continuation = Continuation {
    tool: "web_fetch_cdp",
    url_argument: "url",
};

pub struct WebFetchCdp;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct BrowserFetchArguments {
    url: String,
    /// A CSS selector to wait for.
    wait_for: Option<String>,
    /// Steps to take before the page is read, in order: {click}, {fill, value} or {press: "Enter"}.
    /// click and fill take a control's visible name or a CSS selector.
    #[serde(default)]
    actions: TypedActions,
    #[serde(flatten)]
    view: ViewArguments,
}

impl Tool for WebFetchCdp {
    fn name(&self) -> &'static str {
        CONTINUATION.tool
    }

    fn description(&self, front_end: FrontEnd) -> String {
        let plain = if front_end.is_mcp() {
            "web_read"
        } else {
            "web_fetch"
        };
        format!(
            "Read a page in a real browser. Slower than {plain}: use it when that misses content \
             which scripts load, or to click and type in a page. The other arguments work as in web_read."
        )
    }

    fn parameters(&self, _: FrontEnd) -> Value {
        input::schema_of::<BrowserFetchArguments>()
    }

    /// A step of `actions` may send a form.
    fn is_read_only(&self) -> bool {
        false
    }

    fn is_offered(&self, call: &Call, fetcher: &Fetcher) -> bool {
        fetcher.available(call, SourceChoice::Cdp).is_ok()
    }

    fn run<'a>(
        &self,
        call: &'a Call,
        fetcher: &'a Fetcher,
        arguments: &'a Value,
        _: &'a ProgressTracker,
    ) -> BoxFuture<'a, Result<ToolReply>> {
        Box::pin(async move {
            let BrowserFetchArguments {
                url,
                wait_for,
                actions,
                view,
            } = read(arguments)?;
            let request = FetchRequest {
                source: Some(SourceChoice::Cdp),
                wait_for,
                actions,
                ..view.into_request(call, url)
            };
            page::read(call, fetcher, &request, CONTINUATION).await
        })
    }
}

fn read(arguments: &Value) -> Result<BrowserFetchArguments> {
    input::arguments(&with_alias(arguments, "url", "query"))
}

pub fn approval_request(arguments: &Value) -> Result<Phrase> {
    let BrowserFetchArguments { url, actions, .. } = read(arguments)?;
    Ok(approval::steps_question(
        &address::parse_typed(&url)?,
        &actions.parse()?,
    ))
}
