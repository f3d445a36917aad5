//! Decides when a team has really finished. The gateway reports an end before the team's members
//! have even started.

use std::{
    collections::{BTreeSet, HashSet},
    time::Duration,
};

use crate::jiuwen::gateway::wire::{
    EventKind, GatewayEvent,
    payloads::{MemberStatus, ProcessingStatus, TeamChange, TeamEvent},
    replies::TeamSnapshot,
};

const QUIET_WITHOUT_MEMBERS: Duration = Duration::from_millis(500);
const QUIET_BETWEEN_TASKS: Duration = Duration::from_secs(3);
/// A member that was sent work takes a while to start on it.
const QUIET_WITH_ASSIGNED_WORK: Duration = Duration::from_secs(20);
const LEADER: &str = "team-leader";
/// The name under which members send a message to the person.
const PERSON: &str = "user";

/// How far the team is with our request. A team's events have no request id, so the events of an
/// earlier round look the same.
#[derive(Default, PartialEq)]
enum RoundState {
    #[default]
    Sent,
    Accepted,
    Worked,
}

#[derive(Default)]
pub struct TeamState {
    round: RoundState,
    busy: HashSet<String>,
    /// The members that were sent work and have not started on it.
    assigned: BTreeSet<String>,
    /// Whether the leader may have been sent work while no socket was connected.
    may_wake_leader: bool,
    has_members: bool,
}

impl TeamState {
    /// Rebuilds the state from the gateway's snapshot, after a reconnection.
    pub fn from_snapshot(snapshot: &TeamSnapshot) -> Self {
        let busy = snapshot
            .members
            .iter()
            .filter(|member| member.status == MemberStatus::Busy);
        let mut team = Self {
            round: RoundState::Worked,
            busy: busy.filter_map(|member| member.member_id.clone()).collect(),
            assigned: BTreeSet::new(),
            may_wake_leader: false,
            has_members: !snapshot.members.is_empty(),
        };
        // The snapshot leaves out the leader, whom a member may just have woken.
        team.may_wake_leader = team.has_members && !team.is_busy();
        team
    }

    pub fn has_members(&self) -> bool {
        self.has_members
    }

    /// Returns the members that were sent work and have not started on it.
    pub fn awaited(&self) -> impl Iterator<Item = &str> {
        let names = self.assigned.iter().map(String::as_str);
        names.filter(|name| !["", PERSON].contains(name))
    }

    pub fn is_busy(&self) -> bool {
        !self.busy.is_empty()
    }

    pub fn begin_round(&mut self) {
        self.round = RoundState::Sent;
    }

    /// Checks whether an end event without a request id ends our round. Often no other end event
    /// comes.
    pub fn is_ended_by(&self, end: &ProcessingStatus) -> bool {
        self.round == RoundState::Worked && end.is_complete
    }

    pub fn on_event(&mut self, event: &GatewayEvent) {
        self.advance_round(event);
        self.has_members |= event.is_teammate() || event.common.member_count > 1;
        match &event.kind {
            EventKind::Team(change) => self.on_change(change),
            EventKind::Status(status) if status.is_end() => self.mark_idle(LEADER),
            EventKind::Delta | EventKind::Reasoning | EventKind::ToolCall(_)
                if !event.is_teammate() =>
            {
                self.mark_busy(LEADER);
            }
            _ => {}
        }
    }

    /// Returns how long a silence must last to mean that all members are done, or `None` while a
    /// member works.
    pub fn quiet_period(&self) -> Option<Duration> {
        if self.is_busy() {
            None
        } else if !self.assigned.is_empty() || self.may_wake_leader {
            Some(QUIET_WITH_ASSIGNED_WORK)
        } else if self.has_members {
            Some(QUIET_BETWEEN_TASKS)
        } else {
            Some(QUIET_WITHOUT_MEMBERS)
        }
    }

    fn advance_round(&mut self, event: &GatewayEvent) {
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
            RoundState::Sent if is_acceptance => self.round = RoundState::Accepted,
            RoundState::Accepted if is_work => self.round = RoundState::Worked,
            _ => {}
        }
    }

    fn on_change(&mut self, event: &TeamEvent) {
        self.has_members |= event.is_about_member();
        let member = &event.member_id;
        match event.change() {
            TeamChange::MemberStatusChanged if event.new_status == MemberStatus::Busy => {
                self.mark_busy(member);
            }
            TeamChange::MemberStatusChanged | TeamChange::MemberShutDown => self.mark_idle(member),
            TeamChange::MemberSpawned => self.mark_assigned(member),
            TeamChange::DirectMessage => {
                self.mark_assigned(event.to_member.as_deref().unwrap_or(""));
            }
            TeamChange::Broadcast | TeamChange::Task(_) | TeamChange::Unknown => {}
        }
    }

    fn mark_assigned(&mut self, member: &str) {
        self.assigned.insert(member.into());
    }

    fn mark_busy(&mut self, member: &str) {
        self.assigned.remove(member);
        self.may_wake_leader &= member != LEADER;
        self.busy.insert(member.into());
    }

    fn mark_idle(&mut self, member: &str) {
        self.busy.remove(member);
    }
}
