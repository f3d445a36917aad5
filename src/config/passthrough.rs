//! The `jiuwen` settings that offer DSH's tools to Jiuwen.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Endpoint, HOUR_MS, ListenAddress};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PassthroughSettings {
    /// Offer DSH's tools to Jiuwen. Unset follows `hostSync`.
    pub tool_passthrough: Option<Passthrough>,
    /// The tools to offer: `*`, `core` (shell, files, skills and session queries), or globs.
    #[schemars(extend("shorthand" = true))]
    pub tool_allowlist: Vec<String>,
    /// Globs to add to `toolAllowlist`.
    pub tool_allowlist_extra: Vec<String>,
    /// Also offer tools that declare `passthrough: true`.
    pub tool_host_declared: bool,
    /// `host` leaves asking to DSH's policy, `dsh` asks on every call, and `none` means `host`.
    pub tool_approval: Approval,
    /// Globs of tools for which `dsh` does not ask.
    pub tool_approval_exempt: Vec<String>,
    /// How long Jiuwen waits for one of DSH's tools. 0 means `mcpCallTimeoutMs`.
    #[schemars(range(max = 24 * HOUR_MS))]
    pub tool_call_timeout_ms: u64,
    /// The longest that a call may take, with its approval.
    #[schemars(range(min = 1, max = 24 * HOUR_MS))]
    pub mcp_call_timeout_ms: u64,
    /// The prefix of the names of the MCP servers that offer DSH's tools.
    pub mcp_server_name: String,
    /// The IP address, and perhaps the port, of the MCP server for DSH's tools. For a gateway on
    /// another machine, give an address that it can reach. Calls need a session's token, and are
    /// not encrypted.
    pub mcp_listen: ListenAddress,
    /// The URL at which the gateway reaches that MCP server, if a tunnel or a TLS proxy stands
    /// before `mcpListen`.
    #[serde(rename = "mcpURL")]
    pub mcp_url: Option<Endpoint>,
    /// How long a chat may be idle before its MCP server is removed and its changes to the gateway
    /// are undone.
    #[schemars(range(min = 100, max = 24 * HOUR_MS))]
    pub mcp_session_idle_ms: u64,
    /// When DSH starts, undo the changes that a crashed DSH left on the gateway. Otherwise the
    /// first turn does that.
    pub mcp_gc_on_start: bool,
    /// DSH's tool that loads a skill.
    pub skill_loader_tool: String,
    /// Jiuwen's own shell, write, web and subagent tools, where DSH's stand in: denied, advised
    /// against, or left alone.
    pub hide_jiuwen_builtins: BuiltinToolPolicy,
}

impl Default for PassthroughSettings {
    fn default() -> Self {
        Self {
            tool_passthrough: None,
            tool_allowlist: vec!["*".into()],
            tool_allowlist_extra: Vec::new(),
            tool_host_declared: true,
            tool_approval: Approval::Host,
            tool_approval_exempt: vec!["session_*".into(), "*_goal".into()],
            tool_call_timeout_ms: 0,
            mcp_call_timeout_ms: HOUR_MS,
            mcp_server_name: "dsh-tools".into(),
            mcp_listen: ListenAddress::default(),
            mcp_url: None,
            mcp_session_idle_ms: HOUR_MS / 2,
            mcp_gc_on_start: true,
            skill_loader_tool: "skill".into(),
            hide_jiuwen_builtins: BuiltinToolPolicy::Deny,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Passthrough {
    Mcp,
    On,
    Off,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Approval {
    Host,
    Dsh,
    None,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BuiltinToolPolicy {
    Deny,
    Prompt,
    Off,
}
