//! JiuwenSwarm as a model provider for DSH.
//!
//! DSH calls a provider once for each step of its agent loop, sends the whole conversation, and
//! reads a stream of chunks. The JiuwenSwarm gateway runs an agent of its own behind a WebSocket,
//! and keeps the conversation itself. This module translates between the two.
//!
//! [`chat`] serves one stream, which a [`Host`] represents. It answers requests for titles and
//! summaries locally. It gives any other stream to the turn that is waiting for it, or starts a new
//! turn. [`SharedState`] holds what outlives a turn.
//!
//! The folders are layers, listed here and below from the top down:
//!
//! - `commands` is the `/jiuwen` command.
//! - `turn` runs one turn: it sends the message, and turns the gateway's frames into chunks.
//! - `sync` keeps the gateway in sync with DSH, and undoes its gateway-wide changes afterwards.
//! - `compose` builds the message from what the Jiuwen session has not yet been sent.
//! - `tools` serves DSH's tools to Jiuwen over MCP.
//! - `session` maps each DSH session to a Jiuwen session, and chooses its model and mode.
//! - `dsh` and `gateway` hold the protocol of each side.

pub mod commands;

mod turn;

mod shared;

mod sync;

mod compose;
mod tools;

mod session;

pub mod dsh;
mod gateway;

mod tolerant;

#[cfg(any(test, fuzzing))]
pub mod fuzz;

use self::{
    compose::{local_answers, message_status::MessageStatuses, missing::DeliveryCursor},
    dsh::{Host, Reply},
};
pub use self::{
    session::models::{self, ModelInfo},
    shared::SharedState,
    sync::Notice,
    turn::dialog::host_tool_question,
};
use crate::call::Call;

/// Serves one stream. A turn may move on to later streams, so an error goes to the stream that the
/// turn has when it fails.
pub async fn chat(call: &Call, shared: &SharedState, mut host: Host) {
    if let Some(answer) = local_answer(shared, &host).await {
        let mut reply = Reply::default();
        reply.text(&answer);
        reply.finish();
        host.show(&mut reply);
        return;
    }
    // If a tool calls the model during a turn, that call needs its own session. It would otherwise
    // wait for the turn, which is waiting for the tool.
    let session = host.request.session_id.as_deref();
    let is_from_tool = session.is_some_and(|id| shared.handovers.awaits_tools(id));
    host.request.detach_side_call(is_from_tool);
    let Some(mut host) = shared.handovers.offer(host) else {
        return;
    };
    let outcome = turn::run(call, shared, &mut host).await;
    outcome.unwrap_or_else(host.failure_reporter());
}

/// Answers a request for a title or a summary without a gateway turn. Returns `None` for any other
/// request.
async fn local_answer(shared: &SharedState, host: &Host) -> Option<String> {
    let request = &host.request;
    match request.purpose.as_deref()? {
        "session-title" => Some(local_answers::title(&request.messages)),
        "compaction" => {
            let mapping = shared
                .sessions
                .peek(request.session_id.as_deref().unwrap_or(""))
                .await;
            let cursor = mapping.as_ref().map_or(DeliveryCursor::Start, |mapping| {
                DeliveryCursor::of(&mapping.delivery)
            });
            let in_doubt = mapping
                .as_ref()
                .map_or(&[][..], |mapping| &mapping.in_doubt);
            let statuses = MessageStatuses::new(request, &[]);
            Some(local_answers::summary(
                &request.messages,
                cursor,
                &statuses,
                in_doubt,
            ))
        }
        _ => None,
    }
}
