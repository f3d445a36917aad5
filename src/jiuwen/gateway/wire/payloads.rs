//! The payload of each kind of event, with the gateway's own field names.

use serde::Deserialize;
use serde_json::Value;

use crate::jiuwen::tolerant::tolerant_structs;

tolerant_structs! {
    pub struct ProcessingStatus {
        pub is_processing: Option<bool>,
        pub is_complete: bool,
    }

    pub struct Final {
        pub final_mode: Option<String>,
    }

    pub struct ToolCallHolder {
        pub tool_call: ToolCall,
    }

    pub struct ToolCall {
        pub tool_call_id: Option<String>,
        pub name: Option<String>,
        /// The arguments, as an object or as JSON text.
        pub arguments: Value,
    }

    pub struct ToolResultPayload {
        pub tool_call_id: Option<String>,
        pub tool_name: String,
        pub success: Option<bool>,
        pub is_error: bool,
        pub rendered_result: String,
    }

    /// Questions for the person, a request for a permission, or a plan to review.
    pub struct Prompt {
        /// The id of the tool call that asks.
        pub request_id: String,
        pub source: String,
        pub plan_content: Option<String>,
        pub questions: Vec<Question>,
    }

    pub struct Question {
        pub question: String,
        pub header: Option<String>,
        pub options: Vec<QuestionOption>,
        pub multi_select: bool,
        /// The arguments of the tool that wants a permission.
        pub tool_payload: Value,
        pub card_id: Option<Value>,
    }

    pub struct QuestionOption {
        pub label: String,
        pub description: String,
        pub value: String,
    }

    pub struct UsageMetadata {
        pub metadata: UsageHolder,
    }

    pub struct UsageHolder {
        pub usage_metadata: TokenCounts,
    }

    pub struct TokenCounts {
        /// The number of input tokens, including the cached ones.
        pub input_tokens: Option<u64>,
        pub output_tokens: u64,
        pub cache_read_tokens: Option<u64>,
        pub cache_tokens: Option<u64>,
        pub reasoning_tokens: Option<u64>,
    }

    pub struct Files {
        pub files: Vec<SentFile>,
    }

    pub struct SentFile {
        pub name: Option<String>,
        pub path: String,
    }

    pub struct Compression {
        pub status: String,
    }

    pub struct Todos {
        pub todos: Option<Vec<Todo>>,
    }

    pub struct Todo {
        pub content: String,
        pub status: TodoStatus,
    }

    pub struct Subtask {
        pub subagent_id: String,
        pub parent_session_id: String,
        pub display_name: String,
        pub task_description: String,
        pub status: String,
        pub turn_outcome: Option<String>,
    }

    pub struct SubagentActivity {
        pub summary: String,
    }

    pub struct TeamHolder {
        pub event: TeamEvent,
    }

    pub struct TeamEvent {
        #[serde(rename = "type")]
        pub kind: String,
        pub member_id: String,
        pub new_status: MemberStatus,
        pub from_member: String,
        pub to_member: Option<String>,
        pub content: Option<String>,
        pub task_id: String,
    }

    /// One record of the history, or the end of a page of them.
    pub struct HistoryPart {
        pub message: Option<serde_json::Map<String, Value>>,
        pub status: String,
        pub next_cursor: Option<Value>,
    }

    /// The fields that a history record has in addition to those of its event.
    pub struct RecordHead {
        pub event_type: String,
        #[serde(rename = "_part")]
        pub part: Option<RecordPart>,
    }

    /// The position of one part of a long record, which the gateway splits.
    pub struct RecordPart {
        pub record_id: Value,
        pub part_idx: Option<u64>,
    }
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TodoStatus {
    InProgress,
    Completed,
    #[default]
    Pending,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MemberStatus {
    Busy,
    #[default]
    Idle,
}

#[derive(Debug, PartialEq)]
pub enum PromptKind {
    Permission,
    Plan,
    Questions,
}

#[derive(PartialEq)]
pub enum TeamChange<'a> {
    MemberSpawned,
    MemberStatusChanged,
    MemberShutDown,
    DirectMessage,
    Broadcast,
    /// A task has changed to this state.
    Task(&'a str),
    Unknown,
}

impl ProcessingStatus {
    pub fn is_start(&self) -> bool {
        self.is_processing == Some(true)
    }

    pub fn is_end(&self) -> bool {
        self.is_processing == Some(false)
    }
}

impl ToolResultPayload {
    pub fn has_failed(&self) -> bool {
        self.success == Some(false) || self.is_error
    }
}

impl Prompt {
    pub fn kind(&self) -> PromptKind {
        match self.source.as_str() {
            "ask_user_interrupt" => PromptKind::Questions,
            "confirm_interrupt" if self.plan_content.is_some() => PromptKind::Plan,
            _ => PromptKind::Permission,
        }
    }

    /// Returns the value of the option that approves the prompt once.
    pub fn consent(&self) -> &'static str {
        let mut options = self
            .questions
            .iter()
            .take(1)
            .flat_map(|first| &first.options);
        if self.source == "permission_interrupt"
            || options.any(|option| option.value == "allow_once")
        {
            "allow_once"
        } else {
            "approve"
        }
    }
}

impl TeamEvent {
    pub fn change(&self) -> TeamChange<'_> {
        match self.kind.as_str() {
            "team.member.spawned" => TeamChange::MemberSpawned,
            "team.member.status_changed" => TeamChange::MemberStatusChanged,
            "team.member.shutdown" => TeamChange::MemberShutDown,
            "team.message.p2p" => TeamChange::DirectMessage,
            "team.message.broadcast" => TeamChange::Broadcast,
            other => other
                .strip_prefix("team.task.")
                .map_or(TeamChange::Unknown, TeamChange::Task),
        }
    }

    pub fn is_about_member(&self) -> bool {
        self.kind.starts_with("team.member.")
    }
}

impl HistoryPart {
    pub fn is_end_of_page(&self) -> bool {
        self.status == "done"
    }
}
