//! The session's entry in the session map, as one turn changes it.

use std::time::Duration;

use jiff::Timestamp;

use crate::{
    error::Result,
    jiuwen::{
        compose::conversation::Known,
        session::{Delivery, Mapping, Sessions},
    },
};

/// The gateway confirms a cancel before it has stopped, and silently kills a message that follows
/// too soon.
const SETTLE_AFTER_CANCEL_MS: i64 = 1000;
const AT_RISK_AFTER_CANCEL_MS: i64 = 15_000;

pub struct SessionState<'a> {
    pub mapping: Mapping,
    /// `None` for a turn that stands alone.
    store: Option<&'a Sessions>,
    /// The Jiuwen session has had no turn yet.
    is_new: bool,
    /// What the session will have once the agent starts on the last message.
    undelivered: Option<Delivery>,
}

impl<'a> SessionState<'a> {
    pub fn new(mapping: Mapping, store: Option<&'a Sessions>, is_new: bool) -> Self {
        Self {
            mapping,
            store,
            is_new,
            undelivered: None,
        }
    }

    /// That of the Jiuwen session.
    pub fn id(&self) -> &str {
        &self.mapping.jiuwen_session
    }

    pub fn is_new(&self) -> bool {
        self.is_new
    }

    pub fn known(&self) -> Known<'_> {
        if self.is_new {
            Known::Nothing
        } else {
            Known::Through(self.mapping.delivery.delivered.as_deref())
        }
    }

    /// After the gateway has copied the parent's session.
    pub fn inherit(&mut self, parent: Mapping) {
        self.mapping.delivery = parent.delivery;
        self.mapping.project = parent.project;
        self.is_new = false;
    }

    /// Goes on in a new Jiuwen session, which is sent the history.
    pub fn renew(&mut self, is_team: bool, folder: Option<&str>) {
        self.mapping = self.mapping.renewed(is_team);
        self.mapping.project = folder.map(str::to_owned);
        self.is_new = true;
    }

    pub fn expect_delivery(&mut self, delivery: Delivery) {
        self.undelivered = Some(delivery);
    }

    pub fn awaits_delivery(&self) -> bool {
        self.undelivered.is_some()
    }

    /// Returns whether one was awaited.
    pub fn confirm_delivery(&mut self) -> bool {
        let Some(delivery) = self.undelivered.take() else {
            return false;
        };
        self.mapping.delivery = delivery;
        self.mapping.cancelled_at = None;
        self.mapping.cut_short = false;
        self.is_new = false;
        true
    }

    pub fn note_cancel(&mut self) {
        self.mapping.cancelled_at = Some(Timestamp::now().as_millisecond());
    }

    /// How long a message must wait for a recent cancel to take hold.
    pub fn time_to_settle(&self) -> Duration {
        let left = self
            .ms_since_cancel()
            .map_or(0, |ms| SETTLE_AFTER_CANCEL_MS.saturating_sub(ms));
        Duration::from_millis(left.clamp(0, SETTLE_AFTER_CANCEL_MS).unsigned_abs())
    }

    /// Whether a message could be lost to a cancel even after that.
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
