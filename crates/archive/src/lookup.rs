//! Finds the entry that a typed path names.

use encoding_rs::{Encoding, UTF_8};
use reader_protocol::{ArchiveEntry, ArchiveEntryKind, FileProblem};

use crate::container::RawEntry;

const MAX_LINKS_FOLLOWED: usize = 8;
const MAX_SUGGESTED: usize = 10;

pub enum Found {
    /// The index of a file, and the rest of the path if that leads into the file.
    File { index: usize, inner: Option<String> },
    /// The path of a folder, with its slash.
    Folder(String),
}

/// Decodes the paths, and writes them as a listing shows them.
pub fn decoded(entries: &[RawEntry], charset: Option<&str>) -> Vec<ArchiveEntry> {
    let encoding = charset.and_then(|label| Encoding::for_label(label.as_bytes()));
    let decode = |entry: &RawEntry| {
        let encoding = encoding.filter(|_| str::from_utf8(&entry.path).is_err());
        let (path, _) = encoding
            .unwrap_or(UTF_8)
            .decode_without_bom_handling(&entry.path);
        ArchiveEntry {
            path: normalized(&path),
            size: entry.size,
            kind: entry.kind.clone(),
        }
    };
    entries.iter().map(decode).collect()
}

/// Writes a path on one line, with single slashes between its parts and none around them.
fn normalized(path: &str) -> String {
    let parts = path
        .split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."));
    let joined = parts.collect::<Vec<_>>().join("/");
    joined.replace(char::is_control, "␀")
}

/// Finds a path, and follows any link. The path may lack its first folders or differ in letter case,
/// if it then fits only one entry.
pub fn find(entries: &[ArchiveEntry], typed: &str) -> Result<Found, FileProblem> {
    // Java writes `outer.jar!/inner`.
    let plain = normalized(
        &typed
            .trim_matches(['"', '\'', '`', '“', '”'])
            .replace("!/", "/"),
    );
    let mut found = exactly(entries, &normalized(typed))
        .or_else(|| exactly(entries, &plain))
        .map_or_else(|| loosely(entries, &plain), Ok)?;
    for _ in 0..MAX_LINKS_FOLLOWED {
        let Found::File { index, inner } = &found else {
            break;
        };
        let ArchiveEntryKind::Link(target) = &entries[*index].kind else {
            break;
        };
        let rest = inner.as_deref().unwrap_or("");
        match exactly(
            entries,
            &normalized(&resolve(&entries[*index].path, &format!("{target}/{rest}"))),
        ) {
            Some(next) => found = next,
            None => break,
        }
    }
    Ok(found)
}

fn exactly(entries: &[ArchiveEntry], path: &str) -> Option<Found> {
    if path.is_empty() {
        return Some(Found::Folder(String::new()));
    }
    let is_file = |entry: &ArchiveEntry| entry.kind != ArchiveEntryKind::Folder;
    // Of two entries with one path, the later replaces the earlier.
    let last_file = |fits: &dyn Fn(&str) -> bool| {
        entries
            .iter()
            .rposition(|entry| is_file(entry) && fits(&entry.path))
    };
    if let Some(index) = last_file(&|own| own == path) {
        return Some(Found::File { index, inner: None });
    }
    if entries
        .iter()
        .any(|entry| entry.path == path || within(&entry.path, path).is_some())
    {
        return Some(Found::Folder(format!("{path}/")));
    }
    let index = last_file(&|own| within(path, own).is_some())?;
    let inner = within(path, &entries[index].path).map(String::from);
    Some(Found::File { index, inner })
}

/// Returns the rest of a path that lies in this folder.
fn within<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    path.strip_prefix(folder)?.strip_prefix('/')
}

fn loosely(entries: &[ArchiveEntry], path: &str) -> Result<Found, FileProblem> {
    let ending_in = |end: &str| {
        let end = format!("/{}", end.to_lowercase());
        let has_end = |own: &&str| format!("/{}", own.to_lowercase()).ends_with(&end);
        let mut paths: Vec<_> = entries
            .iter()
            .map(|entry| &*entry.path)
            .filter(has_end)
            .collect();
        paths.sort_by_key(|own| (own.matches('/').count(), *own));
        paths.dedup();
        paths
    };
    // A package has all its files in one folder, which people leave out.
    let top = entries
        .last()
        .and_then(|entry| entry.path.split('/').next())
        .unwrap_or("");
    let is_all_in_top = (entries.iter()).all(|entry| {
        entry.path.is_empty() || entry.path == top || within(&entry.path, top).is_some()
    });
    let in_top = is_all_in_top.then(|| exactly(entries, &format!("{top}/{path}")));
    let in_top = in_top
        .flatten()
        .filter(|found| !matches!(found, Found::File { index, .. } if entries[*index].path == top));
    let fitting = ending_in(path);
    let only = match fitting[..] {
        [only] => exactly(entries, only),
        _ => None,
    };
    in_top.or(only).ok_or_else(|| {
        let name = path.rsplit('/').next().unwrap_or(path);
        let similar = if fitting.is_empty() {
            ending_in(name)
        } else {
            fitting
        };
        FileProblem::NoSuchMember {
            similar: similar
                .into_iter()
                .take(MAX_SUGGESTED)
                .map(String::from)
                .collect(),
        }
    })
}

/// Returns the path to which the file `base` refers as `target`, by a link or a relationship.
pub fn resolve(base: &str, target: &str) -> String {
    let mut path: Vec<_> = base.split('/').collect();
    path.pop();
    if target.starts_with(['/', '\\']) {
        path.clear();
    }
    for step in target.split(['/', '\\']) {
        match step {
            ".." => drop(path.pop()),
            "." | "" => {}
            name => path.push(name),
        }
    }
    path.join("/")
}
