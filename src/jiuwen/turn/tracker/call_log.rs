//! Lists the agent's tool calls and model calls in their order, so that its rounds can be counted.

use std::collections::HashSet;

use serde_json::Value;

use crate::jiuwen::{
    gateway::wire::{EventKind, GatewayEvent, payloads::ToolCall},
    session::Digest,
};

/// The end of the id of a call that the tool `tool_call` makes. The model made only the outer call.
const INNER_CALL: &str = ":target";

pub enum LoggedCall {
    Model,
    /// A tool call, as the hash of its name and arguments.
    Tool(String),
}

#[derive(Default)]
pub struct CallLog {
    calls: Vec<LoggedCall>,
    /// The ids of the logged tool calls. The gateway repeats calls after an answer, and recovery
    /// reads them again.
    seen: HashSet<String>,
}

impl CallLog {
    pub fn on_event(&mut self, event: &GatewayEvent) {
        match &event.kind {
            _ if event.is_teammate() => {}
            EventKind::ToolCall(call) => {
                let id = call.tool_call_id.as_ref();
                if id.is_none_or(|id| !id.ends_with(INNER_CALL) && self.seen.insert(id.clone())) {
                    self.calls.push(LoggedCall::Tool(hash(call)));
                }
            }
            EventKind::Reasoning
            | EventKind::Delta
            | EventKind::AgentUsage(_)
            | EventKind::TeamUsage(_) => self.calls.push(LoggedCall::Model),
            _ => {}
        }
    }

    /// Takes the calls that were logged since the last time.
    pub fn take(&mut self) -> Vec<LoggedCall> {
        std::mem::take(&mut self.calls)
    }
}

/// Like the gateway, this ignores the spacing of the arguments and the order of their keys.
fn hash(call: &ToolCall) -> String {
    let parsed = call.arguments.as_str().map(serde_json::from_str::<Value>);
    let mut arguments = parsed
        .and_then(Result::ok)
        .unwrap_or_else(|| call.arguments.clone());
    arguments.sort_all_objects();
    let name = call.name.as_deref().unwrap_or("");
    Digest::of(name, &format!("{name} {arguments}")).hash
}
