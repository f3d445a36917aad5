//! The client side of the protocol with `dsh-uplink-reader`, the program that reads binary formats.
//!
//! This crate does no I/O, so the caller supplies a [`Reader`]: a function that runs the program
//! with a [`Task`] and returns its [`Reply`]. A reply holds a file's content as parts of HTML, such
//! as the pages of a PDF. This module converts each part to Markdown, joins the parts into one
//! [`Document`], and turns the reader's caveats into notes and its [`FileProblem`] into an error.

pub(crate) mod archive;
mod rows;

use std::{fmt::Write, ops::Range};

use reader_protocol::{Caveat, FileContent, Part};
pub use reader_protocol::{
    FileProblem, MemberRequest, PROGRAM_NAME, Picture, ReaderInvocation, ReaderReply as Reply,
    Task, USUAL_CHARSETS,
};
use url::Url;

use crate::{
    cancellation::Cancellation,
    document::Document,
    error::{Error, Result},
    html,
    links::{resolver::resolve, style::Linking},
    markdown::contents::Anchor,
    note::{Names, Note, PageNumbers},
    text::{self, MAX_TITLE_CHARS},
};

/// A function that runs the reader program on the bytes of a file.
pub type Reader<'a> = &'a dyn Fn(Task, &[u8]) -> Result<Reply>;

/// Adds the text that a file withholds to its content, where no note then has to name it.
pub(crate) fn with_withheld_text(mut reply: Reply) -> Reply {
    if let Reply::Content(content) = &mut reply {
        content
            .parts
            .extend(content.withheld.take().map(Part::Html));
        let caveats = &mut content.caveats;
        caveats.retain(|caveat| !matches!(caveat, Caveat::DeletedText | Caveat::HiddenText));
    }
    reply
}

/// Builds the document from a reply. `name` is the file's format for error messages, such as "PDF".
pub(crate) fn document_of(
    reply: Reply,
    name: &str,
    url: Option<&Url>,
    linking: Linking,
    cancel: &Cancellation,
) -> Result<Document> {
    match reply {
        Reply::Content(content) => join_parts(content, url, linking, cancel),
        other => Err(error_of(other, name)),
    }
}

pub(crate) fn picture_of(reply: Reply, name: &str) -> Result<Picture> {
    match reply {
        Reply::Picture(picture) => Ok(picture),
        other => Err(error_of(other, name)),
    }
}

fn error_of(reply: Reply, name: &str) -> Error {
    let format = name.to_owned();
    let problem = match reply {
        Reply::Problem(FileProblem::NoSuchPage { count }) => {
            return Error::NoSuchPage { format, count };
        }
        Reply::Problem(problem) => problem,
        Reply::Content(_) | Reply::Picture(_) | Reply::Unpacked(_) => FileProblem::WrongKind,
    };
    Error::Unreadable { format, problem }
}

fn note_on(caveat: Caveat) -> Note {
    match caveat {
        Caveat::ScannedPages(pages) => Note::ScannedPages {
            pages: PageNumbers(pages),
        },
        Caveat::DrawnPages(pages) => Note::DrawnPages {
            pages: PageNumbers(pages),
        },
        Caveat::PagesWithPictures(pages) => Note::PicturePages {
            pages: PageNumbers(pages),
        },
        Caveat::PagesWithUnknownGlyphs(pages) => Note::UnknownGlyphs {
            pages: PageNumbers(pages),
        },
        Caveat::DamagedPages(pages) => Note::DamagedPages {
            pages: PageNumbers(pages),
        },
        Caveat::PagesWithDoubtfulTables(pages) => Note::DoubtfulTables {
            pages: PageNumbers(pages),
        },
        Caveat::DamagedParts(count) => Note::DamagedParts { count },
        Caveat::HiddenCellsShown => Note::HiddenCellsShown,
        Caveat::UnreadParts(names) => Note::UnreadParts {
            names: Names(names),
        },
        Caveat::UnreadFiles(names) => Note::UnreadFiles {
            names: Names(names),
        },
        Caveat::Attachments(names) => Note::Attachments {
            names: Names(names),
        },
        Caveat::SheetsTooLarge(names) => Note::SheetsTooLarge {
            names: Names(names),
        },
        Caveat::ConditionalFormats(names) => Note::ConditionalFormats {
            names: Names(names),
        },
        Caveat::UnnamedCurrency(names) => Note::UnnamedCurrency {
            names: Names(names),
        },
        Caveat::Pictures(count) => Note::Pictures { count },
        Caveat::FormulaObjects(count) => Note::FormulaObjects { count },
        Caveat::Macros => Note::Macros,
        Caveat::DeletedText => Note::DeletedText,
        Caveat::HiddenText => Note::HiddenText,
        Caveat::UnknownSymbols => Note::UnknownSymbols,
        Caveat::UnknownNumerals => Note::UnknownNumerals,
        Caveat::OldNumbering => Note::OldNumbering,
        Caveat::FormulasWithoutValues => Note::FormulasWithoutValues,
    }
}

/// Returns the notes for a picture of the given page: that it was shrunk, or is one of several pages.
pub fn notes_on_picture(picture: &Picture, page: usize) -> Vec<Note> {
    let shrunk = picture
        .shrunk_from
        .map(|(width, height)| Note::PictureShrunk { width, height });
    let count = picture.pages.filter(|count| *count > 1);
    let one_of_several = count.map(|count| Note::PicturePage { page, count });
    shrunk.into_iter().chain(one_of_several).collect()
}

fn join_parts(
    content: FileContent,
    url: Option<&Url>,
    linking: Linking,
    cancel: &Cancellation,
) -> Result<Document> {
    let title = content
        .title
        .map(|title| text::shorten(&text::one_line(&title), MAX_TITLE_CHARS));
    let mut document = Document {
        title: title.filter(|title| !title.is_empty()),
        pages: content.is_paged.then_some(content.parts.len()),
        notes: content.caveats.into_iter().map(note_on).collect(),
        ..Document::default()
    };
    let mut has_text = false;
    for (number, part) in (1..).zip(content.parts) {
        let Document {
            markdown,
            contents,
            has_relative_links,
            notes,
            ..
        } = &mut document;
        if content.is_paged {
            contents.page_starts.push(markdown.len());
            let _ = write!(markdown, "<!-- Page {number} -->\n\n");
        }
        let own = match part {
            Part::Html(part) => {
                let base = part.base.and_then(|base| resolve(url, &base));
                html::convert_part(&part.html, base.as_ref().or(url), linking, cancel)?
            }
            Part::Rows(rows) => rows::convert(&rows, url, linking, cancel)?,
        };
        contents.append(own.contents, markdown.len());
        *has_relative_links |= own.has_relative_links;
        for note in own.notes {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        if !own.markdown.is_empty() {
            has_text = true;
            markdown.extend([&own.markdown, "\n\n"]);
        }
    }
    document
        .markdown
        .truncate(document.markdown.trim_end().len());
    finish_contents(&mut document);
    match (has_text, document.notes.is_empty()) {
        (true, _) => {}
        (false, true) => document.notes.push(Note::NoText),
        (false, false) => {
            return Err(Error::NoText {
                notes: document.notes,
            });
        }
    }
    Ok(document)
}

/// Fits the entries and anchors of the parts to the joined Markdown, and adds an anchor for each page.
fn finish_contents(
    Document {
        contents, markdown, ..
    }: &mut Document,
) {
    // The last entry of a part is extended over the blank line that follows it. The anchors of an
    // empty part may lie past the end of the text, and become empty ranges.
    let fit = |bytes: &mut Range<usize>| {
        bytes.start = bytes.start.min(markdown.len());
        let rest = markdown.get(bytes.end..).unwrap_or("");
        bytes.end = markdown.len() - rest.trim_start_matches('\n').len();
    };
    contents
        .entries
        .iter_mut()
        .for_each(|entry| fit(&mut entry.bytes));
    contents
        .anchors
        .iter_mut()
        .for_each(|anchor| fit(&mut anchor.bytes));
    contents.join_parts(markdown);
    let ends = contents
        .page_starts
        .iter()
        .skip(1)
        .copied()
        .chain([markdown.len()]);
    let pages = (1..).zip(contents.page_starts.iter().zip(ends));
    contents
        .anchors
        .extend(pages.map(|(number, (start, end))| Anchor {
            name: format!("page={number}"),
            bytes: *start..end,
        }));
}
