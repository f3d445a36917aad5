//! Undoes the compression of a whole file.

use std::io::Read;

use reader_protocol::{Compression, FileProblem};

use crate::allowance::Allowance;

/// Returns a stream of what the bytes hold, which is the bytes themselves if they are not compressed.
/// Streams that were joined, as parts of a log often are, are read one after the other.
pub fn decompressed<'a>(
    bytes: &'a [u8],
    allowance: &'a Allowance,
) -> Result<Box<dyn Read + 'a>, FileProblem> {
    let stream: Box<dyn Read> = match Compression::of(bytes) {
        None => return Ok(Box::new(bytes)),
        Some(Compression::Gzip) => Box::new(flate2::bufread::MultiGzDecoder::new(bytes)),
        Some(Compression::Bzip2) => Box::new(bzip2::bufread::MultiBzDecoder::new(bytes)),
        Some(Compression::Xz) => Box::new(lzma_rust2::XzReader::new(bytes, true)),
        Some(Compression::Zstd) => {
            Box::new(zstd::Decoder::with_buffer(bytes).map_err(FileProblem::broken)?)
        }
    };
    Ok(Box::new(allowance.meter(stream)))
}
