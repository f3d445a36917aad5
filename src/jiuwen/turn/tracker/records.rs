//! Selects the history's records of the request that the tracker follows.

use crate::jiuwen::gateway::{
    History,
    wire::{EventKind, EventRole, GatewayEvent, payloads::Prompt},
};

/// The state of a team's leader, as the history shows it.
#[derive(Debug, PartialEq)]
pub enum LeaderState {
    Done,
    RunningTool,
    /// The leader is thinking, or has ended without any text.
    Silent,
}

pub struct RequestRecords<'h> {
    /// The records of the request. In a team, these are only the leader's records.
    pub own: Vec<&'h GatewayEvent>,
    /// Whether the request answers a single agent's prompt, in which case its last `chat.final` is
    /// not marked as a segment.
    ends_unmarked: bool,
}

impl<'h> RequestRecords<'h> {
    pub fn of_agent(history: &'h History, request: &str, is_answer: bool) -> Self {
        Self {
            own: history.of(request).collect(),
            ends_unmarked: is_answer,
        }
    }

    /// Selects the leader's records from the record `start` on. A team files all its work under its
    /// first request, so the request's id cannot be used.
    pub fn of_team(history: &'h History, start: &str) -> Self {
        let all: Vec<_> = history
            .since(start)
            .filter(|record| !record.is_about_team())
            .collect();
        let steps = all.chunk_by(|text, next| is_preface(text, next));
        let leaders = steps.filter(|step| !step.iter().any(|record| record.is_teammate()));
        Self {
            own: leaders.flatten().copied().collect(),
            ends_unmarked: false,
        }
    }

    /// Drops the records after a tool call. Returns false if the history does not have that call
    /// yet.
    pub fn end_at(&mut self, tool_call_id: &str) -> bool {
        let place = self
            .own
            .iter()
            .position(|record| record.tool_call_id() == Some(tool_call_id));
        if let Some(last) = place {
            self.own.truncate(last + 1);
        }
        place.is_some()
    }

    pub fn prompts(&self) -> Vec<Prompt> {
        self.own
            .iter()
            .filter_map(|record| record.prompt().cloned())
            .collect()
    }

    /// Checks whether the request ended normally. A cancelled or failed request also leaves a
    /// `chat.final`, but that one is not marked as a segment.
    pub fn show_proper_end(&self) -> bool {
        match self.last_work() {
            Some(EventKind::Final { is_segment }) => *is_segment || self.ends_unmarked,
            Some(EventKind::UsageSummary) => true,
            _ => false,
        }
    }

    pub fn leader(&self) -> LeaderState {
        match self.last_work() {
            Some(EventKind::ToolCall(_)) => LeaderState::RunningTool,
            Some(EventKind::Prompt(_)) => LeaderState::Done,
            _ if self.show_proper_end() => LeaderState::Done,
            _ => LeaderState::Silent,
        }
    }

    fn last_work(&self) -> Option<&EventKind> {
        self.own
            .iter()
            .rfind(|record| record.is_about_chat())
            .map(|record| &record.kind)
    }
}

/// Checks whether `text` introduces the tool call `next`. Such text is recorded without its
/// speaker, just before the call.
fn is_preface(text: &GatewayEvent, next: &GatewayEvent) -> bool {
    matches!(text.kind, EventKind::Final { .. })
        && text.is_from(&EventRole::Assistant)
        && matches!(next.kind, EventKind::ToolCall(_))
}
