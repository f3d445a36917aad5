//! Getting back to a turn after its socket is lost. The gateway goes on working meanwhile.

use std::time::Duration;

use serde_json::json;
use tokio::time::{sleep, timeout};

use super::{Driver, Ending, follow::silent_for};
use crate::{
    error::{Error, GatewayFault, Result},
    jiuwen::{
        gateway::Gateway,
        history::History,
        turn::{Leader, Step},
        wire::{Event, Refusal},
    },
};

/// The end of a request may have fallen into a gap, so the gateway is asked this often.
pub const POLL_INTERVAL: Duration = Duration::from_millis(1500);
const RETRY_INTERVAL: Duration = Duration::from_millis(300);
const MAX_REATTACHMENTS: u32 = 50;

#[derive(Default)]
pub struct Recovery {
    reattachments: u32,
    /// The last poll found the gateway idle with our request unfinished. That may be a request just starting.
    is_suspicious: bool,
    /// The polls since the last sign of life.
    silent_polls: u32,
}

impl Recovery {
    pub fn has_reattached(&self) -> bool {
        self.reattachments > 0
    }

    pub fn on_event(&mut self, event: &Event) {
        if event.is_sign_of_life() {
            self.silent_polls = 0;
        }
    }
}

pub fn abandoned() -> Error {
    GatewayFault::Disconnected
        .error("The JiuwenSwarm gateway stopped or failed before it finished the turn. Check that it is running.")
}

impl Driver<'_> {
    pub(super) async fn reattach(&mut self, recovery: &mut Recovery) -> bool {
        let has_died = self.turn.failure().is_some_and(Refusal::means_agent_died);
        if !self.settings.recover_on_drop || has_died || recovery.reattachments >= MAX_REATTACHMENTS {
            return false;
        }
        // Any request that names the session subscribes the new socket to its output. For a team's, it must be one
        // that reaches the agent server, and name the mode.
        let method = if self.mapping.team { "team.snapshot" } else { "session.get_metadata" };
        let session = json!({ "session_id": self.mapping.jiuwen_session, "mode": self.choice.mode() });
        let reconnect = async {
            loop {
                if let Ok(mut gateway) = Gateway::connect(self.call).await
                    && let Ok(state) = gateway.ask(method, &session).await
                {
                    return (gateway, state.unwrap_or_default());
                }
                sleep(RETRY_INTERVAL).await;
            }
        };
        let Ok((gateway, state)) = timeout(Duration::from_millis(self.settings.recover_window_ms), reconnect).await
        else {
            return false;
        };
        (self.gateway, recovery.reattachments, recovery.is_suspicious) = (gateway, recovery.reattachments + 1, false);
        recovery.silent_polls = 0;
        self.turn.lose_track();
        if self.mapping.team {
            self.turn.rejoin_team(&state);
        }
        true
    }

    pub(super) async fn poll(&mut self, recovery: &mut Recovery) -> Result<Step> {
        let metadata =
            self.gateway.ask("session.get_metadata", &json!({ "session_id": self.mapping.jiuwen_session })).await?;
        let is_idle = metadata.unwrap_or_default()["is_processing"] != true;
        let is_idle = if self.mapping.team { self.is_team_idle(is_idle, recovery).await? } else { is_idle };
        let step = if is_idle { self.catch_up(true).await? } else { Step::Continue };
        let is_bad = matches!(step, Step::Unsent | Step::Abandoned) && self.turn.has_gap();
        let is_confirmed = std::mem::replace(&mut recovery.is_suspicious, is_bad);
        Ok(if is_bad && !is_confirmed { Step::Continue } else { step })
    }

    /// A team that ended with nobody listening is reported as working for ever, so its history has to tell.
    async fn is_team_idle(&mut self, is_reported_idle: bool, recovery: &mut Recovery) -> Result<bool> {
        if self.turn.is_team_busy() || is_reported_idle {
            return Ok(!self.turn.is_team_busy());
        }
        let (history, patience) = (self.history().await?, Duration::from_millis(self.settings.request_timeout_ms));
        let leader = self.turn.leader(&history);
        recovery.silent_polls = if leader == Leader::IsSilent { recovery.silent_polls + 1 } else { 0 };
        if POLL_INTERVAL * recovery.silent_polls > patience {
            return Err(silent_for(patience));
        }
        Ok(leader == Leader::IsDone)
    }

    pub(super) async fn catch_up(&mut self, is_idle: bool) -> Result<Step> {
        let history = self.history().await?;
        Ok(self.turn.catch_up(&history, is_idle))
    }

    async fn history(&mut self) -> Result<History> {
        History::read(&mut self.gateway, &self.mapping.jiuwen_session, self.first_request.as_deref()).await
    }

    /// DSH discards the text of a failed turn, so there the turn ends normally, with the reason as its last words.
    pub(super) fn cut_off(&mut self, error: Error) -> Result<Ending> {
        if error == Error::Aborted || self.host.request.host.is_none() || !self.turn.reply.has_text() {
            return Err(error);
        }
        self.turn.reply.aside(&format!("⚠ This reply is incomplete. {error}"));
        Ok(Ending::CutOff)
    }
}
