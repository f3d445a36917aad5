//! What all of one plugin instance's turns, commands and notices share.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    path::Path,
    sync::Mutex,
};

use super::{lease::Lease, ledger::Ledger, mcp, notices::Edit, sessions::Sessions};
use crate::{error::Result, lock::Locked};

pub struct Shared {
    pub(super) sessions: Sessions,
    pub(super) ledger: Ledger,
    pub(super) mcp: mcp::Server,
    pub(super) leases: Mutex<HashMap<String, Lease>>,
    pub(super) edits: Mutex<VecDeque<(String, Edit)>>,
    pub(super) carrying: tokio::sync::Mutex<()>,
    pub(super) archived: Mutex<Option<HashSet<String>>>,
    pub(super) notes: Mutex<HashMap<String, Notes>>,
}

/// For one session's user.
#[derive(Default)]
pub struct Notes {
    /// What went wrong between turns, by what was being done.
    pub pending: HashMap<&'static str, String>,
    /// Warnings that need no repeating.
    pub said: HashSet<String>,
}

impl Shared {
    pub fn new(data_folder: &Path) -> Self {
        Self {
            sessions: Sessions::new(data_folder),
            ledger: Ledger::new(data_folder),
            mcp: mcp::Server::default(),
            leases: Mutex::default(),
            edits: Mutex::default(),
            carrying: tokio::sync::Mutex::default(),
            archived: Mutex::default(),
            notes: Mutex::default(),
        }
    }

    /// Keeps a failure for the session's next turn, and for `/jiuwen status`.
    pub(super) fn note_failure(&self, session: &str, what: &'static str, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.notes
                .locked()
                .entry(session.into())
                .or_default()
                .pending
                .insert(what, format!("{what} failed: {error}"));
        }
    }

    pub(super) fn is_news(&self, session: &str, warning: &str) -> bool {
        self.notes.locked().entry(session.into()).or_default().said.insert(warning.into())
    }
}
