//! The folder of the indexes. It keeps them within their limit, and from other users.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use url::Url;
use uuid::Uuid;

use crate::{error::Result, runtime::store};

const EXTENSION: &str = "sqlite";

#[derive(Clone)]
pub struct IndexFolder(PathBuf);

pub struct IndexFile {
    pub path: PathBuf,
    pub bytes: u64,
    used_at: SystemTime,
}

impl IndexFolder {
    pub fn new(data_folder: &Path) -> Self {
        Self(data_folder.join("sites"))
    }

    /// The name is a hash, because a URL may be too long for one, or hold what Windows forbids.
    pub fn path_for(&self, folder: &Url) -> PathBuf {
        let name = Uuid::new_v5(&Uuid::NAMESPACE_URL, folder.as_str().as_bytes());
        self.0.join(format!("{}.{EXTENSION}", name.simple()))
    }

    /// Lists the indexes, with the one that was used last first.
    pub fn files(&self) -> Vec<IndexFile> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let describe = |entry: fs::DirEntry| {
            let path =
                Some(entry.path()).filter(|path| path.extension() == Some(EXTENSION.as_ref()))?;
            // On Windows, the entry's own size is stale while another process has the file open.
            let metadata = fs::metadata(&path).ok()?;
            let used_at = fs::metadata(lock_path(&path)).and_then(|lock| lock.modified());
            let used_at = used_at.unwrap_or(SystemTime::UNIX_EPOCH);
            Some(IndexFile {
                path,
                bytes: metadata.len(),
                used_at,
            })
        };
        let mut files: Vec<_> = entries.filter_map(describe).collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.used_at));
        files
    }

    /// Deletes the indexes that were used longest ago, until the others take at most `room` bytes.
    /// Returns what they take then. `except` is not counted, and one that is being crawled stays.
    pub fn shrink_to(&self, room: u64, except: Option<&Path>) -> u64 {
        let mut files = self.files();
        files.retain(|file| Some(file.path.as_path()) != except);
        let mut total: u64 = files.iter().map(|file| file.bytes).sum();
        for file in files.iter().rev() {
            if total > room && remove_unless_locked(&file.path).is_ok() {
                total -= file.bytes;
            }
        }
        total
    }
}

pub fn lock_path(index: &Path) -> PathBuf {
    index.with_extension("lock")
}

/// Opens a file that only its owner can read, and makes it and its folder if need be. On Windows,
/// the user's profile passes its access rules on.
pub fn create_private(path: &Path) -> Result<File> {
    let mut folder = fs::DirBuilder::new();
    let mut options = File::options();
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folder.mode(0o700);
        options.mode(0o600);
    }
    let made = folder.recursive(true).create(path.parent().unwrap_or(path));
    made.and_then(|()| options.create(true).read(true).append(true).open(path))
        .map_err(|error| store::failure(path, &error))
}

/// Marks an index as used, which only decides its place in the order of eviction. The time is set on
/// the lock's file, as closing a handle of the database would end SQLite's own locks on it.
pub fn touch(index: &Path) {
    let _ = File::options()
        .write(true)
        .open(lock_path(index))
        .and_then(|file| file.set_modified(SystemTime::now()));
}

/// Deletes an index with its journal. The caller holds its lock.
pub fn remove(index: &Path) -> Result<()> {
    for path in [
        index.with_extension(format!("{EXTENSION}-journal")),
        index.into(),
    ] {
        match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(store::failure(&path, &error));
            }
            _ => {}
        }
    }
    Ok(())
}

fn remove_unless_locked(index: &Path) -> Result<()> {
    let lock = create_private(&lock_path(index))?;
    lock.try_lock()
        .map_err(|error| store::failure(index, &error.into()))?;
    remove(index)
}
