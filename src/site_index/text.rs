//! Packs the text of a page for the index. Each part is a zstd frame with a checksum, so damage is
//! found before anything is quoted.

use std::io::{self, Write};

use document::{LinkStyle, markdown::contents::Contents, view::IndexedText};
use serde::{Deserialize, Serialize};

use super::database::damaged;
use crate::error::Result;

/// The fastest level packs a page in a small part of the time that converting it takes.
const ZSTD_LEVEL: i32 = 1;

#[derive(Clone)]
pub struct PackedText {
    pub(super) markdown: Vec<u8>,
    pub(super) details: Vec<u8>,
    pub(super) source: Option<Vec<u8>>,
}

pub struct UnpackedText {
    pub text: IndexedText,
    /// The bytes to convert again, if the caller wants the links in another style.
    pub source: Option<PageSource>,
}

/// The download that a page was converted from.
pub struct PageSource {
    pub bytes: Vec<u8>,
    pub content_type: Option<String>,
    pub is_decoded: bool,
}

#[derive(Serialize, Deserialize)]
struct TextDetails<C> {
    contents: C,
    link_style: LinkStyle,
    content_type: Option<String>,
    is_decoded: bool,
}

impl PackedText {
    /// `source` is needed only if the Markdown depends on the style of its links.
    pub fn new(
        text: &IndexedText,
        link_style: LinkStyle,
        source: Option<&document::Input>,
    ) -> Result<Self> {
        let details = TextDetails {
            contents: &text.contents,
            link_style,
            content_type: source
                .and_then(|source| source.content_type)
                .map(String::from),
            is_decoded: source.is_some_and(|source| source.is_decoded),
        };
        let details = serde_json::to_vec(&details).map_err(damaged)?;
        Ok(Self {
            markdown: pack(text.as_str().as_bytes()).map_err(damaged)?,
            details: pack(&details).map_err(damaged)?,
            source: source
                .map(|source| pack(source.bytes))
                .transpose()
                .map_err(damaged)?,
        })
    }

    pub fn unpack(&self, link_style: LinkStyle) -> Result<UnpackedText> {
        let unpack = |frame: &[u8]| zstd::decode_all(frame).map_err(damaged);
        let details: TextDetails<Contents> =
            serde_json::from_slice(&unpack(&self.details)?).map_err(damaged)?;
        let markdown = String::from_utf8(unpack(&self.markdown)?).map_err(damaged)?;
        let source = self
            .source
            .as_deref()
            .filter(|_| details.link_style != link_style);
        Ok(UnpackedText {
            text: IndexedText::new(markdown, details.contents),
            source: source.map(unpack).transpose()?.map(|bytes| PageSource {
                bytes,
                content_type: details.content_type,
                is_decoded: details.is_decoded,
            }),
        })
    }

    pub fn len(&self) -> usize {
        self.markdown.len() + self.details.len() + self.source.as_ref().map_or(0, Vec::len)
    }
}

fn pack(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = zstd::Encoder::new(Vec::new(), ZSTD_LEVEL)?;
    encoder.include_checksum(true)?;
    // With the size known, a small page gets small buffers.
    encoder.set_pledged_src_size(Some(bytes.len() as u64))?;
    encoder.write_all(bytes)?;
    encoder.finish()
}
