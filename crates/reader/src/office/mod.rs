//! Reads text documents, spreadsheets and presentations: Microsoft Office, OpenDocument and RTF.
//!
//! The anydoc library parses a file into its own model of a document, and [`write`](mod@write)
//! turns that model into HTML. anydoc loses some information, so the file is patched before it is
//! parsed: [`superscripts`] keeps raised numbers apart, [`sheets`] reveals hidden cells and formats
//! dates, and [`slides`] marks the start of each slide. Afterwards [`auxiliary_text`] appends the
//! headers, footers, text boxes and comments that anydoc does not read.

mod auxiliary_text;
mod sheets;
mod slides;
mod superscripts;
mod write;

use std::{
    io::Cursor,
    sync::atomic::{AtomicUsize, Ordering},
};

use anydoc::{ConvertError, Format, model::Document};
use reader_protocol::{Caveat, FileContent, FileProblem};

use crate::{
    html::Html,
    package::{self, Package},
};

pub fn read(bytes: &[u8], format: Format) -> Result<FileContent, FileProblem> {
    static SKIPPED: SkippedParts = SkippedParts(AtomicUsize::new(0));
    if log::set_logger(&SKIPPED).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
    let marked = if package::is_zip(bytes) {
        superscripts::mark(bytes)?
    } else {
        None
    };
    let bytes = marked.as_deref().unwrap_or(bytes);
    let mut text = FileContent::default();
    let document = match format {
        Format::Excel | Format::Ods => sheets::read(bytes, format, &mut text.caveats)?,
        Format::Pptx | Format::Odp => slides::read(bytes, format)?,
        _ => parse(bytes, format)?,
    };
    let mut html = Html::default();
    write::document(&mut html, &document);
    let mut damaged = SKIPPED.0.load(Ordering::Relaxed);
    if package::is_zip(bytes) {
        let mut package = Package::open(bytes)?;
        damaged += auxiliary_text::write(&mut html, &mut package);
        text.title = auxiliary_text::title(&mut package);
    }
    text.parts.push(html.into_part());
    text.caveats
        .extend((damaged > 0).then_some(Caveat::DamagedParts(damaged)));
    Ok(text)
}

fn parse(bytes: &[u8], format: Format) -> Result<Document, FileProblem> {
    anydoc::to_document(bytes, format).map_err(|error| match error {
        ConvertError::Encrypted => FileProblem::Encrypted,
        ConvertError::ResourceLimit { detail, .. } => FileProblem::TooLarge { cause: detail },
        ConvertError::Unsupported(_) => FileProblem::NoDocument,
        other => FileProblem::broken(other),
    })
}

/// Whether the file is a compound file. That is the container of Office 97 to 2003, and of any
/// later Office file that has a password.
pub fn is_compound_file(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

/// Explains why a compound file holds no format that anydoc recognises.
pub fn compound_file_problem(compound_file: &[u8]) -> FileProblem {
    match cfb::CompoundFile::open(Cursor::new(compound_file)) {
        Ok(file) if file.exists("EncryptedPackage") => FileProblem::Encrypted,
        Ok(_) => FileProblem::NoDocument,
        Err(error) => FileProblem::broken(error),
    }
}

/// A logger that counts damaged parts. anydoc skips such a part, and reports that only in its log.
struct SkippedParts(AtomicUsize);

impl log::Log for SkippedParts {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        let message = record.args().to_string();
        if ["skipping", "partial", "malformed"]
            .iter()
            .any(|word| message.contains(word))
        {
            self.0.fetch_add(1, Ordering::Relaxed);
        }
    }

    fn flush(&self) {}
}
