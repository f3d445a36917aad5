//! Our files under `$DSH_HOME/uplink`: versioned JSON, replaced atomically, and set aside when
//! damaged.

use std::{
    fs::{File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::time::{Instant, sleep};

use crate::error::{Error, Result, StorageFault};

const LOCK_TIMEOUT: Duration = Duration::from_secs(40);

/// The result of loading a stored file.
pub enum LoadOutcome<T> {
    Nothing,
    Found(Box<T>),
    /// The file was damaged, and has been renamed to this path.
    SetAside(PathBuf),
}

impl<T> LoadOutcome<T> {
    pub fn found(self) -> Option<T> {
        if let Self::Found(value) = self {
            Some(*value)
        } else {
            None
        }
    }
}

/// Loads a JSON file. A file whose format is newer than `version` is refused and left as it is.
pub async fn load<T: DeserializeOwned>(path: &Path, version: u64) -> Result<LoadOutcome<T>> {
    let Some(bytes) = read(path).await? else {
        return Ok(LoadOutcome::Nothing);
    };
    let stored: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    refuse_newer(path, &stored, version)?;
    match serde_json::from_value(stored) {
        Ok(value) => Ok(LoadOutcome::Found(value)),
        Err(_) => set_aside(path).await.map(LoadOutcome::SetAside),
    }
}

/// Reads a file. Returns `None` if the file does not exist.
pub async fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match tokio::fs::read(path).await {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some).map_err(|error| failure(path, &error)),
    }
}

pub fn refuse_newer(path: &Path, stored: &Value, version: u64) -> Result<()> {
    if stored["version"]
        .as_u64()
        .is_some_and(|found| found > version)
    {
        return Err(Error::Storage(StorageFault::NewerFormat {
            path: path.into(),
        }));
    }
    Ok(())
}

/// Renames a damaged file, and returns its new path.
pub async fn set_aside(path: &Path) -> Result<PathBuf> {
    let aside = path.with_extension(format!(
        "damaged-{}",
        jiff::Timestamp::now().as_millisecond()
    ));
    tokio::fs::rename(path, &aside)
        .await
        .map_err(|error| failure(path, &error))?;
    Ok(aside)
}

pub async fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    let target = path.to_owned();
    let bytes = serde_json::to_vec(value);
    let write = move || {
        let folder = target.parent().unwrap_or(&target);
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&bytes?)?;
        file.as_file().sync_all()?;
        replace(&target, file)
    };
    tokio::task::spawn_blocking(write)
        .await?
        .map_err(|error| failure(path, &error))
}

/// Moves `file` over `target`. Windows refuses that while a virus scanner or an indexer has either
/// file open, which is brief, so the move is retried there.
fn replace(target: &Path, file: tempfile::NamedTempFile) -> io::Result<()> {
    let mut written = file.into_temp_path();
    let mut tries_left = if cfg!(windows) { 20 } else { 0 };
    loop {
        match written.persist(target) {
            Ok(()) => return Ok(()),
            Err(refusal) if tries_left == 0 => return Err(refusal.error),
            Err(refusal) => written = refusal.path,
        }
        tries_left -= 1;
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Takes an exclusive lock on a file. The lock is held until the returned file is dropped or the
/// process dies.
pub async fn lock(path: &Path) -> io::Result<File> {
    // Windows cannot lock a file that is open only for appending.
    let file = File::options()
        .create(true)
        .read(true)
        .append(true)
        .open(path)?;
    let deadline = Instant::now() + LOCK_TIMEOUT;
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                sleep(Duration::from_millis(20)).await;
            }
            outcome => return Ok(outcome.map(|()| file)?),
        }
    }
}

pub fn failure(path: &Path, error: &io::Error) -> Error {
    Error::Storage(StorageFault::Io {
        path: path.into(),
        reason: error.to_string(),
    })
}
