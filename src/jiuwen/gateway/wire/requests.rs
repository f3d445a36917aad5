//! Our requests, each with the type of its reply.

use std::{marker::PhantomData, time::Duration};

use serde::Serialize;
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::{
    message::{Address, ChatMessage},
    replies::{
        AgentTools, ApprovalOverrides, Config, CreatedSession, Goal, McpServerDetail, McpServers,
        ModelList, PlanStatus, Rule, Rules, SavedConfig, SessionMetadata, SkillList, StoredUpload,
        TeamSnapshot, ToolLevels, UpdaterStatus, Verdict,
    },
};

const HISTORY_PAGE_SIZE: usize = 50;

/// With the default, nothing of the reply is read.
pub struct Request<Reply = ()> {
    pub id: String,
    pub method: &'static str,
    pub text: String,
    reply: PhantomData<fn() -> Reply>,
}

impl<Reply> Request<Reply> {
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

pub fn send_chat(address: &Address, message: &ChatMessage) -> Request {
    #[derive(Serialize)]
    struct Params<'a> {
        #[serde(flatten)]
        address: &'a Address,
        #[serde(flatten)]
        message: &'a ChatMessage,
    }
    Request::new("chat.send", Params { address, message })
}

pub fn cancel_chat(session: &str, mode: &str) -> Request {
    let params = json!({ "session_id": session, "intent": "cancel", "mode": mode });
    Request::new("chat.interrupt", params)
}

/// The records come as events, newest first.
pub fn history_page(session: &str, cursor: Option<&Value>) -> Request {
    let params = json!({ "session_id": session, "cursor": cursor, "limit": HISTORY_PAGE_SIZE });
    Request::new("history.get", params)
}

pub fn session_metadata(session: &str) -> Request<SessionMetadata> {
    Request::new("session.get_metadata", json!({ "session_id": session }))
}

/// Any request that names a session subscribes the socket to its output. For a team's, it must be
/// one that reaches the agent server, and name the mode.
pub fn rejoin(session: &str, mode: &str, is_team: bool) -> Request<TeamSnapshot> {
    let method = if is_team {
        "team.snapshot"
    } else {
        "session.get_metadata"
    };
    Request::new(method, json!({ "session_id": session, "mode": mode }))
}

/// In a plan mode, for which the gateway keeps no agent ready.
pub fn create_marker(token: &str) -> Request<CreatedSession> {
    let params = json!({ "create_token": token, "mode": "agent.work.plan" });
    Request::new("session.create", params)
}

pub fn delete_session(session: &str) -> Request {
    Request::new("session.delete", json!({ "session_id": session }))
}

pub fn fork_session(source: &str, target: &str) -> Request {
    let params = json!({ "source_session_id": source, "target_session_id": target });
    Request::new("session.fork", params)
}

pub fn rename_session(session: &str, title: &str) -> Request {
    Request::new(
        "session.rename",
        json!({ "session_id": session, "title": title }),
    )
}

pub fn set_archived(session: &str, is_archived: bool) -> Request<Verdict> {
    let method = if is_archived {
        "session.archive"
    } else {
        "session.unarchive"
    };
    Request::new(method, json!({ "session_ids": [session] }))
}

pub fn plan_status(session: &str) -> Request<PlanStatus> {
    Request::new("session.plan_status", json!({ "session_id": session }))
}

pub fn goal(session: &str) -> Request<Goal> {
    Request::new(
        "command.goal",
        json!({ "session_id": session, "action": "get" }),
    )
}

pub fn clear_goal(session: &str) -> Request {
    Request::new(
        "command.goal",
        json!({ "session_id": session, "action": "clear" }),
    )
}

pub struct Upload<'a> {
    pub is_image: bool,
    pub name: &'a str,
    pub media_type: &'a str,
    pub base64: &'a str,
}

pub fn store_upload(session: &str, upload: &Upload) -> Request<StoredUpload> {
    let item = json!({
        "type": if upload.is_image { "image" } else { "document" },
        "mimeType": upload.media_type,
        "filename": upload.name,
        "base64Data": upload.base64,
    });
    if upload.is_image {
        Request::new(
            "media.persist",
            json!({ "session_id": session, "media_items": [item] }),
        )
    } else {
        Request::new(
            "document.persist",
            json!({ "session_id": session, "documents": [item] }),
        )
    }
}

pub fn config() -> Request<Config> {
    Request::bare("config.get")
}

/// For all of the gateway's clients.
pub fn set_enforcement(is_on: bool) -> Request<SavedConfig> {
    let profile = if is_on { "default" } else { "full_access" };
    Request::new("config.set", json!({ "permissions_profile": profile }))
}

pub fn updater_status() -> Request<UpdaterStatus> {
    Request::bare("updater.get_status")
}

pub fn models() -> Request<ModelList> {
    Request::bare("models.list")
}

/// `entry` is one of a [`ModelList`].
pub fn validate_model(entry: &Value) -> Request {
    let mut params = entry.clone();
    params["model"] = entry["model_name"].clone();
    Request::new("models.validate", params)
}

/// Levels come in two layers, and this gives both merged.
pub fn tool_levels() -> Request<ToolLevels> {
    Request::bare("permissions.tools.get")
}

pub fn set_tool_level(tool: &str, level: &str) -> Request {
    Request::new(
        "permissions.tools.update",
        json!({ "tool": tool, "level": level }),
    )
}

/// The reply is the only place where the lower layer shows.
pub fn unset_tool_level(tool: &str) -> Request<ToolLevels> {
    Request::new("permissions.tools.delete", json!({ "tool": tool }))
}

pub fn replace_upper_tool_levels(levels: &Map<String, Value>) -> Request {
    Request::new("permissions.tools.set", json!({ "tools": levels }))
}

pub fn rules() -> Request<Rules> {
    Request::bare("permissions.rules.get")
}

pub fn create_rule(rule: &Rule) -> Request {
    Request::new("permissions.rules.create", json!({ "rule": rule }))
}

pub fn update_rule(rule: &Rule) -> Request {
    let params = json!({ "id": rule.id, "patch": rule });
    Request::new("permissions.rules.update", params)
}

pub fn delete_rule(id: &str) -> Request {
    Request::new("permissions.rules.delete", json!({ "id": id }))
}

pub fn approval_overrides() -> Request<ApprovalOverrides> {
    Request::bare("permissions.approval_overrides.get")
}

pub fn agent_tools() -> Request<AgentTools> {
    Request::bare("agents.tools_list")
}

pub fn skills() -> Request<SkillList> {
    Request::bare("skills.list")
}

pub fn skill(name: &str) -> Request {
    Request::new("skills.get", json!({ "name": name }))
}

pub fn toggle_skill(name: &str, is_enabled: bool) -> Request {
    Request::new(
        "skills.toggle",
        json!({ "name": name, "enabled": is_enabled }),
    )
}

pub fn mcp_servers() -> Request<McpServers> {
    Request::new("mcp.list", json!({ "filter": "local" }))
}

pub fn mcp_server(name: &str) -> Request<McpServerDetail> {
    Request::new("mcp.show", json!({ "name": name }))
}

pub fn register_mcp_server(
    name: &str,
    url: &str,
    authorization: &str,
    timeout: Duration,
) -> Request {
    let params = json!({
        "name": name,
        "transport": "streamable-http",
        "url": url,
        "headers": { "Authorization": authorization },
        "timeout_s": timeout.as_secs(),
    });
    Request::new("mcp.register_custom", params)
}

pub fn connect_mcp_server(name: &str) -> Request {
    Request::new("mcp.connect", json!({ "name": name }))
}

pub fn delete_mcp_server(name: &str) -> Request {
    Request::new("mcp.delete_custom", json!({ "name": name }))
}
