//! The notes that come with a document or a view, which say what it lacks.
//!
//! A note is a fact with its values, and `Display` states that fact in English. It gives no advice,
//! since the remedy depends on who is calling.

use std::fmt;

use displaydoc::Display;
use schemars::JsonSchema;
use serde::Serialize;

use crate::text;

/// A longer list of page ranges ends in a count of the other pages.
const MAX_RANGES: usize = 30;
const MAX_NAMES: usize = 20;
const MAX_NAME_CHARS: usize = 100;

/// A fact about a result that matters to a person as well as to a model.
///
/// It is serialized as its `code` and its values, by which a user interface words it.
#[derive(Debug, Clone, PartialEq, Display, Serialize, JsonSchema)]
#[serde(
    tag = "code",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Note {
    #[displaydoc("Left out: {parts}.")]
    LeftOut {
        #[serde(skip)]
        parts: Omissions,
        /// The number of characters in all the parts, roughly.
        size: usize,
    },
    #[displaydoc("Most of the text is hidden until a script shows it. It is included here.")]
    HiddenShown,
    #[displaydoc(
        "Left out: about {size} characters in the content that the page hides, and that no control is seen to show."
    )]
    HiddenLeftOut { size: usize },
    #[displaydoc(
        "The page's stylesheets were too costly to apply in full, so hidden or struck text may appear as plain text."
    )]
    StylesCut,
    #[displaydoc(
        "Two prices stand side by side, as in {first} {second}. One may be an old price that is struck out by a linked stylesheet, which was not loaded."
    )]
    TwoPrices { first: String, second: String },
    #[displaydoc("The page lists only {shown} of {total} entries.")]
    PartOfList { shown: u64, total: u64 },
    #[displaydoc("There is more behind the page's control \"{label}\".")]
    MoreBehindControl { label: String },
    #[displaydoc("The page draws on a canvas, and what it draws is not in the text.")]
    Canvas,
    #[displaydoc(
        "Tabs with no content until a person clicks them: {count}. Only their names are here."
    )]
    EmptyTabs { count: usize },
    #[displaydoc("This goes on at a next page: {next}")]
    NextPage { next: String },
    #[displaydoc("This goes on at a next page, whose address is too long for a note.")]
    NextPageUnnamed,
    #[displaydoc("The addresses of later links are left out, as they would far outweigh the page.")]
    LinksLeftOut,
    #[displaydoc("Addresses that are left out for their length: {count}.")]
    LongLinksLeftOut { count: usize },
    #[displaydoc("This document has no links.")]
    NoLinks,
    #[displaydoc(
        "Some bytes are not valid {charset}, and appear as \u{fffd}. The declared charset may be wrong or missing."
    )]
    BadBytes { charset: &'static str },
    #[displaydoc("Terminal escape codes and progress redraws are removed.")]
    TerminalCodes,
    #[displaydoc("The text is not valid {format} at line {line}, so its values have no pointers.")]
    InvalidValues { format: &'static str, line: usize },
    #[displaydoc(
        "The text has too many values, or nests them too deeply, for them to have pointers."
    )]
    TooManyValues,
    #[displaydoc("The packed data breaks off or is damaged, so a part may be missing or wrong.")]
    DamagedArchive,
    #[displaydoc("Outputs that are pictures, and are left out: {pictures}.")]
    PictureOutputs { pictures: usize },

    #[displaydoc("This is a bot challenge from {by}, not the page.")]
    Challenge { by: &'static str },
    #[displaydoc("The page is nearly empty until its scripts run.")]
    Shell,
    #[displaydoc("A part of the page is a placeholder until its scripts run.")]
    Placeholder,
    #[displaydoc("The page has a script that may lead to another page.")]
    ScriptRedirect,
    #[displaydoc("This is a login wall: the site asks the reader to sign in.")]
    LoginWall,

    #[displaydoc("These pages have no text, as they are scanned: {pages}.")]
    ScannedPages { pages: PageNumbers },
    #[displaydoc("These pages have no text, only drawings, which may show words: {pages}.")]
    DrawnPages { pages: PageNumbers },
    #[displaydoc("The pictures on these pages are not in the text: {pages}.")]
    PicturePages { pages: PageNumbers },
    #[displaydoc("The file is damaged, and some or all of these pages is missing: {pages}.")]
    DamagedPages { pages: PageNumbers },
    #[displaydoc(
        "On these pages a font does not say what its glyphs mean, so some are \u{fffd} or missing: {pages}."
    )]
    UnknownGlyphs { pages: PageNumbers },
    #[displaydoc(
        "A table whose cells are in doubt is given in its layout, in a fenced block, on these pages: {pages}."
    )]
    DoubtfulTables { pages: PageNumbers },
    #[displaydoc(
        "The file is damaged. Parts of it that could not be read, and are missing: {count}."
    )]
    DamagedParts { count: usize },
    #[displaydoc("These parts of the file were not read: {names}.")]
    UnreadParts { names: Names },
    #[displaydoc("These attached, embedded or linked files are not in the text: {names}.")]
    UnreadFiles { names: Names },
    #[displaydoc("These attached files are not in the text: {names}.")]
    Attachments { names: Names },
    #[displaydoc("Pictures in the file, whose content is not in the text: {count}.")]
    Pictures { count: usize },
    #[displaydoc(
        "Formulas that are objects of Equation Editor or MathType, and are only pictures here: {count}."
    )]
    FormulaObjects { count: usize },
    #[displaydoc("The file's macros are not in the text.")]
    Macros,
    #[displaydoc(
        "This is the text with its tracked changes accepted. What they delete is left out."
    )]
    DeletedText,
    #[displaydoc("Text that the document formats as hidden is left out.")]
    HiddenText,
    #[displaydoc(
        "Some characters are of a symbol font that is not known, and appear as codes for private use."
    )]
    UnknownSymbols,
    #[displaydoc(
        "Some automatic numbers are in digits here, and in other numerals in the document."
    )]
    UnknownNumerals,
    #[displaydoc(
        "The file has lists in the format of Word 6 and 95. Their automatic numbers are missing."
    )]
    OldNumbering,
    #[displaydoc(
        "The cells of these sheets are left out, as they are past the size limit: {names}."
    )]
    SheetsTooLarge { names: Names },
    #[displaydoc("Rows, columns, sheets or values that the workbook hides are included.")]
    HiddenCellsShown,
    #[displaydoc("Some cells have their formulas here, as the file holds no values for them.")]
    FormulasWithoutValues,
    #[displaydoc(
        "Conditional formatting can change the number format of these cells, and is not applied, so the sheet may show other digits or units: {names}."
    )]
    ConditionalFormats { names: Names },
    #[displaydoc(
        "Some numbers in these sheets are amounts of money with no sign here, as the file does not name their currency: {names}."
    )]
    UnnamedCurrency { names: Names },
    #[displaydoc("This document holds no text.")]
    NoText,

    #[displaydoc(
        "The picture was shrunk from {width} by {height} pixels, so small print may be lost."
    )]
    PictureShrunk { width: u32, height: u32 },
    #[displaydoc("This is page {page} of {count}.")]
    PicturePage { page: usize, count: usize },

    #[displaydoc("This is only the part that the URL's #fragment names.")]
    OneEntry {
        #[serde(skip)]
        next_offset: Option<usize>,
    },
    #[displaydoc(
        "This starts at the top: the URL's #fragment names a part outside the main content."
    )]
    FragmentOutside,
    #[displaydoc("The URL's #fragment names no section, so this starts at the top.")]
    FragmentUnknown,
    #[displaydoc("This text is converted, and has no line numbers, so this starts at the top.")]
    NoLines,
    #[displaydoc("The pointer names no value. This is the outline of the nearest one that exists.")]
    PointerUnknown,
    #[displaydoc("Only the first {limit} characters of the question were looked for.")]
    QuestionShortened { limit: usize },

    /// A user interface does not show a hint.
    #[displaydoc("{0:?}")]
    #[serde(skip)]
    Hint(Hint),
}

/// A pointer to the rest of a document, for a caller who can ask for another view.
///
/// Hints are about the caller's own arguments, so the caller also words the fact.
#[derive(Debug, Clone, PartialEq)]
pub enum Hint {
    /// The part that the fragment names is longer than the window, and ends at this offset.
    FragmentGoesOn { end: usize },
    /// The text is the list of an archive's files.
    ArchiveListed { count: usize },
    /// The caller named a charset for a format that has its own.
    CharsetUnused,
    /// The window is inside a table whose header, at this offset, is too long to repeat.
    HeaderTooLong { offset: usize },
    /// The document has no sections or entries for an outline.
    NothingToOutline,
    /// The outline lacks this many small entries.
    OutlineShortened { count: usize },
    /// A list was filtered to `count` of its `total` lines.
    MatchingLines { count: usize, total: usize },
    /// There are matches besides the passages. `offsets` are those of the best few.
    MoreMatches {
        kind: MatchKind,
        count: usize,
        offsets: Vec<usize>,
    },
    /// The same search from this offset gives the matches that are not among the passages.
    RestOfMatches { offset: usize },
    /// The only passage is an excerpt. The whole passage is at this offset.
    PassageCut { offset: usize },
    /// The passage at `offset` is the start of an entry, whose rest lies between `from` and `to`.
    EntryGoesOn {
        offset: usize,
        from: usize,
        to: usize,
    },
    /// The search began at `from`, and a much better match lies before that, at `offset`.
    BestMatchIsEarlier { from: usize, offset: usize },
    /// Some of the query's words occur only in the text outside the main content.
    MatchesOutside,
    /// No passage has any of the query's words.
    NoMatch,
}

/// How a passage matches a query.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MatchKind {
    /// It defines the name that the query looks up.
    Definition,
    /// It mentions the name that the query looks up.
    Mention,
    /// It has the query's words, and the query is no lookup of a name.
    Words,
}

/// The parts of a page that the main content leaves out.
#[derive(Debug, Clone, PartialEq)]
pub struct Omissions(pub Vec<Omission>);

#[derive(Debug, Clone, PartialEq)]
pub struct Omission {
    pub part: OmittedPart,
    /// The number of characters, rounded up to a hundred.
    pub chars: usize,
}

/// The kinds of text around a page's main content, in the order in which a note names them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display)]
pub enum OmittedPart {
    #[displaydoc("comments")]
    Comments,
    #[displaydoc("another tab")]
    Tab,
    #[displaydoc("a side column")]
    SideColumn,
    #[displaydoc("text before the main content")]
    Before,
    #[displaydoc("boxes within the main content")]
    Boxes,
    #[displaydoc("a second column or other text after the main content")]
    After,
    #[displaydoc("text that the page marks as a footer, a promotion or a dialog")]
    Frame,
    #[displaydoc("a list of links to other pages")]
    Links,
}

/// Page numbers in rising order, counted from 1. They are written as in "2, 5-7, 12".
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(into = "String")]
pub struct PageNumbers(pub Vec<usize>);

/// Names that a file has chosen. They are written in quotes, each once and with its count.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(into = "String")]
pub struct Names(pub Vec<String>);

impl From<Hint> for Note {
    fn from(hint: Hint) -> Self {
        Self::Hint(hint)
    }
}

impl fmt::Display for Omissions {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let describe =
            |Omission { part, chars }: &Omission| format!("{part} (about {chars} characters)");
        let described: Vec<_> = self.0.iter().map(describe).collect();
        out.write_str(&described.join("; "))
    }
}

impl fmt::Display for PageNumbers {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let runs = self.0.chunk_by(|page, next| page + 1 == *next);
        let name = |run: &[usize]| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        };
        let named: Vec<_> = runs.clone().take(MAX_RANGES).map(name).collect();
        out.write_str(&named.join(", "))?;
        match runs.skip(MAX_RANGES).map(<[usize]>::len).sum::<usize>() {
            0 => Ok(()),
            more => write!(out, " and {more} later ones"),
        }
    }
}

impl From<PageNumbers> for String {
    fn from(pages: PageNumbers) -> Self {
        pages.to_string()
    }
}

impl fmt::Display for Names {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut counts: Vec<(&str, usize)> = Vec::new();
        let mut more = 0;
        for name in &self.0 {
            match counts.iter().position(|(own, _)| own == name) {
                Some(index) => counts[index].1 += 1,
                None if counts.len() < MAX_NAMES => counts.push((name, 1)),
                None => more += 1,
            }
        }
        for (index, (name, count)) in counts.into_iter().enumerate() {
            let name = text::shorten(&text::one_line(name), MAX_NAME_CHARS).replace('"', "'");
            write!(out, "{}\"{name}\"", if index > 0 { ", " } else { "" })?;
            if count > 1 {
                write!(out, " ({count})")?;
            }
        }
        if more > 0 {
            write!(out, " (+{more})")
        } else {
            Ok(())
        }
    }
}

impl From<Names> for String {
    fn from(names: Names) -> Self {
        names.to_string()
    }
}
