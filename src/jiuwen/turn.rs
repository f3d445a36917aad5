//! One gateway turn as a pure state machine: frames in, chunks and a next step out.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{
    reply::{Reply, Usage},
    wire::{Event, Frame, Refusal},
};
use crate::text;

/// What the driver must do after a frame.
#[derive(Debug, PartialEq)]
pub enum Step {
    /// The frame was about something else.
    Unrelated,
    Continue,
    /// Send these `chat.send` parameters, and [`Turn::follow`] the new request.
    Answer(Value),
    Done(Result<(), Refusal>),
}

pub struct Turn {
    pub reply: Reply,
    session: String,
    request: String,
    /// A team's output carries no request id.
    team: bool,
    /// The text streamed since the last tool call, and in this whole request.
    segment: String,
    streamed: String,
    running_tools: HashSet<String>,
    open_prompt: Option<Event>,
    failure: Option<Refusal>,
    has_started: bool,
    has_answered: bool,
}

impl Turn {
    pub fn new(reply: Reply, session: &str, team: bool) -> Self {
        Self {
            reply,
            session: session.into(),
            request: String::new(),
            team,
            segment: String::new(),
            streamed: String::new(),
            running_tools: HashSet::new(),
            open_prompt: None,
            failure: None,
            has_started: false,
            has_answered: false,
        }
    }

    /// Listens to this request from now on.
    pub fn follow(&mut self, request: &str) {
        self.request = request.into();
        self.end_segment();
        self.streamed.clear();
    }

    /// Whether the agent has shown that it took the message.
    pub fn has_started(&self) -> bool {
        self.has_started
    }

    pub fn is_running_a_tool(&self) -> bool {
        !self.running_tools.is_empty()
    }

    pub fn on_frame(&mut self, frame: Frame) -> Step {
        match frame {
            Frame::Response { id, outcome: Err(refusal) } if id == self.request => Step::Done(Err(refusal)),
            Frame::Event(event) if self.is_ours(&event) => self.on_event(event),
            _ => Step::Unrelated,
        }
    }

    fn is_ours(&self, event: &Event) -> bool {
        let (request, in_session) = (event.text("request_id"), event.text("session_id") == self.session);
        match event.name.as_str() {
            // Here the id is that of the tool call which asks.
            "chat.ask_user_question" => in_session,
            "chat.processing_status" => request == self.request,
            _ => {
                request == self.request
                    || (self.team && request.is_empty() && in_session && event.payload["cron"].is_null())
            }
        }
    }

    fn on_event(&mut self, event: Event) -> Step {
        let is_teammate = event.text("role") == "teammate";
        let content = event.text("content");
        match event.name.as_str() {
            "chat.processing_status" if event.payload["is_processing"] == false => return self.on_end(),
            "chat.error" if !is_teammate => {
                self.failure = Some(Refusal::read(&event.payload));
                return Step::Continue;
            }
            "chat.output_phase" => {}
            "chat.final" if is_teammate && !content.is_empty() => {
                self.reply.activity(&format!("**{}**: {content}", text::one_line(event.text("member_name"))));
            }
            _ if is_teammate => {}
            "chat.reasoning" => self.reply.reasoning(content),
            "chat.delta" => self.say(content),
            "chat.final" if !content.trim().is_empty() => {
                self.on_final(content, event.payload["final_mode"].is_string());
            }
            "chat.tool_call" => {
                let call = &event.payload["tool_call"];
                self.end_segment();
                self.running_tools.extend(call["tool_call_id"].as_str().map(str::to_owned));
                self.reply.activity(&format!("Running {}", text::one_line(call["name"].as_str().unwrap_or("a tool"))));
            }
            "chat.tool_result" => drop(self.running_tools.remove(event.text("tool_call_id"))),
            "chat.usage_metadata" => self.on_usage(&event.payload["metadata"]["usage_metadata"]),
            "chat.llm_usage" => self.on_usage(&event.payload["usage_metadata"]),
            "chat.ask_user_question" => {
                // Of parallel prompts only one can be answered: the last, but after an answer the first.
                if self.open_prompt.is_none() || !self.has_answered {
                    self.open_prompt = Some(event);
                }
            }
            _ => return Step::Continue,
        }
        self.has_started = true;
        Step::Continue
    }

    fn say(&mut self, delta: &str) {
        // A model often writes only a line break before it calls a tool.
        let delta = if self.segment.is_empty() { delta.trim_start_matches('\n') } else { delta };
        self.segment.push_str(delta);
        self.streamed.push_str(delta);
        self.reply.text(delta);
    }

    fn end_segment(&mut self) {
        self.segment.clear();
        self.reply.end_text();
    }

    /// A final repeats what was streamed, so only what it adds is new.
    fn on_final(&mut self, content: &str, is_segment: bool) {
        let whole = (!is_segment && !self.streamed.is_empty()).then(|| after(content, &self.streamed)).flatten();
        let is_repeat = self.segment.is_empty() && !is_segment && self.streamed.trim_end().ends_with(content.trim());
        let missed =
            whole.or_else(|| after(content, &self.segment)).filter(|rest| !is_repeat && !rest.trim().is_empty());
        self.say(missed.unwrap_or(""));
        self.end_segment();
    }

    /// Each model call reports its own input, so the last is the size of the context. DSH keeps the last.
    fn on_usage(&mut self, usage: &Value) {
        let count = |name: &str| usage[name].as_u64();
        let Some(input) = count("input_tokens") else { return };
        let cached = count("cache_read_tokens").or(count("cache_tokens")).map(|cached| cached.min(input));
        self.reply.usage(Usage {
            input_tokens: input - cached.unwrap_or(0),
            output_tokens: count("output_tokens").unwrap_or(0),
            cache_read_tokens: cached,
            reasoning_tokens: count("reasoning_tokens"),
        });
    }

    fn on_end(&mut self) -> Step {
        self.running_tools.clear();
        if let Some(failure) = self.failure.take() {
            return Step::Done(Err(failure));
        }
        let Some(prompt) = self.open_prompt.take() else { return Step::Done(Ok(())) };
        // Left open, the prompt would swallow the next message.
        self.has_answered = true;
        self.reply.activity("Refused a request for approval, which this version cannot show.");
        let answer =
            json!({ "selected_options": ["reject"], "custom_input": "Nobody can be asked, so this is refused." });
        Step::Answer(
            json!({ "content": "", "request_id": prompt.text("request_id"), "source": prompt.text("source"), "answers": [answer] }),
        )
    }
}

/// What follows `start` in `text`, going by everything but white space.
fn after<'t>(text: &'t str, start: &str) -> Option<&'t str> {
    let mut rest = text;
    for c in start.chars().filter(|c| !c.is_whitespace()) {
        rest = rest.trim_start().strip_prefix(c)?;
    }
    Some(rest.strip_prefix(&start[start.trim_end().len()..]).unwrap_or(rest))
}

#[cfg(test)]
mod tests;
