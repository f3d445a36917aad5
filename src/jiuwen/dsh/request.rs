//! The request from DSH, or from a caller of the public `chat()`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::message::Message;
use crate::{
    config::{JiuwenSettings, ModelChoice, SyncFeature},
    error::Result,
    input,
    locale::Phrase,
};

/// Two of DSH's permission presets. Its sandbox modes have the same names.
const FULL_ACCESS: &str = "danger-full-access";
const READ_ONLY: &str = "read-only";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ChatRequest {
    pub session_id: Option<String>,
    pub model: Option<String>,
    pub purpose: Option<String>,
    pub system: Option<String>,
    pub messages: Vec<Message>,
    pub tools: Vec<ToolSchema>,
    /// The session's working directory.
    pub cwd: Option<String>,
    /// Whether this is a side call: a request from another plugin, outside DSH's agent loop.
    pub is_side_call: bool,
    /// The request's `providerOptions.jiuwen`.
    pub options: ModelChoice,
    /// The state of the DSH session, or `None` outside DSH.
    pub host: Option<SessionFacts>,
}

#[derive(Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SessionFacts {
    /// The session's agent preset.
    pub preset: Option<String>,
    /// The session's permission preset.
    pub permission: Option<String>,
    pub sandbox: Option<String>,
    pub approval_policy: Option<String>,
    pub can_ask: bool,
    pub is_planning: bool,
    pub has_goal: bool,
    pub forked_from: Option<String>,
    /// The tools that have `passthrough: true`.
    pub declared_tools: Vec<String>,
    /// The ids of the messages that DSH's running turn has taken in.
    pub turn_messages: Vec<String>,
    /// The ids of the requests of earlier turns that were stopped, and of the replies that this cut off.
    pub stopped_messages: Vec<String>,
    /// The same for the turns that failed.
    pub failed_messages: Vec<String>,
}

/// What a session's permissions let a tool do, from the loosest to the strictest.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    #[default]
    Full,
    /// Workspace Write, and any preset that we do not know.
    Limited,
    ReadOnly,
}

impl SessionFacts {
    /// Returns the stricter of the preset and the sandbox mode. The sandbox matters because a
    /// subagent's preset is `custom`, and a call outside a session has no preset.
    pub fn access(&self) -> Access {
        let of_name = |name: &String| match name.as_str() {
            FULL_ACCESS => Access::Full,
            READ_ONLY => Access::ReadOnly,
            _ => Access::Limited,
        };
        let names = self.permission.iter().chain(&self.sandbox);
        names.map(of_name).max().unwrap_or_default()
    }

    /// Returns the name under which the person knows the session's permissions.
    pub fn access_name(&self) -> Phrase {
        let preset = self.permission.as_deref().filter(|name| *name != "custom");
        let sandbox = self.sandbox.as_deref().filter(|name| *name != FULL_ACCESS);
        let name = preset.or(sandbox).unwrap_or("custom");
        Phrase::translating("presets", name, name)
    }
}

#[derive(Default, Clone, PartialEq, Deserialize)]
#[serde(default)]
pub struct ToolSchema {
    pub name: String,
    pub description: String,
    pub parameters: Map<String, Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ChatArguments {
    session_id: Option<String>,
    text: String,
    model: Option<String>,
}

impl ChatRequest {
    /// Builds a request from the arguments of the public `chat()`.
    pub fn from_arguments(arguments: &Value) -> Result<Self> {
        let ChatArguments {
            session_id,
            text,
            model,
        } = input::arguments(arguments)?;
        // Unlike other arguments, a message keeps its spaces.
        let message = Message::from_user(arguments["text"].as_str().unwrap_or(&text));
        Ok(Self {
            session_id,
            model,
            messages: vec![message],
            ..Self::default()
        })
    }

    pub fn is_from_dsh(&self) -> bool {
        self.host.is_some()
    }

    /// Returns the id of the DSH session if this request is one of that session's own turns.
    pub fn synced_session(&self) -> Option<String> {
        self.session_id
            .clone()
            .filter(|_| self.is_from_dsh() && !self.is_side_call)
    }

    /// Whether the person has chosen not to be asked about tools.
    pub fn has_full_access_preset(&self) -> bool {
        let facts = self.host.as_ref();
        facts.is_some_and(|facts| facts.permission.as_deref() == Some(FULL_ACCESS))
    }

    /// Returns the access to which Jiuwen's own tools are limited. Outside DSH there is no preset,
    /// so the access is full.
    pub fn access(&self, settings: &JiuwenSettings) -> Access {
        let facts = self.host.as_ref();
        let synced = facts.filter(|_| settings.sync.has(SyncFeature::Permissions));
        synced.map_or(Access::Full, SessionFacts::access)
    }

    pub fn access_name(&self) -> Phrase {
        self.host
            .as_ref()
            .unwrap_or(&SessionFacts::default())
            .access_name()
    }

    pub fn is_planning(&self) -> bool {
        self.host.as_ref().is_some_and(|facts| facts.is_planning)
    }

    /// Returns the directory in which Jiuwen is to work.
    pub fn folder<'a>(&'a self, settings: &'a JiuwenSettings) -> Option<&'a str> {
        if !settings.project_dir.is_empty() {
            return Some(&settings.project_dir);
        }
        self.cwd
            .as_deref()
            .filter(|_| settings.sync.has(SyncFeature::WorkDir))
    }

    /// Gives a side call a Jiuwen session of its own, so that it does not become part of the
    /// person's conversation. A plain turn in an idle session is left as it is.
    pub fn detach_side_call(&mut self, is_session_busy: bool) {
        let is_plain_turn =
            self.purpose.is_none() && self.system.is_none() && self.session_id.is_some();
        if !self.is_side_call || (is_plain_turn && !is_session_busy) {
            return;
        }
        self.session_id = None;
        let inline = self
            .messages
            .iter()
            .filter(|message| message.is_system())
            .map(Message::text);
        let instructions: Vec<_> = self.system.take().into_iter().chain(inline).collect();
        if !instructions.is_empty() {
            let before_last = self.messages.len().saturating_sub(1);
            self.messages
                .insert(before_last, Message::from_user(&instructions.join("\n\n")));
        }
    }
}
