//! When a team is really done. The gateway reports an end before its members have even started.

use std::{collections::HashSet, time::Duration};

use crate::jiuwen::gateway::wire::{
    Event, EventKind,
    payloads::{MemberStatus, Status, TeamChange, TeamEvent},
    replies::TeamSnapshot,
};

const ALONE: Duration = Duration::from_millis(500);
const BETWEEN_TASKS: Duration = Duration::from_secs(3);
/// A member that was sent work takes a while to start on it.
const WAKING: Duration = Duration::from_secs(20);
const LEADER: &str = "team-leader";

/// How far the team is with our request. Its events have no request id, so those of an earlier
/// round look the same.
#[derive(Default, PartialEq)]
enum Round {
    #[default]
    Sent,
    Accepted,
    Worked,
}

#[derive(Default)]
pub struct Team {
    round: Round,
    busy: HashSet<String>,
    /// Those who were sent work, and have not started on it.
    called: HashSet<String>,
    has_members: bool,
}

impl Team {
    /// On a new socket.
    pub fn rejoined(snapshot: &TeamSnapshot) -> Self {
        let busy = snapshot
            .members
            .iter()
            .filter(|member| member.status == MemberStatus::Busy);
        let mut team = Self {
            round: Round::Worked,
            busy: busy.filter_map(|member| member.member_id.clone()).collect(),
            called: HashSet::new(),
            has_members: !snapshot.members.is_empty(),
        };
        // The snapshot leaves out the leader, whom a member may just have woken.
        if team.has_members && !team.is_busy() {
            team.called.insert(LEADER.into());
        }
        team
    }

    pub fn is_busy(&self) -> bool {
        !self.busy.is_empty()
    }

    pub fn begin_round(&mut self) {
        self.round = Round::Sent;
    }

    /// Whether an end without a request id is that of our round. Often no other comes.
    pub fn is_ended_by(&self, end: &Status) -> bool {
        self.round == Round::Worked && end.is_complete
    }

    pub fn on_event(&mut self, event: &Event) {
        self.advance_round(event);
        self.has_members |= event.is_teammate() || event.common.member_count > 1;
        match &event.kind {
            EventKind::Team(change) => self.on_change(change),
            EventKind::Status(status) if status.is_end() => self.stops(LEADER),
            EventKind::Delta | EventKind::Reasoning | EventKind::ToolCall(_)
                if !event.is_teammate() =>
            {
                self.starts(LEADER);
            }
            _ => {}
        }
    }

    /// How long a silence means that all are done. `None` while someone works.
    pub fn quiet_needed(&self) -> Option<Duration> {
        if self.is_busy() {
            None
        } else if !self.called.is_empty() {
            Some(WAKING)
        } else if self.has_members {
            Some(BETWEEN_TASKS)
        } else {
            Some(ALONE)
        }
    }

    fn advance_round(&mut self, event: &Event) {
        let is_acceptance =
            matches!(event.kind, EventKind::Status(_)) && !event.common.request_id.is_empty();
        let is_work = matches!(
            event.kind,
            EventKind::Delta
                | EventKind::Final { .. }
                | EventKind::TeamUsage(_)
                | EventKind::Failure(_)
        );
        match self.round {
            Round::Sent if is_acceptance => self.round = Round::Accepted,
            Round::Accepted if is_work => self.round = Round::Worked,
            _ => {}
        }
    }

    fn on_change(&mut self, event: &TeamEvent) {
        self.has_members |= event.is_about_member();
        let member = &event.member_id;
        match event.change() {
            TeamChange::MemberStatusChanged if event.new_status == MemberStatus::Busy => {
                self.starts(member);
            }
            TeamChange::MemberStatusChanged | TeamChange::MemberShutDown => self.stops(member),
            TeamChange::MemberSpawned => self.is_called(member),
            TeamChange::DirectMessage => self.is_called(event.to_member.as_deref().unwrap_or("")),
            TeamChange::Broadcast | TeamChange::Task(_) | TeamChange::Unknown => {}
        }
    }

    fn is_called(&mut self, member: &str) {
        self.called.insert(member.into());
    }

    fn starts(&mut self, member: &str) {
        self.called.remove(member);
        self.busy.insert(member.into());
    }

    fn stops(&mut self, member: &str) {
        self.busy.remove(member);
    }
}
