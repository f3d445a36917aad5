//! JiuwenSwarm as a model provider.

mod activity;
mod asking;
mod briefing;
mod builtins;
pub mod choice;
pub mod commands;
mod driver;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod gateway;
mod history;
mod host;
mod lease;
mod ledger;
mod local;
mod mcp;
mod messages;
mod notices;
mod passthrough;
mod prompt;
mod reply;
mod sessions;
mod shared;
mod skills;
mod team;
mod transcript;
mod turn;
mod uploads;
mod wire;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub use self::{
    host::{Caller, Host, Told},
    messages::ChatRequest,
    notices::Notice,
    reply::Chunk,
    shared::Shared,
};
use self::{messages::Message, prompt::Known, reply::Reply, sessions::Sessions};
use crate::{call::Call, error::Result, input};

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
        let ChatArguments { session_id, text, model } = input::arguments(arguments)?;
        // Unlike other arguments, a message keeps its spaces.
        let message = Message::from_user(arguments["text"].as_str().unwrap_or(&text));
        Ok(Self { session_id, model, messages: vec![message], ..Self::default() })
    }
}

/// Serves one stream. An error goes to whichever stream the turn has by then.
pub async fn chat(call: &Call, shared: &Arc<Shared>, mut host: Host) {
    let sessions = &shared.sessions;
    let outcome = if matches!(host.request.purpose.as_deref(), Some("session-title" | "compaction")) {
        answer_locally(sessions, &host).await
    } else {
        // A tool that asks the model would otherwise wait for the turn that waits for it.
        let is_from_tool = host.request.session_id.as_deref().is_some_and(|id| sessions.awaits_tools(id));
        host.request.detach_side_call(is_from_tool);
        let Some(own) = sessions.succeed(host) else { return };
        host = own;
        driver::run(call, shared, &mut host).await
    };
    outcome.unwrap_or_else(host.failure_reporter());
}

async fn answer_locally(sessions: &Sessions, host: &Host) -> Result<()> {
    let ChatRequest { purpose, session_id, messages, .. } = &host.request;
    let answer = if purpose.as_deref() == Some("session-title") {
        local::title(messages)
    } else if let Some(mapping) = sessions.peek(session_id.as_deref().unwrap_or("")).await {
        local::summary(messages, Known::Through(mapping.delivery.delivered.as_deref()))
    } else {
        local::summary(messages, Known::Nothing)
    };
    let mut reply = Reply::default();
    reply.text(&answer);
    reply.finish();
    host.show(&mut reply);
    Ok(())
}
