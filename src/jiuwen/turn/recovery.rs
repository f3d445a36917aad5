//! Counts a turn's reconnections, and the polls since the last one. This module does no I/O.

use std::time::Duration;

/// How often the gateway is polled after a reconnection, because the end of the request may have
/// been missed.
pub const POLL_INTERVAL: Duration = Duration::from_millis(1500);
const MAX_RECONNECTIONS: u32 = 50;

#[derive(Default)]
pub struct Recovery {
    reconnections: u32,
    /// Whether the last poll found the gateway idle with our request unfinished.
    looked_lost: bool,
    /// The number of polls since the agent last showed progress.
    silent_polls: u32,
}

impl Recovery {
    pub fn has_reconnected(&self) -> bool {
        self.reconnections > 0
    }

    pub fn may_reconnect(&self) -> bool {
        self.reconnections < MAX_RECONNECTIONS
    }

    pub fn note_reconnection(&mut self) {
        *self = Self {
            reconnections: self.reconnections + 1,
            ..Self::default()
        };
    }

    pub fn note_progress(&mut self) {
        self.silent_polls = 0;
    }

    /// Counts a poll that showed no progress, and returns how long the silence has lasted.
    pub fn note_silent_poll(&mut self) -> Duration {
        self.silent_polls += 1;
        POLL_INTERVAL * self.silent_polls
    }

    /// Returns whether to believe this poll. A request that is just starting also looks lost, so it
    /// takes two such polls in a row.
    pub fn trusts_poll(&mut self, looks_lost: bool) -> bool {
        let is_confirmed = std::mem::replace(&mut self.looked_lost, looks_lost);
        !looks_lost || is_confirmed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_counts_as_lost_after_two_polls_in_a_row_on_one_socket() {
        let mut recovery = Recovery::default();
        let trusted = [true, false, true, true].map(|looks_lost| recovery.trusts_poll(looks_lost));
        assert_eq!(trusted, [false, true, false, true]);
        recovery.note_reconnection();
        assert!(!recovery.trusts_poll(true));
    }

    #[test]
    fn silence_adds_up_until_there_is_progress() {
        let mut recovery = Recovery::default();
        recovery.note_silent_poll();
        assert_eq!(recovery.note_silent_poll(), 2 * POLL_INTERVAL);
        recovery.note_progress();
        assert_eq!(recovery.note_silent_poll(), POLL_INTERVAL);
    }

    #[test]
    fn reconnecting_has_an_end() {
        let mut recovery = Recovery::default();
        assert!(!recovery.has_reconnected());
        for _ in 0..MAX_RECONNECTIONS {
            assert!(recovery.may_reconnect());
            recovery.note_reconnection();
        }
        assert!(recovery.has_reconnected());
        assert!(!recovery.may_reconnect());
    }
}
