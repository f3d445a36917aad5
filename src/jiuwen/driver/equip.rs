//! Before a turn: gives Jiuwen DSH's tools, and holds its own to the session's permissions.

use serde_json::{Value, json};

use super::{Calls, Driver};
use crate::{
    config::Synced,
    error::Result,
    jiuwen::{
        builtins::{self, Level, Levels},
        lease::{self, Registration},
        passthrough, skills,
    },
    lock::Locked,
};

#[derive(Default)]
pub struct Equipment {
    pub registration: Option<Registration>,
    /// The MCP servers that the Jiuwen session had, ours and the user's.
    pub attached: Vec<String>,
    /// What this session wants of Jiuwen's own tools.
    pub levels: Levels,
}

impl Driver<'_> {
    pub(super) async fn equip(&mut self) {
        let Some(session) = self.synced_session() else { return };
        self.shared.renew(self.call, &session).await;
        let failures = self.shared.notes.locked().get_mut(&session).map(|notes| std::mem::take(&mut notes.pending));
        for failure in failures.unwrap_or_default().values() {
            self.turn.reply.activity(&format!("⚠ {failure}"));
        }
        let mut tools = passthrough::offered(self.settings, &self.host.request);
        if self.choice.is_team() && !std::mem::take(&mut tools).is_empty() {
            self.warn_once(
                &session,
                "The team works without DSH's tools, as the gateway gives a team no server of one session.",
                false,
            );
        }
        let outcome = self.shared.register(self.call, &mut self.gateway, &session, tools).await;
        self.equipment.registration = outcome.unwrap_or_else(|error| {
            self.warn_once(&session, &format!("Jiuwen goes on without DSH's tools. {error}"), false);
            None
        });
        let outcome = self.restrain(&session).await;
        self.report("Syncing permissions and skills", outcome);
        let outcome = self.clear_goal().await;
        self.report("Syncing the goal", outcome);
    }

    async fn restrain(&mut self, session: &str) -> Result<()> {
        let preset = self.facts().and_then(|facts| facts.permission.clone());
        let passed = self.equipment.registration.as_ref().map_or(&[][..], |held| &held.desk.tools);
        self.equipment.levels = builtins::wanted(self.settings, preset.as_deref(), passed, self.choice.is_planning());
        let listed =
            if self.settings.sync.has(Synced::Skills) { self.host.ask("skills", json!({})).await } else { Value::Null };
        let is_enforced = builtins::is_enforced(&mut self.gateway).await?;
        let claimed = self.shared.claim(self.call, session, |wants| {
            wants.tools = if is_enforced { self.equipment.levels.clone() } else { Levels::new() };
            wants.skills = skills::withheld(&listed).map(|name| (name.into(), Level::Deny)).collect();
        });
        let claimed = claimed.await;
        if let Some(warning) = builtins::shortfall(&mut self.gateway, preset.as_deref(), is_enforced).await? {
            self.warn_once(session, &warning, preset.as_deref() == Some("read-only"));
        }
        claimed
    }

    /// DSH folds the reasoning away, so what is grave goes in the text.
    fn warn_once(&mut self, session: &str, warning: &str, is_grave: bool) {
        let (reply, marked) = (&mut self.turn.reply, format!("⚠ {warning}"));
        match self.shared.is_news(session, warning) {
            true if is_grave => reply.aside(&marked),
            true => reply.activity(&marked),
            false => {}
        }
    }

    /// Takes calls from now on, and has the message attach our server in place of any earlier one.
    pub(super) fn attend_desk(&mut self, message: &mut Value) {
        if self.synced_session().is_none() {
            return;
        }
        let (Equipment { registration, attached, .. }, prefix) = (&self.equipment, lease::server_prefix(self.settings));
        let mut servers: Vec<_> = attached.iter().filter(|name| !name.starts_with(&prefix)).cloned().collect();
        if let Some(Registration { name, desk }) = registration {
            servers.push(name.clone());
            self.calls = Calls::at(desk);
            self.turn.activity.host_prefix = Some(format!("mcp_{name}_"));
        }
        if registration.is_some() || servers != *attached {
            message["mcp"] = servers.into();
        }
    }
}
