//! The reply that the reader prints.

use serde::{Deserialize, Serialize};

use crate::{archive::Unpacked, problem::FileProblem};

/// A cell that spans rows is repeated in each of them if it has no more characters than this.
pub const MAX_REPEATED_CHARS: usize = 80;
/// The ditto mark, which stands for a spanning cell that is not repeated.
pub const DITTO: &str = "〃";

/// The outcome of a task.
#[derive(Serialize, Deserialize)]
pub enum ReaderReply {
    Content(FileContent),
    Picture(Picture),
    Unpacked(Unpacked),
    Problem(FileProblem),
}

/// The content of a file as plain HTML. The host turns it into Markdown with the same writer that
/// it uses for web pages.
#[derive(Default, Serialize, Deserialize)]
pub struct FileContent {
    pub title: Option<String>,
    pub parts: Vec<Part>,
    /// Text that the file holds and its author's program does not show. It is given only on request.
    pub withheld: Option<HtmlPart>,
    /// Whether each part is one page.
    pub is_paged: bool,
    pub caveats: Vec<Caveat>,
}

#[derive(Serialize, Deserialize)]
pub enum Part {
    Html(HtmlPart),
    /// The table of a sheet, which would be too large as HTML. A line feed ends each row, and a tab
    /// parts its cells. A cell that starts with `<` is HTML. Any other is plain text, in which a
    /// carriage return is a line break.
    Rows(String),
}

/// One page of a PDF, chapter of an e-book or entry of a feed, or a stretch of an Office file.
#[derive(Default, Serialize, Deserialize)]
pub struct HtmlPart {
    pub html: String,
    /// The URL against which the part's links are resolved, if that is not the file's own URL.
    pub base: Option<String>,
}

/// Something that is missing from the content or uncertain in it, and that the content itself does
/// not show. The host turns each caveat into a note. Pages count from 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Caveat {
    ScannedPages(Vec<usize>),
    /// These pages have only lines and shapes, which may form letters.
    DrawnPages(Vec<usize>),
    PagesWithPictures(Vec<usize>),
    PagesWithUnknownGlyphs(Vec<usize>),
    DamagedPages(Vec<usize>),
    PagesWithDoubtfulTables(Vec<usize>),
    /// This many parts of a package, or streams of a compound file, are missing or cut short.
    DamagedParts(usize),
    /// The names of the parts, streams or annotations that the reader does not know.
    UnreadParts(Vec<String>),
    /// The names of the attached or embedded files that are not in the content.
    UnreadFiles(Vec<String>),
    /// The names of the files that are attached to a PDF.
    Attachments(Vec<String>),
    Pictures(usize),
    /// This many formulas are objects of Equation Editor or MathType.
    FormulaObjects(usize),
    Macros,
    /// Text that tracked changes delete is in [`FileContent::withheld`].
    DeletedText,
    /// Text that is formatted as hidden is in [`FileContent::withheld`].
    HiddenText,
    UnknownSymbols,
    UnknownNumerals,
    /// The file has lists in the form of Word 6 and 95, whose numbers are not worked out.
    OldNumbering,
    /// The names of the sheets that are left out for their size.
    SheetsTooLarge(Vec<String>),
    HiddenCellsShown,
    FormulasWithoutValues,
    /// The sheets, each with the ranges in which a conditional rule sets a number format.
    ConditionalFormats(Vec<String>),
    /// The names of the sheets that have amounts in the currency of the system that opens them.
    UnnamedCurrency(Vec<String>),
}

/// An image in a format and of a size that DSH accepts.
#[derive(Clone, Serialize, Deserialize)]
pub struct Picture {
    /// The bytes of the image file, in base64.
    pub data: String,
    pub media_type: String,
    /// The number of pages in the file, if its format has pages.
    pub pages: Option<usize>,
    /// The original width and height, if the image was too large and had to be shrunk.
    pub shrunk_from: Option<(u32, u32)>,
}
