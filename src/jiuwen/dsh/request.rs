//! What DSH, or a caller of the public `chat()`, asks for.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::message::Message;
use crate::{
    config::{Choice, JiuwenSettings, Synced},
    error::Result,
    input,
};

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
    /// Another plugin is asking, outside DSH's agent loop.
    pub is_side_call: bool,
    /// The request's `providerOptions.jiuwen`.
    pub options: Choice,
    /// `None` outside DSH.
    pub host: Option<SessionFacts>,
}

#[derive(Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SessionFacts {
    /// The session's agent preset.
    pub preset: Option<String>,
    /// Its permission preset.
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
    /// Those of earlier turns, as far as this process saw them end.
    pub stopped_messages: Vec<String>,
    pub failed_messages: Vec<String>,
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
    /// From the arguments of the public `chat()`.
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

    /// The DSH session, if this is one of its own turns.
    pub fn synced_session(&self) -> Option<String> {
        self.session_id
            .clone()
            .filter(|_| self.is_from_dsh() && !self.is_side_call)
    }

    pub fn permission_preset(&self) -> Option<&str> {
        self.host.as_ref()?.permission.as_deref()
    }

    pub fn is_planning(&self) -> bool {
        self.host.as_ref().is_some_and(|facts| facts.is_planning)
    }

    /// Where Jiuwen is to work.
    pub fn folder<'a>(&'a self, settings: &'a JiuwenSettings) -> Option<&'a str> {
        if !settings.project_dir.is_empty() {
            return Some(&settings.project_dir);
        }
        self.cwd
            .as_deref()
            .filter(|_| settings.sync.has(Synced::WorkDir))
    }

    /// A side call gets a Jiuwen session of its own, or it would become part of the person's
    /// conversation.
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
