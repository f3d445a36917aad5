//! Bounds the number of bytes that one file may unpack to.

use std::{
    cell::Cell,
    io::{self, Read},
};

use reader_protocol::FileProblem;

use crate::container::Extracted;

const BASE_BYTES: u64 = 64 << 20;
/// A log that repeats itself shrinks to about a two-hundredth.
const BYTES_PER_PACKED_BYTE: u64 = 300;
/// The limit for all that passes through a decompressor. The source of Linux is 1.5 GiB.
const MAX_STREAMED_BYTES: u64 = 3 << 30;
/// The limit for one file, which is held in memory.
const MAX_FILE_BYTES: u64 = 256 << 20;

pub struct Allowance {
    total: u64,
    left: Cell<u64>,
    /// Is told the number of bytes that were just unpacked.
    on_unpacked: fn(usize),
}

/// A stream that fails once the allowance is spent.
pub(crate) struct Metered<'a, R> {
    stream: R,
    allowance: &'a Allowance,
}

impl Allowance {
    pub fn for_file_of(bytes: usize, on_unpacked: fn(usize)) -> Self {
        let total = (BASE_BYTES + BYTES_PER_PACKED_BYTE * bytes as u64).min(MAX_STREAMED_BYTES);
        Self {
            total,
            left: Cell::new(total),
            on_unpacked,
        }
    }

    pub(crate) fn meter<R: Read>(&self, stream: R) -> Metered<'_, R> {
        Metered {
            stream,
            allowance: self,
        }
    }

    /// Runs work that only passes over bytes which are read again later, and gives back what it took.
    pub(crate) fn on_trial<T>(&self, work: impl FnOnce() -> T) -> Result<T, FileProblem> {
        let before = self.left.get();
        let result = work();
        self.check()?;
        self.left.set(before);
        Ok(result)
    }

    fn check(&self) -> Result<(), FileProblem> {
        match (self.left.get(), self.total) {
            (0, MAX_STREAMED_BYTES) => Err(too_large(MAX_STREAMED_BYTES)),
            (0, _) => Err(FileProblem::Inflates),
            _ => Ok(()),
        }
    }

    /// Refuses a file by the size that it declares, before any of it is unpacked.
    pub(crate) fn admit(&self, size: u64) -> Result<(), FileProblem> {
        if size > self.total {
            Err(FileProblem::Inflates)
        } else if size > MAX_FILE_BYTES {
            Err(too_large(MAX_FILE_BYTES))
        } else {
            Ok(())
        }
    }

    /// Reads a whole file. If its stream fails after some bytes, those are kept.
    pub(crate) fn collect(&self, stream: impl Read) -> Result<Extracted, FileProblem> {
        let mut bytes = Vec::new();
        let outcome = stream.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
        self.check()?;
        self.admit(bytes.len() as u64)?;
        match outcome {
            Err(error) if bytes.is_empty() => Err(FileProblem::broken(error)),
            outcome => Ok(Extracted {
                bytes,
                is_damaged: outcome.is_err(),
            }),
        }
    }
}

fn too_large(limit: u64) -> FileProblem {
    FileProblem::UnpacksTooLarge {
        limit_mib: limit >> 20,
    }
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Allowance {
            left, on_unpacked, ..
        } = self.allowance;
        if left.get() == 0 {
            return Err(io::ErrorKind::QuotaExceeded.into());
        }
        let count = self.stream.read(buffer)?;
        left.set(left.get().saturating_sub(count as u64));
        on_unpacked(count);
        Ok(count)
    }
}
