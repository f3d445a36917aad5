//! The reasons why one of our own files cannot be read or written.

use std::path::PathBuf;

use crate::locale::{Phrase, phrase};

#[derive(Debug, Clone, PartialEq)]
pub enum StorageFault {
    /// `reason` is the system's.
    Io {
        path: PathBuf,
        reason: String,
    },
    NewerFormat {
        path: PathBuf,
    },
    /// `reason` is SQLite's, or that of the decoder of a value.
    IndexDamaged {
        reason: String,
    },
    /// The damaged file has been renamed to this path.
    LedgerDamaged {
        kept_as: PathBuf,
    },
}

impl StorageFault {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::Io { path, reason } => phrase!("findings.storageFailed", path, reason),
            Self::NewerFormat { path } => phrase!("findings.newerFormat", path),
            Self::IndexDamaged { reason } => phrase!("findings.indexDamaged", reason),
            Self::LedgerDamaged { kept_as } => phrase!("findings.ledgerDamaged", path = kept_as),
        }
    }
}
