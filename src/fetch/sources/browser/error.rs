//! The error for a failure of the browser itself, as opposed to one of the site.

use crate::{diagnostic::Remedy, error::Error};

/// `reason` completes the sentence "The browser failed: …".
pub fn browser_error(reason: impl std::fmt::Display) -> Error {
    Error::Browser {
        reason: reason.to_string(),
        remedy: None,
    }
}

pub fn browser_error_with(reason: String, remedy: Remedy) -> Error {
    Error::Browser {
        reason,
        remedy: Some(Box::new(remedy)),
    }
}
