//! The `read_document` tool reads a file on this machine, as `web_read` reads a URL.
//!
//! It never opens the file itself. [`file_request`] says which file the host is to look up, under its
//! own policy, and [`reply_for`] takes the outcome.

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{
    page::{self, Continuation, SelectionArguments, ViewArguments},
    tool::{Tool, ToolReply, with_alias},
    untrusted::FILE_NOTICE,
};
use crate::{
    call::Call,
    diagnostic::FrontEnd,
    error::{Error, Result},
    fetch::{
        FetchRequest, Fetcher,
        file::{self, FileLookup, FileRequest},
    },
    input,
    research::ProgressTracker,
};

const CONTINUATION: Continuation = Continuation {
    tool: "read_document",
    url_argument: "path",
};

pub struct ReadDocument;

#[derive(Deserialize, JsonSchema)]
struct DocumentArguments {
    /// Absolute, or relative to the working directory. It may end in a #fragment.
    path: String,
    #[serde(flatten)]
    view: ViewArguments,
    #[serde(flatten)]
    selection: SelectionArguments,
}

impl Tool for ReadDocument {
    fn name(&self) -> &'static str {
        CONTINUATION.tool
    }

    fn description(&self, _: FrontEnd) -> String {
        "Read a local or attached file that is no plain text: a PDF, Office file, e-book, archive or \
         picture. Also use it to outline or search large source, logs, JSON or CSV. The other \
         arguments work as in web_read.".into()
    }

    fn parameters(&self, front_end: FrontEnd) -> Value {
        let mut schema = input::schema_of::<DocumentArguments>();
        if let Some(modes) = schema["properties"]["mode"]["enum"].as_array_mut() {
            modes.retain(|mode| mode != "site");
        }
        if front_end.is_mcp() {
            schema["properties"]["path"]["description"] =
                "Absolute, or relative to one of the folders that the user has allowed. It may end in a #fragment.".into();
        }
        schema
    }

    fn uses_network(&self) -> bool {
        false
    }

    fn is_offered(&self, _: &Call, _: &Fetcher) -> bool {
        true
    }

    fn run<'a>(
        &self,
        _: &'a Call,
        _: &'a Fetcher,
        _: &'a Value,
        _: &'a ProgressTracker,
    ) -> BoxFuture<'a, Result<ToolReply>> {
        Box::pin(async { Err(Error::NeedsFile) })
    }
}

/// DSH's own `read` calls the path `file_path`, and models carry that over.
fn request(call: &Call, arguments: &Value) -> Result<FetchRequest> {
    let DocumentArguments {
        path,
        view,
        selection,
    } = input::arguments(&with_alias(arguments, "path", "file_path"))?;
    Ok(selection.added_to(view.into_request(call, path)))
}

pub fn file_request(call: &Call, arguments: &Value) -> Result<FileRequest> {
    file::request_for(call, &request(call, arguments)?)
}

pub async fn reply_for(
    call: &Call,
    fetcher: &Fetcher,
    arguments: &Value,
    lookup: FileLookup,
) -> Result<ToolReply> {
    let request = request(call, arguments)?;
    let document = file::read(call, fetcher, &request, lookup).await?;
    let path = document.path.as_deref().unwrap_or_default();
    let lead = format!("Read {}\n\n{FILE_NOTICE}", crate::text::one_line(path));
    Ok(page::reply(call, &lead, &request, document, CONTINUATION))
}
