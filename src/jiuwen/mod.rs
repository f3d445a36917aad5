//! JiuwenSwarm as a model provider.

mod activity;
mod asking;
mod briefing;
pub mod choice;
pub mod commands;
mod driver;
mod gateway;
mod history;
mod host;
mod local;
mod messages;
mod prompt;
mod reply;
mod sessions;
mod skills;
mod team;
mod transcript;
mod turn;
mod uploads;
mod wire;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub use self::{
    host::{Caller, Host, Told},
    messages::ChatRequest,
    reply::Chunk,
    sessions::Sessions,
};
use self::{messages::Message, prompt::Known, reply::Reply, sessions::Stored};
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
pub async fn chat(call: &Call, sessions: &Sessions, mut host: Host) {
    let outcome = if matches!(host.request.purpose.as_deref(), Some("session-title" | "compaction")) {
        answer_locally(sessions, &host).await
    } else {
        host.request.detach_side_call();
        let Some(own) = sessions.succeed(host) else { return };
        host = own;
        driver::run(call, sessions, &mut host).await
    };
    outcome.unwrap_or_else(host.failure_reporter());
}

async fn answer_locally(sessions: &Sessions, host: &Host) -> Result<()> {
    let ChatRequest { purpose, session_id, messages, .. } = &host.request;
    let answer = if purpose.as_deref() == Some("session-title") {
        local::title(messages)
    } else if let Stored::Mapping(mapping) = sessions.load(session_id.as_deref().unwrap_or("")).await? {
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
