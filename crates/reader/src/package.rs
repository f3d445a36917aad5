//! Reads and rewrites the ZIP package that holds an Office file or an e-book.

use std::io::{Cursor, Read, Write};

use reader_protocol::FileProblem;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::limits;

const BASE_UNPACKED: u64 = 16 << 20;
const UNPACKED_PER_BYTE: u64 = 100;
const MAX_UNPACKED: u64 = 512 << 20;

pub struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// Refuses a ZIP bomb or an encrypted package before any other library reads it. Every part is
/// really unpacked, since the declared sizes may be false.
pub fn check(bytes: &[u8]) -> Result<(), FileProblem> {
    let mut archive = Package::open(bytes)?.0;
    let most = (BASE_UNPACKED + UNPACKED_PER_BYTE * bytes.len() as u64).min(MAX_UNPACKED);
    let mut unpacked = 0;
    for index in 0..archive.len() {
        if archive
            .by_index_raw(index)
            .map_err(FileProblem::broken)?
            .encrypted()
        {
            return Err(FileProblem::Encrypted);
        }
        // A damaged part is reported later, by the code that needs it.
        let Ok(entry) = archive.by_index(index) else {
            continue;
        };
        let mut entry = entry.take(most - unpacked + 1);
        let _ = std::io::copy(&mut entry, &mut std::io::sink());
        if entry.limit() == 0 {
            return Err(FileProblem::Inflates);
        }
        unpacked = most + 1 - entry.limit();
    }
    limits::allow_for_unpacked(usize::try_from(unpacked).unwrap_or(usize::MAX));
    Ok(())
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, FileProblem> {
        Ok(Self(
            ZipArchive::new(Cursor::new(bytes)).map_err(FileProblem::broken)?,
        ))
    }

    pub fn names(&self) -> Vec<String> {
        self.0.file_names().map(str::to_owned).collect()
    }

    /// Returns the text of a part, or `None` if the part is missing or damaged. These formats allow
    /// only UTF-8, and UTF-16 with a byte order mark.
    pub fn text(&mut self, name: &str) -> Option<String> {
        let mut bytes = Vec::new();
        self.0.by_name(name).ok()?.read_to_end(&mut bytes).ok()?;
        Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    /// Returns a copy of the package in which the named parts have new text, or `None` if `parts`
    /// is empty.
    pub fn with_parts(
        &mut self,
        parts: &[(String, String)],
    ) -> Result<Option<Vec<u8>>, FileProblem> {
        if parts.is_empty() {
            return Ok(None);
        }
        let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
        for index in 0..self.0.len() {
            let entry = self.0.by_index_raw(index).map_err(FileProblem::broken)?;
            match parts.iter().find(|(name, _)| name == entry.name()) {
                Some((name, text)) => {
                    copy.start_file(
                        name,
                        SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
                    )
                    .map_err(FileProblem::broken)?;
                    copy.write_all(text.as_bytes())
                        .map_err(FileProblem::broken)?;
                }
                None => copy.raw_copy_file(entry).map_err(FileProblem::broken)?,
            }
        }
        Ok(Some(
            copy.finish().map_err(FileProblem::broken)?.into_inner(),
        ))
    }
}

pub fn parse_xml(text: &str) -> Option<roxmltree::Document<'_>> {
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..roxmltree::ParsingOptions::default()
    };
    roxmltree::Document::parse_with_options(text.trim_start(), options).ok()
}
