//! The reasons why one of our own files cannot be read or written.

use std::path::PathBuf;

use crate::diagnostic::{Description, Diagnostic, FrontEnd, fact};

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

impl Diagnostic for StorageFault {
    fn describe(&self, _: FrontEnd) -> Description {
        match self {
            Self::Io { path, reason } => fact!("{} cannot be used ({reason}).", path.display())
                .advice("Check its permissions and the free space."),
            Self::NewerFormat { path } => {
                fact!("{} was written by a newer dsh-uplink.", path.display())
                    .advice("Upgrade it to go on.")
            }
            Self::IndexDamaged { reason } => fact!("The index of the site is damaged ({reason}).")
                .advice("Ask again to rebuild it."),
            Self::LedgerDamaged { kept_as } => fact!(
                "The ledger was damaged, and is kept as {}.",
                kept_as.display()
            )
            .advice("Check /jiuwen permissions and /jiuwen mcp for leftovers."),
        }
    }
}
