//! Getting back to a turn after its socket is lost. The gateway goes on working meanwhile.

use std::time::Duration;

use serde_json::json;
use tokio::time::{sleep, timeout};

use super::{Driver, Ending};
use crate::{
    error::{Error, GatewayFault, Result},
    jiuwen::{gateway::Gateway, history::History, turn::Step, wire::Refusal},
};

const RETRY_INTERVAL: Duration = Duration::from_millis(300);
const MAX_REATTACHMENTS: u32 = 50;

#[derive(Default)]
pub struct Recovery {
    reattachments: u32,
    /// The last poll found the gateway idle with our request unfinished. That may be a request just starting.
    is_suspicious: bool,
}

impl Recovery {
    pub fn has_reattached(&self) -> bool {
        self.reattachments > 0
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
        // Any request that names the session subscribes the new socket to its output.
        let session = json!({ "session_id": self.mapping.jiuwen_session });
        let reconnect = async {
            loop {
                if let Ok(mut gateway) = Gateway::connect(self.call).await
                    && gateway.ask("session.get_metadata", &session).await.is_ok()
                {
                    return gateway;
                }
                sleep(RETRY_INTERVAL).await;
            }
        };
        let Ok(gateway) = timeout(Duration::from_millis(self.settings.recover_window_ms), reconnect).await else {
            return false;
        };
        (self.gateway, recovery.reattachments, recovery.is_suspicious) = (gateway, recovery.reattachments + 1, false);
        self.turn.lose_track();
        true
    }

    pub(super) async fn poll(&mut self, recovery: &mut Recovery) -> Result<Step> {
        let metadata =
            self.gateway.ask("session.get_metadata", &json!({ "session_id": self.mapping.jiuwen_session })).await?;
        let is_idle = metadata.unwrap_or_default()["is_processing"] != true;
        let step = if is_idle { self.catch_up(true).await? } else { Step::Continue };
        let is_bad = matches!(step, Step::Unsent | Step::Abandoned) && self.turn.has_gap();
        let is_confirmed = std::mem::replace(&mut recovery.is_suspicious, is_bad);
        Ok(if is_bad && !is_confirmed { Step::Continue } else { step })
    }

    pub(super) async fn catch_up(&mut self, is_idle: bool) -> Result<Step> {
        let history =
            History::read(&mut self.gateway, &self.mapping.jiuwen_session, self.first_request.as_deref()).await?;
        Ok(self.turn.catch_up(&history, is_idle))
    }

    /// DSH discards the text of a failed turn, so there the turn ends normally, with the reason as its last words.
    pub(super) fn cut_off(&mut self, error: Error) -> Result<Ending> {
        if self.host.request.host.is_none() || !self.turn.reply.has_text() {
            return Err(error);
        }
        self.turn.reply.aside(&format!("⚠ This reply is incomplete. {error}"));
        Ok(Ending::CutOff)
    }
}
