//! Reads a response body up to a limit, and undoes its content codings as a browser does.

use std::{io, pin::Pin};

use async_compression::tokio::bufread::{
    BrotliDecoder, DeflateDecoder, GzipDecoder, ZlibDecoder, ZstdDecoder,
};
use futures_util::stream;
use reqwest::{Response, Version, header};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt};
use tokio_util::io::StreamReader;

use super::{failure, route::Route};
use crate::error::{Cause, Error, Result};

/// A body may have at most this many content codings. Node has the same limit.
const MAX_CODINGS: usize = 5;
const STEP_BYTES: u64 = 64 << 10;

#[derive(Default)]
pub struct DecodedBody {
    pub bytes: Vec<u8>,
    /// The transfer was whole, but the compressed data in it broke off.
    pub is_cut: bool,
    /// The length that the response gives for itself.
    declared: usize,
}

/// The most bytes that a body may have, by what it turns out to be.
#[derive(Clone, Copy)]
pub struct BodyLimit {
    pub usual: usize,
    /// The limit for a PDF, an Office file or an e-book, which is no lower.
    pub document: usize,
}

impl BodyLimit {
    pub fn for_body(self, start: &[u8]) -> usize {
        if document::is_document_file(start) {
            self.document
        } else {
            self.usual
        }
    }
}

impl From<usize> for BodyLimit {
    fn from(limit: usize) -> Self {
        Self {
            usual: limit,
            document: limit,
        }
    }
}

#[derive(Clone, Copy)]
enum Coding {
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

enum DecodeError {
    TooLarge(usize),
    Failed(io::Error),
}

type ByteStream<'a> = Pin<Box<dyn AsyncBufRead + Send + 'a>>;

/// Reads and decodes the body. Returns `None` as soon as the body is known to exceed `limit` bytes.
pub async fn read(route: &Route, response: Response, limit: usize) -> Result<Option<DecodedBody>> {
    match read_within(route, response, limit.into()).await {
        Err(Error::TooLarge { .. }) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Reads and decodes the body. Fails as soon as the body is known to exceed the limit for its kind.
pub async fn read_within(
    route: &Route,
    response: Response,
    limit: BodyLimit,
) -> Result<DecodedBody> {
    let declared = response.content_length().unwrap_or(0);
    let declared = usize::try_from(declared).unwrap_or(usize::MAX);
    if declared > limit.document {
        return Err(Error::TooLarge {
            limit: limit.document,
        });
    }
    let codings = codings(&response);
    let broken = |reason: String| Error::Unreachable {
        target: route.target().into(),
        cause: Cause::Encoding(reason),
    };
    if codings.len() > MAX_CODINGS {
        return Err(broken(format!(
            "it is compressed more than {MAX_CODINGS} times over"
        )));
    }
    match decode(byte_stream(response), codings, limit, declared).await {
        Ok(body) => Ok(body),
        Err(DecodeError::TooLarge(limit)) => Err(Error::TooLarge { limit }),
        Err(DecodeError::Failed(error)) => match error.downcast::<reqwest::Error>() {
            Ok(transfer) => Err(route.explain(&transfer)),
            Err(decoding) => Err(broken(decoding.to_string())),
        },
    }
}

/// Lists the content codings in the order in which the server applied them. A name that is not a
/// coding, such as `utf-8`, is ignored.
fn codings(response: &Response) -> Vec<Coding> {
    let lines = response
        .headers()
        .get_all(header::CONTENT_ENCODING)
        .iter()
        .filter_map(|line| line.to_str().ok());
    let coding = |name: &str| match name.trim().to_ascii_lowercase().as_str() {
        "gzip" | "x-gzip" => Some(Coding::Gzip),
        "deflate" => Some(Coding::Deflate),
        "br" => Some(Coding::Brotli),
        "zstd" => Some(Coding::Zstd),
        _ => None,
    };
    lines
        .flat_map(|line| line.split(','))
        .filter_map(coding)
        .collect()
}

fn byte_stream(response: Response) -> ByteStream<'static> {
    let has_framing = response.version() >= Version::HTTP_2
        || response.headers().contains_key(header::CONTENT_LENGTH)
        || response.headers().contains_key(header::TRANSFER_ENCODING);
    let chunks = stream::try_unfold(response, move |mut response| async move {
        match response.chunk().await {
            Ok(chunk) => Ok(chunk.map(|chunk| (chunk, response))),
            // A body with no framing ends with its connection, and many servers hang up without
            // TLS's `close_notify`.
            Err(error) if !has_framing && failure::is_abrupt_end(&error) => Ok(None),
            Err(error) => Err(io::Error::other(error)),
        }
    });
    Box::pin(StreamReader::new(futures_util::StreamExt::fuse(chunks)))
}

async fn decode(
    mut source: ByteStream<'static>,
    mut codings: Vec<Coding>,
    limit: BodyLimit,
    declared: usize,
) -> Result<DecodedBody, DecodeError> {
    // The kind of a body that is compressed twice does not show until the end.
    let limit = if codings.len() > 1 {
        limit.usual.into()
    } else {
        limit
    };
    let mut body = DecodedBody {
        declared,
        ..DecodedBody::default()
    };
    if codings.is_empty() {
        body.append(source, limit).await?;
        return Ok(body);
    }
    while let Some(coding) = codings.pop() {
        body.decode_layer(coding, &mut source, limit).await?;
        if !codings.is_empty() {
            source = Box::pin(io::Cursor::new(std::mem::take(&mut body.bytes)));
        }
    }
    Ok(body)
}

impl DecodedBody {
    async fn decode_layer(
        &mut self,
        coding: Coding,
        source: &mut ByteStream<'_>,
        limit: BodyLimit,
    ) -> Result<(), DecodeError> {
        let mut is_first_member = true;
        while let Some(&first_byte) = source
            .fill_buf()
            .await
            .map_err(DecodeError::Failed)?
            .first()
        {
            // Whatever else follows the data is padding.
            let is_another_member = matches!(
                (coding, first_byte),
                (Coding::Gzip, 0x1f) | (Coding::Zstd, 0x28)
            );
            if !std::mem::take(&mut is_first_member) && !is_another_member {
                break;
            }
            let has_zlib_header = first_byte & 0x8f == 0x08;
            let member: Pin<Box<dyn AsyncRead + Send>> = match coding {
                Coding::Gzip => Box::pin(GzipDecoder::new(&mut *source)),
                Coding::Deflate if has_zlib_header => Box::pin(ZlibDecoder::new(&mut *source)),
                Coding::Deflate => Box::pin(DeflateDecoder::new(&mut *source)),
                Coding::Brotli => Box::pin(BrotliDecoder::new(&mut *source)),
                Coding::Zstd => Box::pin(ZstdDecoder::new(&mut *source)),
            };
            match self.append(member, limit).await {
                Err(DecodeError::Failed(error)) if self.is_truncated(&error, source).await => {
                    self.is_cut = true;
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }

    /// Whether decoding gave some output, and then failed only because the data ended early.
    async fn is_truncated(&self, error: &io::Error, source: &mut ByteStream<'_>) -> bool {
        let is_from_transfer = error
            .get_ref()
            .is_some_and(<dyn std::error::Error + Send + Sync>::is::<reqwest::Error>);
        !is_from_transfer
            && !self.bytes.is_empty()
            && source.fill_buf().await.is_ok_and(<[u8]>::is_empty)
    }

    async fn append(
        &mut self,
        mut source: impl AsyncRead + Unpin,
        limit: BodyLimit,
    ) -> Result<(), DecodeError> {
        while (&mut source)
            .take(STEP_BYTES)
            .read_to_end(&mut self.bytes)
            .await
            .map_err(DecodeError::Failed)?
            > 0
        {
            let length = self.bytes.len().max(self.declared);
            if length > limit.usual && length > limit.for_body(&self.bytes) {
                return Err(DecodeError::TooLarge(limit.for_body(&self.bytes)));
            }
            // A decompressor may always have more ready, and a task that never yields cannot be
            // cancelled.
            tokio::task::consume_budget().await;
        }
        Ok(())
    }
}
