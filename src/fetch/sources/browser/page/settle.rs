//! Decides when a page is ready to read. It does no I/O.

use std::time::Duration;

use tokio::time::Instant;

use super::{activity::Activity, world::Probe};

/// How long the network must be quiet and the text unchanged.
const QUIET_PERIOD: Duration = Duration::from_millis(120);
/// A page with script files gets a longer period, since it builds itself in more steps.
const APP_QUIET_PERIOD: Duration = Duration::from_millis(300);
/// The longest that an open request, or text that keeps changing, delays a page that has content.
const MAX_BUSY_WAIT: Duration = Duration::from_secs(2);
/// How long to wait on an empty page that does nothing, in case a timer fills it.
const EMPTY_PAGE_QUIET_PERIOD: Duration = Duration::from_secs(3);
const MAX_WAIT: Duration = Duration::from_secs(8);
const MAX_WAIT_IF_EMPTY: Duration = Duration::from_secs(15);
const MAX_WAIT_FOR_SELECTOR: Duration = Duration::from_secs(20);

pub struct SettleDetector {
    started: Instant,
    text_length: u64,
    changed: Instant,
    scrolled: Instant,
}

impl SettleDetector {
    pub fn new(now: Instant) -> Self {
        Self {
            started: now,
            text_length: 0,
            changed: now,
            scrolled: now,
        }
    }

    pub fn on_scroll(&mut self, now: Instant) {
        self.scrolled = now;
    }

    pub fn is_changing(&self, now: Instant) -> bool {
        now - self.changed < QUIET_PERIOD
    }

    /// Whether the page has stopped loading and changing, or the longest wait is over.
    pub fn has_settled(&mut self, activity: &Activity, probe: &Probe, now: Instant) -> bool {
        if std::mem::replace(&mut self.text_length, probe.text_length) != probe.text_length {
            self.changed = now;
        }
        if probe.is_found != Some(true) || activity.is_navigating() {
            return now - self.started >= MAX_WAIT_FOR_SELECTOR;
        }
        let quiet = activity.quiet_for(now, MAX_BUSY_WAIT);
        let quiet_period = if activity.has_script_files {
            APP_QUIET_PERIOD
        } else {
            QUIET_PERIOD
        };
        let is_still = (now - self.changed >= quiet_period || quiet >= MAX_BUSY_WAIT)
            && now - self.scrolled >= QUIET_PERIOD;
        activity.is_parsed()
            && quiet > Duration::ZERO
            && (!probe.is_scripted || quiet >= quiet_period && is_still)
            || now - self.started >= MAX_WAIT
    }

    /// Whether a page that has settled as an empty shell, a challenge or a placeholder may still
    /// get its real content.
    pub fn may_fill(&self, activity: &Activity, now: Instant) -> bool {
        let idle = activity
            .quiet_for(now, MAX_WAIT_IF_EMPTY)
            .min(now - self.changed);
        idle < EMPTY_PAGE_QUIET_PERIOD && now - self.started < MAX_WAIT_IF_EMPTY
    }
}
