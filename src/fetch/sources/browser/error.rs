//! The error for a failure of the browser itself, as opposed to one of the site.

use crate::error::Error;

/// `reason` completes the sentence "The browser failed: …".
pub fn browser_error(reason: impl std::fmt::Display) -> Error {
    Error::Browser(reason.to_string())
}
