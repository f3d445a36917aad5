//! What the reader prints. The addon compiles this file too, so the two cannot disagree.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Text(Text),
    Picture(Picture),
    /// Ends the sentence "This file …".
    Problem(String),
    /// As `Problem`, for a file that is encrypted.
    Locked(String),
    /// As `Problem`, for a container of something else.
    NoDocument(String),
    /// The file has only this many pages.
    NoSuchPage(usize),
}

/// A document as plain HTML, so that one writer makes all Markdown.
#[derive(Default, Serialize, Deserialize)]
pub struct Text {
    pub title: Option<String>,
    pub parts: Vec<Part>,
    /// Whether each part is one page.
    pub is_paged: bool,
    pub gaps: Vec<Gap>,
}

/// A page, a chapter or an entry.
#[derive(Default, Serialize, Deserialize)]
pub struct Part {
    pub html: String,
    /// What its links are relative to, if not to the file.
    pub base: Option<String>,
}

/// What a reader of the text could not know is missing from it, or uncertain. Pages count from 1.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Gap {
    ScannedPages(Vec<usize>),
    /// Pages with nothing but lines and shapes, which may be letters.
    DrawnPages(Vec<usize>),
    PagesWithPictures(Vec<usize>),
    PagesWithUnknownGlyphs(Vec<usize>),
    DamagedPages(Vec<usize>),
    PagesWithDoubtfulTables(Vec<usize>),
    /// How many parts of a package could not be read.
    DamagedParts(usize),
    HiddenCellsShown,
    HiddenCellsLeftOut,
    FormulasWithoutValues,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Picture {
    /// In base64.
    pub data: String,
    pub media_type: String,
    /// How many pages the file has, if it has pages.
    pub pages: Option<usize>,
    /// The width and height that it had, if it was too large.
    pub shrunk_from: Option<(u32, u32)>,
}
