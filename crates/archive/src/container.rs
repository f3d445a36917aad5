//! What all formats that hold files have in common.

use reader_protocol::{ArchiveEntryKind, FileProblem};

use crate::allowance::Allowance;

/// The source of Linux has 90,000 files.
pub(crate) const MAX_ENTRIES: usize = 500_000;

pub trait Container {
    /// The entries, in the container's own order.
    fn entries(&self) -> &[RawEntry];

    /// Returns the content of the entry with this index.
    fn extract(&self, index: usize, allowance: &Allowance) -> Result<Extracted, FileProblem>;

    /// Whether entries may be missing, because the container breaks off.
    fn is_damaged(&self) -> bool {
        false
    }
}

/// An entry whose path is not yet decoded.
pub struct RawEntry {
    pub path: Vec<u8>,
    pub size: u64,
    pub kind: ArchiveEntryKind,
}

pub struct Extracted {
    pub bytes: Vec<u8>,
    pub is_damaged: bool,
}
