//! What happens in DSH outside a stream, carried to the gateway in order.

use std::{collections::HashSet, sync::Arc};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Shared, gateway::Gateway, ledger::Entry};
use crate::{
    call::Call,
    config::Synced,
    error::{GatewayFault, Result},
    lock::Locked,
};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Notice {
    Started,
    TurnEnded {
        session: String,
    },
    Titled {
        session: String,
        title: String,
    },
    /// Out of memory, not deleted.
    Unloaded {
        session: String,
    },
    /// All that are archived now. The first such list only says how things stand.
    Archived {
        sessions: HashSet<String>,
    },
}

pub enum Edit {
    Title(String),
    Archive(bool),
}

impl Shared {
    /// Notes it at once, so that order is kept. The rest, if there is any, is to be spawned.
    pub fn notice(self: &Arc<Self>, call: Call, notice: Notice) -> Option<impl Future<Output = ()> + use<>> {
        let (settings, mut ended) = (&call.settings.jiuwen, Vec::new());
        let sweeps = matches!(notice, Notice::Started) && settings.tools.mcp_gc_on_start;
        let mut queue = self.edits.locked();
        match notice {
            Notice::TurnEnded { session } => self.sessions.abandon_tools(&session),
            Notice::Titled { session, title } if settings.sync.has(Synced::Title) => {
                queue.push_back((session, Edit::Title(title)));
            }
            Notice::Unloaded { session } => {
                self.sessions.abandon_tools(&session);
                self.notes.locked().remove(&session);
                ended.push(session);
            }
            Notice::Archived { sessions } => {
                let before = self.archived.locked().replace(sessions.clone())?;
                ended.extend(sessions.difference(&before).cloned());
                let changed = sessions.symmetric_difference(&before).filter(|_| settings.sync.has(Synced::Archive));
                queue.extend(changed.map(|session| (session.clone(), Edit::Archive(sessions.contains(session)))));
            }
            Notice::Started | Notice::Titled { .. } => {}
        }
        ended.retain(|session| self.leases.locked().contains_key(session));
        let (has_work, shared) = (sweeps || !queue.is_empty() || !ended.is_empty(), self.clone());
        has_work.then_some(async move {
            let closing = call.tasks.token();
            if sweeps {
                // With the gateway down, the next turn does it.
                closing.run_until_cancelled(shared.ledger.enter(&call, Entry::Sweep)).await;
            }
            closing.run_until_cancelled(shared.carry_edits(&call)).await;
            for session in ended {
                let _lock = shared.sessions.lock(&session).await;
                shared.release_or_note(&session).await;
            }
        })
    }

    /// Returns once all that is queued has been tried.
    pub(super) async fn carry_edits(&self, call: &Call) {
        let _one_at_a_time = self.carrying.lock().await;
        let next = || self.edits.locked().pop_front();
        while let Some((session, edit)) = next() {
            let what = if matches!(edit, Edit::Title(_)) { "Syncing the title" } else { "Syncing the archive" };
            self.note_failure(&session, what, self.carry(call, &session, edit).await);
        }
    }

    async fn carry(&self, call: &Call, session: &str, edit: Edit) -> Result<()> {
        let Some(mapping) = self.sessions.peek(session).await else { return Ok(()) };
        let (id, mut gateway) = (mapping.jiuwen_session, Gateway::connect(call).await?);
        let outcome = match edit {
            // Renaming an unknown session would create it.
            Edit::Title(_) if gateway.ask("session.get_metadata", &json!({ "session_id": id })).await?.is_err() => {
                Ok(())
            }
            Edit::Title(title) => {
                gateway.demand("session.rename", &json!({ "session_id": id, "title": title })).await.map(drop)
            }
            Edit::Archive(is_archived) => {
                let method = if is_archived { "session.archive" } else { "session.unarchive" };
                gateway.demand(method, &json!({ "session_ids": [id] })).await.and_then(|reply| first_failure(&reply))
            }
        };
        gateway.close().await;
        outcome
    }
}

/// A call on several sessions succeeds as a whole, and reports each in `results`.
pub fn first_failure(reply: &Value) -> Result<()> {
    let failed = reply["results"].as_array().into_iter().flatten().find(|result| result["ok"] == false);
    failed.map_or(Ok(()), |result| Err(GatewayFault::Failed.error(super::wire::Refusal::read(result).message)))
}
