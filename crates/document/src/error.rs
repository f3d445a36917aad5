//! The reasons why a document gives no Markdown, or no view of it.
//!
//! Each message states a fact and gives no advice, since the remedy depends on who is calling.

use reader_protocol::FileProblem;

use crate::{note::Note, text};

/// A longer description of a file's problem is shortened.
const MAX_PROBLEM_CHARS: usize = 200;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A field named `format` holds the name of a file format in words, such as "PDF".
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("The call was cancelled.")]
    Cancelled,

    #[error("The document is too large: its elements or attributes are too dense to read.")]
    TooDense,

    #[error("The document is too large: it has more than {limit} nested elements.")]
    TooDeep { limit: usize },

    /// `description` comes with its article, as in "a ZIP archive".
    #[error("This is {description}, which cannot be read as text.")]
    Binary { description: String },

    #[error("This is a {format}, not text.")]
    Picture { format: String },

    #[error("Only a picture, a PDF or a web page can be shown.")]
    CannotBeDrawn,

    #[error("This {format} {}.", describe(problem))]
    Unreadable {
        format: String,
        problem: FileProblem,
    },

    /// The notes say what the document has in place of text, such as scanned pages.
    #[error("This document has no text.")]
    NoText { notes: Vec<Note> },

    #[error("This {format} has no such page.")]
    NoSuchPage { format: String, count: usize },

    #[error("offset {offset} is past the end: the document has {total} characters.")]
    OffsetPastEnd { offset: usize, total: usize },

    #[error("Line {line} is past the end: the text has {total} lines.")]
    LinePastEnd { line: usize, total: usize },

    #[error(transparent)]
    Reader(#[from] ReaderFailure),
}

/// A parser's message may quote the file, so it is kept to one short line.
fn describe(problem: &FileProblem) -> String {
    text::shorten(&text::one_line(&problem.to_string()), MAX_PROBLEM_CHARS)
}

/// The reasons why the reader program gave no answer. None of them is the file's fault.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ReaderFailure {
    #[error("The document reader {program} cannot run ({cause}).")]
    CannotRun { program: String, cause: String },

    #[error(
        "dsh-uplink hit an internal error, which is a bug: the document reader crashed ({cause}). \
         The file itself may be sound."
    )]
    Crashed { cause: String },

    #[error(
        "The document reader was killed or ended before it had answered ({cause}), as happens when \
         the machine is short of memory. The file itself may be sound."
    )]
    Killed { cause: String },
}
