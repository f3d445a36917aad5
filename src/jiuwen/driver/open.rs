//! Finds the Jiuwen session for a turn: the mapped one, a fork of its parent's, or a new one.

use std::{path::Path, sync::Arc};

use serde_json::json;

use super::{Calls, Driver, Equipment, sync};
use crate::{
    call::Call,
    config::Synced,
    error::Result,
    jiuwen::{Shared, activity, choice, gateway::Gateway, host::Host, reply::Reply, sessions::Mapping, turn::Turn},
    store::Stored,
};

impl<'a> Driver<'a> {
    pub(super) async fn open(call: &'a Call, shared: &'a Arc<Shared>, host: &'a mut Host) -> Result<Self> {
        let (settings, mut reply, request) = (&call.settings.jiuwen, Reply::default(), &host.request);
        // The session may just have been taken out of the archive.
        shared.carry_edits(call).await;
        let stored = match &request.session_id {
            Some(id) => shared.sessions.load(id).await?,
            None => Stored::Nothing,
        };
        if let Stored::SetAside(path) = &stored {
            let path = path.display();
            reply
                .activity(&format!("The session map was damaged, and is kept as {path}. A new Jiuwen session starts."));
        }
        let stored = stored.found();
        let parent = match request.host.as_ref().and_then(|host| host.forked_from.as_ref()) {
            Some(parent) if stored.is_none() && settings.sync.has(Synced::Fork) => shared.sessions.peek(parent).await,
            _ => None,
        };
        let is_new = stored.is_none();
        let mut mapping = stored.unwrap_or_else(|| Mapping::new(request.session_id.as_deref().unwrap_or("")));
        if let Some(parent) = &parent {
            mapping.chosen = parent.chosen.clone();
        }
        let mut choice = choice::resolve(settings, request, &mapping.chosen)?;
        let mut gateway = Gateway::connect(call).await?;
        if let Some(name) = &mut choice.model_name {
            *name = choice::known_model(&mut gateway, settings, name).await?;
        }
        let mut driver = Self {
            call,
            settings,
            shared,
            host,
            gateway,
            choice,
            turn: Turn::new(reply, "", false, settings.trajectory_detail),
            mapping,
            is_new,
            equipment: Equipment::default(),
            calls: Calls::default(),
            last_sent: serde_json::Value::Null,
            first_request: None,
            undelivered: None,
            yield_at: None,
            is_running: false,
        };
        if let Some(parent) = parent {
            let outcome = driver.fork(parent).await;
            driver.report("Forking the Jiuwen session", outcome);
        }
        if driver.can_go_on().await? {
            driver.restart_turn();
        } else {
            driver.renew_session();
        }
        Ok(driver)
    }

    /// Only if the parent has not moved on since the fork. Otherwise the history is sent as text.
    async fn fork(&mut self, parent: Mapping) -> Result<()> {
        let last = &parent.delivery.delivered;
        if parent.unfinished
            || parent.team
            || last.is_none()
            || self.host.request.messages.iter().all(|message| message.id != *last)
        {
            return Ok(());
        }
        let ids =
            json!({ "source_session_id": parent.jiuwen_session, "target_session_id": self.mapping.jiuwen_session });
        self.gateway.demand("session.fork", &ids).await?;
        (self.mapping.delivery, self.mapping.project, self.is_new) = (parent.delivery, parent.project, false);
        Ok(())
    }

    async fn can_go_on(&mut self) -> Result<bool> {
        if self.is_new || self.mapping.team != self.choice.is_team() {
            return Ok(false);
        }
        // A gateway that does not know an id would start it afresh, with no history and no complaint.
        let session = json!({ "session_id": self.mapping.jiuwen_session });
        let metadata = match self.gateway.ask("session.get_metadata", &session).await? {
            Err(refusal) if refusal.means_session_is_gone() => return Ok(false),
            outcome => outcome.unwrap_or_default(),
        };
        self.equipment.attached =
            serde_json::from_value(metadata["session_equipment"]["mcp"].clone()).unwrap_or_default();
        let Some(folder) = sync::folder(self.settings, &self.host.request) else { return Ok(true) };
        let is_inside = Path::new(folder).starts_with(self.mapping.project.get_or_insert_with(|| folder.into()));
        if !is_inside {
            self.turn.reply.activity(&format!(
                "A Jiuwen session cannot leave its first directory, so a new one takes over in {}, with the history.",
                activity::code(folder)
            ));
        }
        Ok(is_inside)
    }
}
