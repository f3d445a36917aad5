//! What the gateway's history holds of the request that we follow.

use crate::jiuwen::gateway::{
    History,
    wire::{EventKind, EventRole, GatewayEvent, payloads::Prompt},
};

/// What the history shows of a team's leader.
#[derive(Debug, PartialEq)]
pub enum LeaderState {
    Done,
    RunningTool,
    /// It thinks, or has ended without a word.
    Silent,
}

pub struct RequestRecords<'h> {
    /// In a team, the leader's.
    pub own: Vec<&'h GatewayEvent>,
    /// The request answers a single agent's prompt, so its last final is not marked as a segment.
    ends_unmarked: bool,
}

impl<'h> RequestRecords<'h> {
    pub fn of_agent(history: &'h History, request: &str, is_answer: bool) -> Self {
        Self {
            own: history.of(request).collect(),
            ends_unmarked: is_answer,
        }
    }

    /// A team files all its work under its first request, so ours is what follows the record
    /// `start`.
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

    /// Drops what follows a tool call. False if the history does not have that call yet.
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

    /// A cancelled or failed request leaves a final too, but one that is not marked as a segment.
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

/// The text before a tool call is filed without its speaker, just before that call.
fn is_preface(text: &GatewayEvent, next: &GatewayEvent) -> bool {
    matches!(text.kind, EventKind::Final { .. })
        && text.is_from(&EventRole::Assistant)
        && matches!(next.kind, EventKind::ToolCall(_))
}
