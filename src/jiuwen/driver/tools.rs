//! Jiuwen's calls to DSH's tools. They end the stream as tool calls, and the next stream brings their results.

use std::time::Duration;

use tokio::{
    sync::mpsc,
    time::{Instant, sleep_until},
};

use super::{Driver, Opening};
use crate::{
    error::{Error, Result},
    jiuwen::{
        mcp::{Desk, ToolCall},
        messages::{Author, HostFacts, Message},
        passthrough,
        reply::Reply,
        sessions::Awaited,
    },
    secrets, text,
};

/// Parallel calls arrive one by one, and may overtake the text that came before them.
const GATHERING: Duration = Duration::from_millis(100);

/// Dropping them answers each that the turn was stopped.
#[derive(Default)]
pub struct Calls {
    incoming: Option<mpsc::Receiver<ToolCall>>,
    gathered: Vec<ToolCall>,
    due: Option<Instant>,
    /// Those that DSH runs, by the id of its tool call.
    running: Vec<(String, ToolCall)>,
}

impl Calls {
    pub fn at(desk: &Desk) -> Self {
        Self { incoming: Some(desk.attend()), ..Self::default() }
    }

    /// Returns once there are calls to run. Safe to drop and call again.
    pub async fn ready(&mut self) {
        let Some(incoming) = &mut self.incoming else { return std::future::pending().await };
        loop {
            tokio::select! {
                biased;
                Some(call) = incoming.recv() => {
                    self.gathered.push(call);
                    self.due.get_or_insert(Instant::now() + GATHERING);
                }
                () = sleep_until(self.due.unwrap_or_else(Instant::now)), if self.due.is_some() => {
                    // One that timed out while others ran has been reported as failed.
                    self.gathered.retain(|call| !call.answer.is_closed());
                    if !self.gathered.is_empty() {
                        return;
                    }
                    self.due = None;
                }
                else => std::future::pending().await,
            }
        }
    }

    fn take(&mut self) -> Vec<ToolCall> {
        self.due = None;
        std::mem::take(&mut self.gathered)
    }
}

impl Driver<'_> {
    /// Returns what the next stream is to do. If DSH's turn ends without one, the calls are answered as stopped.
    pub(super) async fn run_tools(&mut self) -> Result<Opening> {
        self.note_delivery().await;
        let (session, none) = (self.synced_session().unwrap_or_default(), HostFacts::default());
        let successor =
            self.shared.sessions.expect_successor(&session, self.host.request.model.clone(), Awaited::ToolResults);
        if self.host.stop.is_cancelled() {
            return Err(Error::Aborted);
        }
        for call in self.calls.take() {
            let id = passthrough::call_id(self.settings, self.facts().unwrap_or(&none), &call.name, &call.arguments);
            self.turn.reply.tool_call(&id, &call.name, &call.arguments);
            self.calls.running.push((id, call));
        }
        self.turn.reply.finish();
        self.host.show(&mut self.turn.reply);
        let closing = self.call.tasks.token();
        *self.host = tokio::select! {
            host = successor => host.map_err(|_| Error::Aborted)?,
            () = closing.cancelled() => return Err(Error::Aborted),
            () = self.gateway.keep_alive() => unreachable!("it never returns"),
        };
        self.turn.reply = Reply::default();
        Ok(self.answer_calls().await)
    }

    async fn answer_calls(&mut self) -> Opening {
        let messages = &self.host.request.messages;
        let step =
            &messages[messages.iter().rposition(|message| message.author() == Author::Jiuwen).map_or(0, |at| at + 1)..];
        let (results, said) =
            step.split_at(step.iter().position(|message| message.author() == Author::User).unwrap_or(step.len()));
        // What a tool adds to the context, or a subagent that has finished, rides on the first result.
        let automatic = results.iter().filter(|message| message.author() == Author::Automation);
        let mut extra: Vec<_> = automatic.map(|message| text::tagged("host-message", &message.text())).collect();
        for (id, call) in self.calls.running.drain(..) {
            let result = step.iter().find(|message| message.tool_call_id.as_ref() == Some(&id));
            let mut text = result.map_or_else(|| "The host kept no result of this call.".into(), Message::text);
            if self.settings.redact_skill_output && call.name == self.settings.tools.skill_loader_tool {
                text = secrets::redact(&text).into();
            }
            // The gateway would reduce an image to a placeholder, and say nothing.
            if result.is_some_and(|result| result.images().next().is_some()) {
                text.push_str(
                    "\n\nThe image cannot be shown to you: Jiuwen takes none from a tool. The user can attach it.",
                );
            }
            let text = std::iter::once(text).chain(extra.drain(..)).collect::<Vec<_>>().join("\n\n");
            let has_failed = result.is_none_or(|result| result.is_error == Some(true));
            let _ = call.answer.send(if has_failed { Err(text) } else { Ok(text) });
        }
        let (has_message, is_plain) = (!said.is_empty(), said.iter().all(Message::is_only_text));
        if let Some(id) = results.last().and_then(|message| message.id.clone()) {
            self.mapping.delivery.delivered = Some(id);
        }
        self.save_or_warn().await;
        if !has_message {
            return Opening::Follow;
        }
        if is_plain && self.turn.can_be_steered() {
            return Opening::Steer;
        }
        self.interrupt().await;
        self.restart_turn();
        Opening::Begin
    }
}
