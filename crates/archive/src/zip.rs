//! Reads a ZIP archive.

use std::io::{Cursor, Read};

use reader_protocol::{ArchiveEntryKind, FileProblem};
use zip::{ZipArchive, result::ZipError};

use crate::{
    allowance::Allowance,
    container::{Container, Extracted, MAX_ENTRIES, RawEntry},
};

const MAX_LINK_BYTES: u64 = 1024;

pub struct Zip<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    entries: Vec<RawEntry>,
    /// The index in the archive of each entry. One whose header is damaged is not among them.
    places: Vec<usize>,
}

impl<'a> Zip<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, FileProblem> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(FileProblem::broken)?;
        if archive.len() > MAX_ENTRIES {
            return Err(FileProblem::TooManyEntries { limit: MAX_ENTRIES });
        }
        let (places, entries) = (0..archive.len())
            .filter_map(|place| Some((place, entry_at(&mut archive, place)?)))
            .unzip();
        Ok(Self {
            archive,
            entries,
            places,
        })
    }
}

fn entry_at(archive: &mut ZipArchive<Cursor<&[u8]>>, place: usize) -> Option<RawEntry> {
    let file = archive.by_index_raw(place).ok()?;
    let is_link = file.is_symlink();
    let mut entry = RawEntry {
        path: file.name_raw().to_vec(),
        size: file.size(),
        kind: if file.is_dir() && file.size() == 0 {
            ArchiveEntryKind::Folder
        } else if file.encrypted() {
            ArchiveEntryKind::Encrypted
        } else {
            ArchiveEntryKind::File
        },
    };
    drop(file);
    if is_link && let Ok(file) = archive.by_index(place) {
        let mut target = String::new();
        if file
            .take(MAX_LINK_BYTES)
            .read_to_string(&mut target)
            .is_ok()
        {
            entry.kind = ArchiveEntryKind::Link(target);
        }
    }
    Some(entry)
}

impl Container for Zip<'_> {
    fn entries(&self) -> &[RawEntry] {
        &self.entries
    }

    fn extract(&self, index: usize, allowance: &Allowance) -> Result<Extracted, FileProblem> {
        let mut archive = self.archive.clone();
        let file = archive
            .by_index(self.places[index])
            .map_err(|error| match error {
                ZipError::Io(_) | ZipError::InvalidArchive(_) => FileProblem::broken(error),
                _ => FileProblem::OtherCompression,
            })?;
        allowance.collect(allowance.meter(file))
    }

    fn is_damaged(&self) -> bool {
        self.places.len() < self.archive.len()
    }
}
