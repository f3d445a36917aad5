//! File locks, which the system frees when a process dies: one for the ledger, and one that shows each owner alive.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::Path,
    time::Duration,
};

use tempfile::NamedTempFile;
use tokio::time::{Instant, sleep};

const LOCK_TIMEOUT: Duration = Duration::from_secs(40);
const PREFIX: &str = "owner-";

/// Held until the file is dropped.
pub async fn lock(path: &Path) -> io::Result<File> {
    let file = File::options().create(true).append(true).open(path)?;
    let deadline = Instant::now() + LOCK_TIMEOUT;
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => sleep(Duration::from_millis(20)).await,
            outcome => return Ok(outcome.map(|()| file)?),
        }
    }
}

pub struct Owner(NamedTempFile);

impl Owner {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let file = tempfile::Builder::new().prefix(PREFIX).rand_bytes(12).tempfile_in(folder)?;
        file.as_file().try_lock()?;
        Ok(Self(file))
    }

    pub fn name(&self) -> String {
        self.0.path().file_name().unwrap_or_default().to_string_lossy().into()
    }
}

/// The names of the live owners. The files of the dead are removed.
pub fn living(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !name.starts_with(PREFIX) {
            continue;
        }
        let path = folder.join(&name);
        if File::open(&path).is_ok_and(|file| file.try_lock().is_ok()) {
            let _ = fs::remove_file(path);
        } else {
            names.push(name);
        }
    }
    Ok(names)
}
