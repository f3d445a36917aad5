//! Writes the agent's live output into the reply: text, reasoning, files and token usage.

use super::state::{ModelCall, Step, Tracker};
use crate::{
    jiuwen::{
        dsh::{Usage, markdown},
        gateway::wire::{
            EventKind, GatewayEvent,
            payloads::{SentFile, TokenCounts},
        },
    },
    locale::{Phrase, phrase},
    text,
};

impl Tracker {
    /// Handles the output of the agent, or of a team's leader.
    pub(super) fn on_output(&mut self, event: &GatewayEvent) -> Step {
        self.follow_steering(event);
        let content = &event.common.content;
        let transcript = &mut self.current.transcript;
        match &event.kind {
            EventKind::Reasoning => self.reply.reasoning(content),
            EventKind::Delta if self.gap.is_none() => {
                transcript.append(&mut self.reply, content);
                if !content.trim().is_empty() {
                    self.model_call = ModelCall::Writing;
                }
            }
            EventKind::Final { is_segment } if !content.trim().is_empty() => {
                if let Some(gap) = &mut self.gap {
                    gap.finals.push(content.clone());
                } else {
                    transcript.on_final(&mut self.reply, content, *is_segment);
                    self.reply.mark_kept();
                    self.model_call = ModelCall::Returned;
                }
            }
            EventKind::Final { .. } | EventKind::UsageSummary
                if self.model_call == ModelCall::Writing =>
            {
                self.model_call = ModelCall::Returned;
            }
            EventKind::ToolCall(call) => {
                self.model_call = ModelCall::CalledTools;
                self.running_tools.extend(call.tool_call_id.clone());
                if let Some(gap) = &mut self.gap {
                    gap.boundary.clone_from(&call.tool_call_id);
                    return Step::CatchUp;
                }
                transcript.end_segment(&mut self.reply);
            }
            EventKind::AgentUsage(counts) | EventKind::TeamUsage(counts) => {
                if matches!(self.model_call, ModelCall::Silent | ModelCall::Writing) {
                    self.model_call = ModelCall::Returned;
                }
                self.on_usage(counts);
            }
            EventKind::Files(sent) => sent.files.iter().for_each(|file| self.on_file(file)),
            EventKind::Compression { is_complete } => self.was_compacted |= is_complete,
            _ => {}
        }
        Step::Continue
    }

    /// Follows a steering message to the model. The gateway lets the running model call finish, and
    /// keeps all its text in the context, although it flags the rest as suppressed. So that rest is
    /// shown, and the message counts as taken only when the next call begins.
    fn follow_steering(&mut self, event: &GatewayEvent) {
        let is_model_output = matches!(
            event.kind,
            EventKind::OutputPhase
                | EventKind::Reasoning
                | EventKind::Delta
                | EventKind::Final { .. }
        );
        if event.kind == EventKind::InputTaken {
            self.steer = None;
            self.has_queued_input = true;
        } else if self.has_queued_input && is_model_output && !event.common.output_suppressed {
            self.has_queued_input = false;
            self.current.transcript.end_segment(&mut self.reply);
            if self.reply.has_model_text() && self.is_earlier_reply {
                self.reply.add_notice(&phrase!("notices.earlierReplyEnded"));
            }
            self.reply.mark_kept();
            self.model_call = ModelCall::Silent;
            self.is_earlier_reply = false;
        }
    }

    pub(super) fn show_activity(&mut self, event: &GatewayEvent) {
        self.calls.on_event(event);
        if let Some(step) = self.activity.step(event) {
            self.reply.activity(&step);
        }
    }

    fn on_file(&mut self, file: &SentFile) {
        let name = markdown::code(file.name.as_deref().unwrap_or("?"));
        let path = text::one_line(&file.path);
        let fence = text::fence_for(&path, 1);
        self.reply.add_notice(&Phrase::verbatim(format!(
            "📎 {name}: {fence} {path} {fence}"
        )));
    }

    /// Reports token usage. Each model call reports its own input, so the last report is the size
    /// of the context. DSH keeps the last report.
    fn on_usage(&mut self, counts: &TokenCounts) {
        let Some(input) = counts.input_tokens else {
            return;
        };
        let cached = counts
            .cache_read_tokens
            .or(counts.cache_tokens)
            .map(|cached| cached.min(input));
        self.reply.usage(Usage {
            input: input - cached.unwrap_or(0),
            output: counts.output_tokens,
            cache_read: cached,
            reasoning: counts.reasoning_tokens,
        });
    }
}
