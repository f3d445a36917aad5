//! Forwards events that happen in DSH outside a stream to the gateway, in order.

use std::{
    collections::{HashSet, VecDeque},
    sync::{Arc, Mutex},
};

use super::{leases::Leases, warnings::Warnings};
use crate::{
    call::Call,
    config::{JiuwenSettings, SyncFeature},
    error::Result,
    jiuwen::{
        gateway::{Gateway, wire::requests},
        session::{Handovers, SessionStore},
    },
    locale::phrase,
    runtime::lock::MutexExt,
};

pub enum Notice {
    Started,
    TurnEnded {
        session: String,
    },
    Titled {
        session: String,
        title: String,
    },
    /// DSH has unloaded the session from memory, but has not deleted it.
    Unloaded {
        session: String,
    },
    /// The sessions that are archived now. The first such notice only sets the baseline.
    Archived {
        sessions: HashSet<String>,
    },
}

enum SessionEdit {
    Title(String),
    Archive(bool),
}

pub struct Notices {
    sessions: Arc<SessionStore>,
    handovers: Arc<Handovers>,
    warnings: Arc<Warnings>,
    leases: Arc<Leases>,
    /// The edits that are still to be sent, each with its DSH session.
    edits: Mutex<VecDeque<(String, SessionEdit)>>,
    sending: tokio::sync::Mutex<()>,
    archived: Mutex<Option<HashSet<String>>>,
}

impl Notices {
    pub fn new(
        sessions: Arc<SessionStore>,
        handovers: Arc<Handovers>,
        warnings: Arc<Warnings>,
        leases: Arc<Leases>,
    ) -> Self {
        Self {
            sessions,
            handovers,
            warnings,
            leases,
            edits: Mutex::default(),
            sending: tokio::sync::Mutex::default(),
            archived: Mutex::default(),
        }
    }

    /// Records a notice at once, so that the order is kept. Returns any remaining work, which the
    /// caller must spawn.
    pub fn receive(
        self: &Arc<Self>,
        call: Call,
        notice: Notice,
    ) -> Option<impl Future<Output = ()> + use<>> {
        let settings = &call.settings.jiuwen;
        let sweeps = matches!(notice, Notice::Started) && settings.tools.mcp_gc_on_start;
        let mut ended = self.note(settings, notice);
        ended.retain(|session| self.leases.is_held(session));
        let has_work = sweeps || !ended.is_empty() || !self.edits.locked().is_empty();
        let this = self.clone();
        has_work.then_some(async move {
            let closing = call.tasks.token();
            if sweeps {
                // If the gateway is down, the next turn does the sweep.
                closing.run_until_cancelled(this.leases.sweep(&call)).await;
            }
            closing.run_until_cancelled(this.send_edits(&call)).await;
            for session in ended {
                let _lock = this.sessions.lock_in_process(&session).await;
                this.leases.release_or_warn(&session).await;
            }
        })
    }

    /// Records a notice, and returns the sessions that no longer need their leases.
    fn note(&self, settings: &JiuwenSettings, notice: Notice) -> Vec<String> {
        match notice {
            Notice::TurnEnded { session } => self.handovers.abandon_tools(&session),
            Notice::Titled { session, title } if settings.sync.has(SyncFeature::Title) => {
                self.edits
                    .locked()
                    .push_back((session, SessionEdit::Title(title)));
            }
            Notice::Unloaded { session } => {
                self.handovers.abandon_tools(&session);
                self.warnings.forget(&session);
                return vec![session];
            }
            Notice::Archived { sessions } => return self.note_archive(settings, &sessions),
            Notice::Started | Notice::Titled { .. } => {}
        }
        Vec::new()
    }

    /// Queues the changes to the archive, and returns the sessions that were just archived.
    fn note_archive(&self, settings: &JiuwenSettings, now: &HashSet<String>) -> Vec<String> {
        let Some(before) = self.archived.locked().replace(now.clone()) else {
            return Vec::new();
        };
        if settings.sync.has(SyncFeature::Archive) {
            let changed = now.symmetric_difference(&before);
            let edits = changed
                .map(|session| (session.clone(), SessionEdit::Archive(now.contains(session))));
            self.edits.locked().extend(edits);
        }
        now.difference(&before).cloned().collect()
    }

    /// Tries to send every queued edit.
    pub async fn send_edits(&self, call: &Call) {
        let _one_at_a_time = self.sending.lock().await;
        let next = || self.edits.locked().pop_front();
        while let Some((session, edit)) = next() {
            let what = match edit {
                SessionEdit::Title(_) => phrase!("notices.syncingTitle"),
                SessionEdit::Archive(_) => phrase!("notices.syncingArchive"),
            };
            let outcome = self.send(call, &session, edit).await;
            self.warnings.note_failure(&session, &what, outcome);
        }
    }

    async fn send(&self, call: &Call, session: &str, edit: SessionEdit) -> Result<()> {
        let Some(mapping) = self.sessions.peek(session).await else {
            return Ok(());
        };
        let mut gateway = Gateway::connect(call).await?;
        let outcome = apply(&mut gateway, &mapping.jiuwen_session, edit).await;
        gateway.close().await;
        outcome
    }
}

async fn apply(gateway: &mut Gateway, session: &str, edit: SessionEdit) -> Result<()> {
    match edit {
        SessionEdit::Title(title) => {
            // Renaming an unknown session would create it.
            if gateway
                .ask(requests::session_metadata(session))
                .await?
                .is_err()
            {
                return Ok(());
            }
            gateway
                .require(requests::rename_session(session, &title))
                .await
        }
        SessionEdit::Archive(is_archived) => {
            let operation = gateway
                .require(requests::set_archived(session, is_archived))
                .await?;
            operation.first_failure()
        }
    }
}
