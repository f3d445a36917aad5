//! Decides which of the unanswered messages Jiuwen should still answer.

use crate::jiuwen::dsh::{ChatRequest, Message, SessionFacts};

/// The reason why a message got no complete answer.
#[derive(Clone, Copy, PartialEq)]
pub enum StopReason {
    Stopped,
    Failed,
    /// The message's turn ended before DSH last started, so the reason is not known.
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

/// Looks up the status of a message in what DSH has reported about the session's turns.
#[derive(Clone, Copy, Default)]
pub struct MessageStatuses<'a> {
    /// This is `None` outside DSH's own turns, where every unanswered message is to be answered.
    facts: Option<&'a SessionFacts>,
    /// The ids of the messages that form one request because they arrived before delivery.
    joined: &'a [String],
}

impl<'a> MessageStatuses<'a> {
    pub fn new(request: &'a ChatRequest, joined: &'a [String]) -> Self {
        Self {
            facts: request.host.as_ref().filter(|_| !request.is_side_call),
            joined,
        }
    }

    /// Checks whether `message` is to be answered now. `newest`, the last request, always is.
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

    /// Returns why the message's turn stopped, or `None` if the turn ended well or we did not see
    /// it end.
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
