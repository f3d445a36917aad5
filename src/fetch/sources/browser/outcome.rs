//! How a visit may end.

use url::Url;

use crate::{error::Error, fetch::download::Download};

pub enum Outcome {
    Page(Box<Download>),
    /// A download, a PDF or plain text, which HTTP reads better.
    NotAPage,
    /// The page went on to a host that gets no sign-in.
    Left(Url),
    TlsRefused(Url),
}

pub fn failed(what: impl std::fmt::Display) -> Error {
    Error::Browser(what.to_string())
}
