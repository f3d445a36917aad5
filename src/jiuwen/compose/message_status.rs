//! Which of the messages that ask for work still do. Pure.

use crate::jiuwen::dsh::{ChatRequest, Message, SessionFacts};

/// Why a message got no whole answer.
#[derive(Clone, Copy, PartialEq)]
pub enum StopReason {
    Stopped,
    Failed,
    /// Its turn was before DSH last started.
    Unknown,
}

impl StopReason {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Stopped => "was stopped by the user",
            Self::Failed => "failed",
            Self::Unknown => "was stopped or failed",
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct MessageStatuses<'a> {
    /// `None` if there are no turns of DSH's, and so all that is unanswered is asked.
    facts: Option<&'a SessionFacts>,
    joined: &'a [String],
}

impl<'a> MessageStatuses<'a> {
    pub fn new(request: &'a ChatRequest, joined: &'a [String]) -> Self {
        Self {
            facts: request.host.as_ref().filter(|_| !request.is_side_call),
            joined,
        }
    }

    /// Whether this is asked now. `newest` is the last message that asks, which always is.
    pub fn is_asked(self, message: &Message, newest: &Message) -> bool {
        let Some(facts) = self.facts else {
            return true;
        };
        std::ptr::eq(message, newest)
            || message.is_among(&facts.turn_messages)
            || self.is_joined(message, newest)
    }

    pub fn is_joined(self, message: &Message, newest: &Message) -> bool {
        message.is_among(self.joined)
            && self.stop_reason(message).is_none()
            && (newest.is_among(self.joined) || self.has_joined_turn())
    }

    /// `None` if its turn ended well, or we did not see it end.
    pub fn stop_reason(self, message: &Message) -> Option<StopReason> {
        let facts = self.facts?;
        if message.is_among(&facts.stopped_messages) {
            return Some(StopReason::Stopped);
        }
        message
            .is_among(&facts.failed_messages)
            .then_some(StopReason::Failed)
    }

    fn has_joined_turn(self) -> bool {
        let mut ids = self.facts.iter().flat_map(|facts| &facts.turn_messages);
        ids.any(|id| self.joined.contains(id))
    }
}
