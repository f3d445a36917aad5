//! The session map. Each DSH session has a file of its own, so two processes never overwrite each other's.

use std::{
    collections::HashMap,
    io::{self, Write},
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{OwnedMutexGuard, oneshot};
use uuid::Uuid;

use super::{briefing::Digest, host::Host};
use crate::{
    config::Choice,
    error::{Error, GatewayFault, Result},
};

const FORMAT_VERSION: u64 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mapping {
    version: u64,
    dsh_session: String,
    pub jiuwen_session: String,
    /// A team and a single agent do not share their context.
    pub team: bool,
    #[serde(flatten)]
    pub delivery: Delivery,
    /// When a turn was last cancelled, in Unix milliseconds, until another has started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cancelled_at: Option<i64>,
    /// The last turn was not seen to end, so a prompt may be open.
    #[serde(default)]
    pub unfinished: bool,
    /// A new message interrupted the last turn, and Jiuwen has not been told.
    #[serde(default)]
    pub cut_short: bool,
    /// What `/jiuwen mode` and `/jiuwen model` chose.
    #[serde(default)]
    pub chosen: Choice,
}

/// What a Jiuwen session is known to have taken.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Delivery {
    /// The id of the last DSH message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivered: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    pub system: Vec<Digest>,
    pub skills: Vec<Digest>,
}

impl Mapping {
    pub fn new(dsh_session: &str) -> Self {
        Self {
            version: FORMAT_VERSION,
            dsh_session: dsh_session.into(),
            // Random, because the gateway never accepts a deleted id again.
            jiuwen_session: format!("dsh-{}", Uuid::new_v4().simple()),
            team: false,
            delivery: Delivery::default(),
            cancelled_at: None,
            unfinished: false,
            cut_short: false,
            chosen: Choice::default(),
        }
    }

    /// The same DSH session with a new Jiuwen session.
    pub fn renewed(&self, team: bool) -> Self {
        Self { team, chosen: self.chosen.clone(), ..Self::new(&self.dsh_session) }
    }

    pub fn forget_briefing(&mut self) {
        self.delivery.system.clear();
        self.delivery.skills.clear();
    }
}

pub enum Stored {
    Nothing,
    Mapping(Box<Mapping>),
    /// The file was unreadable, and now has this name.
    SetAside(PathBuf),
}

type Parked = (Option<String>, oneshot::Sender<Host>);

pub struct Sessions {
    folder: PathBuf,
    locks: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
    /// Running turns that wait for the stream of the message that is to steer them, each with its model.
    parked: Mutex<HashMap<String, Parked>>,
}

impl Sessions {
    pub fn new(data_folder: &std::path::Path) -> Self {
        Self { folder: data_folder.join("sessions"), locks: Mutex::default(), parked: Mutex::default() }
    }

    /// Waits until the session's previous turn has finished, with its clean-up.
    pub async fn lock(&self, dsh_session: &str) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.locks.lock().unwrap_or_else(PoisonError::into_inner);
            locks.retain(|_, lock| lock.strong_count() > 0);
            let lock = locks.get(dsh_session).and_then(Weak::upgrade).unwrap_or_default();
            locks.insert(dsh_session.into(), Arc::downgrade(&lock));
            lock
        };
        lock.lock_owned().await
    }

    pub(super) fn expect_successor(&self, dsh_session: &str, model: Option<String>) -> oneshot::Receiver<Host> {
        let (sender, receiver) = oneshot::channel();
        let mut parked = self.parked.lock().unwrap_or_else(PoisonError::into_inner);
        parked.retain(|_, (_, sender)| !sender.is_closed());
        parked.insert(dsh_session.into(), (model, sender));
        receiver
    }

    /// Gives the stream to a turn that waits for it, or else gives it back.
    pub(super) fn succeed(&self, host: Host) -> Option<Host> {
        let session = host.request.session_id.as_ref();
        match session.and_then(|id| self.parked.lock().unwrap_or_else(PoisonError::into_inner).remove(id)) {
            Some((model, turn)) if model == host.request.model => turn.send(host).err(),
            _ => Some(host),
        }
    }

    pub async fn load(&self, dsh_session: &str) -> Result<Stored> {
        let path = self.path(dsh_session);
        let bytes = match tokio::fs::read(&path).await {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Stored::Nothing),
            outcome => outcome.map_err(|error| self.failure(&error))?,
        };
        let stored: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if stored["version"].as_u64().is_some_and(|version| version > FORMAT_VERSION) {
            let message =
                format!("{} was written by a newer dsh-uplink. Upgrade it to go on with this session.", path.display());
            return Err(GatewayFault::Storage.error(message));
        }
        if let Ok(mapping) = serde_json::from_value(stored) {
            return Ok(Stored::Mapping(mapping));
        }
        let aside = path.with_extension(format!("damaged-{}", jiff::Timestamp::now().as_millisecond()));
        tokio::fs::rename(&path, &aside).await.map_err(|error| self.failure(&error))?;
        Ok(Stored::SetAside(aside))
    }

    pub async fn save(&self, mapping: &Mapping) -> Result<()> {
        let (folder, path, mapping) = (self.folder.clone(), self.path(&mapping.dsh_session), mapping.clone());
        let write = move || {
            std::fs::create_dir_all(&folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            file.write_all(&serde_json::to_vec(&mapping)?)?;
            file.as_file().sync_all()?;
            file.persist(path).map(drop).map_err(io::Error::from)
        };
        tokio::task::spawn_blocking(write).await?.map_err(|error| self.failure(&error))
    }

    /// Named by a hash, since a session id may hold anything.
    fn path(&self, dsh_session: &str) -> PathBuf {
        self.folder.join(format!("{}.json", Uuid::new_v5(&Uuid::NAMESPACE_OID, dsh_session.as_bytes())))
    }

    fn failure(&self, error: &io::Error) -> Error {
        let folder = self.folder.display();
        GatewayFault::Storage.error(format!(
            "The session map in {folder} cannot be used ({error}). Check its permissions and the free space."
        ))
    }
}
