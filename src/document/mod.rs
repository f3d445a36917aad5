//! Bytes to Markdown. Pure: no I/O, and no recursion on the depth of a page.

pub mod contents;
mod formats;
pub mod html;
mod kind;
mod link_list;
mod link_style;
pub mod outline;
pub mod reader;
mod refresh;
mod structure;
mod types;

use data_url::mime::Mime;
use encoding_rs::UTF_8;
use tokio_util::sync::CancellationToken;

use self::{
    formats::feed,
    kind::{Kind, labelled_encoding},
    link_list::LinkList,
    reader::{Picture, Reader, Task},
};
pub use self::{
    html::size_of,
    kind::SOURCE_MEDIA_TYPE,
    link_style::{LinkStyle, Linking},
    refresh::Refresh,
    types::{Document, Form, Input, MAX_TITLE_CHARS, Mode, Obstacle, Outside},
};
use crate::error::{Error, FileFault, Result};
use crate::note::note;

impl Input<'_> {
    fn label(&self) -> Option<Mime> {
        self.content_type?.parse().ok()
    }

    /// Whether this is a file of a binary format, which a process of its own must read.
    pub fn is_binary(&self) -> bool {
        !matches!(
            kind::of(self.bytes, self.label().as_ref(), self.url),
            Kind::Html | Kind::Feed | Kind::Text
        )
    }

    /// Whether it is labelled as data for a program, and not as something for a person to read.
    pub fn is_data(&self) -> bool {
        self.label()
            .is_some_and(|label| label.subtype.ends_with("json") || label.subtype == "xml")
    }
}

pub fn convert(
    input: &Input,
    form: Form,
    reader: Reader,
    cancel: &CancellationToken,
) -> Result<Document> {
    let Form { mode, link_style } = form.for_conversion();
    let linking = Linking {
        style: link_style,
        page: input.url,
    };
    let is_html = || kind::of(input.bytes, input.label().as_ref(), input.url) == Kind::Html;
    if mode != Mode::Links || is_html() {
        return convert_by_kind(input, mode, linking, reader, cancel);
    }
    let whole = convert_by_kind(input, Mode::Full, Linking::default(), reader, cancel)?;
    let list = LinkList::of_markdown(&whole.markdown, input.url, linking);
    Ok(Document {
        title: whole.title,
        notes: [whole.notes, list.notes].concat(),
        ..list
    })
}

fn convert_by_kind(
    input: &Input,
    mode: Mode,
    linking: Linking,
    reader: Reader,
    cancel: &CancellationToken,
) -> Result<Document> {
    let label = input.label();
    let kind = kind::of(input.bytes, label.as_ref(), input.url);
    let read = |name: &str| {
        reader(Task::Read, input.bytes)?.into_document(name, input.url, linking, cancel)
    };
    let declared = match &kind {
        Kind::Binary(name) => {
            let message =
                format!("This is {name}, which cannot be read as text. Look for a text version.");
            return Err(FileFault::Binary.error(message));
        }
        Kind::Image(name) => {
            let message = format!(
                "This is a {name}, not text. To see it, call web_read with mode \"image\"."
            );
            return Err(FileFault::Picture.error(message));
        }
        Kind::Pdf => return read("PDF"),
        Kind::Office(name) => return read(name),
        Kind::RichText if mode != Mode::Raw => return read("RTF document"),
        _ if input.is_decoded => Some(UTF_8),
        Kind::Html => labelled_encoding(label.as_ref())
            .or_else(|| html::declared_encoding(input.bytes, cancel)),
        Kind::Feed => {
            labelled_encoding(label.as_ref()).or_else(|| feed::declared_encoding(input.bytes))
        }
        Kind::Text | Kind::RichText => labelled_encoding(label.as_ref()),
    };
    let (text, encoding, has_bad_bytes) = declared.unwrap_or(UTF_8).decode(input.bytes);
    let converted = match kind {
        Kind::Html if mode == Mode::Raw => Some(html::source(&text, cancel)),
        _ if mode == Mode::Raw => None,
        Kind::Html => Some(html::convert(&text, input.url, mode, linking, cancel)?),
        _ => {
            let is_feed = kind == Kind::Feed;
            formats::convert(&formats::Source {
                text: &text,
                is_feed,
                url: input.url,
                linking,
                reader,
                cancel,
            })?
        }
    };
    let mut document = converted.unwrap_or_else(|| Document::verbatim(text.into_owned()));
    if has_bad_bytes {
        let charset = encoding.name();
        document.notes.push(note!(
            "badBytes",
            "Some bytes are not valid {charset}, and appear as \u{fffd}. The declared charset may \
 be wrong or missing.",
            charset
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
                "Only a picture, a PDF or a web page can be shown. Read this without mode \
                 \"image\"."
                    .into(),
            ));
        }
    };
    reader(Task::Draw(page), input.bytes)?
        .into_picture(name)
        .map(Some)
}

/// The page that a fragment such as `page=3&zoom=100` names.
pub fn page_in(fragment: &str) -> Option<usize> {
    let mut parameters = fragment
        .split('&')
        .filter_map(|parameter| parameter.split_once('='));
    let (_, number) = parameters.find(|(name, _)| name.eq_ignore_ascii_case("page"))?;
    number.replace("%20", "").trim_end_matches('/').parse().ok()
}
