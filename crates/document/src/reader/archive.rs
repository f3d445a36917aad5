//! Has the reader program open an archive, and writes the list of an archive's files.

use std::fmt::Write;

use reader_protocol::{ArchiveEntry, ArchiveEntryKind, MemberRequest, Unpacked, UnpackedContent};

use super::{FileProblem, Reader, Reply, Task, error_of};
use crate::{
    conversion::{Conversion, Input},
    document::Document,
    error::{Error, Result},
    kind::{self, FileKind},
    markdown::contents::{Entry, EntryKind},
    note::{Hint, Note},
    text::{self, MAX_TITLE_CHARS},
    text_format::TextFormat,
};

/// Deeper folders are not in the outline.
const MAX_FOLDER_DEPTH: usize = 8;

/// What was taken out of an archive, a compressed file or a PDF.
pub struct Member(Unpacked);

/// Returns `None` if the input is to be read as it is. A ZIP is, unless a member is asked for.
pub fn member_of(input: &Input, conversion: Conversion, reader: Reader) -> Result<Option<Member>> {
    let name = match (kind::of(input), input.member) {
        (FileKind::Pdf, Some(_)) => "PDF",
        (FileKind::Archive, _) => "archive",
        (FileKind::Office(_), Some(_)) if reader_protocol::is_zip(input.bytes) => "archive",
        (_, Some(_)) => {
            return Err(error_of(Reply::Problem(FileProblem::NoMembers), "file"));
        }
        (_, None) => return Ok(None),
    };
    unpack(input, name, conversion, reader).map(Some)
}

/// Lists a ZIP that has proved to be no document.
pub fn list_zip(input: &Input, conversion: Conversion, reader: Reader) -> Result<Document> {
    unpack(input, "archive", conversion, reader)?.convert(input, |_| Err(refusal()))
}

pub fn refusal() -> Error {
    Error::Binary {
        description: "an archive".into(),
    }
}

fn unpack(input: &Input, name: &str, conversion: Conversion, reader: Reader) -> Result<Member> {
    // A site's downloads are none of its pages.
    if conversion.collects_links() {
        return Err(refusal());
    }
    let request = MemberRequest {
        path: input.member.map(String::from),
        charset: input.charset.map(|charset| charset.name().into()),
    };
    match reader(Task::Unpack(request), input.bytes)? {
        Reply::Unpacked(unpacked) => Ok(Member(unpacked)),
        other => Err(error_of(other, name)),
    }
}

impl Member {
    /// Returns `None` for a list of files. A file that was only compressed keeps its name and its URL.
    pub fn input<'a>(&'a self, outer: &Input<'a>) -> Option<Input<'a>> {
        let UnpackedContent::File { path, bytes } = &self.0.content else {
            return None;
        };
        let outer_path = outer.path.or(outer.url.map(url::Url::path));
        Some(Input {
            bytes,
            url: outer.url.filter(|_| path.is_none()),
            path: path.as_deref().or(outer_path),
            charset: outer.charset,
            ..Input::default()
        })
    }

    pub fn convert(
        &self,
        outer: &Input,
        convert: impl FnOnce(&Input) -> Result<Document>,
    ) -> Result<Document> {
        let mut document = match &self.0.content {
            UnpackedContent::Listing(entries) => listing(entries, outer),
            UnpackedContent::File { path, .. } => {
                let mut document = self
                    .input(outer)
                    .map_or_else(|| Err(refusal()), |inner| convert(&inner))?;
                // The path that was typed may have been only a part of this one.
                let title = path
                    .as_ref()
                    .map(|path| text::shorten(path, MAX_TITLE_CHARS));
                document.title = document.title.or(title);
                document
            }
        };
        if self.0.is_damaged {
            document.notes.insert(0, Note::DamagedArchive);
        }
        Ok(document)
    }
}

/// Writes a line for each file, and makes an entry of each folder. The entries are sorted by path.
fn listing(entries: &[ArchiveEntry], input: &Input) -> Document {
    let mut document = Document::default();
    let Document {
        markdown,
        contents,
        notes,
        ..
    } = &mut document;
    let mut open: Vec<(&str, usize)> = Vec::new();
    for ArchiveEntry { path, size, kind } in entries {
        let start = markdown.len();
        let _ = match kind {
            ArchiveEntryKind::File => writeln!(markdown, "- {path} ({size} bytes)"),
            ArchiveEntryKind::Encrypted => writeln!(markdown, "- {path} ({size} bytes, encrypted)"),
            ArchiveEntryKind::Folder => writeln!(markdown, "- {path}/ (an empty folder)"),
            ArchiveEntryKind::Link(target) => {
                writeln!(markdown, "- {path} (a link to {})", text::one_line(target))
            }
            ArchiveEntryKind::Special => {
                writeln!(markdown, "- {path} (its content is not in this file)")
            }
        };
        open.retain(|(folder, _)| path.starts_with(folder));
        for (slash, _) in path
            .match_indices('/')
            .take(MAX_FOLDER_DEPTH)
            .skip(open.len())
        {
            let folder = &path[..=slash];
            open.push((folder, contents.entries.len()));
            let title = text::shorten(folder, MAX_TITLE_CHARS);
            contents
                .entries
                .push(Entry::new(EntryKind::Term, start..start, title));
        }
        for (_, index) in &open {
            contents.entries[*index].bytes.end = markdown.len();
        }
    }
    contents.nest();
    contents.format = TextFormat::Listing;
    notes.push(
        Hint::ArchiveListed {
            count: entries.len(),
        }
        .into(),
    );
    if markdown.contains('\u{fffd}') {
        let charset = input.charset.map_or("UTF-8", crate::Charset::name);
        notes.push(Note::BadBytes { charset });
    }
    document
}
