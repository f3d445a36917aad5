//! A person's new message while a turn runs.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::Driver;
use crate::{
    config::OnBusy,
    jiuwen::{messages::Message, reply::Reply, sessions::Awaited},
};

/// The gateway confirms a cancel before it has stopped, and silently kills a message that follows too soon.
const SETTLE_AFTER_CANCEL_MS: i64 = 1000;
const AT_RISK_AFTER_CANCEL_MS: i64 = 15_000;
/// How long a running turn waits for DSH to deliver the message that is to steer it.
const HANDOVER_TIMEOUT: Duration = Duration::from_secs(10);

impl Driver<'_> {
    pub(super) fn is_interrupted(&mut self) -> bool {
        self.host.has_arrivals() && self.settings.on_busy_message != OnBusy::Queue
    }

    /// Ends the stream normally. DSH then delivers what has arrived, which it is asked to do in one step.
    pub(super) fn make_way(&mut self) {
        if self.is_interrupted() && self.host.arrivals.len() > 1 {
            let ids: Vec<_> = self.host.arrivals.iter().map(|message| &message.id).collect();
            self.host.post("gather", json!({ "ids": ids }));
        }
        self.turn.reply.finish();
        self.host.show(&mut self.turn.reply);
    }

    /// Makes way for the new message. Returns whether the gateway's turn goes on, now for that message's stream.
    pub(super) async fn hand_over(&mut self) -> bool {
        let is_plain = self.host.arrivals.iter().all(Message::is_only_text);
        let can_steer = self.settings.on_busy_message == OnBusy::Steer
            && is_plain
            && self.yield_at.is_none()
            && self.turn.can_be_steered();
        let Some(session) = self.host.request.session_id.clone().filter(|_| can_steer) else {
            self.interrupt().await;
            self.make_way();
            return false;
        };
        let successor =
            self.shared.sessions.expect_successor(&session, self.host.request.model.clone(), Awaited::Steering);
        self.make_way();
        let closing = self.call.tasks.token();
        if let Some(Ok(Ok(host))) = closing.run_until_cancelled(timeout(HANDOVER_TIMEOUT, successor)).await {
            *self.host = host;
            self.turn.reply = Reply::default();
            return true;
        }
        self.interrupt().await;
        false
    }

    pub(super) async fn interrupt(&mut self) {
        if self.is_running {
            self.mapping.cut_short |= self.undelivered.is_none();
            self.turn.reply.activity("Interrupted by a new message.");
            self.cancel().await;
        }
    }

    /// Waits out a recent cancel. Returns whether a message could still be lost to it.
    pub(super) async fn outlast_cancel(&mut self) -> bool {
        let Some(elapsed) = self.mapping.cancelled_at.map(|at| Timestamp::now().as_millisecond().saturating_sub(at))
        else {
            return false;
        };
        let wait = SETTLE_AFTER_CANCEL_MS.saturating_sub(elapsed).clamp(0, SETTLE_AFTER_CANCEL_MS);
        sleep(Duration::from_millis(wait.unsigned_abs())).await;
        elapsed < AT_RISK_AFTER_CANCEL_MS
    }
}
