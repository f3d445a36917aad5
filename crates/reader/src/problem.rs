//! Why a file cannot be read. Each message ends the sentence "This file …".

use std::fmt::Display;

use reader_protocol::Reply;

pub type Result<T> = std::result::Result<T, Problem>;

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("is encrypted, and needs a password")]
    Encrypted,
    #[error("is encrypted against copying (DRM)")]
    CopyProtected,
    #[error("is broken ({0})")]
    Broken(String),
    #[error("inflates to far more than a file of its size should")]
    Inflates,
    #[error("is too large to read ({0})")]
    TooLarge(String),
    #[error("takes too long to read for its size")]
    TooSlow,
    #[error("holds no document of a kind that can be read")]
    NoDocument,
    #[error("has only {0} pages")]
    NoSuchPage(usize),
}

impl Problem {
    pub fn broken(cause: impl Display) -> Self {
        Self::Broken(cause.to_string())
    }
}

impl From<Problem> for Reply {
    fn from(problem: Problem) -> Self {
        match problem {
            Problem::NoSuchPage(count) => Self::NoSuchPage(count),
            Problem::Encrypted | Problem::CopyProtected => Self::Locked(problem.to_string()),
            Problem::NoDocument => Self::NoDocument(problem.to_string()),
            other => Self::Problem(other.to_string()),
        }
    }
}
