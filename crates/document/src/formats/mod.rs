//! Texts that are more than plain text. Binary formats are in the document reader, `pdf/`.

pub mod feed;
mod notebook;
mod source;

pub use self::source::Source;
use crate::{document::Document, error::Result};

/// `None` if the text is not of that format.
type Format = fn(&Source) -> Result<Option<Document>>;

const FORMATS: [Format; 2] = [feed::convert, notebook::convert];

/// `None` if it is of no format, and so is passed on as it is.
pub fn convert(source: &Source) -> Result<Option<Document>> {
    FORMATS
        .iter()
        .find_map(|convert| convert(source).transpose())
        .transpose()
}
