//! Reads a tar archive, which may be compressed. It is never held whole: one pass lists it, and a
//! second one stops at the file that is wanted.

use std::io::{self, Read};

use reader_protocol::{ArchiveEntryKind, FileProblem, is_tar};
use tar::{Archive, Entry, EntryType};

use crate::{
    allowance::Allowance,
    compression::decompressed,
    container::{Container, Extracted, MAX_ENTRIES, RawEntry},
};

const HEADER_BYTES: u64 = 512;

pub struct Tar<'a> {
    bytes: &'a [u8],
    entries: Vec<RawEntry>,
    is_damaged: bool,
}

impl<'a> Tar<'a> {
    /// Returns `None` if the bytes hold something else.
    pub fn open(bytes: &'a [u8], allowance: &Allowance) -> Result<Option<Self>, FileProblem> {
        let mut header = Vec::new();
        let start = decompressed(bytes, allowance)?;
        if start.take(HEADER_BYTES).read_to_end(&mut header).is_err() || !is_tar(&header) {
            return Ok(None);
        }
        let stream = decompressed(bytes, allowance)?;
        let mut entries = Vec::new();
        let outcome = allowance.on_trial(|| list(stream, &mut entries))?;
        if entries.len() > MAX_ENTRIES {
            return Err(FileProblem::TooManyEntries { limit: MAX_ENTRIES });
        }
        Ok(Some(Self {
            bytes,
            entries,
            is_damaged: outcome.is_err(),
        }))
    }
}

/// Returns the entries that are files. Git puts a header with the commit's hash before them.
fn files<R: Read>(
    archive: &mut Archive<R>,
) -> io::Result<impl Iterator<Item = io::Result<Entry<'_, R>>>> {
    // Archives that were joined have the blocks that end one between them.
    archive.set_ignore_zeros(true);
    let is_header = |entry: &Entry<R>| entry.header().entry_type() == EntryType::XGlobalHeader;
    Ok(archive
        .entries()?
        .filter(move |entry| !entry.as_ref().is_ok_and(is_header)))
}

fn list(stream: impl Read, entries: &mut Vec<RawEntry>) -> io::Result<()> {
    for entry in files(&mut Archive::new(stream))?.take(MAX_ENTRIES + 1) {
        let entry = entry?;
        let target = entry.link_name_bytes().unwrap_or_default();
        let target = String::from_utf8_lossy(&target);
        let path = entry.path_bytes().into_owned();
        let kind = match entry.header().entry_type() {
            EntryType::Directory => ArchiveEntryKind::Folder,
            EntryType::Symlink => ArchiveEntryKind::Link(target.into()),
            EntryType::Link => {
                ArchiveEntryKind::Link(format!("/{}", target.trim_start_matches("./")))
            }
            EntryType::Char | EntryType::Block | EntryType::Fifo => ArchiveEntryKind::Special,
            _ if path.ends_with(b"/") => ArchiveEntryKind::Folder,
            _ => ArchiveEntryKind::File,
        };
        entries.push(RawEntry {
            path,
            size: entry.size(),
            kind,
        });
    }
    Ok(())
}

impl Container for Tar<'_> {
    fn entries(&self) -> &[RawEntry] {
        &self.entries
    }

    fn extract(&self, index: usize, allowance: &Allowance) -> Result<Extracted, FileProblem> {
        let mut archive = Archive::new(decompressed(self.bytes, allowance)?);
        let entry = files(&mut archive)
            .and_then(|mut all| {
                all.nth(index)
                    .unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))
            })
            .map_err(FileProblem::broken)?;
        let mut file = allowance.collect(entry)?;
        file.is_damaged |= (file.bytes.len() as u64) < self.entries[index].size;
        Ok(file)
    }

    fn is_damaged(&self) -> bool {
        self.is_damaged
    }
}
