//! One gateway turn as a pure state machine: frames in, chunks and a next step out.

use std::{collections::HashSet, time::Duration};

use serde_json::Value;

pub use self::recovery::Leader;
use super::{
    activity::{self, Activity},
    asking::Asking,
    history::History,
    reply::{Reply, Usage},
    team::Team,
    transcript::Transcript,
    wire::{Event, Frame, Refusal},
};
use crate::config::Detail;

/// What the driver must do next.
#[derive(Debug, PartialEq)]
pub enum Step {
    /// The frame was about something else.
    Unrelated,
    Continue,
    /// Get an answer, send it, and [`Turn::follow`] that request.
    Ask(Asking),
    /// Read the history, and pass it to [`Turn::catch_up`].
    CatchUp,
    /// The gateway never got the request, or the message that was to steer it.
    Unsent,
    /// The gateway is idle, yet the request never finished.
    Abandoned,
    Done(Result<(), Refusal>),
}

/// Frames were lost. Text waits until the history can say where it belongs.
#[derive(Default)]
struct Gap {
    /// A tool call that came live. Once the history has it too, live text can follow it.
    boundary: Option<String>,
    finals: Vec<String>,
    has_ended: bool,
}

/// A message fed into the running request.
struct Steer {
    request: String,
    /// It will not become a request of its own.
    is_held: bool,
}

#[derive(Default)]
struct Progress {
    request: String,
    is_answer: bool,
    transcript: Transcript,
    prompts: Vec<Asking>,
    /// Whether the agent has shown that it took the request.
    has_started: bool,
    has_ended: bool,
}

pub struct Turn {
    pub reply: Reply,
    pub activity: Activity,
    /// The gateway summarized its context, and may have lost our instructions with it.
    pub was_compacted: bool,
    session: String,
    team: Option<Team>,
    /// The id of the prompt that was last handed out to be answered.
    asked: String,
    current: Progress,
    running_tools: HashSet<String>,
    failure: Option<Refusal>,
    steer: Option<Steer>,
    gap: Option<Gap>,
}

impl Turn {
    pub fn new(reply: Reply, session: &str, is_team: bool, detail: Detail) -> Self {
        Self {
            reply,
            activity: Activity::new(detail),
            was_compacted: false,
            session: session.into(),
            team: is_team.then(Team::default),
            asked: String::new(),
            current: Progress::default(),
            running_tools: HashSet::new(),
            failure: None,
            steer: None,
            gap: None,
        }
    }

    /// Listens to this request from now on.
    pub fn follow(&mut self, request: &str, is_answer: bool) {
        self.reply.end_text();
        self.current = Progress { request: request.into(), is_answer, ..Progress::default() };
        (self.steer, self.gap) = (None, None);
        self.team.iter_mut().for_each(Team::begin_round);
    }

    pub fn steer(&mut self, request: &str) {
        self.steer = Some(Steer { request: request.into(), is_held: false });
    }

    /// Whether the agent has taken the latest message or answer.
    pub fn has_started(&self) -> bool {
        self.current.has_started && self.steer.is_none()
    }

    pub fn can_be_steered(&self) -> bool {
        self.has_started() && self.team.is_none() && self.gap.is_none() && self.current.prompts.is_empty()
    }

    /// Whether silence is to be expected: a tool runs, or output is held back, as it is after an answer.
    pub fn is_working(&self) -> bool {
        !self.running_tools.is_empty() || self.current.is_answer || self.gap.is_some()
    }

    pub fn has_gap(&self) -> bool {
        self.gap.is_some()
    }

    pub fn failure(&self) -> Option<&Refusal> {
        self.failure.as_ref()
    }

    /// Once a team's request has ended, the silence after which the turn has too.
    pub fn quiet_needed(&self) -> Option<Duration> {
        self.team.as_ref().filter(|_| self.current.has_ended)?.quiet_needed()
    }

    pub fn on_frame(&mut self, frame: &Frame) -> Step {
        match frame {
            Frame::Response { id, outcome: Err(refusal) } if *id == self.current.request => {
                Step::Done(Err(refusal.clone()))
            }
            Frame::Response { id, outcome: Err(_) } => {
                // A refused steering message is sent again when this request ends.
                self.steer.iter_mut().filter(|steer| steer.request == *id).for_each(|steer| steer.is_held = true);
                Step::Unrelated
            }
            Frame::Event(event) if self.is_steering(event) => Step::Continue,
            Frame::Event(event) if self.is_ours(event) => self.on_event(event),
            _ => Step::Unrelated,
        }
    }

    /// Notes what becomes of a steering message. On an idle session it is a request like any other.
    fn is_steering(&mut self, event: &Event) -> bool {
        let Some(steer) = self.steer.as_mut().filter(|steer| event.text("request_id") == steer.request) else {
            return false;
        };
        match event.name.as_str() {
            "runtime.accepted" => steer.is_held = true,
            "chat.processing_status" if event.payload["is_processing"] == true || steer.is_held => {}
            _ => {
                self.follow(event.text("request_id"), false);
                return false;
            }
        }
        true
    }

    fn is_ours(&self, event: &Event) -> bool {
        let (request, in_session) = (event.text("request_id"), event.text("session_id") == self.session);
        match event.name.as_str() {
            // The first has the id of the tool call that asks, and the others have none.
            "chat.ask_user_question" | "todo.updated" | "plan.mode_exited" | "context.compression_state" => in_session,
            "chat.subtask_update" => in_session || event.text("parent_session_id") == self.session,
            _ => {
                request == self.current.request
                    || self.team.is_some() && request.is_empty() && in_session && event.payload["cron"].is_null()
            }
        }
    }

    fn on_event(&mut self, event: &Event) -> Step {
        if let Some(team) = &mut self.team {
            team.on_event(event);
        }
        let (content, call) = (event.text("content"), event.payload["tool_call"]["tool_call_id"].as_str());
        let mut step = Step::Continue;
        match event.name.as_str() {
            "chat.processing_status" if event.payload["is_processing"] == false => return self.on_end_event(event),
            "chat.processing_status" | "chat.processing_status_deferred" => return step,
            "chat.ask_user_question" => self.current.prompts.push(Asking(event.clone())),
            "chat.tool_call" if event.is_teammate() => self.running_tools.extend(call.map(str::to_owned)),
            "chat.tool_result" => drop(self.running_tools.remove(event.text("tool_call_id"))),
            _ if event.is_teammate() || event.payload["output_suppressed"] == true => {}
            "chat.error" => {
                self.failure = Some(Refusal::read(&event.payload));
                return step;
            }
            "chat.input_received" => {
                self.steer = None;
                self.current.transcript.end_segment(&mut self.reply);
            }
            "chat.reasoning" => self.reply.reasoning(content),
            "chat.delta" if self.gap.is_none() => self.current.transcript.say(&mut self.reply, content),
            "chat.final" if !content.trim().is_empty() => match &mut self.gap {
                Some(gap) => gap.finals.push(content.into()),
                None => {
                    self.current.transcript.on_final(&mut self.reply, content, event.payload["final_mode"].is_string());
                }
            },
            "chat.tool_call" => {
                self.running_tools.extend(call.map(str::to_owned));
                match &mut self.gap {
                    Some(gap) => (gap.boundary, step) = (call.map(str::to_owned), Step::CatchUp),
                    None => self.current.transcript.end_segment(&mut self.reply),
                }
            }
            "chat.usage_metadata" => self.on_usage(&event.payload["metadata"]["usage_metadata"]),
            "chat.llm_usage" => self.on_usage(&event.payload["usage_metadata"]),
            "chat.file" => self.on_files(&event.payload["files"]),
            "context.compression_state" => self.was_compacted |= event.text("status") == "completed",
            _ => {}
        }
        self.current.has_started |= event.is_sign_of_life();
        if step != Step::CatchUp {
            self.show(event);
        }
        step
    }

    fn show(&mut self, event: &Event) {
        if let Some(step) = self.activity.step(event) {
            self.reply.activity(&step);
        }
    }

    fn on_files(&mut self, files: &Value) {
        for file in files.as_array().into_iter().flatten() {
            let name = activity::code(file["name"].as_str().unwrap_or("unnamed"));
            let path = crate::text::one_line(file["path"].as_str().unwrap_or(""));
            let fence = crate::text::fence_for(&path, 1);
            self.reply.aside(&format!("📎 {name}: {fence} {path} {fence}"));
        }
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

    fn on_end_event(&mut self, event: &Event) -> Step {
        let is_own = event.text("request_id") == self.current.request
            || self.team.as_ref().is_some_and(|team| team.is_ended_by(event));
        if !is_own && !self.current.has_ended && self.current.prompts.is_empty() {
            return Step::Continue;
        }
        if let Some(gap) = &mut self.gap {
            (gap.boundary, gap.has_ended) = (None, true);
            return Step::CatchUp;
        }
        match self.steer.take() {
            Some(Steer { is_held: true, .. }) => Step::Unsent,
            Some(steer) => {
                self.follow(&steer.request, false);
                Step::Continue
            }
            None => self.on_end(),
        }
    }

    fn on_end(&mut self) -> Step {
        self.running_tools.clear();
        self.current.has_ended = true;
        if let Some(failure) = self.failure.take() {
            return Step::Done(Err(failure));
        }
        // Of parallel prompts only one can be answered: the last, but after an answer the first.
        let mut prompts = std::mem::take(&mut self.current.prompts).into_iter();
        match if self.current.is_answer { prompts.next() } else { prompts.next_back() } {
            Some(prompt) => {
                self.asked = prompt.id().into();
                Step::Ask(prompt)
            }
            None if self.team.is_some() => Step::Continue,
            None => Step::Done(Ok(())),
        }
    }
}

mod recovery;
#[cfg(test)]
mod tests;
