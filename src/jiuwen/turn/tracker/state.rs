//! The tracker's state, and the questions that a turn asks about it.

use std::{collections::HashSet, time::Duration};

use super::{
    activity::ActivityRenderer, call_log::CallLog, team::TeamState, transcript::Transcript,
};
use crate::{
    config::TrajectoryDetail,
    jiuwen::{
        dsh::Reply,
        gateway::wire::{GatewayRefusal, payloads::Prompt},
    },
};

/// What the turn must do next.
#[derive(Debug, PartialEq)]
pub enum Step {
    /// The frame was about something else.
    Unrelated,
    Continue,
    /// The turn must get an answer, send it, and [`Tracker::follow`] that request.
    Ask(Prompt),
    /// The turn must read the history, and pass it to [`Tracker::catch_up`].
    CatchUp,
    /// The gateway never got the request, or the message that was to steer it.
    Unsent,
    /// The gateway is idle, yet the request never finished.
    Abandoned,
    Done(Result<(), GatewayRefusal>),
}

/// The state after frames were lost. Text is held back until the history shows where it belongs.
#[derive(Default)]
pub(super) struct FrameGap {
    /// The id of a tool call that arrived live. Once the history has that call too, live text can
    /// follow it.
    pub boundary: Option<String>,
    pub finals: Vec<String>,
    pub has_ended: bool,
}

/// A message fed into the running request.
pub(super) struct SteeringMessage {
    pub request: String,
    /// Whether it is settled that the message will not become a request of its own.
    pub is_held: bool,
}

/// The progress of the request that the tracker follows.
#[derive(Default)]
pub(super) struct RequestProgress {
    pub request: String,
    pub is_answer: bool,
    pub transcript: Transcript,
    pub prompts: Vec<Prompt>,
    /// Whether the agent has shown that it took the request.
    pub has_started: bool,
    pub has_ended: bool,
    /// This request, once the gateway has announced it, and those that started while it ran, such
    /// as steering messages.
    pub overlapping: HashSet<String>,
}

impl RequestProgress {
    /// Checks whether an end event with this id ends the request. Requests that overlap get only
    /// one end event, which has the id of the last one to stop.
    pub fn is_ended_under(&self, request: &str) -> bool {
        request == self.request || self.overlapping.contains(request)
    }
}

/// How far the agent's latest call of its model has come.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ModelCall {
    /// It has written no text.
    Silent,
    Writing,
    /// It has ended, with an answer or with calls of tools.
    Returned,
    /// Its tools run, or have run.
    CalledTools,
}

pub struct Tracker {
    pub reply: Reply,
    pub activity: ActivityRenderer,
    pub calls: CallLog,
    pub(super) was_compacted: bool,
    pub(super) model_call: ModelCall,
    /// Whether a steering message waits at the agent for the running model call to end.
    pub(super) has_queued_input: bool,
    /// Whether text that arrives now is the rest of a reply from before the person's last message.
    pub(super) is_earlier_reply: bool,
    pub(super) session: String,
    pub(super) team: Option<TeamState>,
    /// The id of the prompt that was last handed out to be answered.
    pub(super) asked: String,
    pub(super) current: RequestProgress,
    pub(super) running_tools: HashSet<String>,
    pub(super) failure: Option<GatewayRefusal>,
    pub(super) steer: Option<SteeringMessage>,
    pub(super) gap: Option<FrameGap>,
}

impl Tracker {
    pub fn new(reply: Reply, session: &str, is_team: bool, detail: TrajectoryDetail) -> Self {
        Self {
            activity: ActivityRenderer::new(detail, reply.locale),
            reply,
            calls: CallLog::default(),
            was_compacted: false,
            model_call: ModelCall::Silent,
            has_queued_input: false,
            is_earlier_reply: false,
            session: session.into(),
            team: is_team.then(TeamState::default),
            asked: String::new(),
            current: RequestProgress::default(),
            running_tools: HashSet::new(),
            failure: None,
            steer: None,
            gap: None,
        }
    }

    /// Follows this request from now on.
    pub fn follow(&mut self, request: &str, is_answer: bool) {
        self.reply.end_text();
        self.current = RequestProgress {
            request: request.into(),
            is_answer,
            ..RequestProgress::default()
        };
        self.steer = None;
        self.gap = None;
        self.forget_model_call();
        if let Some(team) = &mut self.team {
            team.begin_round();
        }
    }

    pub fn steer(&mut self, request: &str) {
        self.steer = Some(SteeringMessage {
            request: request.into(),
            is_held: false,
        });
    }

    pub fn was_prompted(&self) -> bool {
        !self.asked.is_empty()
    }

    /// Whether the agent has taken the latest message or answer.
    pub fn has_started(&self) -> bool {
        self.current.has_started && self.steer.is_none() && !self.has_queued_input
    }

    /// Forgets the model's running call, and any steering message that waited for it.
    pub(super) fn forget_model_call(&mut self) {
        self.model_call = ModelCall::Silent;
        self.has_queued_input = false;
        self.is_earlier_reply = false;
    }

    /// Records that the reply goes on in another stream, after a message of the person's.
    pub fn note_handover(&mut self) {
        self.is_earlier_reply = self.model_call == ModelCall::Writing;
    }

    /// Whether the next frames may be the end of the request.
    pub fn may_be_ending(&self) -> bool {
        self.is_single_and_live() && self.model_call == ModelCall::Returned
    }

    /// Whether the model has written an answer that calls no tool, as far as the frames show.
    pub fn has_answered(&self) -> bool {
        self.may_be_ending() && self.reply.has_model_text()
    }

    /// Whether the request has ended in the middle of the model's text, as it does when another
    /// client cancels it. The gateway reports that like any other end.
    pub fn was_cancelled_elsewhere(&self) -> bool {
        self.is_single_and_live() && self.model_call == ModelCall::Writing
    }

    fn is_single_and_live(&self) -> bool {
        self.team.is_none() && self.gap.is_none() && self.current.prompts.is_empty()
    }

    pub fn can_be_steered(&self) -> bool {
        self.has_started() && self.is_single_and_live()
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
        self.failure
            .as_ref()
            .is_some_and(GatewayRefusal::means_agent_died)
    }

    /// Returns whether the gateway has compacted its context since the last call. Compaction may
    /// have dropped our instructions.
    pub fn take_compaction(&mut self) -> bool {
        std::mem::take(&mut self.was_compacted)
    }

    /// Returns how long a team must stay silent before the turn counts as ended. Returns `None`
    /// until the team's request has ended.
    pub fn quiet_period(&self) -> Option<Duration> {
        self.team
            .as_ref()
            .filter(|_| self.current.has_ended)?
            .quiet_period()
    }

    /// Returns the members of the team that were sent work and have not started on it.
    pub fn awaited_members(&self) -> Vec<&str> {
        self.team.iter().flat_map(TeamState::awaited).collect()
    }

    /// Checks whether the turn is a team's, and the team has more than its leader.
    pub fn has_team_members(&self) -> bool {
        self.team.as_ref().is_some_and(TeamState::has_members)
    }

    /// Checks whether a member of the team is known to be working, so that its end is still to
    /// come.
    pub fn is_team_busy(&self) -> bool {
        self.team.as_ref().is_some_and(TeamState::is_busy)
    }
}
