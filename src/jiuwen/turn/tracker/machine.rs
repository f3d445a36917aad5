//! Follows the gateway's requests of one turn, live or through the history.

use std::{collections::HashSet, time::Duration};

use super::{
    activity::Activity,
    records::{Leader, Records},
    team::Team,
    transcript::Transcript,
};
use crate::{
    config::Detail,
    jiuwen::{
        dsh::{Reply, Usage, markdown},
        gateway::{
            History,
            wire::{
                Event, EventKind, Frame, Refusal, Role,
                payloads::{File, Prompt, Status, TokenCounts},
                replies::TeamSnapshot,
            },
        },
    },
    text,
};

/// What the turn must do next.
#[derive(Debug, PartialEq)]
pub enum Step {
    /// The frame was about something else.
    Unrelated,
    Continue,
    /// Get an answer, send it, and [`Tracker::follow`] that request.
    Ask(Prompt),
    /// Read the history, and pass it to [`Tracker::catch_up`].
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

/// Of the request that is followed.
#[derive(Default)]
struct Progress {
    request: String,
    is_answer: bool,
    transcript: Transcript,
    prompts: Vec<Prompt>,
    /// Whether the agent has shown that it took the request.
    has_started: bool,
    has_ended: bool,
}

pub struct Tracker {
    pub reply: Reply,
    pub activity: Activity,
    was_compacted: bool,
    /// The model call that wrote the latest text has ended.
    has_model_returned: bool,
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

impl Tracker {
    pub fn new(reply: Reply, session: &str, is_team: bool, detail: Detail) -> Self {
        Self {
            reply,
            activity: Activity::new(detail),
            was_compacted: false,
            has_model_returned: false,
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
        self.current = Progress {
            request: request.into(),
            is_answer,
            ..Progress::default()
        };
        self.steer = None;
        self.gap = None;
        if let Some(team) = &mut self.team {
            team.begin_round();
        }
    }

    pub fn steer(&mut self, request: &str) {
        self.steer = Some(Steer {
            request: request.into(),
            is_held: false,
        });
    }

    /// Takes the frames that came before a cancel took hold. They may show that the agent had
    /// started, or that its model had finished.
    pub fn on_cancel(&mut self, last_frames: &[Frame]) {
        // The request's end would clear the tools that it cut off.
        let is_status = |event: &Event| matches!(event.kind, EventKind::Status(_));
        for frame in last_frames {
            if !frame.event().is_some_and(is_status) {
                self.on_frame(frame);
            }
        }
        let is_mid_step = !self.running_tools.is_empty()
            || !self.current.prompts.is_empty()
            || self.current.has_ended;
        if self.has_model_returned && !is_mid_step {
            self.reply.mark_kept();
        }
    }

    pub fn was_prompted(&self) -> bool {
        !self.asked.is_empty()
    }

    /// Whether the agent has taken the latest message or answer.
    pub fn has_started(&self) -> bool {
        self.current.has_started && self.steer.is_none()
    }

    pub fn can_be_steered(&self) -> bool {
        self.has_started()
            && self.team.is_none()
            && self.gap.is_none()
            && self.current.prompts.is_empty()
    }

    /// Whether silence is to be expected: a tool runs, or output is held back, as it is after an
    /// answer.
    pub fn is_working(&self) -> bool {
        !self.running_tools.is_empty() || self.current.is_answer || self.gap.is_some()
    }

    pub fn has_gap(&self) -> bool {
        self.gap.is_some()
    }

    pub fn has_agent_died(&self) -> bool {
        self.failure.as_ref().is_some_and(Refusal::means_agent_died)
    }

    /// Whether the gateway has summarized its context since the last call. It may have lost our
    /// instructions with it.
    pub fn take_compaction(&mut self) -> bool {
        std::mem::take(&mut self.was_compacted)
    }

    /// Once a team's request has ended, the silence after which the turn has too.
    pub fn quiet_needed(&self) -> Option<Duration> {
        self.team
            .as_ref()
            .filter(|_| self.current.has_ended)?
            .quiet_needed()
    }

    /// Whether someone of a team is known to work, so that its end is still to come.
    pub fn is_team_busy(&self) -> bool {
        self.team.as_ref().is_some_and(Team::is_busy)
    }

    pub fn on_frame(&mut self, frame: &Frame) -> Step {
        match frame {
            Frame::Response {
                id,
                outcome: Err(refusal),
            } if *id == self.current.request => Step::Done(Err(refusal.clone())),
            Frame::Response {
                id,
                outcome: Err(_),
            } => {
                // A refused steering message is sent again when this request ends.
                if let Some(steer) = self.steer.as_mut().filter(|steer| steer.request == *id) {
                    steer.is_held = true;
                }
                Step::Unrelated
            }
            Frame::Event(event) if self.takes_as_steering(event) => Step::Continue,
            Frame::Event(event) if self.is_ours(event) => self.on_event(event),
            _ => Step::Unrelated,
        }
    }

    /// Notes what becomes of a steering message. On an idle session it is a request like any other.
    fn takes_as_steering(&mut self, event: &Event) -> bool {
        let request = &event.common.request_id;
        let Some(steer) = self
            .steer
            .as_mut()
            .filter(|steer| steer.request == *request)
        else {
            return false;
        };
        match &event.kind {
            // One that races the result of a tool can fail, while the request goes on.
            EventKind::InputHeld | EventKind::Failure(_) => steer.is_held = true,
            EventKind::Status(status) if status.is_processing == Some(true) || steer.is_held => {}
            _ => {
                self.follow(request, false);
                return false;
            }
        }
        true
    }

    fn is_ours(&self, event: &Event) -> bool {
        let common = &event.common;
        let is_in_session = common.session_id == self.session;
        match &event.kind {
            // The first has the id of the tool call that asks, and the others have none.
            EventKind::Prompt(_)
            | EventKind::Todos(_)
            | EventKind::PlanModeExited
            | EventKind::Compression { .. } => is_in_session,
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

    fn on_event(&mut self, event: &Event) -> Step {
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
            _ if event.is_teammate() || event.common.output_suppressed => {}
            EventKind::Failure(refusal) => {
                self.failure = Some(refusal.clone());
                return Step::Continue;
            }
            _ => step = self.on_output(event),
        }
        self.current.has_started |= event.is_sign_of_life();
        if step != Step::CatchUp {
            self.show_activity(event);
        }
        step
    }

    /// What the agent, or a team's leader, says and does.
    fn on_output(&mut self, event: &Event) -> Step {
        let content = &event.common.content;
        let transcript = &mut self.current.transcript;
        match &event.kind {
            EventKind::InputTaken => {
                self.steer = None;
                transcript.end_segment(&mut self.reply);
            }
            EventKind::Reasoning => self.reply.reasoning(content),
            EventKind::Delta if self.gap.is_none() => {
                transcript.say(&mut self.reply, content);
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

    fn show_activity(&mut self, event: &Event) {
        if let Some(step) = self.activity.step(event) {
            self.reply.activity(&step);
        }
    }

    fn on_file(&mut self, file: &File) {
        let name = markdown::code(file.name.as_deref().unwrap_or("unnamed"));
        let path = text::one_line(&file.path);
        let fence = text::fence_for(&path, 1);
        self.reply
            .aside(&format!("📎 {name}: {fence} {path} {fence}"));
    }

    /// Each model call reports its own input, so the last is the size of the context. DSH keeps the
    /// last.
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

    fn on_end_event(&mut self, event: &Event, status: &Status) -> Step {
        let is_own = event.common.request_id == self.current.request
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

/// Filling the gap that a lost socket leaves.
impl Tracker {
    pub fn lose_track(&mut self) {
        self.gap.get_or_insert_default().boundary = None;
    }

    pub fn rejoin_team(&mut self, snapshot: &TeamSnapshot) {
        self.team = Some(Team::rejoined(snapshot));
    }

    pub fn leader(&self, history: &History) -> Leader {
        self.records(history).leader()
    }

    /// Adds what the history has and the reply lacks. `is_idle` if the gateway says that nothing
    /// runs.
    pub fn catch_up(&mut self, history: &History, is_idle: bool) -> Step {
        let Some(gap) = self.gap.take() else {
            return Step::Continue;
        };
        let mut records = self.records(history);
        let is_over = gap.has_ended || is_idle;
        if !is_over
            && !gap
                .boundary
                .as_ref()
                .is_some_and(|call| records.end_at(call))
        {
            self.gap = Some(gap);
            return Step::Continue;
        }
        self.replay(history, &records, &gap.finals);
        if !is_over {
            self.current.transcript.end_segment(&mut self.reply);
            return Step::Continue;
        }
        let prompts = records.prompts();
        let has_ended = gap.has_ended
            || self.current.has_ended
            || !prompts.is_empty()
            || !gap.finals.is_empty()
            || records.show_proper_end();
        if !has_ended {
            self.gap = Some(Gap::default());
            let was_taken = self.current.has_started || !records.own.is_empty();
            return if was_taken {
                Step::Abandoned
            } else {
                Step::Unsent
            };
        }
        if !prompts.is_empty() {
            self.current.prompts = prompts;
        }
        if self.steer.take().is_some() && !history.was_steered() {
            return Step::Unsent;
        }
        self.on_end()
    }

    fn records<'h>(&self, history: &'h History) -> Records<'h> {
        match self.team {
            Some(_) => Records::of_team(history, self.first_record()),
            None => Records::of_agent(history, &self.current.request, self.current.is_answer),
        }
    }

    /// The id under which our message or answer is filed.
    fn first_record(&self) -> &str {
        if self.current.is_answer {
            &self.asked
        } else {
            &self.current.request
        }
    }

    fn replay(&mut self, history: &History, records: &Records, live_finals: &[String]) {
        let is_answer = self.current.is_answer;
        let mut replay = self.current.transcript.replay();
        for record in &records.own {
            if let EventKind::Final { is_segment } = record.kind {
                let transcript = &mut self.current.transcript;
                let content = &record.common.content;
                let lines_up = replay.on_record(transcript, &mut self.reply, content, is_answer);
                if !lines_up && is_segment {
                    transcript.add_stray(&mut self.reply, content);
                }
            }
            self.current.has_started |= !record.is_from(&Role::User);
            self.show_activity(record);
        }
        let first_record = self.first_record().to_owned();
        for record in history.since(&first_record) {
            if record.is_teammate() && !record.is_about_team() {
                self.show_activity(record);
            }
        }
        // The history may lag behind the live finals, or not be there at all.
        let last_covered = live_finals
            .iter()
            .rposition(|content| replay.covers(content));
        let transcript = &mut self.current.transcript;
        for content in &live_finals[last_covered.map_or(0, |last| last + 1)..] {
            if records.own.is_empty() {
                transcript.on_final(&mut self.reply, content, !is_answer);
            } else if !replay.on_record(transcript, &mut self.reply, content, is_answer) {
                transcript.add_stray(&mut self.reply, content);
            }
        }
    }
}
