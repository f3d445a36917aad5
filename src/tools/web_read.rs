//! The `web_read` tool reads any page or document, and returns one window of it or its best
//! passages.

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{
    page::{self, Continuation, SelectionArguments, ViewArguments},
    tool::{Tool, ToolReply},
};
use crate::{
    call::Call, diagnostic::FrontEnd, error::Result, fetch::Fetcher, input,
    research::ProgressTracker,
};

pub const CONTINUATION: Continuation = Continuation {
    tool: "web_read",
    url_argument: "url",
};

pub struct WebRead;

#[derive(Deserialize, JsonSchema)]
struct ReadArguments {
    url: String,
    #[serde(flatten)]
    view: ViewArguments,
    #[serde(flatten)]
    selection: SelectionArguments,
}

/// The descriptions of the arguments. To keep the schemas short, only this tool has them, and the
/// other tools refer to it.
const ARGUMENT_DESCRIPTIONS: [(&str, &str); 7] = [
    (
        "url",
        "With a #fragment, only that part is returned: a section, lines such as #L10-L20, or a value of JSON or YAML such as #/items/0.",
    ),
    (
        "offset",
        "Where to start, from an earlier result. A negative one counts from the end.",
    ),
    ("member", "A file in an archive, or a PDF's attachment."),
    ("charset", "For text that is garbled, such as gbk."),
    (
        "find",
        "A name, keywords or a question, in one or several wordings. Returns only the passages that match best, a definition first.",
    ),
    (
        "mode",
        "main (default): the content. full: the whole visible page. outline: its sections, definitions or keys. \
      links: all its links. site: the pages under this URL; find filters them. \
      raw: the source. image: a picture, a screenshot, or the PDF page at #page=N.",
    ),
    (
        "fresh",
        "Fetch again, and not from the cache of the last few minutes.",
    ),
];

impl Tool for WebRead {
    fn name(&self) -> &'static str {
        CONTINUATION.tool
    }

    fn description(&self, front_end: FrontEnd) -> String {
        let usage = if front_end.is_mcp() {
            "A long document comes in parts, and find searches all of it."
        } else {
            "Use it to read on in a long document that web_fetch cut, or to find something in it."
        };
        format!(
            "Read a web page, PDF, Office file, e-book, feed, source file, log, JSON or archive, \
             or look at it as an image. {usage}"
        )
    }

    fn parameters(&self, _: FrontEnd) -> Value {
        let mut schema = input::schema_of::<ReadArguments>();
        for (name, description) in ARGUMENT_DESCRIPTIONS {
            schema["properties"][name]["description"] = description.into();
        }
        schema
    }

    fn is_offered(&self, _: &Call, _: &Fetcher) -> bool {
        true
    }

    fn run<'a>(
        &self,
        call: &'a Call,
        fetcher: &'a Fetcher,
        arguments: &'a Value,
        _: &'a ProgressTracker,
    ) -> BoxFuture<'a, Result<ToolReply>> {
        Box::pin(async move {
            let ReadArguments {
                url,
                view,
                selection,
            } = input::arguments(arguments)?;
            let request = selection.added_to(view.into_request(call, url));
            page::read(call, fetcher, &request, CONTINUATION).await
        })
    }
}
