//! Reads the documents that a file embeds, and names the files that cannot be read.

use encoding_rs::WINDOWS_1252;
use reader_protocol::{Caveat, FileProblem};

use super::{
    appendix::Appendix,
    compound::{self, CompoundFile, Storage},
    model::Block,
};
use crate::{bytes::Bytes, package::file_name};

const MAX_NESTING: usize = 3;

/// Reads a document inside the current one, and returns its body.
pub fn nested(
    name: &str,
    appendix: &mut Appendix,
    read: impl FnOnce(&mut Appendix) -> Result<Vec<Block>, FileProblem>,
) -> Vec<Block> {
    appendix.nesting += 1;
    let body = (appendix.nesting <= MAX_NESTING).then(|| read(appendix).ok());
    appendix.nesting -= 1;
    body.flatten().unwrap_or_else(|| {
        appendix.note_unread_file(if name.is_empty() { "object" } else { name });
        Vec::new()
    })
}

/// Adds a document to the appendix, under a heading of its own.
pub fn append(
    name: &str,
    appendix: &mut Appendix,
    read: impl FnOnce(&mut Appendix) -> Result<Vec<Block>, FileProblem>,
) {
    let place = appendix.embedded.len();
    let body = nested(name, appendix, read);
    appendix
        .embedded
        .insert(place, (format!("Embedded: {name}"), body));
}

/// Reads an embedded file, which is a document or a compound file around an object.
pub fn file(name: &str, bytes: &[u8], appendix: &mut Appendix) {
    match CompoundFile::open(bytes) {
        Ok(file) => object(name, file.root(), appendix),
        Err(_) => append(name, appendix, |appendix| super::read_body(bytes, appendix)),
    }
}

/// Reads an object that another program has embedded through OLE.
pub fn object(name: &str, storage: Storage, appendix: &mut Appendix) {
    let description = description(storage).unwrap_or_else(|| name.to_owned());
    if storage.has("Equation Native") {
        appendix.note(Caveat::FormulaObjects(1));
    } else if let Some(native) = storage.stream("\u{1}Ole10Native") {
        if description.starts_with("Pack") || storage.is_package() {
            packaged_file(native.tail(4), appendix);
        } else {
            appendix.note_unread_file(&description);
        }
    } else if let Some(package) = storage
        .stream("Package")
        .or_else(|| storage.stream("package_stream"))
    {
        append(&description, appendix, |appendix| {
            super::read_body(&package, appendix)
        });
    } else {
        append(&description, appendix, |appendix| {
            compound::read_storage(storage, appendix)
        });
    }
}

/// Returns the name that an object's program has for it, such as "Microsoft Excel Worksheet".
fn description(storage: Storage) -> Option<String> {
    let stream = storage.stream("\u{1}CompObj")?;
    let name = stream.slice(32, stream.size32_at(28));
    // The name is in the code page of the author's system, which the file does not give.
    let name = name.is_ascii().then(|| name.decode_to_null(WINDOWS_1252))?;
    (!name.is_empty()).then_some(name)
}

/// Reads a file that was dropped into the document. Its name and its paths come before its bytes.
pub fn packaged_file(native: &[u8], appendix: &mut Appendix) {
    let mut strings = native.tail(2).splitn(3, |byte| *byte == 0);
    let [label, _, rest] = [(); 3].map(|()| strings.next().unwrap_or_default());
    let rest = rest.tail(8 + rest.size32_at(4));
    let bytes = rest.slice(4, rest.size32_at(0));
    // Later versions of Windows repeat the temporary path and the name in UTF-16.
    let wide = rest.tail(4 + bytes.len());
    let wide = wide.tail(4 + 2 * wide.size32_at(0));
    let name = match wide.slice(4, 2 * wide.size32_at(0)) {
        [] => label.decode(WINDOWS_1252),
        name => name.utf16(),
    };
    append(file_name(&name), appendix, |appendix| {
        super::read_body(bytes, appendix)
    });
}
