//! The formats that a document's text may be in.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The format of a document's text. It decides what a fragment, an outline and a passage are.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub enum TextFormat {
    /// Markdown that a converter wrote. Its lines are those of no file.
    #[default]
    Converted,
    /// A file of Markdown, or of plain paragraphs.
    Prose,
    /// Source code, whose entries are its definitions.
    Source,
    /// A log, or any other text that is read line by line.
    Lines,
    Json,
    JsonLines,
    Yaml,
    /// Values that a comma, a tab or the like separates.
    Delimited {
        delimiter: u8,
        header: Range<usize>,
    },
    /// The list of an archive's files.
    Listing,
}

impl TextFormat {
    pub fn is_markdown(&self) -> bool {
        matches!(self, Self::Converted | Self::Prose)
    }

    /// Whether the lines of the text are those of its file.
    pub fn has_lines(&self) -> bool {
        !matches!(self, Self::Converted | Self::Listing)
    }

    /// Whether a fragment is a JSON Pointer.
    pub fn has_pointers(&self) -> bool {
        matches!(self, Self::Json | Self::JsonLines | Self::Yaml)
    }
}
