//! Reads the formats of Office 97 to 2003, which are streams of records in a compound file: DOC,
//! XLS and PPT.

mod container;
mod default_password;
mod office_art;
mod sheet;
mod slides;
mod word;

use reader_protocol::{Caveat, FileProblem};

pub use self::{
    container::{CompoundFile, Storage, is_compound_file},
    sheet::{is_bare_stream as is_bare_workbook, read as read_workbook},
};
use super::{appendix::Appendix, embedded, model::Block};

/// The streams and storages whose names start so hold settings, signatures, pictures that are
/// counted where they stand, or a copy of what the cells show.
#[rustfmt::skip]
const WITHOUT_CONTENT: [&str; 15] = [
    "0table", "1table", "data", "pictures", "current user", "msodatastore", "_sx_db", "_signatures",
    "_xmlsignatures", "user names", "wpscustomdata", "etextdata", "etcellimagedata", "xcb", "book",
];

pub fn read(bytes: &[u8], appendix: &mut Appendix) -> Result<Vec<Block>, FileProblem> {
    let file = CompoundFile::open(bytes)?;
    let body = read_storage(file.root(), appendix);
    match body {
        Ok(_) if file.is_cut_short() => appendix.note_damage(),
        Err(FileProblem::NoDocument) if file.is_cut_short() => {
            return Err(FileProblem::broken("it is cut short"));
        }
        _ => {}
    }
    body
}

pub fn read_storage(storage: Storage, appendix: &mut Appendix) -> Result<Vec<Block>, FileProblem> {
    if let Some(package) = storage.stream("EncryptedPackage") {
        let settings = match storage.stream("EncryptionInfo") {
            // Rights management encrypts a file without a password.
            None if storage.has("\u{6}DataSpaces") => return Err(FileProblem::CopyProtected),
            settings => settings.ok_or(FileProblem::Encrypted)?,
        };
        let package = default_password::decrypt_package(&settings, &package);
        return super::read_body(&package.ok_or(FileProblem::Encrypted)?, appendix);
    }
    if storage.has("\tDRMContent") {
        return Err(FileProblem::CopyProtected);
    }
    let body = if let Some(main) = storage.stream("WordDocument") {
        word::read(storage, &main, appendix)?
    } else if let Some(main) = storage
        .stream("Workbook")
        .or_else(|| storage.stream("Book"))
    {
        sheet::read(main, appendix)?
    } else if let Some(main) = storage.stream("PowerPoint Document") {
        slides::read(storage, &main, appendix)?
    } else {
        return Err(FileProblem::NoDocument);
    };
    account_for_rest(storage, appendix);
    Ok(body)
}

/// Reads the embedded objects, and names each other stream that was not read.
fn account_for_rest(storage: Storage, appendix: &mut Appendix) {
    for entry in storage.unread_entries() {
        let name = entry.name().to_lowercase();
        match name.as_str() {
            "macros" | "_vba_project_cur" | "_vba_project" => appendix.note(Caveat::Macros),
            "objectpool" => {
                for object in entry.unread_entries() {
                    embedded::object("object", object, appendix);
                }
            }
            _ if name.starts_with("mbd") => embedded::object("object", entry, appendix),
            // These are the properties that Windows itself keeps.
            _ if name.starts_with(char::is_control) => {}
            _ if WITHOUT_CONTENT.iter().any(|start| name.starts_with(start)) => {}
            _ => appendix.note_unread_part(entry.name()),
        }
    }
}
