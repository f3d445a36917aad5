//! The session map. Each DSH session has a file of its own, so two processes never overwrite each other's.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex, Weak},
};

use serde::{Deserialize, Serialize};
use tokio::sync::{OwnedMutexGuard, oneshot};
use uuid::Uuid;

use super::{briefing::Digest, host::Host};
use crate::{
    config::Choice,
    error::Result,
    lock::Locked,
    store::{self, Stored},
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
    /// The directory to which the gateway has tied the session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The DSH title that it was last given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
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
    /// The name of the MCP server that it has been told of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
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
            project: None,
            title: None,
        }
    }

    /// The same DSH session with a new Jiuwen session.
    pub fn renewed(&self, team: bool) -> Self {
        Self { team, chosen: self.chosen.clone(), ..Self::new(&self.dsh_session) }
    }

    pub fn forget_briefing(&mut self) {
        self.delivery.system.clear();
        self.delivery.skills.clear();
        self.delivery.server = None;
    }
}

/// Why a gateway turn waits for another stream.
#[derive(Clone, Copy, PartialEq)]
pub enum Awaited {
    Steering,
    ToolResults,
}

struct Parked {
    model: Option<String>,
    awaited: Awaited,
    turn: oneshot::Sender<Host>,
}

pub struct Sessions {
    folder: PathBuf,
    locks: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
    parked: Mutex<HashMap<String, Parked>>,
}

impl Sessions {
    pub fn new(data_folder: &std::path::Path) -> Self {
        Self { folder: data_folder.join("sessions"), locks: Mutex::default(), parked: Mutex::default() }
    }

    /// Waits until the session's previous turn has finished, with its clean-up.
    pub async fn lock(&self, dsh_session: &str) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.locks.locked();
            locks.retain(|_, lock| lock.strong_count() > 0);
            let lock = locks.get(dsh_session).and_then(Weak::upgrade).unwrap_or_default();
            locks.insert(dsh_session.into(), Arc::downgrade(&lock));
            lock
        };
        lock.lock_owned().await
    }

    pub(super) fn expect_successor(
        &self,
        dsh_session: &str,
        model: Option<String>,
        awaited: Awaited,
    ) -> oneshot::Receiver<Host> {
        let (turn, receiver) = oneshot::channel();
        let mut parked = self.parked.locked();
        parked.retain(|_, parked| !parked.turn.is_closed());
        parked.insert(dsh_session.into(), Parked { model, awaited, turn });
        receiver
    }

    /// Gives the stream to a turn that waits for it, or else gives it back.
    pub(super) fn succeed(&self, host: Host) -> Option<Host> {
        let session = host.request.session_id.as_ref().filter(|_| !host.request.is_side_call);
        match session.and_then(|id| self.parked.locked().remove(id)) {
            Some(parked) if parked.model == host.request.model => parked.turn.send(host).err(),
            _ => Some(host),
        }
    }

    pub(super) fn awaits_tools(&self, dsh_session: &str) -> bool {
        let parked = self.parked.locked();
        parked.get(dsh_session).is_some_and(|parked| parked.awaited == Awaited::ToolResults && !parked.turn.is_closed())
    }

    /// DSH's turn is over, so no tool results will come.
    pub(super) fn abandon_tools(&self, dsh_session: &str) {
        self.parked.locked().retain(|id, parked| id != dsh_session || parked.awaited != Awaited::ToolResults);
    }

    pub async fn load(&self, dsh_session: &str) -> Result<Stored<Mapping>> {
        store::load(&self.path(dsh_session), FORMAT_VERSION).await
    }

    /// Leaves a damaged file for the next turn, which tells the user.
    pub async fn peek(&self, dsh_session: &str) -> Option<Mapping> {
        serde_json::from_slice(&tokio::fs::read(self.path(dsh_session)).await.ok()?).ok()
    }

    pub async fn save(&self, mapping: &Mapping) -> Result<()> {
        store::save(&self.path(&mapping.dsh_session), mapping).await
    }

    /// Named by a hash, since a session id may hold anything.
    fn path(&self, dsh_session: &str) -> PathBuf {
        self.folder.join(format!("{}.json", Uuid::new_v5(&Uuid::NAMESPACE_OID, dsh_session.as_bytes())))
    }
}
