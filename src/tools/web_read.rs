//! `web_read`: any page or document, a window or the best passages at a time.

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{
    page::{self, ReadOn},
    tool::{Tool, ToolReply},
};
use crate::{
    call::Call,
    document::Mode,
    error::Result,
    fetch::{FetchRequest, Fetcher},
    input,
};

pub const READ_ON: ReadOn = ReadOn {
    tool: "web_read",
    url_argument: "url",
};

pub struct WebRead;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    url: String,
    /// Where to start, from an earlier result.
    offset: Option<usize>,
    /// A question or keywords. Returns only the passages that match best, with their offsets.
    find: Option<String>,
    /// main (default): the content. full: the whole visible page. raw: the source. image: a
    /// picture, a screenshot, or the PDF page at #page=N.
    mode: Option<Mode>,
    /// Fetch again, and not from the cache of the last few minutes.
    fresh: Option<bool>,
}

impl Tool for WebRead {
    fn name(&self) -> &'static str {
        READ_ON.tool
    }

    fn description(&self) -> &'static str {
        "Read a web page, PDF, Office file, e-book or feed as Markdown, or look at it as an \
         image. Use it to read on in a long document that web_fetch cut, or to find something in \
         it."
    }

    fn parameters(&self) -> Value {
        input::schema_of::<Arguments>()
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
            let Arguments {
                url,
                offset,
                find,
                mode,
                fresh,
            } = input::arguments(arguments)?;
            let request = FetchRequest {
                mode,
                offset,
                find,
                fresh,
                ..page::request_for(call, url)
            };
            page::read(call, fetcher, &request, READ_ON).await
        })
    }
}
