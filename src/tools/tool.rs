//! The trait that every tool implements, and the reply that a tool returns.

use document::view::Lines;
use futures_util::future::BoxFuture;
use serde_json::Value;

use crate::{
    call::Call,
    diagnostic::{Diagnostic, FrontEnd},
    error::Result,
    fetch::{Fetcher, Image},
    input,
    note::Note,
    research::ProgressTracker,
    text,
};

pub trait Tool: Sync {
    fn name(&self) -> &'static str;

    fn description(&self, front_end: FrontEnd) -> String;

    /// The JSON Schema of the tool's arguments.
    fn parameters(&self, front_end: FrontEnd) -> Value;

    /// Whether no call of the tool can change anything, here or on a site.
    fn is_read_only(&self) -> bool {
        true
    }

    fn uses_network(&self) -> bool {
        true
    }

    /// Whether the tool would work with the present settings and keys. This makes no request.
    fn is_offered(&self, call: &Call, fetcher: &Fetcher) -> bool;

    fn run<'a>(
        &self,
        call: &'a Call,
        fetcher: &'a Fetcher,
        arguments: &'a Value,
        progress: &'a ProgressTracker,
    ) -> BoxFuture<'a, Result<ToolReply>>;
}

pub struct ToolReply {
    /// The text that the model reads.
    pub text: String,
    pub summary: Summary,
    pub image: Option<Image>,
}

/// The facts that the tool's row in the chat shows.
pub struct Summary {
    pub links: Vec<SummaryLink>,
    pub source: &'static str,
    pub status: Option<u16>,
    pub total_chars: Option<usize>,
    /// It is `None` for a list of results, which `links` counts.
    pub extent: Option<Extent>,
    pub notes: Vec<Note>,
}

/// How much a call gave, of all that it could have.
pub enum Extent {
    /// These characters of the text.
    Window {
        from: usize,
        to: usize,
    },
    Lines(Lines),
    /// This many passages that match the words.
    Passages(usize),
    /// This many lines of an outline or of a list of links or pages.
    Entries(usize),
    Image,
    /// This many passages for a question, out of this many pages.
    Evidence {
        passages: usize,
        pages: usize,
    },
}

pub struct SummaryLink {
    pub url: String,
    pub title: String,
}

impl SummaryLink {
    pub fn new(url: &str, title: Option<&str>) -> Self {
        Self {
            url: url.into(),
            title: title.unwrap_or(url).into(),
        }
    }
}

impl ToolReply {
    /// Makes a reply that is about several pages.
    pub fn listing(
        text: String,
        source: &'static str,
        links: Vec<SummaryLink>,
        notes: Vec<Note>,
    ) -> Self {
        let summary = Summary {
            links,
            source,
            status: None,
            total_chars: None,
            extent: None,
            notes,
        };
        Self {
            text,
            summary,
            image: None,
        }
    }
}

/// Words each note for a model, on a line of its own.
pub fn note_lines(notes: &[Note], front_end: FrontEnd) -> Vec<String> {
    let line = |note: &Note| format!("Note: {}", text::one_line(&note.message(front_end)));
    notes.iter().map(line).collect()
}

/// Returns the arguments with `alias` renamed to `name`. If `name` already has a value, the alias
/// is dropped.
pub fn with_alias(arguments: &Value, name: &str, alias: &str) -> Value {
    let mut arguments = arguments.clone();
    if let Some(value) = arguments
        .as_object_mut()
        .and_then(|fields| fields.remove(alias))
        && input::is_blank(&arguments[name])
    {
        arguments[name] = value;
    }
    arguments
}
