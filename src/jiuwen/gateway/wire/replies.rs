//! The gateway's replies to our requests, with its own field names.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::{payloads::MemberStatus, refusal::GatewayRefusal};
use crate::{
    error::{GatewayProblem, Result},
    jiuwen::tolerant::{decode, tolerant_structs},
    locale::{Phrase, phrase},
    text,
};

tolerant_structs! {
    pub struct SessionMetadata {
        pub is_processing: bool,
        pub mode: Option<String>,
        pub message_count: Option<u64>,
        pub project_dir: String,
        pub session_equipment: SessionEquipment,
    }

    pub struct CreatedSession {
        pub session_id: Option<String>,
    }

    pub struct SessionEquipment {
        /// The names of the session's MCP servers.
        pub mcp: Vec<String>,
    }

    pub struct PlanStatus {
        pub in_plan: Option<bool>,
    }

    pub struct Goal {
        pub goal: Option<Map<String, Value>>,
    }

    /// The members of a team, without the leader.
    pub struct TeamSnapshot {
        pub members: Vec<Member>,
    }

    pub struct Member {
        pub member_id: Option<String>,
        pub status: MemberStatus,
    }

    pub struct GatewayConfig {
        pub permissions_profile: Option<String>,
    }

    pub struct SavedConfig {
        pub applied_without_restart: Option<bool>,
    }

    pub struct ShellRules {
        pub rules: Vec<ShellRule>,
    }

    /// A rule on shell commands.
    #[derive(serde::Serialize)]
    pub struct ShellRule {
        pub id: String,
        pub tools: Vec<String>,
        pub pattern: String,
        pub action: String,
        pub description: String,
    }

    pub struct ApprovalOverrides {
        /// The commands that somebody has allowed for good. They override `ask`, but not `deny`.
        pub approval_overrides: Vec<Value>,
    }

    pub struct AgentTools {
        pub tools: Vec<AgentTool>,
    }

    pub struct AgentTool {
        /// The name that is shown to people.
        pub name: String,
        pub internal_name: String,
    }

    pub struct UpdaterStatus {
        pub current_version: Option<String>,
    }

    pub struct ToolLevels {
        /// The levels are untyped, so that a level which we do not know is restored unchanged.
        pub tools: Map<String, Value>,
    }

    pub struct SkillList {
        pub skills: Vec<Skill>,
    }

    pub struct Skill {
        pub name: Option<String>,
        pub installed: Option<bool>,
        pub enabled: Option<bool>,
    }

    pub struct ModelList {
        /// The complete entries, which `/jiuwen` shows. They hold the models' API keys.
        pub models: Option<Vec<Value>>,
        pub active_model: String,
    }

    pub struct GatewayModel {
        pub model_name: Option<String>,
        pub alias: String,
        pub context_window_tokens: Option<u64>,
    }

    pub struct McpServers {
        pub items: Vec<McpServerEntry>,
    }

    pub struct McpServerEntry {
        pub name: String,
        pub connection_state: String,
    }

    pub struct McpServerDetail {
        pub item: McpServerTools,
    }

    pub struct McpServerTools {
        pub tools: Vec<McpTool>,
    }

    pub struct McpTool {
        pub name: String,
    }

    /// A stored upload. Its items are sent back to the gateway unchanged, with the message.
    pub struct StoredUpload {
        pub media_items: Vec<Value>,
        pub files: BTreeMap<String, Value>,
    }

    pub struct MediaItem {
        pub path: Option<String>,
    }

    /// The fields in which a method may report a failure although its response is `ok`.
    pub struct OperationOutcome {
        pub success: Option<bool>,
        /// The result for each session. A call on several sessions succeeds as a whole even if some
        /// fail.
        pub results: Vec<Value>,
    }

    pub struct ItemResult {
        pub ok: Option<bool>,
    }
}

/// Whether the gateway enforces its permissions at all. By default it does not.
#[derive(Debug, Clone, PartialEq)]
pub enum Enforcement {
    Off,
    On,
    /// A profile such as `automatic`, in which the gateway may answer its own prompts.
    Other(String),
    Unsupported,
}

impl GatewayConfig {
    pub fn enforcement(self) -> Enforcement {
        match self.permissions_profile.as_deref() {
            None => Enforcement::Unsupported,
            Some("full_access") => Enforcement::Off,
            Some("default") => Enforcement::On,
            Some(other) => Enforcement::Other(other.into()),
        }
    }
}

impl Enforcement {
    /// Returns the reason why the gateway cannot be made to enforce a session's limits, if there is
    /// one.
    pub fn why_unusable(&self) -> Option<Phrase> {
        match self {
            Self::Off | Self::On => None,
            Self::Other(profile) => Some(phrase!(
                "chat.otherProfile",
                profile = text::one_line(profile)
            )),
            Self::Unsupported => Some(phrase!("chat.noPermissions")),
        }
    }
}

impl AgentTools {
    /// Iterates over the internal names of the tools that exist. If the gateway knows no tool for a
    /// display name of several words, it reports that name in lower case, such as `croncreate`.
    /// Those names are skipped.
    pub fn real_names(self) -> impl Iterator<Item = String> {
        let is_real = |tool: &AgentTool| {
            let capitals = tool.name.chars().filter(char::is_ascii_uppercase).count();
            capitals < 2 || tool.internal_name != tool.name.to_lowercase()
        };
        let tools = self.tools.into_iter().filter(is_real);
        tools.map(|tool| tool.internal_name)
    }
}

impl Skill {
    pub fn is_installed(&self) -> bool {
        self.installed != Some(false)
    }

    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }
}

impl ModelList {
    /// Iterates over the models, each with its complete entry.
    pub fn entries(&self) -> impl Iterator<Item = (GatewayModel, &Value)> {
        self.models
            .iter()
            .flatten()
            .map(|entry| (decode(entry), entry))
    }
}

impl McpServers {
    pub fn has_connected(&self, name: &str) -> bool {
        self.items
            .iter()
            .any(|server| server.name == name && server.connection_state == "connected")
    }
}

impl StoredUpload {
    /// Checks whether the gateway stored the upload. It drops an unsupported file without an error.
    pub fn was_taken(&self) -> bool {
        self.media_items
            .first()
            .is_some_and(|item| decode::<MediaItem>(item).path.is_some())
    }
}

impl OperationOutcome {
    pub fn first_failure(&self) -> Result<()> {
        let has_failed = |result: &&Value| decode::<ItemResult>(result).ok == Some(false);
        match self.results.iter().find(has_failed) {
            Some(result) => Err(GatewayProblem::ItemFailed {
                reason: GatewayRefusal::read(result).message,
            }
            .into()),
            None => Ok(()),
        }
    }
}
