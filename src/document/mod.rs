//! Bytes to Markdown. Pure: no I/O, and no recursion on the depth of a page.

pub mod html;
mod kind;
pub mod outline;
mod pdf;

use std::fmt;

use encoding_rs::{Encoding, UTF_8};
use mime::Mime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use url::Url;

use self::kind::Kind;
pub use self::{html::size_of, pdf::Pdf};
use crate::error::{Error, Result};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Main,
    Full,
    Raw,
}

pub struct Input<'a> {
    pub bytes: &'a [u8],
    /// The bytes are UTF-8 whatever the page declares, because something has decoded them already.
    pub is_decoded: bool,
    pub content_type: Option<&'a str>,
    pub url: Option<&'a Url>,
}

#[derive(Debug, Default)]
pub struct Document {
    pub title: Option<String>,
    pub markdown: String,
    pub notes: Vec<String>,
    /// Fragment names, with their byte offsets in the Markdown.
    pub anchors: Vec<(String, usize)>,
    /// Where a meta refresh sends the reader.
    pub redirect: Option<Url>,
    pub obstacle: Option<Obstacle>,
}

/// Why a page is not the one that a person's browser would show.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Obstacle {
    /// A test for bots, and who sets it.
    Challenge(&'static str),
    /// Nearly empty until a script fills it.
    Shell,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Challenge(by) => write!(out, "This is a bot challenge from {by}, not the page."),
            Self::Shell => write!(out, "The page is nearly empty until its scripts run."),
        }
    }
}

impl Document {
    /// Text that is passed on as it is.
    pub fn verbatim(markdown: String) -> Self {
        Self { anchors: outline::slugs(&markdown), markdown, ..Self::default() }
    }
}

pub fn convert(
    input: &Input,
    mode: Mode,
    cancel: &CancellationToken,
    read_pdf: impl FnOnce() -> Result<Pdf>,
) -> Result<Document> {
    let label: Option<Mime> = input.content_type.and_then(|label| label.trim().trim_end_matches(';').parse().ok());
    let kind = kind::of(input.bytes, label.as_ref(), input.url);
    match &kind {
        Kind::Binary(name) => {
            let message = format!("This is {name}, which cannot be read as text. Look for a text version.");
            return Err(Error::UnsupportedContent(message));
        }
        Kind::Pdf => return read_pdf()?.into_document(),
        Kind::Html | Kind::Text => {}
    }
    let declared = || {
        labelled_encoding(label.as_ref())
            .or_else(|| (kind == Kind::Html).then(|| html::declared_encoding(input.bytes, cancel))?)
    };
    let encoding = if input.is_decoded { UTF_8 } else { declared().unwrap_or(UTF_8) };
    let (text, encoding, has_bad_bytes) = encoding.decode(input.bytes);
    let mut document = if kind == Kind::Html && mode != Mode::Raw {
        html::convert(&text, input.url, mode, cancel)?
    } else {
        Document::verbatim(text.into_owned())
    };
    if has_bad_bytes {
        document.notes.push(format!(
            "Some bytes are not valid {}, and appear as \u{fffd}. The declared charset may be wrong or missing.",
            encoding.name()
        ));
    }
    Ok(document)
}

fn labelled_encoding(label: Option<&Mime>) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(label?.get_param(mime::CHARSET)?.as_str().as_bytes())
}
