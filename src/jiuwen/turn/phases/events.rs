//! Publishes Jiuwen's events to other plugins. Text is left out, because DSH streams that itself.

use crate::jiuwen::{
    dsh::HostRequest,
    gateway::wire::{EventKind, GatewayEvent},
    turn::context::Turn,
};

pub fn publish(turn: &mut Turn, event: &GatewayEvent) {
    let typed_name = match event.kind {
        EventKind::ToolCall(_) | EventKind::ToolResult(_) => Some("jiuwen/tool"),
        EventKind::Todos(_) | EventKind::PlanModeExited => Some("jiuwen/plan"),
        EventKind::Prompt(_) => Some("jiuwen/approval"),
        EventKind::Subtask(_) | EventKind::SubagentActivity(_) | EventKind::Team(_) => {
            Some("jiuwen/swarm")
        }
        EventKind::Final { .. } | EventKind::Failure(_) | EventKind::UsageSummary => None,
        _ => return,
    };
    let mut names = vec!["jiuwen/event"];
    if turn.settings().typed_events {
        names.extend(typed_name);
    }
    let session_id = turn.host.request.session_id.clone();
    turn.host.post(HostRequest::Emit {
        names,
        session_id,
        event: event.name.clone(),
        payload: event.payload.clone(),
    });
}
