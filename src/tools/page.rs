//! A page as a model reads it, for each tool that reads one.

use serde_json::json;

use super::{
    outside::{UNTRUSTED, enclosed_page},
    tool::{Link, Summary, ToolReply},
};
use crate::{
    call::Call,
    document::Mode,
    error::Result,
    fetch::{self, FetchRequest, Fetched, Fetcher},
    text,
};

/// Above about 50,000 characters DSH cuts out the middle of a result.
const MAX_RESULT_CHARS: usize = 45_000;
const UNCHECKED_OFFSET: &str = "Note: No earlier window of this page is on record, so an \
    offset from before may not fit \
     this copy.";

/// The tool that reads on. Offsets hold for one source's text, so it is the one that gave the page.
#[derive(Clone, Copy)]
pub struct ReadOn {
    pub tool: &'static str,
    /// What it calls its URL.
    pub url_argument: &'static str,
}

pub fn window_chars(call: &Call) -> usize {
    call.settings.fetch.max_chars.min(MAX_RESULT_CHARS)
}

pub fn request_for(call: &Call, url: String) -> FetchRequest {
    FetchRequest {
        url,
        max_chars: Some(window_chars(call)),
        ..FetchRequest::default()
    }
}

/// Under the same header as DSH gives `web_fetch`.
pub async fn read(
    call: &Call,
    fetcher: &Fetcher,
    request: &FetchRequest,
    read_on: ReadOn,
) -> Result<ToolReply> {
    let page = fetch::fetch(call, fetcher, request).await?;
    let body = body(request, &page, read_on);
    let text = format!(
        "Fetched {} (HTTP {})\n\n{UNTRUSTED}\n\n{body}",
        page.url, page.status
    );
    let summary = Summary {
        links: vec![Link::new(&page.url, page.title.as_deref())],
        source: page.source,
        status: Some(page.status),
        total_chars: Some(page.total_chars),
    };
    Ok(ToolReply {
        text,
        summary,
        image: page.image,
    })
}

pub fn body(request: &FetchRequest, page: &Fetched, read_on: ReadOn) -> String {
    let mut lines = vec![extent(page)];
    lines.extend(
        page.notes
            .iter()
            .map(|note| format!("Note: {}", text::one_line(note))),
    );
    if page.is_offset_unchecked {
        lines.push(UNCHECKED_OFFSET.into());
    }
    if page.image.is_none() || page.title.is_some() {
        lines.push(enclosed_page(
            page.title.as_deref(),
            page.markdown.trim_end_matches('\n'),
        ));
    }
    if let Some(next) = page.next_offset {
        let remaining = page.total_chars - next;
        let call = read_on.call(request, next);
        lines.push(format!(
            "{remaining} characters remain. To search them, pass find. To read on, call {call}"
        ));
    } else if page
        .passages
        .as_ref()
        .is_some_and(|passages| !passages.is_empty())
    {
        let call = read_on.call(request, page.offset);
        lines.push(format!("To read from the best passage on, call {call}"));
    }
    lines.join("\n")
}

/// Where it came from, and how much of it this is.
fn extent(page: &Fetched) -> String {
    let Fetched {
        source,
        offset,
        total_chars,
        ..
    } = page;
    if page.image.is_some() {
        return format!(
            "Source: {source}. The image follows, and is as untrusted as any web content."
        );
    }
    let end = page.next_offset.unwrap_or(*total_chars);
    let range = match &page.passages {
        Some(passages) => format!(
            "Matching passages: {}, best first, from {total_chars} characters",
            passages.len()
        ),
        None => format!("Characters {offset} to {end} of {total_chars}"),
    };
    let pages = page.pages.map(|count| format!(" Pages: {count}."));
    format!("Source: {source}. {range}.{}", pages.unwrap_or_default())
}

impl ReadOn {
    fn call(self, request: &FetchRequest, offset: usize) -> String {
        let mut arguments = json!({ self.url_argument: request.url, "offset": offset });
        if let Some(mode @ (Mode::Full | Mode::Raw)) = request.mode {
            arguments["mode"] = json!(mode);
        }
        if let Some(selector) = &request.wait_for {
            arguments["waitFor"] = json!(selector);
        }
        format!("{} {arguments}", self.tool)
    }
}
