//! Finds the files that are attached to a PDF, or to one of its pages.

use std::collections::HashSet;

use archive::{Allowance, Container, Extracted, RawEntry};
use hayro::hayro_syntax::{
    Pdf,
    object::{Array, Dict, Object, Stream},
};
use reader_protocol::{ArchiveEntryKind, FileProblem};

use super::{
    annotations::{text, text_of},
    navigation,
};

struct Attachment<'a> {
    name: String,
    /// A file that is only linked has no content.
    content: Option<Stream<'a>>,
}

struct Attachments {
    pdf: Pdf,
    entries: Vec<RawEntry>,
}

pub fn names(pdf: &Pdf) -> Vec<String> {
    all(pdf).into_iter().map(|file| file.name).collect()
}

/// Opens a PDF as an archive of its attachments. Returns `None` for any other file.
pub fn container(bytes: &[u8]) -> Result<Option<Box<dyn Container>>, FileProblem> {
    let start = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    if !start.trim_ascii_start().starts_with(b"%PDF-") {
        return Ok(None);
    }
    let pdf = super::open(bytes.to_vec())?;
    let entry = |Attachment { name, content }| RawEntry {
        size: content
            .as_ref()
            .and_then(decoded)
            .map_or(0, |bytes| bytes.len() as u64),
        kind: content.map_or_else(|| ArchiveEntryKind::Special, |_| ArchiveEntryKind::File),
        path: name.into_bytes(),
    };
    let entries = all(&pdf).into_iter().map(entry).collect();
    Ok(Some(Box::new(Attachments { pdf, entries })))
}

fn decoded(stream: &Stream) -> Option<Vec<u8>> {
    stream.decoded().ok().map(Into::into)
}

/// Files that share a name get a number before it, so that each can be asked for.
fn all(pdf: &Pdf) -> Vec<Attachment<'_>> {
    let of_document = navigation::name_tree(&super::catalog(pdf), "EmbeddedFiles");
    let mut files: Vec<_> = of_document
        .into_iter()
        .map(|(_, file)| attachment(file))
        .collect();
    files.sort_by(|one, other| one.name.cmp(&other.name));
    for page in pdf.pages().iter() {
        let annotations = page.raw().get::<Array>("Annots");
        let annotations = annotations.iter().flat_map(Array::filter_iter::<Dict>);
        files.extend(annotations.filter_map(|own| own.get("FS")).map(attachment));
    }
    let mut seen = HashSet::new();
    files.retain(|file| {
        file.content
            .as_ref()
            .is_none_or(|own| seen.insert(own.obj_id()))
    });
    let mut names = HashSet::new();
    for (number, file) in (1..).zip(&mut files) {
        if !names.insert(file.name.clone()) {
            file.name = format!("{number}-{}", file.name);
        }
    }
    files
}

fn attachment(file: Object<'_>) -> Attachment<'_> {
    let (name, content) = match file {
        Object::Dict(own) => {
            let embedded = own.get::<Dict>("EF");
            let content = embedded.and_then(|all| all.get("UF").or_else(|| all.get("F")));
            (text(&own, "UF").or_else(|| text(&own, "F")), content)
        }
        other => (text_of(other), None),
    };
    Attachment {
        name: name.unwrap_or_else(|| "attachment".into()),
        content,
    }
}

impl Container for Attachments {
    fn entries(&self) -> &[RawEntry] {
        &self.entries
    }

    fn extract(&self, index: usize, _: &Allowance) -> Result<Extracted, FileProblem> {
        let bytes = all(&self.pdf)[index].content.as_ref().and_then(decoded);
        Ok(Extracted {
            bytes: bytes.ok_or_else(|| FileProblem::broken("the attachment cannot be decoded"))?,
            is_damaged: false,
        })
    }
}
