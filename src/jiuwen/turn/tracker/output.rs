//! Writes the agent's live output into the reply: text, reasoning, files and token usage.

use super::state::{Step, Tracker};
use crate::{
    jiuwen::{
        dsh::{Usage, markdown},
        gateway::wire::{
            EventKind, GatewayEvent,
            payloads::{SentFile, TokenCounts},
        },
    },
    text,
};

impl Tracker {
    /// Handles the output of the agent, or of a team's leader.
    pub(super) fn on_output(&mut self, event: &GatewayEvent) -> Step {
        let content = &event.common.content;
        let transcript = &mut self.current.transcript;
        match &event.kind {
            EventKind::InputTaken => {
                self.steer = None;
                transcript.end_segment(&mut self.reply);
            }
            EventKind::Reasoning => self.reply.reasoning(content),
            EventKind::Delta if self.gap.is_none() => {
                transcript.append(&mut self.reply, content);
                self.has_model_returned = false;
            }
            EventKind::Final { is_segment } if !content.trim().is_empty() => {
                if let Some(gap) = &mut self.gap {
                    gap.finals.push(content.clone());
                } else {
                    transcript.on_final(&mut self.reply, content, *is_segment);
                    self.reply.mark_kept();
                }
            }
            EventKind::ToolCall(call) => {
                self.running_tools.extend(call.tool_call_id.clone());
                if let Some(gap) = &mut self.gap {
                    gap.boundary.clone_from(&call.tool_call_id);
                    return Step::CatchUp;
                }
                transcript.end_segment(&mut self.reply);
            }
            EventKind::AgentUsage(counts) | EventKind::TeamUsage(counts) => {
                self.has_model_returned = true;
                self.on_usage(counts);
            }
            EventKind::Files(sent) => sent.files.iter().for_each(|file| self.on_file(file)),
            EventKind::Compression { is_complete } => self.was_compacted |= is_complete,
            _ => {}
        }
        Step::Continue
    }

    pub(super) fn show_activity(&mut self, event: &GatewayEvent) {
        if let Some(step) = self.activity.step(event) {
            self.reply.activity(&step);
        }
    }

    fn on_file(&mut self, file: &SentFile) {
        let name = markdown::code(file.name.as_deref().unwrap_or("unnamed"));
        let path = text::one_line(&file.path);
        let fence = text::fence_for(&path, 1);
        self.reply
            .add_notice(&format!("📎 {name}: {fence} {path} {fence}"));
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
