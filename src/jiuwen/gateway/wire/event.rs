//! An event from the gateway, which either arrives live or is read from the history.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    payloads::{
        Compression, Files, Final, HistoryPart, ProcessingStatus, Prompt, SubagentActivity,
        Subtask, TeamEvent, TeamHolder, Todo, Todos, TokenCounts, ToolCall, ToolCallHolder,
        ToolResultPayload, UsageHolder, UsageMetadata,
    },
    refusal::GatewayRefusal,
};
use crate::jiuwen::tolerant::{decode, tolerant_structs};

pub(super) const ERROR_EVENT: &str = "chat.error";

#[derive(Debug, Clone, PartialEq)]
pub struct GatewayEvent {
    pub name: String,
    pub common: CommonFields,
    pub kind: EventKind,
    /// The payload as it was received, which is passed on to other plugins.
    pub payload: Value,
}

tolerant_structs! {
    /// The fields that any event may have. An absent string is empty.
    pub struct CommonFields {
        pub session_id: String,
        pub request_id: String,
        /// In a history record, this is the request's id, a colon and the role.
        pub id: String,
        pub role: Option<EventRole>,
        pub member_name: String,
        pub member_count: u64,
        pub content: String,
        /// Whether the output answers a message that a steering message has replaced.
        pub output_suppressed: bool,
        /// This is set on the output of a cron job.
        pub cron: Option<Value>,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EventRole {
    User,
    Assistant,
    Teammate,
    #[serde(untagged)]
    Other(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum EventKind {
    Greeting,
    /// A steering message waits for the running request.
    InputHeld,
    InputTaken,
    /// A model call begins that has taken in the messages so far.
    OutputPhase,
    Status(ProcessingStatus),
    StatusDeferred,
    Reasoning,
    Delta,
    /// A team's model call failed and is being retried. The gateway sends this as an ordinary
    /// delta.
    Retry,
    /// The complete text of an answer. If `is_segment` is true, it holds only the text since the
    /// last tool call.
    Final {
        is_segment: bool,
    },
    ToolCall(ToolCall),
    ToolResult(ToolResultPayload),
    Prompt(Prompt),
    Failure(GatewayRefusal),
    AgentUsage(TokenCounts),
    TeamUsage(TokenCounts),
    UsageSummary,
    Files(Files),
    Compression {
        is_complete: bool,
    },
    Todos(Option<Vec<Todo>>),
    Subtask(Subtask),
    SubagentActivity(SubagentActivity),
    PlanModeExited,
    Team(TeamEvent),
    InterruptResult,
    History(HistoryPart),
    Unknown,
}

impl EventKind {
    fn decode(name: &str, payload: &Value) -> Self {
        match name {
            "connection.ack" => Self::Greeting,
            "runtime.accepted" => Self::InputHeld,
            "chat.input_received" => Self::InputTaken,
            "chat.output_phase" => Self::OutputPhase,
            "chat.processing_status" => Self::Status(decode(payload)),
            "chat.processing_status_deferred" => Self::StatusDeferred,
            "chat.reasoning" => Self::Reasoning,
            "chat.delta" if is_retry_notice(payload) => Self::Retry,
            "chat.delta" => Self::Delta,
            "chat.final" => Self::Final {
                is_segment: decode::<Final>(payload).final_mode.is_some(),
            },
            "chat.tool_call" => Self::ToolCall(decode::<ToolCallHolder>(payload).tool_call),
            "chat.tool_result" => Self::ToolResult(decode(payload)),
            "chat.ask_user_question" => Self::Prompt(decode(payload)),
            ERROR_EVENT => Self::Failure(GatewayRefusal::read(payload)),
            "chat.usage_metadata" => {
                Self::AgentUsage(decode::<UsageMetadata>(payload).metadata.usage_metadata)
            }
            "chat.llm_usage" => Self::TeamUsage(decode::<UsageHolder>(payload).usage_metadata),
            "chat.usage_summary" => Self::UsageSummary,
            "chat.file" => Self::Files(decode(payload)),
            "context.compression_state" => Self::Compression {
                is_complete: decode::<Compression>(payload).status == "completed",
            },
            "todo.updated" => Self::Todos(decode::<Todos>(payload).todos),
            "chat.subtask_update" => Self::Subtask(decode(payload)),
            "chat.subagent_activity" => Self::SubagentActivity(decode(payload)),
            "plan.mode_exited" => Self::PlanModeExited,
            "team.member" | "team.message" | "team.task" => {
                Self::Team(decode::<TeamHolder>(payload).event)
            }
            "chat.interrupt_result" => Self::InterruptResult,
            "history.message" => Self::History(decode(payload)),
            _ => Self::Unknown,
        }
    }
}

/// Checks whether the whole delta has the form `[Retry 1/10] reason`, between blank lines.
fn is_retry_notice(payload: &Value) -> bool {
    let attempts = || {
        let notice = payload["content"].as_str()?.strip_suffix("\n\n")?;
        let (attempts, _why) = notice.strip_prefix("\n\n[Retry ")?.split_once("] ")?;
        attempts.split_once('/')
    };
    attempts().is_some_and(|(made, most)| made.parse::<u8>().and(most.parse::<u8>()).is_ok())
}

impl GatewayEvent {
    pub fn decode(name: String, payload: Value) -> Self {
        Self {
            common: decode(&payload),
            kind: EventKind::decode(&name, &payload),
            name,
            payload,
        }
    }

    pub fn is_from(&self, role: &EventRole) -> bool {
        self.common.role.as_ref() == Some(role)
    }

    pub fn is_teammate(&self) -> bool {
        self.is_from(&EventRole::Teammate)
    }

    /// Checks whether the event shows that the agent is working. A todo list does not, because
    /// reading the history also makes the gateway send one.
    pub fn shows_progress(&self) -> bool {
        !matches!(self.kind, EventKind::Todos(_))
    }

    /// Checks the event's name, so that this also works for events that we do not know.
    /// [`Self::is_about_chat`] does the same.
    pub fn is_about_team(&self) -> bool {
        self.name.starts_with("team.")
    }

    pub fn is_about_chat(&self) -> bool {
        self.name.starts_with("chat.")
    }

    pub fn is_record_of(&self, request: &str) -> bool {
        let rest = self.common.id.strip_prefix(request);
        rest.is_some_and(|role| role.starts_with(':'))
    }

    pub fn tool_call_id(&self) -> Option<&str> {
        match &self.kind {
            EventKind::ToolCall(call) => call.tool_call_id.as_deref(),
            _ => None,
        }
    }

    pub fn prompt(&self) -> Option<&Prompt> {
        match &self.kind {
            EventKind::Prompt(prompt) => Some(prompt),
            _ => None,
        }
    }
}
