//! Accounts for the parts of a package that were not read. Each gets a note, unless it is known to
//! carry no content.

use reader_protocol::Caveat;

use super::appendix::Appendix;
use crate::package::{Package, extension, file_name};

/// The parts in these folders describe looks or settings, or repeat what other parts show.
#[rustfmt::skip]
const FOLDERS_WITHOUT_CONTENT: [&str; 30] = [
    "_rels", "docprops", "docmetadata", "customxml", "customui", "_xmlsignatures", "theme", "fonts",
    "printersettings", "glossary", "webextensions", "tags", "slidelayouts", "slidemasters",
    "notesmasters", "handoutmasters", "changesinfos", "tables", "pivottables", "pivotcache",
    "querytables", "externallinks", "ctrlprops", "slicers", "slicercaches", "featurepropertybag",
    "meta-inf", "configurations2", "thumbnails", "[trash]",
];
/// The same holds for the files whose names start with one of these words.
#[rustfmt::skip]
const FILES_WITHOUT_CONTENT: [&str; 34] = [
    "[content_types]", "mimetype", "meta", "settings", "websettings", "styles", "style",
    "colors", "layout", "quickstyle", "fonttable", "numbering", "people", "person", "authors",
    "commentauthors", "commentsextended", "commentsids", "commentsextensible", "intelligence",
    "customizations", "attachedtoolbars", "presprops", "viewprops", "tablestyles", "revisioninfo",
    "calcchain", "connections", "binaryindex", "volatiledependencies", "xmlmaps", "vbadata",
    "namedsheetview", ".ds_store",
];
#[rustfmt::skip]
pub const PICTURE_EXTENSIONS: [&str; 17] = [
    "png", "jpg", "jpeg", "jfif", "gif", "bmp", "tif", "tiff", "webp", "svg", "svm", "emf", "wmf", "emz",
    "wmz", "pict", "wdp",
];

pub fn account_for_rest(package: &Package, appendix: &mut Appendix) {
    for part in package.unread_parts() {
        let path = part.to_lowercase();
        let name = file_name(&path);
        let is_in = |folders: &[&str]| {
            path.split('/')
                .rev()
                .skip(1)
                .any(|own| folders.contains(&own))
        };
        // LibreOffice saves a list of its libraries of macros even when they are empty.
        if name.ends_with("-lc.xml") || name.ends_with("-lb.xml") || extension(name) == "rdf" {
            continue;
        }
        if name.starts_with("vbaproject") || is_in(&["basic", "scripts", "dialogs"]) {
            appendix.note(Caveat::Macros);
        } else if is_in(&FOLDERS_WITHOUT_CONTENT) {
        } else if PICTURE_EXTENSIONS.contains(&&*extension(name))
            || is_in(&["pictures", "objectreplacements"])
        {
            appendix.picture_files += 1;
        } else if is_in(&["media", "embeddings"]) {
            appendix.note_unread_file(file_name(&part));
        } else if !FILES_WITHOUT_CONTENT
            .iter()
            .any(|start| name.starts_with(start))
        {
            appendix.note_unread_part(&part);
        }
    }
    if package.damaged_parts() > 0 {
        appendix.note(Caveat::DamagedParts(package.damaged_parts()));
    }
}
