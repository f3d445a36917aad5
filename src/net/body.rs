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

/// Node's limit too.
const MAX_CODINGS: usize = 5;
const STEP_BYTES: u64 = 64 << 10;

#[derive(Default)]
pub struct Body {
    pub bytes: Vec<u8>,
    /// The transfer was whole, but the compressed data in it broke off.
    pub is_cut: bool,
}

#[derive(Clone, Copy)]
enum Coding {
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

enum Stop {
    TooLarge,
    Failed(io::Error),
}

type Bytes<'a> = Pin<Box<dyn AsyncBufRead + Send + 'a>>;

/// The decoded body, or `None` as soon as it is known to pass `limit` bytes.
pub async fn read(route: &Route, response: Response, limit: usize) -> Result<Option<Body>> {
    if response
        .content_length()
        .is_some_and(|declared| declared > limit as u64)
    {
        return Ok(None);
    }
    let codings = codings(&response);
    let broken = |why: String| Error::Unreachable {
        target: route.target().into(),
        cause: Cause::Encoding(why),
    };
    if codings.len() > MAX_CODINGS {
        return Err(broken(format!(
            "it is compressed more than {MAX_CODINGS} times over"
        )));
    }
    match decode(received(response), codings, limit).await {
        Ok(body) => Ok(Some(body)),
        Err(Stop::TooLarge) => Ok(None),
        Err(Stop::Failed(error)) => match error.downcast::<reqwest::Error>() {
            Ok(transfer) => Err(route.explain(&transfer)),
            Err(decoding) => Err(broken(decoding.to_string())),
        },
    }
}

/// In the order in which they were applied. A name that is no coding, such as `utf-8`, changes
/// nothing.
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

fn received(response: Response) -> Bytes<'static> {
    let has_framing = response.version() >= Version::HTTP_2
        || response.headers().contains_key(header::CONTENT_LENGTH)
        || response.headers().contains_key(header::TRANSFER_ENCODING);
    let chunks = stream::try_unfold(response, move |mut response| async move {
        match response.chunk().await {
            Ok(chunk) => Ok(chunk.map(|chunk| (chunk, response))),
            // Such a body ends with its connection, and many servers hang up without TLS's
            // `close_notify`.
            Err(error) if !has_framing && failure::is_abrupt_end(&error) => Ok(None),
            Err(error) => Err(io::Error::other(error)),
        }
    });
    Box::pin(StreamReader::new(futures_util::StreamExt::fuse(chunks)))
}

async fn decode(
    mut source: Bytes<'static>,
    mut codings: Vec<Coding>,
    limit: usize,
) -> Result<Body, Stop> {
    let mut body = Body::default();
    if codings.is_empty() {
        body.append(source, limit).await?;
        return Ok(body);
    }
    while let Some(coding) = codings.pop() {
        body.undo(coding, &mut source, limit).await?;
        if !codings.is_empty() {
            source = Box::pin(io::Cursor::new(std::mem::take(&mut body.bytes)));
        }
    }
    Ok(body)
}

impl Body {
    async fn undo(
        &mut self,
        coding: Coding,
        source: &mut Bytes<'_>,
        limit: usize,
    ) -> Result<(), Stop> {
        let mut is_first_member = true;
        while let Some(&first_byte) = source.fill_buf().await.map_err(Stop::Failed)?.first() {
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
                Err(Stop::Failed(error)) if self.broke_off(&error, source).await => {
                    self.is_cut = true;
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }

    /// Whether decoding failed only for want of more data, after it gave some.
    async fn broke_off(&self, error: &io::Error, source: &mut Bytes<'_>) -> bool {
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
        limit: usize,
    ) -> Result<(), Stop> {
        while (&mut source)
            .take(STEP_BYTES)
            .read_to_end(&mut self.bytes)
            .await
            .map_err(Stop::Failed)?
            > 0
        {
            if self.bytes.len() > limit {
                return Err(Stop::TooLarge);
            }
            // A decompressor may always have more ready, and a task that never yields cannot be
            // cancelled.
            tokio::task::consume_budget().await;
        }
        Ok(())
    }
}
