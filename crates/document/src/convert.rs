//! Detects the format of some bytes, and hands them to the converter for that format.

use data_url::mime::Mime;
use encoding_rs::UTF_8;
use reader_protocol::is_zip;

use crate::{
    cancellation::Cancellation,
    charset,
    conversion::{Content, Conversion, Input},
    document::{Document, OutgoingLinks},
    error::{Error, Result},
    file_name::FileName,
    formats::{self, feed, plain},
    html,
    kind::{self, CONVERTED_MEDIA_TYPE, FileKind, labelled_encoding},
    links::{
        list::LinkList,
        outgoing::markdown_links,
        style::{LinkStyle, Linking},
    },
    note::{Hint, Note},
    reader::{self, FileProblem, Picture, Reader, Reply, Task, archive},
    rendered,
};

impl Input<'_> {
    pub(crate) fn label(&self) -> Option<Mime> {
        self.content_type?.parse().ok()
    }

    /// Whether a browser source has recorded the page's styles in its markup.
    fn is_rendered(&self) -> bool {
        self.is_decoded && self.content_type == Some(rendered::MEDIA_TYPE)
    }

    /// Whether this is a file of a binary format, which a process of its own must read.
    pub fn is_binary(&self) -> bool {
        !matches!(
            kind::of(self),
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

/// Converts the bytes of a page or a file to Markdown. `reader` is called only for binary formats,
/// archives and feeds.
pub fn convert(
    input: &Input,
    conversion: Conversion,
    reader: Reader,
    cancel: &Cancellation,
) -> Result<Document> {
    if let Some(member) = archive::member_of(input, conversion, reader)? {
        return member.convert(input, |inner| convert(inner, conversion, reader, cancel));
    }
    let content = conversion.content();
    let linking = Linking {
        style: conversion.link_style(),
        page: input.url,
    };
    let is_html = || kind::of(input) == FileKind::Html;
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
    let kind = kind::of(input);
    let name = match &kind {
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
        FileKind::Archive => return Err(archive::refusal()),
        FileKind::Pdf => "PDF",
        FileKind::Office(name) => name,
        FileKind::RichText if content != Content::Raw => "RTF document",
        _ => return convert_text(input, &kind, conversion, reader, cancel),
    };
    let mut reply = reader(Task::Read, input.bytes)?;
    if matches!(reply, Reply::Problem(FileProblem::NoDocument)) && is_zip(input.bytes) {
        return archive::list_zip(input, conversion, reader);
    }
    if content != Content::Main {
        reply = reader::with_withheld_text(reply);
    }
    let mut document = reader::document_of(reply, name, input.url, linking, cancel)?;
    document
        .notes
        .extend(input.charset.map(|_| Hint::CharsetUnused.into()));
    Ok(document)
}

fn convert_text(
    input: &Input,
    kind: &FileKind,
    conversion: Conversion,
    reader: Reader,
    cancel: &Cancellation,
) -> Result<Document> {
    let is_raw = conversion.content() == Content::Raw;
    let label = input.label();
    let declared = match input.charset {
        _ if input.is_decoded => Some(UTF_8),
        Some(charset) => Some(charset.0),
        None => labelled_encoding(label.as_ref())
            .or_else(|| match kind {
                FileKind::Html => html::declared_encoding(input.bytes, cancel),
                _ => feed::declared_encoding(input.bytes),
            })
            .filter(|declared| !charset::is_mislabelled_utf8(declared, input.bytes)),
    };
    let (text, encoding, has_bad_bytes) = declared.unwrap_or(UTF_8).decode(input.bytes);
    let page = html::Source {
        html: &text,
        url: input.url,
        is_rendered: input.is_rendered(),
    };
    let media_type = kind::essence(label.as_ref());
    let converted = match kind {
        FileKind::Html if is_raw => Some(html::source(&page, cancel)),
        _ if media_type == CONVERTED_MEDIA_TYPE => Some(Document::verbatim(text.to_string())),
        _ if is_raw => None,
        FileKind::Html => Some(html::convert(&page, conversion, cancel)?),
        _ => formats::convert(&formats::TextSource {
            text: &text,
            is_feed: *kind == FileKind::Feed,
            url: input.url,
            linking: Linking {
                style: conversion.link_style(),
                page: input.url,
            },
            reader,
            cancel,
        })?,
    };
    let mut document = match converted {
        Some(document) => document,
        None => plain::convert(
            text.into_owned(),
            &FileName::of(input),
            &media_type,
            is_raw,
            cancel,
        )?,
    };
    if conversion.collects_links() && *kind == FileKind::Text {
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
    if let Some(member) = archive::member_of(input, Conversion::default(), reader)? {
        let picture = member
            .input(input)
            .map(|inner| draw(&inner, page, reader))
            .transpose()?;
        return picture.flatten().ok_or(Error::CannotBeDrawn).map(Some);
    }
    let name = match kind::of(input) {
        FileKind::Pdf => "PDF",
        FileKind::Image(name) => name,
        FileKind::Html | FileKind::Feed | FileKind::Text => return Ok(None),
        FileKind::Office(_) | FileKind::RichText | FileKind::Archive | FileKind::Binary(_) => {
            return Err(Error::CannotBeDrawn);
        }
    };
    reader::picture_of(reader(Task::Draw(page), input.bytes)?, name).map(Some)
}
