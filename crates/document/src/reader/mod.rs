//! Turns what the program `dsh-uplink-reader` has read into a document.

use std::{fmt::Write, ops::Range};

use reader_protocol::{Gap, Text};
pub use reader_protocol::{Picture, Reply};
use url::Url;

use crate::{
    cancellation::Cancellation,
    document::{Document, MAX_TITLE_CHARS},
    error::{Error, Result},
    html,
    link_style::Linking,
    markdown::contents::Anchor,
    note::{Note, PageNumbers},
    text,
};

/// Of the reader's words on why it failed.
const MAX_REASON_CHARS: usize = 200;

#[derive(Clone, Copy)]
pub enum Task {
    Read,
    ReadFeed,
    /// Pages count from 1.
    Draw(usize),
}

/// Runs the program on a file.
pub type Reader<'a> = &'a dyn Fn(Task, &[u8]) -> Result<Reply>;

/// `name` is what to call the file, such as "PDF".
pub(crate) fn document_of(
    reply: Reply,
    name: &str,
    url: Option<&Url>,
    linking: Linking,
    cancel: &Cancellation,
) -> Result<Document> {
    match reply {
        Reply::Text(text) => join_parts(text, url, linking, cancel),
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
    let shortened = |problem: &str| text::shorten(&text::one_line(problem), MAX_REASON_CHARS);
    match reply {
        Reply::NoSuchPage(count) => Error::NoSuchPage { format, count },
        Reply::Locked(problem) => Error::Encrypted {
            format,
            problem: shortened(&problem),
        },
        Reply::NoDocument(problem) => Error::Archive {
            format,
            problem: shortened(&problem),
        },
        Reply::Problem(problem) => Error::Damaged {
            format,
            problem: shortened(&problem),
        },
        Reply::Text(_) | Reply::Picture(_) => Error::Damaged {
            format,
            problem: "is not of the kind that it seems".into(),
        },
    }
}

fn note_on(gap: Gap) -> Note {
    match gap {
        Gap::ScannedPages(pages) => Note::ScannedPages {
            pages: PageNumbers(pages),
        },
        Gap::DrawnPages(pages) => Note::DrawnPages {
            pages: PageNumbers(pages),
        },
        Gap::PagesWithPictures(pages) => Note::PicturePages {
            pages: PageNumbers(pages),
        },
        Gap::PagesWithUnknownGlyphs(pages) => Note::UnknownGlyphs {
            pages: PageNumbers(pages),
        },
        Gap::DamagedPages(pages) => Note::DamagedPages {
            pages: PageNumbers(pages),
        },
        Gap::PagesWithDoubtfulTables(pages) => Note::DoubtfulTables {
            pages: PageNumbers(pages),
        },
        Gap::DamagedParts(count) => Note::DamagedParts { count },
        Gap::HiddenCellsShown => Note::HiddenCellsShown,
        Gap::HiddenCellsLeftOut => Note::HiddenCellsLeftOut,
        Gap::FormulasWithoutValues => Note::FormulasWithoutValues,
    }
}

/// Notes what the picture of this page of a file does not show.
pub fn notes_on_picture(picture: &Picture, page: usize) -> Vec<Note> {
    let shrunk = picture
        .shrunk_from
        .map(|(width, height)| Note::PictureShrunk { width, height });
    let count = picture.pages.filter(|count| *count > 1);
    let one_of_several = count.map(|count| Note::PicturePage { page, count });
    shrunk.into_iter().chain(one_of_several).collect()
}

fn join_parts(
    read: Text,
    url: Option<&Url>,
    linking: Linking,
    cancel: &Cancellation,
) -> Result<Document> {
    let title = read
        .title
        .map(|title| text::shorten(&text::one_line(&title), MAX_TITLE_CHARS));
    let mut document = Document {
        title: title.filter(|title| !title.is_empty()),
        pages: read.is_paged.then_some(read.parts.len()),
        notes: read.gaps.into_iter().map(note_on).collect(),
        ..Document::default()
    };
    let mut has_text = false;
    for (number, part) in (1..).zip(read.parts) {
        let Document {
            markdown,
            contents,
            has_relative_links,
            notes,
            ..
        } = &mut document;
        if read.is_paged {
            contents.page_starts.push(markdown.len());
            let _ = write!(markdown, "<!-- Page {number} -->\n\n");
        }
        let base = part.base.and_then(|base| html::head::resolve(url, &base));
        let own = html::convert_part(&part.html, base.as_ref().or(url), linking, cancel)?;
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

fn finish_contents(
    Document {
        contents, markdown, ..
    }: &mut Document,
) {
    // A part's last entry takes the blank line after it, and an empty part's anchors hold nothing.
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
