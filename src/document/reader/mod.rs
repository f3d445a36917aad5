//! Turns what the program `dsh-uplink-pdf` has read into a document.

mod gaps;
#[path = "../../../pdf/src/reply.rs"]
mod reply;

use std::{fmt::Write, ops::Range};

use tokio_util::sync::CancellationToken;
use url::Url;

use self::reply::{Gap, Text};
pub use self::reply::{Picture, Reply};
use super::{
    contents::Anchor,
    html,
    link_style::Linking,
    types::{Document, MAX_TITLE_CHARS},
};
use crate::note::{self, note};
use crate::{
    error::{Error, FileFault, Result},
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

impl Reply {
    /// `name` is what to call the file, such as "PDF".
    pub(super) fn into_document(
        self,
        name: &str,
        url: Option<&Url>,
        linking: Linking,
        cancel: &CancellationToken,
    ) -> Result<Document> {
        match self {
            Self::Text(text) => text.into_document(url, linking, cancel),
            other => Err(other.into_error(name)),
        }
    }

    pub(super) fn into_picture(self, name: &str) -> Result<Picture> {
        match self {
            Self::Picture(picture) => Ok(picture),
            other => Err(other.into_error(name)),
        }
    }

    fn into_error(self, name: &str) -> Error {
        let fault = match self {
            Self::Locked(_) => FileFault::Locked,
            Self::NoDocument(_) => FileFault::Archive,
            _ => FileFault::Damaged,
        };
        let why = match self {
            Self::NoSuchPage(count) => return no_such_page(name, count),
            Self::Problem(why) | Self::Locked(why) | Self::NoDocument(why) => {
                text::shorten(&text::one_line(&why), MAX_REASON_CHARS)
            }
            Self::Text(_) | Self::Picture(_) => "is not of the kind that it seems".into(),
        };
        fault.error(format!(
            "This {name} {why}. Look for another version of the document."
        ))
    }
}

pub fn no_such_page(name: &str, count: usize) -> Error {
    Error::InvalidArgument(format!(
        "This {name} has no such page. #page= takes a number from 1 to {count}."
    ))
}

impl Text {
    fn into_document(
        self,
        url: Option<&Url>,
        linking: Linking,
        cancel: &CancellationToken,
    ) -> Result<Document> {
        let title = self
            .title
            .map(|title| text::shorten(&text::one_line(&title), MAX_TITLE_CHARS));
        let mut document = Document {
            title: title.filter(|title| !title.is_empty()),
            pages: self.is_paged.then_some(self.parts.len()),
            notes: self.gaps.iter().map(Gap::describe).collect(),
            ..Document::default()
        };
        let mut has_text = false;
        for (number, part) in (1..).zip(self.parts) {
            let Document {
                markdown,
                contents,
                has_relative_links,
                notes,
                ..
            } = &mut document;
            if self.is_paged {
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
            (false, true) => document
                .notes
                .push(note!("noText", "This document holds no text.")),
            (false, false) => {
                let reasons = note::texts(document.notes).join(" ");
                return Err(
                    FileFault::NoText.error(format!("This document has no text. {reasons}"))
                );
            }
        }
        Ok(document)
    }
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
