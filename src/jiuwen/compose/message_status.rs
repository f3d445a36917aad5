//! Decides which of the unanswered messages Jiuwen should still answer.

use std::collections::HashMap;

use crate::jiuwen::dsh::{ChatRequest, Message, NoticeKind, SessionFacts};

/// The reason why a message got no complete answer.
#[derive(Clone, Copy, PartialEq)]
pub enum StopReason {
    Stopped,
    Failed,
    /// A new message cut the reply off.
    Interrupted,
    /// DSH's log does not say how the message's turn ended.
    Unknown,
}

impl StopReason {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Stopped => "was stopped by the user",
            Self::Failed => "failed",
            Self::Interrupted => "was interrupted by the user",
            Self::Unknown => "was stopped or failed",
        }
    }
}

/// Looks up the status of a message in what DSH has reported about the session's turns.
pub struct MessageStatuses<'a> {
    /// This is `None` outside DSH's own turns, where every unanswered message is to be answered.
    facts: Option<&'a SessionFacts>,
    /// The ids of the messages that form one request because they arrived before delivery.
    joined: &'a [String],
    /// By id, the requests that got no complete answer, and the replies that were cut off.
    stop_reasons: HashMap<&'a str, StopReason>,
}

impl<'a> MessageStatuses<'a> {
    pub fn new(request: &'a ChatRequest, joined: &'a [String]) -> Self {
        Self {
            facts: request.host.as_ref().filter(|_| !request.is_side_call),
            joined,
            stop_reasons: stop_reasons(request),
        }
    }

    /// Checks whether `message` is to be answered now. `newest`, the last request, always is.
    pub fn is_asked(&self, message: &Message, newest: &Message) -> bool {
        let Some(facts) = self.facts else {
            return true;
        };
        std::ptr::eq(message, newest)
            || message.is_among(&facts.turn_messages)
            || self.is_joined(message, newest)
    }

    pub fn is_joined(&self, message: &Message, newest: &Message) -> bool {
        message.is_among(self.joined)
            && self.stop_reason(message).is_none()
            && (newest.is_among(self.joined) || self.has_joined_turn())
    }

    /// Returns why a request got no complete answer, or why a reply was cut off.
    pub fn stop_reason(&self, message: &Message) -> Option<StopReason> {
        self.stop_reason_by_id(message.id.as_deref()?)
    }

    /// Also answers for a message that compaction has removed from the request.
    pub fn stop_reason_by_id(&self, id: &str) -> Option<StopReason> {
        self.stop_reasons.get(id).copied()
    }

    fn has_joined_turn(&self) -> bool {
        let mut ids = self.facts.iter().flat_map(|facts| &facts.turn_messages);
        ids.any(|id| self.joined.contains(id))
    }
}

/// Reads the marks from what DSH stores. Its log has the turns that were stopped or failed. A turn
/// that was cut off after it had text ended normally for DSH, and has our notice in its reply.
fn stop_reasons(request: &ChatRequest) -> HashMap<&str, StopReason> {
    let mut reasons = HashMap::new();
    let mut last_request = None;
    for message in &request.messages {
        let Some(id) = message.id.as_deref() else {
            continue;
        };
        match message.cut() {
            Some(NoticeKind::Failure) => reasons.extend(
                last_request
                    .into_iter()
                    .chain([id])
                    .map(|id| (id, StopReason::Failed)),
            ),
            Some(_) => reasons.extend([(id, StopReason::Interrupted)]),
            None if message.asks_for_work() => last_request = Some(id),
            None => {}
        }
    }
    if let Some(facts) = &request.host {
        reasons.extend(
            facts
                .failed_messages
                .iter()
                .map(|id| (id.as_str(), StopReason::Failed)),
        );
        reasons.extend(
            facts
                .stopped_messages
                .iter()
                .map(|id| (id.as_str(), StopReason::Stopped)),
        );
    }
    reasons
}
