//! Bytes to Markdown. Pure: no I/O, and no recursion on the depth of a page.

mod feed;
pub mod html;
mod kind;
mod notebook;
pub mod outline;
pub mod reader;
mod refresh;

use std::fmt;

use data_url::mime::Mime;
use encoding_rs::{Encoding, UTF_8};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use url::Url;

pub use self::{html::size_of, refresh::Refresh};
use self::{
    kind::Kind,
    notebook::Notebook,
    reader::{Picture, Reader, Task},
};
use crate::error::{Error, Result};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Main,
    Full,
    Raw,
    Image,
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
    /// How many a PDF has.
    pub pages: Option<usize>,
    /// Fragment names, with their byte offsets in the Markdown.
    pub anchors: Vec<(String, usize)>,
    /// Where a meta refresh sends the reader.
    pub redirect: Option<Url>,
    pub obstacle: Option<Obstacle>,
    /// It is a web page with scripts, so a browser may show something else.
    pub is_scripted: bool,
}

/// Why a page is not the one that a person's browser would show.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Obstacle {
    /// A test for bots, and who sets it.
    Challenge(&'static str),
    /// Nearly empty until a script fills it.
    Shell,
    /// Has content, but also a place that waits for a script.
    Placeholder,
    /// Asks the reader to sign in, and says little else.
    LoginWall,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Challenge(by) => write!(out, "This is a bot challenge from {by}, not the page."),
            Self::Shell => write!(out, "The page is nearly empty until its scripts run."),
            Self::Placeholder => write!(out, "A part of the page is a placeholder until its scripts run."),
            Self::LoginWall => write!(out, "This is a login wall: the site asks the reader to sign in."),
        }
    }
}

impl Document {
    /// Text that is passed on as it is.
    pub fn verbatim(markdown: String) -> Self {
        Self { anchors: outline::slugs(&markdown), markdown, ..Self::default() }
    }
}

impl Input<'_> {
    fn label(&self) -> Option<Mime> {
        self.content_type?.parse().ok()
    }

    /// Whether this is a file of a binary format, which a process of its own must read.
    pub fn is_binary(&self) -> bool {
        !matches!(kind::of(self.bytes, self.label().as_ref(), self.url), Kind::Html | Kind::Feed | Kind::Text)
    }

    /// Whether it is labelled as data for a program, and not as something for a person to read.
    pub fn is_data(&self) -> bool {
        self.label().is_some_and(|label| label.subtype.ends_with("json") || label.subtype == "xml")
    }
}

pub fn convert(input: &Input, mode: Mode, reader: Reader, cancel: &CancellationToken) -> Result<Document> {
    let label = input.label();
    let kind = kind::of(input.bytes, label.as_ref(), input.url);
    let read = |name: &str| reader(Task::Read, input.bytes)?.into_document(name, input.url, cancel);
    let declared = match &kind {
        Kind::Binary(name) => {
            let message = format!("This is {name}, which cannot be read as text. Look for a text version.");
            return Err(Error::UnsupportedContent(message));
        }
        Kind::Image(name) => {
            let message = format!("This is a {name}, not text. To see it, call web_read with mode \"image\".");
            return Err(Error::UnsupportedContent(message));
        }
        Kind::Pdf => return read("PDF"),
        Kind::Office(name) => return read(name),
        Kind::RichText if mode != Mode::Raw => return read("RTF document"),
        _ if input.is_decoded => Some(UTF_8),
        Kind::Html => labelled_encoding(label.as_ref()).or_else(|| html::declared_encoding(input.bytes, cancel)),
        Kind::Feed => labelled_encoding(label.as_ref()).or_else(|| feed::declared_encoding(input.bytes)),
        Kind::Text | Kind::RichText => labelled_encoding(label.as_ref()),
    };
    let (text, encoding, has_bad_bytes) = declared.unwrap_or(UTF_8).decode(input.bytes);
    let converted = match kind {
        Kind::Html if mode == Mode::Raw => Some(html::source(&text, cancel)),
        _ if mode == Mode::Raw => None,
        Kind::Html => Some(html::convert(&text, input.url, mode, cancel)?),
        Kind::Feed => feed::convert(&text, input.url, reader, cancel)?,
        _ => Notebook::parse(&text).map(|notebook| notebook.into_document(cancel)).transpose()?,
    };
    let mut document = converted.unwrap_or_else(|| Document::verbatim(text.into_owned()));
    if has_bad_bytes {
        document.notes.push(format!(
            "Some bytes are not valid {}, and appear as \u{fffd}. The declared charset may be wrong or missing.",
            encoding.name()
        ));
    }
    Ok(document)
}

/// `None` for a web page or a text, which only a browser can draw. Pages count from 1.
pub fn draw(input: &Input, page: usize, reader: Reader) -> Result<Option<Picture>> {
    let name = match kind::of(input.bytes, input.label().as_ref(), input.url) {
        Kind::Pdf => "PDF",
        Kind::Image(name) => name,
        Kind::Html | Kind::Feed | Kind::Text => return Ok(None),
        Kind::Office(_) | Kind::RichText | Kind::Binary(_) => {
            return Err(Error::UnsupportedContent(
                "Only a picture, a PDF or a web page can be shown. Read this without mode \"image\".".into(),
            ));
        }
    };
    reader(Task::Draw(page), input.bytes)?.into_picture(name).map(Some)
}

/// The page that a fragment such as `page=3&zoom=100` names.
pub fn page_in(fragment: &str) -> Option<usize> {
    let mut parameters = fragment.split('&').filter_map(|parameter| parameter.split_once('='));
    let (_, number) = parameters.find(|(name, _)| name.eq_ignore_ascii_case("page"))?;
    number.replace("%20", "").trim_end_matches('/').parse().ok()
}

fn labelled_encoding(label: Option<&Mime>) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(label?.get_parameter("charset")?.as_bytes())
}
