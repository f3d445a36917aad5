//! Keeps the goal, the title and plan mode in step around a turn. A failure is shown, and the turn goes on.

use serde_json::json;

use super::Driver;
use crate::{
    config::{JiuwenSettings, Synced},
    error::Result,
    jiuwen::messages::ChatRequest,
};

/// Where Jiuwen is to work.
pub fn folder<'a>(settings: &'a JiuwenSettings, request: &'a ChatRequest) -> Option<&'a str> {
    let fixed = Some(settings.project_dir.as_str()).filter(|folder| !folder.is_empty());
    fixed.or(request.cwd.as_deref().filter(|_| settings.sync.has(Synced::WorkDir)))
}

impl Driver<'_> {
    pub(super) fn report(&mut self, what: &str, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.turn.reply.activity(&format!("⚠ {what} failed: {error}"));
        }
    }

    /// DSH drives its goal's rounds, so the gateway must have none of its own.
    pub(super) async fn clear_goal(&mut self) -> Result<()> {
        if self.is_new || !self.settings.sync.has(Synced::Goal) || !self.facts().is_some_and(|facts| facts.has_goal) {
            return Ok(());
        }
        let request = |action| json!({ "session_id": self.mapping.jiuwen_session, "action": action });
        if self.gateway.demand("command.goal", &request("get")).await?["goal"].is_object() {
            self.gateway.demand("command.goal", &request("clear")).await?;
            self.turn.reply.activity("The gateway's own goal was cleared, since DSH has one.");
        }
        Ok(())
    }

    pub(super) async fn sync_after_turn(&mut self) {
        if self.synced_session().is_none() {
            return;
        }
        if self.settings.sync.has(Synced::PlanBack) && !self.mapping.team {
            let outcome = self.mirror_plan_mode().await;
            self.report("Syncing plan mode", outcome);
        }
        if self.settings.sync.has(Synced::Title) {
            let outcome = self.rename().await;
            self.report("Syncing the title", outcome);
        }
    }

    async fn mirror_plan_mode(&mut self) -> Result<()> {
        let status =
            self.gateway.demand("session.plan_status", &json!({ "session_id": self.mapping.jiuwen_session })).await?;
        let Some(active) = status["in_plan"].as_bool().filter(|active| *active != self.choice.is_planning()) else {
            return Ok(());
        };
        self.host.post("plan", json!({ "active": active }));
        if self.facts().is_some_and(|facts| facts.is_planning) {
            // So that planning again counts as deliberate.
            self.mapping.delivery.mode = None;
        }
        Ok(())
    }

    /// DSH names a session while its first turn starts, which is too early for the gateway.
    async fn rename(&mut self) -> Result<()> {
        let title = self.host.ask("title", json!({})).await;
        if let Some(title) = title.as_str().filter(|title| Some(*title) != self.mapping.title.as_deref()) {
            self.gateway
                .demand("session.rename", &json!({ "session_id": self.mapping.jiuwen_session, "title": title }))
                .await?;
            self.mapping.title = Some(title.into());
        }
        Ok(())
    }
}
