//! Detects the format of some bytes, and hands them to the converter for that format.

use data_url::mime::Mime;
use encoding_rs::UTF_8;

use crate::{
    cancellation::Cancellation,
    conversion::{Content, Conversion, Input},
    document::{Document, OutgoingLinks},
    error::{Error, Result},
    formats::{self, feed},
    html,
    kind::{self, FileKind, labelled_encoding},
    links::{
        list::LinkList,
        outgoing::markdown_links,
        style::{LinkStyle, Linking},
    },
    note::Note,
    reader::{self, Picture, Reader, Task},
    rendered,
};

impl Input<'_> {
    fn label(&self) -> Option<Mime> {
        self.content_type?.parse().ok()
    }

    /// Whether a browser source has recorded the page's styles in its markup.
    fn is_rendered(&self) -> bool {
        self.is_decoded && self.content_type == Some(rendered::MEDIA_TYPE)
    }

    /// Whether this is a file of a binary format, which a process of its own must read.
    pub fn is_binary(&self) -> bool {
        !matches!(
            kind::of(self.bytes, self.label().as_ref(), self.url),
            FileKind::Html | FileKind::Feed | FileKind::Text
        )
    }

    /// Whether the content type marks the input as data for a program, and not as something for a
    /// person to read.
    pub fn is_data(&self) -> bool {
        self.label()
            .is_some_and(|label| label.subtype.ends_with("json") || label.subtype == "xml")
    }
}

/// Converts the bytes of a page or a file to Markdown. `reader` is called only for binary formats
/// and feeds.
pub fn convert(
    input: &Input,
    conversion: Conversion,
    reader: Reader,
    cancel: &Cancellation,
) -> Result<Document> {
    let content = conversion.content();
    let linking = Linking {
        style: conversion.link_style(),
        page: input.url,
    };
    let is_html = || kind::of(input.bytes, input.label().as_ref(), input.url) == FileKind::Html;
    if content != Content::Links || is_html() {
        return convert_by_kind(input, conversion, reader, cancel);
    }
    let whole = convert_by_kind(
        input,
        Conversion::new(Content::Full, LinkStyle::Absolute),
        reader,
        cancel,
    )?;
    let list = LinkList::of_markdown(&whole.markdown, input.url, linking);
    Ok(Document {
        title: whole.title,
        notes: [whole.notes, list.notes].concat(),
        ..list
    })
}

fn convert_by_kind(
    input: &Input,
    conversion: Conversion,
    reader: Reader,
    cancel: &Cancellation,
) -> Result<Document> {
    let content = conversion.content();
    let linking = Linking {
        style: conversion.link_style(),
        page: input.url,
    };
    let label = input.label();
    let kind = kind::of(input.bytes, label.as_ref(), input.url);
    let read = |name: &str| {
        let mut reply = reader(Task::Read, input.bytes)?;
        if content != Content::Main {
            reply = reader::with_withheld_text(reply);
        }
        reader::document_of(reply, name, input.url, linking, cancel)
    };
    let declared = match &kind {
        FileKind::Binary(name) => {
            return Err(Error::Binary {
                description: name.clone(),
            });
        }
        FileKind::Image(name) => {
            return Err(Error::Picture {
                format: (*name).to_string(),
            });
        }
        FileKind::Pdf => return read("PDF"),
        FileKind::Office(name) => return read(name),
        FileKind::RichText if content != Content::Raw => return read("RTF document"),
        _ if input.is_decoded => Some(UTF_8),
        FileKind::Html => labelled_encoding(label.as_ref())
            .or_else(|| html::declared_encoding(input.bytes, cancel)),
        FileKind::Feed => {
            labelled_encoding(label.as_ref()).or_else(|| feed::declared_encoding(input.bytes))
        }
        FileKind::Text | FileKind::RichText => labelled_encoding(label.as_ref()),
    };
    let (text, encoding, has_bad_bytes) = declared.unwrap_or(UTF_8).decode(input.bytes);
    let page = html::Source {
        html: &text,
        url: input.url,
        is_rendered: input.is_rendered(),
    };
    let converted = match kind {
        FileKind::Html if content == Content::Raw => Some(html::source(&page, cancel)),
        _ if content == Content::Raw => None,
        FileKind::Html => Some(html::convert(&page, conversion, cancel)?),
        _ => {
            let is_feed = kind == FileKind::Feed;
            formats::convert(&formats::TextSource {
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
    if conversion.collects_links() && kind == FileKind::Text {
        document.outgoing = OutgoingLinks {
            base: input.url.cloned(),
            links: markdown_links(&document.markdown),
        };
    }
    if has_bad_bytes {
        let charset = encoding.name();
        document.notes.push(Note::BadBytes { charset });
    }
    Ok(document)
}

/// Renders a picture file, or one page of a PDF. Pages count from 1.
///
/// Returns `None` for a web page or a text, which only a browser can draw.
pub fn draw(input: &Input, page: usize, reader: Reader) -> Result<Option<Picture>> {
    let name = match kind::of(input.bytes, input.label().as_ref(), input.url) {
        FileKind::Pdf => "PDF",
        FileKind::Image(name) => name,
        FileKind::Html | FileKind::Feed | FileKind::Text => return Ok(None),
        FileKind::Office(_) | FileKind::RichText | FileKind::Binary(_) => {
            return Err(Error::CannotBeDrawn);
        }
    };
    reader::picture_of(reader(Task::Draw(page), input.bytes)?, name).map(Some)
}
