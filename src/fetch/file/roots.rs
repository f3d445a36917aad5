//! Looks a file up on this machine's disk, but only within given folders.
//!
//! The answer about a path outside them is the same whether or not it exists.

use std::{
    fs,
    path::{self, Component, Path, PathBuf},
};

use super::{FileLookup, FileRequest, disk, typed_path};
use crate::{
    call::Call,
    error::{FileFault, Result},
};

/// A folder whose files may be read, or a single file.
#[derive(Clone)]
pub struct Root {
    /// The absolute path, as it was named.
    named: PathBuf,
    /// The same with its links resolved.
    real: PathBuf,
}

impl Root {
    /// Reads a path as a person typed it. Returns `None` if nothing is there.
    pub fn from_typed(typed: &str) -> Option<Self> {
        // No shell stands between a client's settings and us, so `~` and quotes arrive as typed.
        let cleaned = typed_path::cleaned(typed, std::env::home_dir().as_deref());
        Self::at(typed.as_ref()).or_else(|| Self::at(cleaned.as_ref()))
    }

    /// Returns `None` unless the URI is a `file:` one that names something on this machine.
    pub fn from_uri(uri: &str) -> Option<Self> {
        // A client with no open folder may send this, which must not stand for the whole disk.
        if uri.len() <= "file://".len() {
            return None;
        }
        let path = PathBuf::from(typed_path::from_file_url(uri)?);
        Self::at(path.is_absolute().then_some(&path)?)
    }

    fn at(path: &Path) -> Option<Self> {
        Some(Self {
            real: fs::canonicalize(path).ok()?,
            named: normalized(&path::absolute(path).ok()?),
        })
    }

    /// On Windows, merely resolving `\\server\share` would connect to that server and sign in.
    fn shares_volume_with(&self, path: &Path) -> bool {
        let volume = |path: &Path| {
            let first = path.components().next()?;
            Some(first.as_os_str().to_ascii_lowercase())
        };
        [volume(&self.named), volume(&self.real)].contains(&volume(path))
    }
}

/// A relative path is tried under each root in turn.
pub async fn look_up_within(
    call: &Call,
    request: FileRequest,
    roots: Vec<Root>,
) -> Result<FileLookup> {
    call.tasks
        .on_own_thread(move |_| Ok(first_within(&request, &roots)))
        .await
}

fn first_within(FileRequest { paths, max_bytes }: &FileRequest, roots: &[Root]) -> FileLookup {
    let last = paths.len() - 1;
    let mut missing = None;
    for (index, typed) in paths.iter().enumerate() {
        for root in roots {
            let path = normalized(&root.named.join(typed));
            let Some(real) = resolved_within(&path, roots) else {
                continue;
            };
            let found = |content| FileLookup {
                index,
                path: path.display().to_string(),
                content,
            };
            match disk::content_at(&real, *max_bytes) {
                Err(FileFault::Missing) if index < last || missing.is_some() => {}
                Err(FileFault::Missing) => missing = Some(found(Err(FileFault::Missing))),
                content => return found(content),
            }
        }
    }
    missing.unwrap_or_else(|| {
        let names = roots.iter().map(|root| root.named.display().to_string());
        FileLookup {
            index: 0,
            path: paths[0].clone(),
            content: Err(FileFault::OutsideRoots(names.collect())),
        }
    })
}

/// Applies each `..` without asking the disk, whose answer would tell if the folder before it exists.
fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

/// Resolves the links in as much of the path as exists. Returns `None` if that leads out of the roots.
fn resolved_within(path: &Path, roots: &[Root]) -> Option<PathBuf> {
    if !roots.iter().any(|root| root.shares_volume_with(path)) {
        return None;
    }
    // A broken link counts as existing, and so is refused like one whose target is outside.
    let mut ancestors = path.ancestors();
    let existing = ancestors.find(|ancestor| fs::symlink_metadata(ancestor).is_ok())?;
    let mut real = fs::canonicalize(existing).ok()?;
    real.extend(path.strip_prefix(existing).ok()?);
    let is_within = roots.iter().any(|root| real.starts_with(&root.real));
    is_within.then_some(real)
}
