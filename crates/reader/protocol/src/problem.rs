//! The reasons why a file cannot be read.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

/// A fault of the file, as opposed to a failure of the reader program.
///
/// Each message completes a sentence that starts with the file's format, such as "This PDF".
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum FileProblem {
    #[error("is encrypted, and needs a password")]
    Encrypted,
    #[error("is encrypted against copying (DRM)")]
    CopyProtected,
    #[error(
        "is encrypted by a method of its maker's own, and needs a password, a certificate or that maker's program"
    )]
    OtherEncryption,
    #[error("is in the format of {program}, which cannot be read")]
    OldFormat { program: String },

    /// The file is a container, such as a ZIP archive, of something that is no document.
    #[error("holds no document of a kind that can be read")]
    NoDocument,
    /// The reader answered with a picture where text was expected, or the other way round.
    #[error("is not of the kind that it seems")]
    WrongKind,
    #[error(
        "does not embed its Chinese, Japanese or Korean font, and this system has none to draw the page with"
    )]
    NoFont,
    #[error("has only {count} pages")]
    NoSuchPage { count: usize },

    #[error("has no such member")]
    NoSuchMember { similar: Vec<String> },
    #[error("has no members where the path leads")]
    NoMembers,
    #[error("has that member compressed by a method that cannot be read")]
    OtherCompression,

    /// A parser refused the file, and `cause` is its own message.
    #[error("is broken ({cause})")]
    Broken { cause: String },
    #[error("is broken (it has no list of chapters)")]
    NoChapterList,
    #[error("is broken (none of its chapters can be read)")]
    NoReadableChapter,
    #[error("is broken (no pages can be found in it)")]
    NoPageTree,
    #[error("is broken (it has no pages)")]
    NoPages,
    #[error("is broken (the page has no size)")]
    PageWithoutSize,

    #[error("is too large to read (its pixels would fill over 512 MiB)")]
    TooManyPixels,
    #[error("inflates to far more than a file of its size should")]
    Inflates,
    #[error("is too large to read (it unpacks to over {limit_mib} MiB)")]
    UnpacksTooLarge { limit_mib: u64 },
    #[error("is too large to read (it has over {limit} files)")]
    TooManyEntries { limit: usize },
    #[error("has over {limit} layers of archives or compression")]
    NestedTooDeeply { limit: usize },
    #[error("takes too long to read for its size")]
    TooSlow,
    /// The reader aborts when it reaches its memory limit, so the host reports this problem for it.
    #[error("needs far more memory to read than a file of its size should")]
    OutOfMemory,
}

impl FileProblem {
    /// Wraps the error with which a parser refused the file.
    pub fn broken(cause: impl Display) -> Self {
        Self::Broken {
            cause: cause.to_string(),
        }
    }
}
