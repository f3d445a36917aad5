//! JiuwenSwarm as a model provider. The folders are listed from the top layer down.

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
    compose::{local_answers, missing::DeliveryCursor},
    dsh::{Host, Reply},
};
pub use self::{
    session::models::{self, ModelInfo},
    shared::SharedState,
    sync::Notice,
};
use crate::call::Call;

/// Serves one stream. An error goes to whichever stream the turn has by then.
pub async fn chat(call: &Call, shared: &SharedState, mut host: Host) {
    if let Some(answer) = local_answer(shared, &host).await {
        let mut reply = Reply::default();
        reply.text(&answer);
        reply.finish();
        host.show(&mut reply);
        return;
    }
    // A tool that asks the model would otherwise wait for the turn that waits for it.
    let session = host.request.session_id.as_deref();
    let is_from_tool = session.is_some_and(|id| shared.handovers.awaits_tools(id));
    host.request.detach_side_call(is_from_tool);
    let Some(mut host) = shared.handovers.offer(host) else {
        return;
    };
    let outcome = turn::run(call, shared, &mut host).await;
    outcome.unwrap_or_else(host.failure_reporter());
}

/// Titles and summaries cost no gateway turn.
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
            Some(local_answers::summary(&request.messages, cursor, in_doubt))
        }
        _ => None,
    }
}
