//! When a team is really done. The gateway reports an end before its members have even started. Pure.

use std::{collections::HashSet, time::Duration};

use super::wire::Event;

const ALONE: Duration = Duration::from_millis(500);
const BETWEEN_TASKS: Duration = Duration::from_secs(3);
/// A member that was sent work takes a while to start on it.
const WAKING: Duration = Duration::from_secs(20);
const LEADER: &str = "team-leader";

#[derive(Default)]
pub struct Team {
    busy: HashSet<String>,
    called: HashSet<String>,
    has_members: bool,
}

impl Team {
    pub fn on_event(&mut self, event: &Event) {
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
