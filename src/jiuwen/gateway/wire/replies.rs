//! What the gateway answers to each of our requests, under its own names.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::{payloads::MemberStatus, refusal::GatewayRefusal};
use crate::{
    error::{GatewayFault, Result},
    jiuwen::tolerant::{decode, tolerant_structs},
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
        /// The names of its MCP servers.
        pub mcp: Vec<String>,
    }

    pub struct PlanStatus {
        pub in_plan: Option<bool>,
    }

    pub struct Goal {
        pub goal: Option<Map<String, Value>>,
    }

    /// It leaves out the leader.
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
        /// For display.
        pub name: String,
        pub internal_name: String,
    }

    pub struct UpdaterStatus {
        pub current_version: Option<String>,
    }

    pub struct ToolLevels {
        /// Untyped, so that a level which we do not know is put back as it was.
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
        /// Whole, for `/jiuwen` to show. They hold the models' keys.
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

    /// The items go back to the gateway as they came.
    pub struct StoredUpload {
        pub media_items: Vec<Value>,
        pub files: BTreeMap<String, Value>,
    }

    pub struct MediaItem {
        pub path: Option<String>,
    }

    /// How a method may report a failure in a reply that is `ok`.
    pub struct OperationOutcome {
        pub success: Option<bool>,
        /// A call on several sessions succeeds as a whole, and reports each here.
        pub results: Vec<Value>,
    }

    pub struct ItemResult {
        pub ok: Option<bool>,
    }
}

/// Whether the gateway heeds its permissions at all. A stock one does not.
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
    /// Why we cannot have the gateway hold a session's limits, if we cannot.
    pub fn why_unusable(&self) -> Option<String> {
        match self {
            Self::Off | Self::On => None,
            Self::Other(profile) => Some(format!(
                "The gateway's permission profile is {}, which may approve a tool by itself. \
                 /jiuwen permissions on changes that.",
                text::one_line(profile)
            )),
            Self::Unsupported => Some("The gateway has no permissions to switch on.".into()),
        }
    }
}

impl AgentTools {
    /// Where the gateway knows no tool for a display name of several words, it gives that name in
    /// lower case, such as `croncreate`. No tool is called that.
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
    /// Each model, with its whole entry.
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
    /// What the gateway does not take vanishes with no error.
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
            Some(result) => Err(GatewayFault::Failed.error(GatewayRefusal::read(result).message)),
            None => Ok(()),
        }
    }
}
