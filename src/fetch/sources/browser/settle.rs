//! Decides when a page is ready to read. Pure.

use std::time::Duration;

use tokio::time::Instant;

use super::{activity::Activity, read::Probe};

/// How long the network and the text must rest. An app made of script files works in more steps.
const REST: Duration = Duration::from_millis(120);
const APP_REST: Duration = Duration::from_millis(300);
/// A page that has content is not held up longer by an open request, or by text that keeps
/// changing.
const PATIENCE: Duration = Duration::from_secs(2);
/// How long an empty page may do nothing, in case a timer fills it.
const EMPTY_REST: Duration = Duration::from_secs(3);
const LONGEST: Duration = Duration::from_secs(8);
const LONGEST_IF_EMPTY: Duration = Duration::from_secs(15);
const LONGEST_FOR_SELECTOR: Duration = Duration::from_secs(20);

pub struct Settling {
    started: Instant,
    text_length: u64,
    changed: Instant,
    scrolled: Instant,
}

impl Settling {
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
        now - self.changed < REST
    }

    /// Whether the page has stopped loading and changing, or has had long enough.
    pub fn has_rested(&mut self, activity: &Activity, probe: &Probe, now: Instant) -> bool {
        if std::mem::replace(&mut self.text_length, probe.text_length) != probe.text_length {
            self.changed = now;
        }
        if probe.is_found != Some(true) || activity.is_navigating() {
            return now - self.started >= LONGEST_FOR_SELECTOR;
        }
        let quiet = activity.quiet_for(now, PATIENCE);
        let rest = if activity.has_script_files {
            APP_REST
        } else {
            REST
        };
        let is_still =
            (now - self.changed >= rest || quiet >= PATIENCE) && now - self.scrolled >= REST;
        activity.is_parsed()
            && quiet > Duration::ZERO
            && (!probe.is_scripted || quiet >= rest && is_still)
            || now - self.started >= LONGEST
    }

    /// Whether a page that has rested, but is a shell or a challenge or has a placeholder, may
    /// still become the real one.
    pub fn may_fill(&self, activity: &Activity, now: Instant) -> bool {
        let idle = activity
            .quiet_for(now, LONGEST_IF_EMPTY)
            .min(now - self.changed);
        idle < EMPTY_REST && now - self.started < LONGEST_IF_EMPTY
    }
}
