//! Follows a member's path through the layers of archives and compression.

use std::{borrow::Cow, collections::HashSet};

use reader_protocol::{
    ArchiveEntry, ArchiveEntryKind, Compression, FileProblem, MemberRequest, USUAL_CHARSETS,
    Unpacked, UnpackedContent, is_zip,
};

use crate::{
    allowance::Allowance,
    compression::decompressed,
    container::{Container, Extracted},
    lookup::{self, Found},
    tar::Tar,
    zip::Zip,
};

/// A compressed tar is one layer.
const MAX_LAYERS: usize = 4;

/// Opens a container of a format that this crate does not know. It gives `None` for any other bytes.
pub type OtherFormat = fn(&[u8]) -> Result<Option<Box<dyn Container>>, FileProblem>;

/// The outcome of opening one layer.
enum Step {
    Listing(Vec<ArchiveEntry>),
    /// A file, its path, and the rest of the member's path.
    Member(Extracted, String, Option<String>),
    Decompressed(Extracted),
    /// The bytes are no archive, or are left to the caller.
    Innermost,
}

/// Gives the member that the request names. With no member, it gives the list of an archive's files,
/// or what a compressed file holds.
///
/// A ZIP that is the member itself is given as a file, since it may be an Office document.
pub fn unpack(
    bytes: &[u8],
    request: &MemberRequest,
    other_format: OtherFormat,
    allowance: &Allowance,
) -> Result<Unpacked, FileProblem> {
    let mut bytes = Cow::Borrowed(bytes);
    let mut request = request.clone();
    let mut path = None;
    let mut is_damaged = false;
    for layer in 0..=MAX_LAYERS {
        let step = if layer > 0 && request.path.is_none() && is_zip(&bytes) {
            Step::Innermost
        } else {
            open_layer(&bytes, &request, other_format, allowance, &mut is_damaged)?
        };
        let file = match step {
            Step::Member(file, own_path, inner) => {
                path = Some(own_path);
                request.path = inner;
                file
            }
            Step::Decompressed(file) => file,
            Step::Listing(entries) => {
                let content = UnpackedContent::Listing(entries);
                return Ok(Unpacked {
                    content,
                    is_damaged,
                });
            }
            Step::Innermost => {
                let bytes = bytes.into_owned();
                let content = UnpackedContent::File { path, bytes };
                return Ok(Unpacked {
                    content,
                    is_damaged,
                });
            }
        };
        is_damaged |= file.is_damaged;
        bytes = Cow::Owned(file.bytes);
    }
    Err(FileProblem::NestedTooDeeply { limit: MAX_LAYERS })
}

fn open_layer(
    bytes: &[u8],
    request: &MemberRequest,
    other_format: OtherFormat,
    allowance: &Allowance,
    is_damaged: &mut bool,
) -> Result<Step, FileProblem> {
    let container: Box<dyn Container> = if is_zip(bytes) {
        Box::new(Zip::open(bytes)?)
    } else if let Some(tar) = Tar::open(bytes, allowance)? {
        Box::new(tar)
    } else if Compression::of(bytes).is_some() {
        return Ok(Step::Decompressed(
            allowance.collect(decompressed(bytes, allowance)?)?,
        ));
    } else if request.path.is_none() {
        return Ok(Step::Innermost);
    } else {
        other_format(bytes)?.ok_or(FileProblem::NoMembers)?
    };
    *is_damaged |= container.is_damaged();
    let (entries, found) = find(&*container, request)?;
    let (index, inner) = match found {
        Found::Folder(folder) => return Ok(Step::Listing(listing(entries, &folder))),
        Found::File { index, inner } => (index, inner),
    };
    let entry = &entries[index];
    match entry.kind {
        ArchiveEntryKind::Encrypted => Err(FileProblem::Encrypted),
        ArchiveEntryKind::File => {
            allowance.admit(entry.size)?;
            let file = container.extract(index, allowance)?;
            Ok(Step::Member(file, entry.path.clone(), inner))
        }
        // All that there is to say of a link that leads outside is in its line.
        _ => Ok(Step::Listing(vec![entry.clone()])),
    }
}

/// A typed name is also compared in the usual charsets, so that `charset` stays free for the text.
fn find(
    container: &dyn Container,
    request: &MemberRequest,
) -> Result<(Vec<ArchiveEntry>, Found), FileProblem> {
    let in_charset = |charset| {
        let entries = lookup::decoded(container.entries(), charset);
        let found = lookup::find(&entries, request.path.as_deref().unwrap_or(""))?;
        Ok((entries, found))
    };
    in_charset(request.charset.as_deref()).or_else(|problem| {
        let is_utf8 = container
            .entries()
            .iter()
            .all(|entry| str::from_utf8(&entry.path).is_ok());
        let mut others = USUAL_CHARSETS.into_iter().filter(|_| !is_utf8);
        others
            .find_map(|charset| in_charset(Some(charset)).ok())
            .ok_or(problem)
    })
}

/// Lists the entries in a folder by their paths. A folder is listed only if nothing is in it.
fn listing(mut entries: Vec<ArchiveEntry>, folder: &str) -> Vec<ArchiveEntry> {
    entries.retain(|entry| !entry.path.is_empty() && entry.path.starts_with(folder));
    let parents = entries
        .iter()
        .filter_map(|entry| Some(entry.path.rsplit_once('/')?.0));
    let parents: HashSet<_> = parents.collect();
    let is_listed = |entry: &&ArchiveEntry| {
        entry.kind != ArchiveEntryKind::Folder || !parents.contains(entry.path.as_str())
    };
    let mut listed: Vec<_> = entries.iter().filter(is_listed).cloned().collect();
    listed.sort_by(|one, other| one.path.cmp(&other.path));
    listed
}
