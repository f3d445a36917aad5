//! Handles live frames: decides which belong to the current request, and when that request ends.

use super::state::{ModelCall, SteeringMessage, Step, Tracker};
use crate::jiuwen::gateway::wire::{
    EventKind, GatewayEvent, GatewayFrame, payloads::ProcessingStatus,
};

impl Tracker {
    pub fn on_frame(&mut self, frame: &GatewayFrame) -> Step {
        if let Some(event) = frame.event() {
            self.note_request_start(event);
        }
        match frame {
            GatewayFrame::Response {
                id,
                outcome: Err(refusal),
            } if *id == self.current.request => Step::Done(Err(refusal.clone())),
            GatewayFrame::Response {
                id,
                outcome: Err(_),
            } => {
                // A refused steering message is sent again when this request ends.
                if let Some(steer) = self.steer.as_mut().filter(|steer| steer.request == *id) {
                    steer.is_held = true;
                }
                Step::Unrelated
            }
            GatewayFrame::Event(event) if self.takes_as_steering(event) => Step::Continue,
            GatewayFrame::Event(event) if self.is_ours(event) => self.on_event(event),
            _ => Step::Unrelated,
        }
    }

    /// Records the start of our request, and of those that follow it in our session.
    fn note_request_start(&mut self, event: &GatewayEvent) {
        let request = &event.common.request_id;
        let is_start = matches!(&event.kind, EventKind::Status(status) if status.is_start());
        if !is_start || request.is_empty() || event.common.session_id != self.session {
            return;
        }
        let current = &mut self.current;
        let is_running = current.has_started || current.overlapping.contains(&current.request);
        if is_running || *request == current.request {
            current.overlapping.insert(request.clone());
        }
    }

    /// Handles an event about a steering message, and returns whether it was consumed. On an idle
    /// session, a steering message becomes an ordinary request.
    fn takes_as_steering(&mut self, event: &GatewayEvent) -> bool {
        let request = &event.common.request_id;
        let Some(steer) = self
            .steer
            .as_mut()
            .filter(|steer| steer.request == *request)
        else {
            return false;
        };
        match &event.kind {
            // A failure of the steering message does not end the request that it was meant for.
            EventKind::InputHeld | EventKind::Failure(_) => steer.is_held = true,
            EventKind::Status(status) if status.is_start() => {}
            EventKind::Status(_) if steer.is_held => return false,
            _ => {
                self.follow(request, false);
                return false;
            }
        }
        true
    }

    fn is_ours(&self, event: &GatewayEvent) -> bool {
        let common = &event.common;
        let is_in_session = common.session_id == self.session;
        match &event.kind {
            // A prompt carries the id of the tool call that asks, and the other three carry no
            // request id.
            EventKind::Prompt(_)
            | EventKind::Todos(_)
            | EventKind::PlanModeExited
            | EventKind::Compression { .. } => is_in_session,
            EventKind::Status(status)
                if status.is_end() && self.current.is_ended_under(&common.request_id) =>
            {
                true
            }
            EventKind::Subtask(subtask) => {
                is_in_session || subtask.parent_session_id == self.session
            }
            _ => {
                let is_unnamed = common.request_id.is_empty() && common.cron.is_none();
                common.request_id == self.current.request
                    || self.team.is_some() && is_unnamed && is_in_session
            }
        }
    }

    fn on_event(&mut self, event: &GatewayEvent) -> Step {
        if let Some(team) = &mut self.team {
            team.on_event(event);
        }
        let mut step = Step::Continue;
        match &event.kind {
            EventKind::Status(status) if status.is_end() => {
                return self.on_end_event(event, status);
            }
            EventKind::Status(_) | EventKind::StatusDeferred => return Step::Continue,
            EventKind::Prompt(prompt) => self.current.prompts.push(prompt.clone()),
            EventKind::ToolCall(call) if event.is_teammate() => {
                self.running_tools.extend(call.tool_call_id.clone());
            }
            EventKind::ToolResult(result) => {
                self.running_tools
                    .remove(result.tool_call_id.as_deref().unwrap_or(""));
                if self.running_tools.is_empty() && !event.is_teammate() {
                    self.reply.mark_kept();
                }
            }
            _ if event.is_teammate() => {}
            EventKind::Failure(refusal) => {
                self.failure = Some(refusal.clone());
                return Step::Continue;
            }
            _ => step = self.on_output(event),
        }
        self.current.has_started |= event.shows_progress();
        if step != Step::CatchUp {
            self.show_activity(event);
        }
        step
    }

    /// Handles the frames that arrived before a cancel took effect. They may show that the agent
    /// had started, or that its model had finished.
    pub fn on_cancel(&mut self, last_frames: &[GatewayFrame]) {
        // Status events are skipped, because the request's end would clear the tools that the
        // cancel cut off.
        let is_status = |event: &GatewayEvent| matches!(event.kind, EventKind::Status(_));
        for frame in last_frames {
            if !frame.event().is_some_and(is_status) {
                self.on_frame(frame);
            }
        }
        let is_mid_step = !self.running_tools.is_empty()
            || !self.current.prompts.is_empty()
            || self.current.has_ended;
        let has_returned = !matches!(self.model_call, ModelCall::Silent | ModelCall::Writing);
        if has_returned && !is_mid_step {
            self.reply.mark_kept();
        }
    }

    fn on_end_event(&mut self, event: &GatewayEvent, status: &ProcessingStatus) -> Step {
        let is_own = self.current.is_ended_under(&event.common.request_id)
            || self
                .team
                .as_ref()
                .is_some_and(|team| team.is_ended_by(status));
        if !is_own && !self.current.has_ended && self.current.prompts.is_empty() {
            return Step::Continue;
        }
        if let Some(gap) = &mut self.gap {
            gap.boundary = None;
            gap.has_ended = true;
            return Step::CatchUp;
        }
        match self.steer.take() {
            Some(SteeringMessage { is_held: true, .. }) => Step::Unsent,
            Some(steer) => {
                self.follow(&steer.request, false);
                Step::Continue
            }
            None => self.on_end(),
        }
    }

    pub(super) fn on_end(&mut self) -> Step {
        self.running_tools.clear();
        self.current.has_ended = true;
        if let Some(failure) = self.failure.take() {
            return Step::Done(Err(failure));
        }
        self.has_queued_input = false;
        // Only one of several parallel prompts can be answered. It is the last one, except after an
        // answer, when it is the first.
        let mut prompts = std::mem::take(&mut self.current.prompts).into_iter();
        let answerable = if self.current.is_answer {
            prompts.next()
        } else {
            prompts.next_back()
        };
        match answerable {
            Some(prompt) => {
                self.asked.clone_from(&prompt.request_id);
                Step::Ask(prompt)
            }
            None if self.team.is_some() => Step::Continue,
            None => Step::Done(Ok(())),
        }
    }
}
