//! The session's entry in the session map, as one turn changes it.

use std::time::Duration;

use jiff::Timestamp;

use crate::{
    config::is_code_mode,
    error::Result,
    jiuwen::{
        compose::missing::DeliveryCursor,
        session::{Delivery, Mapping, SavedContext, SessionStore, Snapshot},
    },
};

/// How long a message waits after a cancel. The gateway confirms a cancel before it has stopped,
/// and silently kills a message that follows too soon.
const DELAY_AFTER_CANCEL_MS: i64 = 1000;
const AT_RISK_AFTER_CANCEL_MS: i64 = 15_000;

pub struct SessionState<'a> {
    pub mapping: Mapping,
    /// The store for the entry, or `None` for a turn that has no session.
    store: Option<&'a SessionStore>,
    /// Whether the Jiuwen session has had no turn yet.
    is_new: bool,
    /// What the session will have once the agent starts on the last message.
    pending_delivery: Option<PendingDelivery>,
    /// The id of the gateway's restart marker, or `None` if the gateway does not support markers.
    pub gateway_run: Option<String>,
    /// Whether the gateway has saved no context for the session yet, and will not save one when
    /// this turn starts.
    pub is_unsaved: bool,
    /// What the gateway's disk will hold if this turn ends normally.
    on_disk: SavedContext,
}

pub struct PendingDelivery {
    pub delivery: Delivery,
    /// The ids of the DSH messages that Jiuwen is to answer.
    pub asked_ids: Vec<String>,
    /// Whether the message repeats those that the gateway deleted as part of a loop.
    pub has_deleted_messages: bool,
}

impl<'a> SessionState<'a> {
    pub fn new(mapping: Mapping, store: Option<&'a SessionStore>, is_new: bool) -> Self {
        Self {
            mapping,
            store,
            is_new,
            pending_delivery: None,
            gateway_run: None,
            is_unsaved: false,
            on_disk: SavedContext::Unknown,
        }
    }

    /// Returns the id of the Jiuwen session.
    pub fn id(&self) -> &str {
        &self.mapping.jiuwen_session
    }

    pub fn is_new(&self) -> bool {
        self.is_new
    }

    pub fn cursor(&self) -> DeliveryCursor<'_> {
        if self.is_new {
            DeliveryCursor::Start
        } else {
            DeliveryCursor::of(&self.mapping.delivery)
        }
    }

    /// Takes over the parent's delivery and directory, after the gateway has forked the parent's
    /// session.
    pub fn inherit(&mut self, parent: Mapping) {
        self.mapping.delivery = parent.delivery;
        self.mapping.code = parent.code;
        self.mapping.tool_rounds = parent.tool_rounds;
        self.mapping.project = parent.project;
        self.is_new = false;
        self.is_unsaved = true;
    }

    /// Switches to a new Jiuwen session, which will be sent the history.
    pub fn renew(&mut self, is_team: bool, folder: Option<&str>) {
        self.mapping = self.mapping.renewed(is_team);
        self.mapping.project = folder.map(str::to_owned);
        self.is_new = true;
    }

    pub fn expect_delivery(&mut self, pending_delivery: PendingDelivery) {
        self.pending_delivery = Some(pending_delivery);
    }

    /// Records the start of a new request. The entry must be saved before the request is sent,
    /// because DSH may die at any moment after that.
    pub fn note_start(&mut self, mode: &str) {
        self.mapping.code = Some(is_code_mode(mode));
        self.on_disk = if self.is_new || std::mem::take(&mut self.is_unsaved) {
            SavedContext::Everything
        } else if self.mapping.tool_rounds.deleted.is_some() {
            SavedContext::Unknown
        } else {
            SavedContext::Only(self.mapping.delivery.clone())
        };
        let delivered = self.mapping.delivery.delivered.clone();
        self.mapping.tool_rounds.note_request(delivered);
        self.mapping.unfinished = true;
        self.note_snapshot(SavedContext::Unknown);
        self.note_sending();
    }

    pub fn note_sending(&mut self) {
        let asked = self
            .pending_delivery
            .iter()
            .flat_map(|sent| &sent.asked_ids);
        self.mapping.in_doubt.extend(asked.cloned());
    }

    /// Records that the gateway refused the message.
    pub fn note_refusal(&mut self) {
        if let Some(refused) = &self.pending_delivery {
            let in_doubt = &mut self.mapping.in_doubt;
            in_doubt.retain(|id| !refused.asked_ids.contains(id));
        }
    }

    /// Joins the new messages with any that are still to be delivered, so that they form one
    /// request.
    pub fn join(&mut self, new_messages: Vec<String>) {
        let waiting = self
            .pending_delivery
            .iter()
            .flat_map(|sent| &sent.asked_ids);
        self.mapping.joined = waiting.cloned().chain(new_messages).collect();
    }

    pub fn note_reply_kept(&mut self, visible_chars: usize) {
        if !self.awaits_delivery()
            && let Some(kept) = &mut self.mapping.delivery.reply_kept
        {
            *kept = visible_chars.max(*kept);
        }
    }

    /// Records that Jiuwen has the results of DSH's tools, and begins another reply.
    pub fn note_results(&mut self, last_id: &str) {
        // A tool's call can overtake the frames that confirm the message before it.
        let pending = self
            .pending_delivery
            .as_mut()
            .map(|sent| &mut sent.delivery);
        for delivery in pending.into_iter().chain([&mut self.mapping.delivery]) {
            delivery.delivered = Some(last_id.into());
            delivery.reply_kept = Some(0);
        }
    }

    /// Records that the model had finished its reply when the turn was cancelled.
    pub fn note_whole_reply(&mut self) {
        self.mapping.delivery.reply_kept = None;
    }

    pub fn note_finish(&mut self, was_prompted: bool) {
        self.mapping.unfinished = false;
        self.mapping.delivery.reply_kept = None;
        if was_prompted || self.mapping.team {
            self.on_disk = SavedContext::Unknown;
        }
        self.note_snapshot(self.on_disk.clone());
    }

    fn note_snapshot(&mut self, holds: SavedContext) {
        self.mapping.snapshot = self.gateway_run.clone().map(|gateway_run| Snapshot {
            gateway_run,
            used_at: Timestamp::now().as_millisecond(),
            holds,
        });
    }

    pub fn awaits_delivery(&self) -> bool {
        self.pending_delivery.is_some()
    }

    /// Records the pending delivery as complete. Returns whether there was one.
    pub fn confirm_delivery(&mut self) -> bool {
        let Some(pending) = self.pending_delivery.take() else {
            return false;
        };
        if pending.has_deleted_messages {
            self.mapping.tool_rounds.deleted = None;
        }
        self.mapping.delivery = pending.delivery;
        self.mapping.cancelled_at = None;
        self.mapping.cut_short = false;
        self.mapping.has_queued_input = false;
        self.mapping.in_doubt.clear();
        self.mapping.joined.clear();
        self.is_new = false;
        true
    }

    pub fn note_cancel(&mut self) {
        self.mapping.cancelled_at = Some(Timestamp::now().as_millisecond());
    }

    /// Returns how long a message must still wait for a recent cancel to take effect.
    pub fn cancel_delay_left(&self) -> Duration {
        let left = self
            .ms_since_cancel()
            .map_or(0, |ms| DELAY_AFTER_CANCEL_MS.saturating_sub(ms));
        Duration::from_millis(left.clamp(0, DELAY_AFTER_CANCEL_MS).unsigned_abs())
    }

    /// Checks whether a cancel was so recent that it could kill a message even after that wait.
    pub fn was_just_cancelled(&self) -> bool {
        self.ms_since_cancel()
            .is_some_and(|ms| ms < AT_RISK_AFTER_CANCEL_MS)
    }

    pub async fn save(&self) -> Result<()> {
        match self.store {
            Some(store) => store.save(&self.mapping).await,
            None => Ok(()),
        }
    }

    fn ms_since_cancel(&self) -> Option<i64> {
        Some(
            Timestamp::now()
                .as_millisecond()
                .saturating_sub(self.mapping.cancelled_at?),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_confirmation_does_not_take_back_the_results_of_tools() {
        let mut session = SessionState::new(Mapping::new("session"), None, true);
        session.expect_delivery(PendingDelivery {
            delivery: Delivery {
                delivered: Some("question".into()),
                ..Delivery::default()
            },
            asked_ids: vec!["question".into()],
            has_deleted_messages: false,
        });
        session.note_results("result");
        assert!(session.confirm_delivery());
        assert_eq!(
            session.mapping.delivery.delivered.as_deref(),
            Some("result")
        );
    }
}
