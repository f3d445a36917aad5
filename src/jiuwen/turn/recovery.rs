//! What a turn remembers of its lost sockets, and of the polls since the last. Pure.

use std::time::Duration;

/// The end of a request may have fallen into a gap, so the gateway is asked this often.
pub const POLL_INTERVAL: Duration = Duration::from_millis(1500);
const MAX_RECONNECTIONS: u32 = 50;

#[derive(Default)]
pub struct Recovery {
    reconnections: u32,
    /// The last poll found the gateway idle with our request unfinished.
    looked_lost: bool,
    /// The polls since the last sign of life.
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

    pub fn note_sign_of_life(&mut self) {
        self.silent_polls = 0;
    }

    /// Returns how long the silence has lasted.
    pub fn note_silent_poll(&mut self) -> Duration {
        self.silent_polls += 1;
        POLL_INTERVAL * self.silent_polls
    }

    /// A request that is just starting looks lost too, so it takes two polls in a row. Returns
    /// whether to believe this one.
    pub fn trusts_poll(&mut self, looks_lost: bool) -> bool {
        let is_confirmed = std::mem::replace(&mut self.looked_lost, looks_lost);
        !looks_lost || is_confirmed
    }
}
