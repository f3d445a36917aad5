//! When a team is really done. The gateway reports an end before its members have even started. Pure.

use std::{collections::HashSet, time::Duration};

use serde_json::Value;

use super::wire::Event;

const ALONE: Duration = Duration::from_millis(500);
const BETWEEN_TASKS: Duration = Duration::from_secs(3);
/// A member that was sent work takes a while to start on it.
const WAKING: Duration = Duration::from_secs(20);
const LEADER: &str = "team-leader";

/// How far the team is with our request. Its events have no request id, so those of an earlier round look the same.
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
    called: HashSet<String>,
    has_members: bool,
}

impl Team {
    /// On a new socket, from `team.snapshot`. That leaves out the leader, whom a member may just have woken.
    pub fn rejoined(snapshot: &Value) -> Self {
        let members = snapshot["members"].as_array().map_or(&[][..], Vec::as_slice);
        let busy = members.iter().filter(|member| member["status"] == "busy");
        let busy: HashSet<_> = busy.filter_map(|member| member["member_id"].as_str().map(str::to_owned)).collect();
        let has_members = !members.is_empty();
        let called = (has_members && busy.is_empty()).then(|| LEADER.into()).into_iter().collect();
        Self { round: Round::Worked, busy, called, has_members }
    }

    pub fn is_busy(&self) -> bool {
        !self.busy.is_empty()
    }

    pub fn begin_round(&mut self) {
        self.round = Round::Sent;
    }

    /// Whether an end without a request id is that of our round. Often no other comes.
    pub fn is_ended_by(&self, end: &Event) -> bool {
        self.round == Round::Worked && end.payload["is_complete"] == true
    }

    pub fn on_event(&mut self, event: &Event) {
        match (&self.round, event.name.as_str()) {
            (Round::Sent, "chat.processing_status") if !event.text("request_id").is_empty() => {
                self.round = Round::Accepted;
            }
            (Round::Accepted, "chat.delta" | "chat.final" | "chat.llm_usage" | "chat.error") => {
                self.round = Round::Worked;
            }
            _ => {}
        }
        let inner = &event.payload["event"];
        let field = |name: &str| inner[name].as_str().unwrap_or("").to_owned();
        self.has_members |=
            event.is_teammate() || event.name == "team.member" || event.payload["member_count"].as_u64() > Some(1);
        match (event.name.as_str(), field("type").as_str()) {
            ("team.member", "team.member.status_changed") if field("new_status") == "busy" => {
                self.starts(field("member_id"));
            }
            ("team.member", "team.member.status_changed" | "team.member.shutdown") => {
                self.busy.remove(&field("member_id"));
            }
            ("team.member", "team.member.spawned") => drop(self.called.insert(field("member_id"))),
            ("team.message", "team.message.p2p") => drop(self.called.insert(field("to_member"))),
            ("chat.processing_status", _) if event.payload["is_processing"] == false => drop(self.busy.remove(LEADER)),
            ("chat.delta" | "chat.reasoning" | "chat.tool_call", _) if !event.is_teammate() => {
                self.starts(LEADER.into());
            }
            _ => {}
        }
    }

    fn starts(&mut self, member: String) {
        self.called.remove(&member);
        self.busy.insert(member);
    }

    /// How long a silence means that all are done. `None` while someone works.
    pub fn quiet_needed(&self) -> Option<Duration> {
        self.busy.is_empty().then_some(match (self.called.is_empty(), self.has_members) {
            (false, _) => WAKING,
            (true, true) => BETWEEN_TASKS,
            (true, false) => ALONE,
        })
    }
}
