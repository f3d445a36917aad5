//! The `/jiuwen` command.

mod local;
mod parse;
mod status;
pub mod table;
mod view;

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub use self::status::gateway_state;
use super::{
    Shared,
    gateway::Gateway,
    notices,
    sessions::Delivery,
    wire::{Frame, Refusal, Request},
};
use crate::{
    call::Call,
    error::{Error, Result},
};

/// Some requests call a model.
const PATIENCE: Duration = Duration::from_mins(3);
const SECOND_ANSWER: Duration = Duration::from_secs(3);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Invocation {
    session_id: String,
    #[serde(default)]
    input: String,
    /// The session's permission preset.
    permission: Option<String>,
}

struct Command<'a> {
    call: &'a Call,
    shared: &'a Shared,
    invocation: &'a Invocation,
    parsed: parse::Parsed,
}

pub async fn run(call: &Call, shared: &Shared, invocation: &Invocation) -> Result<String> {
    let command = Command { call, shared, invocation, parsed: parse::parse(&invocation.input)? };
    let row = command.parsed.row;
    if row.action == "!" {
        return Err(Error::InvalidArgument(format!("/jiuwen {} is left out. {}.", row.usage, row.help)));
    }
    if let Some(name) = row.action.strip_prefix('@') {
        return Box::pin(command.run_local(name)).await;
    }
    let own = if command.parsed.needs_session() { command.own_session().await? } else { String::new() };
    let (method, params) = command.parsed.request(&own);
    Ok(view::render(&command.request(method, &params).await?, row.shown))
}

impl Command<'_> {
    /// Checked, since some requests would create an unknown session, empty.
    async fn own_session(&self) -> Result<String> {
        let mapping = self.shared.sessions.peek(&self.invocation.session_id).await;
        let used = mapping.filter(|mapping| mapping.delivery != Delivery::default() || mapping.unfinished);
        let none =
            || Error::InvalidArgument("This session has no Jiuwen session yet. Send Jiuwen a message first.".into());
        used.map(|mapping| mapping.jiuwen_session).ok_or_else(none)
    }

    async fn request(&self, method: &str, params: &Value) -> Result<Value> {
        let (mut gateway, request) = (Gateway::connect(self.call).await?, Request::new(method, params));
        gateway.send(&request).await?;
        gateway.patience = PATIENCE;
        let is_answer = |frame: &Frame| matches!(frame, Frame::Response { id, .. } if *id == request.id);
        let mut answer = gateway.pick(method, is_answer).await?;
        // For some methods the gateway says that it has none, and then its agent answers after all.
        if matches!(&answer, Frame::Response { outcome: Err(refusal), .. } if refusal.code == "METHOD_NOT_FOUND") {
            gateway.patience = SECOND_ANSWER;
            answer = gateway.pick(method, is_answer).await.unwrap_or(answer);
        }
        gateway.close().await;
        let Frame::Response { outcome, .. } = answer else { unreachable!("only a response is picked") };
        let reply = outcome.map_err(|refusal| refusal.error(method))?;
        if reply["success"] == false {
            return Err(Refusal::read(&reply).error(method));
        }
        notices::first_failure(&reply).map(|()| reply)
    }
}

/// Lines of `/jiuwen`. One that is JSON is also shown as each subcommand's reply.
#[cfg(any(test, fuzzing))]
pub fn fuzz(bytes: &[u8]) {
    for line in String::from_utf8_lossy(bytes).lines() {
        if let Ok(parsed) = parse::parse(line) {
            assert!(parsed.row.action.starts_with(['@', '!']) || parsed.request("s").1.is_object());
        }
        if let Ok(reply) = serde_json::from_str(line) {
            table::all().for_each(|row| drop(view::render(&reply, row.shown)));
        }
    }
}
