//! Converts the text formats that have a structure of their own: feeds and Jupyter notebooks.
//!
//! [`convert`] offers a [`TextSource`] to each format in turn. Any other text goes to [`plain`],
//! which keeps it as it is and finds its structure. Binary formats are not here, as the reader
//! program in `crates/reader` reads them.

mod code;
pub mod delimited;
pub mod feed;
mod notebook;
pub mod plain;
mod source;
mod terminal;

pub use self::source::TextSource;
use crate::{document::Document, error::Result};

/// The converter of one format. It returns `None` if the text is not of that format.
type Format = fn(&TextSource) -> Result<Option<Document>>;

const FORMATS: [Format; 2] = [feed::convert, notebook::convert];

/// Returns `None` if the text is of no known format. The caller then passes it on as it is.
pub fn convert(source: &TextSource) -> Result<Option<Document>> {
    FORMATS
        .iter()
        .find_map(|convert| convert(source).transpose())
        .transpose()
}
