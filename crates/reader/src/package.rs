//! Reads the ZIP package that holds an Office file or an e-book, and records which parts were read.

use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet},
    io::{Cursor, Read},
};

pub use archive::resolve;
use percent_encoding::percent_decode_str;
use reader_protocol::FileProblem;
use zip::ZipArchive;

use crate::{
    limits,
    xml::{Element, XmlStream},
};

const BASE_UNPACKED: u64 = 16 << 20;
const UNPACKED_PER_BYTE: u64 = 100;
const MAX_UNPACKED: u64 = 1 << 30;
#[rustfmt::skip]
const TELLING_PARTS: [&str; 9] = [
    "[content_types].xml", "_rels/.rels", "word/document.xml", "xl/workbook.xml", "xl/workbook.bin",
    "ppt/presentation.xml", "mimetype", "meta-inf/manifest.xml", "meta-inf/container.xml",
];

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// The index of each part, by its [`key`].
    indices: HashMap<String, usize>,
    /// The number of bytes that may still be unpacked.
    allowance: Cell<u64>,
    /// This set and the next hold keys.
    accounted: RefCell<HashSet<String>>,
    damaged: RefCell<HashSet<String>>,
}

/// Whether a ZIP has one of the parts by which a document's package is known.
pub fn is_document(bytes: &[u8]) -> Result<bool, FileProblem> {
    let archive = ZipArchive::new(Cursor::new(bytes)).map_err(FileProblem::broken)?;
    Ok(archive
        .file_names()
        .any(|name| TELLING_PARTS.contains(&key(name).as_str())))
}

/// Office finds a part whatever the letter case, the slashes and the escapes of its name.
fn key(name: &str) -> String {
    let name = percent_decode_str(name).decode_utf8_lossy();
    let name = name.replace('\\', "/");
    name.trim_start_matches('/').to_lowercase()
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Returns a name's extension in lower case.
pub fn extension(path: &str) -> String {
    let (_, extension) = file_name(path).rsplit_once('.').unwrap_or_default();
    extension.to_lowercase()
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, FileProblem> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(FileProblem::broken)?;
        let mut indices = HashMap::new();
        for index in 0..archive.len() {
            let Ok(entry) = archive.by_index_raw(index) else {
                continue;
            };
            if entry.encrypted() {
                return Err(FileProblem::Encrypted);
            }
            if !entry.is_dir() {
                indices.insert(key(entry.name()), index);
            }
        }
        let allowance = BASE_UNPACKED + UNPACKED_PER_BYTE * bytes.len() as u64;
        Ok(Self {
            archive,
            indices,
            allowance: Cell::new(allowance.min(MAX_UNPACKED)),
            accounted: RefCell::default(),
            damaged: RefCell::default(),
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.indices.contains_key(&key(name))
    }

    fn size_of(&self, name: &str) -> Option<u64> {
        let index = *self.indices.get(&key(name))?;
        Some(self.archive.clone().by_index_raw(index).ok()?.size())
    }

    /// Whether the part would unpack to more than is left for this package. Such a part is not read.
    pub fn is_too_large(&self, name: &str) -> bool {
        self.size_of(name) > Some(self.allowance.get())
    }

    /// Whether a part exists, and has not been read.
    pub fn is_unread(&self, name: &str) -> bool {
        self.has(name) && !self.accounted.borrow().contains(&key(name))
    }

    /// Records that a part needs no note, though it may not have been read.
    pub fn account_for(&self, name: &str) {
        self.accounted.borrow_mut().insert(key(name));
    }

    /// Records that a part is missing, or ends before its content does.
    pub fn report_damage(&self, name: &str) {
        self.damaged.borrow_mut().insert(key(name));
    }

    /// Hands the bytes of a part to `read`. A part that does not exist counts as damage.
    pub fn read<T>(&self, name: &str, read: impl FnOnce(&mut dyn Read) -> T) -> Option<T> {
        if self.is_too_large(name) {
            return None;
        }
        self.account_for(name);
        let mut archive = self.archive.clone();
        let index = self.indices.get(&key(name));
        let Some(entry) = index.and_then(|index| archive.by_index(*index).ok()) else {
            self.report_damage(name);
            return None;
        };
        let size = entry.size();
        self.allowance.set(self.allowance.get() - size);
        limits::allow_for_unpacked(usize::try_from(size).unwrap_or(usize::MAX));
        // The declared size may be false, so it is enforced.
        let mut entry = entry.take(size + 1);
        let result = read(&mut entry);
        if entry.limit() == 0 {
            self.report_damage(name);
        }
        Some(result)
    }

    pub fn bytes(&self, name: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        if self
            .read(name, |part| part.read_to_end(&mut bytes))?
            .is_err()
        {
            self.report_damage(name);
        }
        Some(bytes)
    }

    /// Returns the text of a part, which is in UTF-8, or in UTF-16 with a byte order mark.
    pub fn text(&self, name: &str) -> Option<String> {
        Some(encoding_rs::UTF_8.decode(&self.bytes(name)?).0.into_owned())
    }

    pub fn stream<T>(&self, name: &str, read: impl FnOnce(&mut XmlStream) -> T) -> Option<T> {
        self.read(name, |part| {
            let mut stream = XmlStream::new(part);
            let result = read(&mut stream);
            if stream.is_damaged {
                self.report_damage(name);
            }
            result
        })
    }

    /// Returns the root of a part, which is an empty element if the part cannot be read.
    pub fn xml(&self, name: &str) -> Element {
        #[expect(clippy::redundant_closure_for_method_calls, reason = "any lifetime")]
        self.stream(name, |xml| xml.root()).unwrap_or_default()
    }

    /// Returns the root of a part that a sound package may lack, or have empty.
    pub fn optional_xml(&self, name: &str) -> Element {
        if self.size_of(name) > Some(0) {
            self.xml(name)
        } else {
            Element::default()
        }
    }

    pub fn damaged_parts(&self) -> usize {
        self.damaged.borrow().len()
    }

    /// Returns the names of the parts that hold something and were not read, in the package's order.
    pub fn unread_parts(&self) -> Vec<String> {
        let accounted = self.accounted.borrow();
        let mut unread: Vec<_> = (self.indices.iter())
            .filter(|(key, _)| !accounted.contains(*key) && self.size_of(key) != Some(0))
            .map(|(_, index)| *index)
            .collect();
        unread.sort_unstable();
        let names = unread.into_iter();
        names
            .filter_map(|index| Some(self.archive.name_for_index(index)?.replace('\\', "/")))
            .collect()
    }
}
