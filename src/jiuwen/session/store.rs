//! Stores the session map. Each DSH session has a file of its own, so two processes never overwrite
//! each other's entries.

use std::{
    collections::HashMap,
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Weak},
};

use tokio::sync::OwnedMutexGuard;
use uuid::Uuid;

use super::mapping::{FORMAT_VERSION, Mapping};
use crate::{
    error::Result,
    runtime::lock::MutexExt,
    runtime::store::{self, LoadOutcome},
};

/// An exclusive lock on a session, within this process and across all processes that share DSH's
/// home.
pub struct SessionLock {
    _across_processes: File,
    _in_process: OwnedMutexGuard<()>,
}

pub struct SessionStore {
    folder: PathBuf,
    lock_folder: PathBuf,
    locks: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
}

impl SessionStore {
    pub fn new(data_folder: &Path) -> Self {
        Self {
            folder: data_folder.join("sessions"),
            lock_folder: data_folder.join("session-locks"),
            locks: Mutex::default(),
        }
    }

    /// Waits until the session's previous turn has finished, with its clean-up.
    pub async fn lock(&self, dsh_session: &str) -> Result<SessionLock> {
        let in_process = self.lock_in_process(dsh_session).await;
        let path = self.lock_folder.join(file_stem(dsh_session));
        let locked = self.lock_file(&path).await;
        Ok(SessionLock {
            _across_processes: locked.map_err(|error| store::failure(&path, &error))?,
            _in_process: in_process,
        })
    }

    /// Locks the session within this process only, for state that no other process shares.
    pub async fn lock_in_process(&self, dsh_session: &str) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.locks.locked();
            locks.retain(|_, lock| lock.strong_count() > 0);
            let lock = locks
                .get(dsh_session)
                .and_then(Weak::upgrade)
                .unwrap_or_default();
            locks.insert(dsh_session.into(), Arc::downgrade(&lock));
            lock
        };
        lock.lock_owned().await
    }

    pub async fn load(&self, dsh_session: &str) -> Result<LoadOutcome<Mapping>> {
        store::load(&self.path(dsh_session), FORMAT_VERSION).await
    }

    /// Reads an entry without side effects. A damaged file is left for the next turn, which tells
    /// the user about it.
    pub async fn peek(&self, dsh_session: &str) -> Option<Mapping> {
        serde_json::from_slice(&tokio::fs::read(self.path(dsh_session)).await.ok()?).ok()
    }

    pub async fn save(&self, mapping: &Mapping) -> Result<()> {
        store::save(&self.path(&mapping.dsh_session), mapping).await
    }

    /// Waits for the lock file with no time limit, because another process's turn may take any
    /// time.
    async fn lock_file(&self, path: &Path) -> io::Result<File> {
        tokio::fs::create_dir_all(&self.lock_folder).await?;
        loop {
            match store::lock(path).await {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                outcome => return outcome,
            }
        }
    }

    fn path(&self, dsh_session: &str) -> PathBuf {
        self.folder.join(file_stem(dsh_session) + ".json")
    }
}

/// Hashes a session id into a file name, because the id may hold any characters.
fn file_stem(dsh_session: &str) -> String {
    Uuid::new_v5(&Uuid::NAMESPACE_OID, dsh_session.as_bytes()).to_string()
}
