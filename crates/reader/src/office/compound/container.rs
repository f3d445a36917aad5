//! Reads a compound file, which is a small file system of storages and streams.
//!
//! Office opens files whose tables disagree with their length, and many programs write such files.
//! So nothing is checked beforehand, and a stream gives as much as the file has of it.

use std::cell::Cell;

use encoding_rs::UTF_16LE;
use reader_protocol::FileProblem;

use crate::bytes::Bytes;

const ENTRY_BYTES: usize = 128;
const MINI_SECTOR_BYTES: usize = 64;
/// A shorter stream is stored in the mini stream.
const MINI_STREAM_LIMIT: usize = 4096;
/// The first four bytes of the class of a file that was dropped into a document.
const PACKAGE_CLASS: u32 = 0x0003_000c;

pub fn is_compound_file(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

pub struct CompoundFile<'a> {
    /// The file after its header.
    sectors: &'a [u8],
    sector_bytes: usize,
    /// The allocation tables, which give the next sector after each.
    table: Vec<u8>,
    mini_table: Vec<u8>,
    mini_stream: Vec<u8>,
    entries: Vec<Entry>,
    is_cut_short: Cell<bool>,
}

struct Entry {
    name: String,
    class: u32,
    start: usize,
    size: usize,
    children: Vec<usize>,
    is_accounted_for: Cell<bool>,
}

/// A storage, or one of the entries in it.
#[derive(Clone, Copy)]
pub struct Storage<'a> {
    file: &'a CompoundFile<'a>,
    entry: &'a Entry,
}

/// Joins the sectors of a chain. No chain is longer than its file, even if it is a loop.
fn chain(sectors: &[u8], sector_bytes: usize, table: &[u8], start: usize, size: usize) -> Vec<u8> {
    let size = size.min(sectors.len());
    let mut bytes = Vec::new();
    let mut sector = start;
    while bytes.len() < size && sector < table.len() / 4 {
        let own = sectors.slice(sector * sector_bytes, sector_bytes);
        bytes.extend_from_slice(own);
        if own.len() < sector_bytes {
            break;
        }
        sector = table.size32_at(4 * sector);
    }
    bytes.truncate(size);
    bytes
}

impl<'a> CompoundFile<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, FileProblem> {
        let sector_bytes = match bytes.u16_at(30) {
            9 if is_compound_file(bytes) => 512,
            12 if is_compound_file(bytes) => 4096,
            _ => return Err(FileProblem::broken("its header is invalid")),
        };
        let sectors = bytes.tail(sector_bytes);
        let sector = |number: usize| sectors.slice(number * sector_bytes, sector_bytes);
        let table_sectors = bytes.size32_at(44).min(sectors.len() / sector_bytes + 1);
        let mut places = bytes.slice(76, 436).to_vec();
        let mut more = sector(bytes.size32_at(68));
        while places.len() < 4 * table_sectors && more.len() == sector_bytes {
            places.extend_from_slice(&more[..sector_bytes - 4]);
            more = sector(more.size32_at(sector_bytes - 4));
        }
        let mut table = Vec::new();
        for place in places.chunks(4).take(table_sectors) {
            let end = table.len() + sector_bytes;
            table.extend_from_slice(sector(place.size32_at(0)));
            table.resize(end, 0xff);
        }
        let read = |start, size| chain(sectors, sector_bytes, &table, start, size);
        let entries = read_directory(&read(bytes.size32_at(48), usize::MAX));
        let root = entries
            .first()
            .ok_or_else(|| FileProblem::broken("its list of streams is missing"))?;
        Ok(Self {
            mini_table: read(bytes.size32_at(60), usize::MAX),
            mini_stream: read(root.start, root.size.max(1).next_multiple_of(sector_bytes)),
            sectors,
            sector_bytes,
            table,
            entries,
            is_cut_short: Cell::new(false),
        })
    }

    pub fn root(&self) -> Storage<'_> {
        Storage {
            file: self,
            entry: &self.entries[0],
        }
    }

    /// Whether a stream that was read is shorter than it should be.
    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short.get()
    }
}

fn read_directory(directory: &[u8]) -> Vec<Entry> {
    let records: Vec<_> = directory.chunks_exact(ENTRY_BYTES).collect();
    // Each entry has one parent at most, and the root has none, so the storages form a tree.
    let mut has_parent: Vec<_> = (0..records.len()).map(|index| index == 0).collect();
    let entry = |record: &&[u8]| {
        let mut children = Vec::new();
        let is_storage = matches!(record.u8_at(66), 1 | 5);
        let mut ahead = Vec::from_iter(is_storage.then(|| record.size32_at(76)));
        while let Some(index) = ahead.pop() {
            if index < records.len() && !std::mem::replace(&mut has_parent[index], true) {
                children.push(index);
                ahead.extend([records[index].size32_at(68), records[index].size32_at(72)]);
            }
        }
        children.sort_unstable();
        Entry {
            name: record
                .slice(0, record.size16_at(64).min(64))
                .decode_to_null(UTF_16LE),
            class: record.u32_at(80),
            start: record.size32_at(116),
            size: record.size32_at(120),
            children,
            is_accounted_for: Cell::new(false),
        }
    };
    records.iter().map(entry).collect()
}

impl<'a> Storage<'a> {
    pub fn name(self) -> &'a str {
        &self.entry.name
    }

    pub fn is_package(self) -> bool {
        self.entry.class == PACKAGE_CLASS
    }

    fn entries(self) -> impl Iterator<Item = Self> {
        let file = self.file;
        let children = self.entry.children.iter();
        children.map(move |index| Self {
            file,
            entry: &file.entries[*index],
        })
    }

    fn entry_named(self, name: &str) -> Option<Self> {
        self.entries()
            .find(|own| own.name().eq_ignore_ascii_case(name))
    }

    pub fn has(self, name: &str) -> bool {
        self.entry_named(name).is_some()
    }

    pub fn stream(self, name: &str) -> Option<Vec<u8>> {
        let Self { file, entry } = self.entry_named(name)?;
        entry.is_accounted_for.set(true);
        let bytes = if entry.size < MINI_STREAM_LIMIT {
            chain(
                &file.mini_stream,
                MINI_SECTOR_BYTES,
                &file.mini_table,
                entry.start,
                entry.size,
            )
        } else {
            chain(
                file.sectors,
                file.sector_bytes,
                &file.table,
                entry.start,
                entry.size,
            )
        };
        if bytes.len() < entry.size {
            file.is_cut_short.set(true);
        }
        Some(bytes)
    }

    /// Returns the entries that hold something and were not read.
    pub fn unread_entries(self) -> impl Iterator<Item = Self> {
        self.entries().filter(|Self { entry, .. }| {
            !entry.is_accounted_for.get() && (entry.size > 0 || !entry.children.is_empty())
        })
    }
}
