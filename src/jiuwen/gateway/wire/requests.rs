//! Our requests, each with the type of its reply.

use std::{marker::PhantomData, time::Duration};

use serde::Serialize;
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::{
    message::{ChatMessage, ChatTarget},
    replies::{
        AgentTools, ApprovalOverrides, CreatedSession, GatewayConfig, Goal, McpServerDetail,
        McpServers, ModelList, OperationOutcome, PlanStatus, SavedConfig, SessionMetadata,
        ShellRule, ShellRules, SkillList, StoredUpload, TeamSnapshot, ToolLevels, UpdaterStatus,
    },
};

const HISTORY_PAGE_SIZE: usize = 50;

/// A request whose reply decodes to `Reply`. With the default type, the reply is not read.
pub struct GatewayRequest<Reply = ()> {
    pub id: String,
    pub method: &'static str,
    pub text: String,
    reply: PhantomData<fn() -> Reply>,
}

impl<Reply> GatewayRequest<Reply> {
    pub fn new(method: &'static str, params: impl Serialize) -> Self {
        // Ids must be unique across all of the gateway's clients.
        let id = Uuid::new_v4().to_string();
        let text =
            json!({ "type": "req", "id": id, "method": method, "params": params }).to_string();
        Self {
            id,
            method,
            text,
            reply: PhantomData,
        }
    }

    fn bare(method: &'static str) -> Self {
        Self::new(method, json!({}))
    }
}

pub fn send_chat(target: &ChatTarget, message: &ChatMessage) -> GatewayRequest {
    #[derive(Serialize)]
    struct ChatParams<'a> {
        #[serde(flatten)]
        target: &'a ChatTarget,
        #[serde(flatten)]
        message: &'a ChatMessage,
    }
    GatewayRequest::new("chat.send", ChatParams { target, message })
}

pub fn cancel_chat(session: &str, mode: &str) -> GatewayRequest {
    let params = json!({ "session_id": session, "intent": "cancel", "mode": mode });
    GatewayRequest::new("chat.interrupt", params)
}

/// Requests a page of the history. The records arrive as events, newest first.
pub fn history_page(session: &str, cursor: Option<&Value>) -> GatewayRequest {
    let params = json!({ "session_id": session, "cursor": cursor, "limit": HISTORY_PAGE_SIZE });
    GatewayRequest::new("history.get", params)
}

pub fn session_metadata(session: &str) -> GatewayRequest<SessionMetadata> {
    GatewayRequest::new("session.get_metadata", json!({ "session_id": session }))
}

/// Subscribes the socket to a session's output, which any request that names the session does. For
/// a team, the request must reach the agent server and name the mode.
pub fn resubscribe(session: &str, mode: &str, is_team: bool) -> GatewayRequest<TeamSnapshot> {
    let method = if is_team {
        "team.snapshot"
    } else {
        "session.get_metadata"
    };
    GatewayRequest::new(method, json!({ "session_id": session, "mode": mode }))
}

/// Creates the restart marker. It uses a plan mode, for which the gateway keeps no agent ready.
pub fn create_marker(token: &str) -> GatewayRequest<CreatedSession> {
    let params = json!({ "create_token": token, "mode": "agent.work.plan" });
    GatewayRequest::new("session.create", params)
}

pub fn delete_session(session: &str) -> GatewayRequest {
    GatewayRequest::new("session.delete", json!({ "session_id": session }))
}

pub fn fork_session(source: &str, target: &str) -> GatewayRequest {
    let params = json!({ "source_session_id": source, "target_session_id": target });
    GatewayRequest::new("session.fork", params)
}

pub fn rename_session(session: &str, title: &str) -> GatewayRequest {
    GatewayRequest::new(
        "session.rename",
        json!({ "session_id": session, "title": title }),
    )
}

pub fn set_archived(session: &str, is_archived: bool) -> GatewayRequest<OperationOutcome> {
    let method = if is_archived {
        "session.archive"
    } else {
        "session.unarchive"
    };
    GatewayRequest::new(method, json!({ "session_ids": [session] }))
}

pub fn plan_status(session: &str) -> GatewayRequest<PlanStatus> {
    GatewayRequest::new("session.plan_status", json!({ "session_id": session }))
}

pub fn goal(session: &str) -> GatewayRequest<Goal> {
    GatewayRequest::new(
        "command.goal",
        json!({ "session_id": session, "action": "get" }),
    )
}

pub fn clear_goal(session: &str) -> GatewayRequest {
    GatewayRequest::new(
        "command.goal",
        json!({ "session_id": session, "action": "clear" }),
    )
}

pub struct UploadData<'a> {
    pub is_image: bool,
    pub name: &'a str,
    pub media_type: &'a str,
    pub base64: &'a str,
}

pub fn store_upload(session: &str, upload: &UploadData) -> GatewayRequest<StoredUpload> {
    let item = json!({
        "type": if upload.is_image { "image" } else { "document" },
        "mimeType": upload.media_type,
        "filename": upload.name,
        "base64Data": upload.base64,
    });
    if upload.is_image {
        GatewayRequest::new(
            "media.persist",
            json!({ "session_id": session, "media_items": [item] }),
        )
    } else {
        GatewayRequest::new(
            "document.persist",
            json!({ "session_id": session, "documents": [item] }),
        )
    }
}

pub fn config() -> GatewayRequest<GatewayConfig> {
    GatewayRequest::bare("config.get")
}

/// Switches the enforcement of permissions on or off, for all of the gateway's clients.
pub fn set_enforcement(is_on: bool) -> GatewayRequest<SavedConfig> {
    let profile = if is_on { "default" } else { "full_access" };
    GatewayRequest::new("config.set", json!({ "permissions_profile": profile }))
}

pub fn updater_status() -> GatewayRequest<UpdaterStatus> {
    GatewayRequest::bare("updater.get_status")
}

pub fn models() -> GatewayRequest<ModelList> {
    GatewayRequest::bare("models.list")
}

/// Has the gateway try a model. `entry` is an entry of a [`ModelList`].
pub fn validate_model(entry: &Value) -> GatewayRequest {
    let mut params = entry.clone();
    params["model"] = entry["model_name"].clone();
    GatewayRequest::new("models.validate", params)
}

/// Requests the tools' permission levels. The gateway keeps them in two layers, and the reply
/// merges both.
pub fn tool_levels() -> GatewayRequest<ToolLevels> {
    GatewayRequest::bare("permissions.tools.get")
}

pub fn set_tool_level(tool: &str, level: &str) -> GatewayRequest {
    GatewayRequest::new(
        "permissions.tools.update",
        json!({ "tool": tool, "level": level }),
    )
}

/// Removes a tool's level. The reply to this request is the only one that shows the lower layer.
pub fn unset_tool_level(tool: &str) -> GatewayRequest<ToolLevels> {
    GatewayRequest::new("permissions.tools.delete", json!({ "tool": tool }))
}

pub fn replace_upper_tool_levels(levels: &Map<String, Value>) -> GatewayRequest {
    GatewayRequest::new("permissions.tools.set", json!({ "tools": levels }))
}

pub fn rules() -> GatewayRequest<ShellRules> {
    GatewayRequest::bare("permissions.rules.get")
}

pub fn create_rule(rule: &ShellRule) -> GatewayRequest {
    GatewayRequest::new("permissions.rules.create", json!({ "rule": rule }))
}

pub fn update_rule(rule: &ShellRule) -> GatewayRequest {
    let params = json!({ "id": rule.id, "patch": rule });
    GatewayRequest::new("permissions.rules.update", params)
}

pub fn delete_rule(id: &str) -> GatewayRequest {
    GatewayRequest::new("permissions.rules.delete", json!({ "id": id }))
}

pub fn approval_overrides() -> GatewayRequest<ApprovalOverrides> {
    GatewayRequest::bare("permissions.approval_overrides.get")
}

pub fn agent_tools() -> GatewayRequest<AgentTools> {
    GatewayRequest::bare("agents.tools_list")
}

pub fn skills() -> GatewayRequest<SkillList> {
    GatewayRequest::bare("skills.list")
}

pub fn skill(name: &str) -> GatewayRequest {
    GatewayRequest::new("skills.get", json!({ "name": name }))
}

pub fn toggle_skill(name: &str, is_enabled: bool) -> GatewayRequest {
    GatewayRequest::new(
        "skills.toggle",
        json!({ "name": name, "enabled": is_enabled }),
    )
}

pub fn mcp_servers() -> GatewayRequest<McpServers> {
    GatewayRequest::new("mcp.list", json!({ "filter": "local" }))
}

pub fn mcp_server(name: &str) -> GatewayRequest<McpServerDetail> {
    GatewayRequest::new("mcp.show", json!({ "name": name }))
}

pub fn register_mcp_server(
    name: &str,
    url: &str,
    authorization: &str,
    timeout: Duration,
) -> GatewayRequest {
    let params = json!({
        "name": name,
        "transport": "streamable-http",
        "url": url,
        "headers": { "Authorization": authorization },
        "timeout_s": timeout.as_secs(),
    });
    GatewayRequest::new("mcp.register_custom", params)
}

pub fn connect_mcp_server(name: &str) -> GatewayRequest {
    GatewayRequest::new("mcp.connect", json!({ "name": name }))
}

pub fn delete_mcp_server(name: &str) -> GatewayRequest {
    GatewayRequest::new("mcp.delete_custom", json!({ "name": name }))
}
