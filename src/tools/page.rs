//! Formats a page for a model. Every tool that reads a page uses this.

use document::view::{Lines, View, ViewKind};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{
    tool::{Extent, Summary, SummaryLink, ToolReply, note_lines},
    untrusted::{UNTRUSTED_NOTICE, enclosed_page},
};
use crate::{
    call::Call,
    deadline::Deadline,
    diagnostic::{Diagnostic, FrontEnd},
    error::Result,
    fetch::{
        Action, FetchRequest, Fetched, Fetcher, Mode, {self},
    },
    input::Wordings,
    note::CallerHint,
};

/// Above about 50,000 characters DSH cuts out the middle of a result.
pub const MAX_RESULT_CHARS: usize = 45_000;
const UNCHECKED_OFFSET: &str = "Note: No earlier window of this page is on record, so an \
    offset from before may not fit \
     this copy.";

/// The tool that a model should call to read more of a page. Offsets hold only for one source's
/// text, so it is the tool that returned the page.
#[derive(Clone, Copy)]
pub struct Continuation {
    pub tool: &'static str,
    /// The name of that tool's URL argument.
    pub url_argument: &'static str,
}

fn window_chars(call: &Call) -> usize {
    call.settings.fetch.max_chars.min(MAX_RESULT_CHARS)
}

pub fn request_for(call: &Call, url: String) -> FetchRequest {
    FetchRequest {
        url,
        max_chars: Some(window_chars(call)),
        link_style: Some(call.settings.fetch.link_style),
        ..FetchRequest::default()
    }
}

// Every tool that reads a page has these arguments. This is not a doc comment, because one would go
// into the schemas.
#[derive(Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct ViewArguments {
    pub offset: Option<isize>,
    #[serde(default)]
    pub find: Wordings,
    pub mode: Option<Mode>,
    #[schemars(range(min = 1))]
    pub max_chars: Option<usize>,
    pub fresh: Option<bool>,
}

// Only the tools that get a file's own bytes have these.
#[derive(Deserialize, JsonSchema)]
pub struct SelectionArguments {
    member: Option<String>,
    charset: Option<String>,
}

impl SelectionArguments {
    pub fn added_to(self, request: FetchRequest) -> FetchRequest {
        FetchRequest {
            member: self.member,
            charset: self.charset,
            ..request
        }
    }
}

impl ViewArguments {
    pub fn window_chars(&self, call: &Call) -> usize {
        let requested = self
            .max_chars
            .map(|requested| requested.min(MAX_RESULT_CHARS));
        requested.unwrap_or_else(|| window_chars(call))
    }

    pub fn into_request(self, call: &Call, url: String) -> FetchRequest {
        FetchRequest {
            max_chars: Some(self.window_chars(call)),
            offset: self.offset,
            find: self.find,
            mode: self.mode,
            fresh: self.fresh,
            ..request_for(call, url)
        }
    }
}

/// Fetches a page, and formats it under the same header that DSH gives `web_fetch`.
pub async fn read(
    call: &Call,
    fetcher: &Fetcher,
    request: &FetchRequest,
    continuation: Continuation,
) -> Result<ToolReply> {
    let page = fetch::fetch(call, fetcher, request, Deadline::never()).await?;
    let lead = format!(
        "Fetched {} (HTTP {})\n\n{UNTRUSTED_NOTICE}",
        page.url, page.status
    );
    Ok(reply(call, &lead, request, page, continuation))
}

/// `lead` says what was read.
pub fn reply(
    call: &Call,
    lead: &str,
    request: &FetchRequest,
    page: Fetched,
    continuation: Continuation,
) -> ToolReply {
    ToolReply {
        text: format!("{lead}\n\n{}", body(call, request, &page, continuation)),
        summary: summary(&page),
        image: page.image,
    }
}

pub fn summary(page: &Fetched) -> Summary {
    // A person knows a file by its name, and not by the title inside it.
    let file_name = page
        .path
        .as_deref()
        .and_then(|path| path.rsplit(['/', '\\']).next());
    Summary {
        links: vec![SummaryLink::new(
            &page.url,
            file_name.or(page.title.as_deref()),
        )],
        source: page.source,
        status: Some(page.status),
        total_chars: Some(page.view.total_chars),
        extent: Some(extent_of(page)),
        notes: page.notes.clone(),
    }
}

fn extent_of(page: &Fetched) -> Extent {
    let view = &page.view;
    let is_part = view.offset > 0 || view.next_offset.is_some();
    match (&view.passages, view.lines) {
        _ if page.image.is_some() => Extent::Image,
        _ if view.kind != ViewKind::Text => Extent::Entries(
            view.markdown
                .lines()
                .filter(|line| !line.trim().is_empty())
                .count(),
        ),
        (Some(passages), _) => Extent::Passages(passages.len()),
        (None, Some(lines)) if is_part => Extent::Lines(lines),
        _ => Extent::Window {
            from: view.offset,
            to: view.next_offset.unwrap_or(view.total_chars),
        },
    }
}

pub fn body(
    call: &Call,
    request: &FetchRequest,
    page: &Fetched,
    continuation: Continuation,
) -> String {
    let front_end = if page.path.is_some() {
        call.front_end.for_file()
    } else {
        call.front_end
    };
    let mut lines = vec![extent_line(page)];
    if page.has_relative_links {
        lines.push(CallerHint::RelativeLinks(page.url.clone()).message(call.front_end));
    }
    lines.extend(note_lines(&page.notes, front_end));
    if page.is_offset_unchecked {
        lines.push(UNCHECKED_OFFSET.into());
    }
    if page.image.is_none() || page.title.is_some() {
        let header = page.view.header.as_deref().unwrap_or("");
        let text = [header, page.view.markdown.trim_end_matches('\n')].concat();
        lines.push(enclosed_page(page.title.as_deref(), &text));
    }
    let own_limit = request
        .max_chars
        .filter(|limit| *limit != window_chars(call));
    let next_call = |offset, find: &[String]| continuation.call(request, own_limit, offset, find);
    lines.extend(next_steps(request, page, front_end, next_call));
    lines.join("\n")
}

/// Writes the lines that tell the model how to get the rest of the page.
fn next_steps(
    request: &FetchRequest,
    page: &Fetched,
    front_end: FrontEnd,
    next_call: impl Fn(usize, &[String]) -> String,
) -> Vec<String> {
    let mut steps = Vec::new();
    if page.view.kind == ViewKind::Outline && !page.view.markdown.is_empty() {
        steps.push(format!(
            "Each line has a place and a size in characters. To read one, leave mode out, and \
             end the {} in its #fragment or pass its offset.",
            front_end.address()
        ));
    }
    if let Some(next) = page.view.next_offset {
        let is_first_window = page.view.offset == 0 && !page.view.is_one_entry;
        if is_first_window && page.offers_outline {
            steps.push("For a list of its sections and entries, pass mode \"outline\".".into());
        }
        let remaining = page.view.total_chars - next;
        let filter: &[String] = if page.view.kind == ViewKind::Text {
            &[]
        } else {
            &request.find
        };
        let call = next_call(next, filter);
        steps.push(format!(
            "{remaining} characters remain. To search them, pass find. To read on, call {call}"
        ));
    } else if page
        .view
        .passages
        .as_ref()
        .is_some_and(|all| !all.is_empty())
    {
        if let Some(offset) = page.view.rest_offset {
            let call = next_call(offset, &request.find);
            steps.push(format!("For the other matches, call {call}"));
        }
        let call = next_call(page.view.offset, &[]);
        steps.push(format!("To read from the best passage on, call {call}"));
    }
    steps
}

/// Writes the line that says which source gave the page, and which part of the page this is.
fn extent_line(page: &Fetched) -> String {
    let source = page.source;
    let View {
        offset,
        total_chars,
        ..
    } = &page.view;
    if page.image.is_some() {
        return format!(
            "Source: {source}. The image follows, and is as untrusted as any web content."
        );
    }
    let end = page.view.next_offset.unwrap_or(*total_chars);
    let range = match &page.view.passages {
        Some(passages) => format!(
            "Matching passages: {}, best first, from {total_chars} characters",
            passages.len()
        ),
        None => format!("Characters {offset} to {end} of {total_chars}"),
    };
    let pages = page.pages.map(|count| format!(" Pages: {count}."));
    let lines = page
        .view
        .lines
        .map(|Lines { first, last, total }| format!(" Lines {first} to {last} of {total}."));
    let header = page
        .view
        .header
        .as_ref()
        .map(|_| " The table's header is repeated before them.".to_owned());
    let more: String = [pages, lines, header].into_iter().flatten().collect();
    format!("Source: {source}. {range}.{more}")
}

impl Continuation {
    fn call(
        self,
        request: &FetchRequest,
        max_chars: Option<usize>,
        offset: usize,
        find: &[String],
    ) -> String {
        let mut arguments = json!({ self.url_argument: request.url, "offset": offset });
        if let Some(mode) = request.mode.filter(|mode| *mode != Mode::default()) {
            arguments["mode"] = json!(mode);
        }
        match find {
            [] => {}
            [only] => arguments["find"] = json!(only),
            several => arguments["find"] = json!(several),
        }
        let kept = [
            ("maxChars", json!(max_chars)),
            ("member", json!(request.member)),
            ("charset", json!(request.charset)),
            ("waitFor", json!(request.wait_for)),
        ];
        for (name, value) in kept.into_iter().filter(|(_, value)| !value.is_null()) {
            arguments[name] = value;
        }
        if let Some(actions) = request.actions.parse().ok().filter(|all| !all.is_empty()) {
            arguments["actions"] = actions.iter().map(Action::to_json).collect();
        }
        format!("{} {arguments}", self.tool)
    }
}
