//! One turn's calls to DSH's tools. They end a stream as tool calls, and the next stream brings
//! their results.

use std::time::Duration;

use tokio::{
    sync::mpsc,
    time::{Instant, sleep_until},
};
use tracing::debug;

use super::{
    endpoint::{McpCall, McpEndpoint},
    passthrough,
};
use crate::{
    config::JiuwenSettings,
    jiuwen::dsh::{Author, Message, Reply, SessionFacts, markdown::tagged},
    secrets,
};

/// How long calls are collected into a batch. Parallel calls arrive one by one, and may overtake
/// the text that came before them.
const BATCH_WINDOW: Duration = Duration::from_millis(100);
const NO_IMAGE: &str =
    "\n\nThe image cannot be shown to you: Jiuwen takes none from a tool. The user can attach it.";

/// The pending tool calls of a turn. Dropping the queue answers each call with an error saying that
/// the turn was stopped.
#[derive(Default)]
pub struct ToolCallQueue {
    incoming: Option<mpsc::Receiver<McpCall>>,
    batch: Vec<McpCall>,
    due: Option<Instant>,
    /// The calls that DSH is running, each with the id of its tool call.
    running: Vec<(String, McpCall)>,
}

impl ToolCallQueue {
    pub fn at(endpoint: &McpEndpoint) -> Self {
        Self {
            incoming: Some(endpoint.accept_calls()),
            ..Self::default()
        }
    }

    /// Waits until a batch of calls is ready to run. This method is cancel safe.
    pub async fn ready(&mut self) {
        let Some(incoming) = &mut self.incoming else {
            return std::future::pending().await;
        };
        loop {
            tokio::select! {
                biased;
                Some(call) = incoming.recv() => {
                    self.batch.push(call);
                    self.due.get_or_insert(Instant::now() + BATCH_WINDOW);
                }
                () = sleep_until(self.due.unwrap_or_else(Instant::now)), if self.due.is_some() => {
                    // A call that timed out while others ran has already been reported as failed.
                    self.batch.retain(|call| !call.answer.is_closed());
                    if !self.batch.is_empty() {
                        return;
                    }
                    self.due = None;
                }
                else => std::future::pending().await,
            }
        }
    }

    /// Puts the calls that are ready into the reply, for DSH to run.
    pub fn start(&mut self, settings: &JiuwenSettings, facts: &SessionFacts, reply: &mut Reply) {
        self.due = None;
        for call in self.batch.drain(..) {
            debug!(tool = call.name, "DSH is to run a tool");
            let id = passthrough::call_id(settings, facts, &call.name, &call.arguments);
            reply.tool_call(&id, &call.name, &call.arguments);
            self.running.push((id, call));
        }
    }

    pub fn has_running(&self) -> bool {
        !self.running.is_empty()
    }

    /// Answers the running calls. `step` holds all messages that DSH has added since the calls.
    pub fn answer(&mut self, settings: &JiuwenSettings, step: &[Message]) {
        // Automatic messages, such as context that a tool added or the report of a finished
        // subagent, are appended to the first result.
        let before_user = step
            .iter()
            .take_while(|message| message.author() != Author::User);
        let automatic = before_user.filter(|message| message.author() == Author::Automation);
        let mut extras: Vec<_> = automatic
            .map(|message| tagged("host-message", &message.text()))
            .collect();
        for (id, call) in self.running.drain(..) {
            let result = step
                .iter()
                .find(|message| message.tool_call_id.as_ref() == Some(&id));
            let mut parts = vec![result_text(settings, &call.name, result)];
            parts.append(&mut extras);
            let text = parts.join("\n\n");
            let has_failed = result.is_none_or(|result| result.is_error == Some(true));
            let _ = call
                .answer
                .send(if has_failed { Err(text) } else { Ok(text) });
        }
    }
}

fn result_text(settings: &JiuwenSettings, tool: &str, result: Option<&Message>) -> String {
    let Some(result) = result else {
        return "The host kept no result of this call.".into();
    };
    let mut text = result.text();
    if settings.redact_skill_output && tool == settings.tools.skill_loader_tool {
        text = secrets::redact(&text).into();
    }
    // The gateway would silently replace an image with a placeholder.
    if result.images().next().is_some() {
        text.push_str(NO_IMAGE);
    }
    text
}
