//! The stored entry of one DSH session: its Jiuwen session, and what that session has been sent.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::ToolRounds;
use crate::config::{ModelChoice, is_code_mode};

pub(super) const FORMAT_VERSION: u64 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(
    clippy::struct_excessive_bools,
    reason = "they are the fields of a stored format"
)]
pub struct Mapping {
    version: u64,
    pub(super) dsh_session: String,
    pub jiuwen_session: String,
    /// Whether the Jiuwen session is a team's. A team and a single agent do not share their
    /// context.
    pub team: bool,
    /// Whether its turns ran in a code mode. Work and code modes do not share their context either.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<bool>,
    #[serde(flatten)]
    pub delivery: Delivery,
    /// The time of the last cancel, in Unix milliseconds. It is cleared when another turn has
    /// started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cancelled_at: Option<i64>,
    /// Whether the last turn was not seen to end, in which case a prompt may be open.
    #[serde(default)]
    pub unfinished: bool,
    /// Whether `/jiuwen switch` chose the session, which then has a history that DSH has not seen.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub adopted: bool,
    /// Whether our rule on shell commands was in place whenever the session's agent enforced
    /// permissions. An agent keeps the rules that it began with, so an agent that began without
    /// ours never gets it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_shell_rule: bool,
    /// Whether a new message interrupted the last turn and Jiuwen has not been told yet.
    #[serde(default)]
    pub cut_short: bool,
    /// Whether a steering message may still wait at the agent. A cancel leaves it there, and the
    /// next turn's model would get it as the newest request.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_queued_input: bool,
    /// The ids of the DSH messages that were sent, but on which the agent was never seen to start.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub in_doubt: Vec<String>,
    /// The ids of the DSH messages that form one request, because each arrived before the previous
    /// one was delivered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joined: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<Snapshot>,
    #[serde(default)]
    pub tool_rounds: ToolRounds,
    /// The choice that was made with `/jiuwen mode` and `/jiuwen model`.
    #[serde(default)]
    pub chosen: ModelChoice,
    /// The directory to which the gateway has tied the session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The DSH title that the Jiuwen session was last given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

/// What a Jiuwen session is known to have received.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Delivery {
    /// The id of the last DSH message that was delivered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivered: Option<String>,
    /// If the reply to that message was cut off, the number of its visible characters that Jiuwen's
    /// model has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_kept: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    pub system: Vec<Digest>,
    pub skills: Vec<Digest>,
    /// The name of the MCP server that the session has been told about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
}

/// What the gateway had on disk after the session's last turn. The model's context goes back to
/// this state when the gateway restarts or unloads the session.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    /// The id of the restart marker, which identifies one run of the gateway.
    pub gateway_run: String,
    /// The time of the session's last turn, in Unix milliseconds.
    pub used_at: i64,
    pub holds: SavedContext,
}

/// The part of the conversation that the gateway can restore from its disk.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SavedContext {
    /// The gateway has saved no context yet, so it rebuilds a complete one from its history.
    Everything,
    /// The gateway saves the context when a turn starts, so the last turn is missing.
    Only(Delivery),
    /// The saved context cannot be relied on. The turn was cut off, was a team's, or had a prompt
    /// that would be open again.
    Unknown,
}

impl Mapping {
    pub fn new(dsh_session: &str) -> Self {
        Self {
            version: FORMAT_VERSION,
            dsh_session: dsh_session.into(),
            // The id is random, because the gateway never accepts a deleted id again.
            jiuwen_session: format!("dsh-{}", Uuid::new_v4().simple()),
            team: false,
            code: None,
            delivery: Delivery::default(),
            cancelled_at: None,
            unfinished: false,
            adopted: false,
            has_shell_rule: true,
            cut_short: false,
            has_queued_input: false,
            in_doubt: Vec::new(),
            joined: Vec::new(),
            snapshot: None,
            tool_rounds: ToolRounds::default(),
            chosen: ModelChoice::default(),
            project: None,
            title: None,
        }
    }

    /// Returns an entry for the same DSH session with a new Jiuwen session.
    pub fn renewed(&self, team: bool) -> Self {
        Self {
            team,
            chosen: self.chosen.clone(),
            joined: self.joined.clone(),
            ..Self::new(&self.dsh_session)
        }
    }

    /// Whether the gateway would run this choice with the context of the session's earlier turns.
    pub fn shares_context_with(&self, choice: &ModelChoice) -> bool {
        // A file without `code` has only the mode of the last delivery.
        let was_code = self
            .code
            .or(self.delivery.mode.as_deref().map(is_code_mode));
        self.team == choice.is_team()
            && was_code.is_none_or(|was_code| was_code == is_code_mode(&choice.mode()))
    }

    /// Whether the gateway has been given the Jiuwen session's id.
    pub fn has_started(&self) -> bool {
        self.has_delivered() || self.unfinished
    }

    /// Checks whether the session's agent has ever started on a message.
    pub fn has_delivered(&self) -> bool {
        self.delivery != Delivery::default()
    }

    /// Whether the session holds nothing but a first message that may never have been started.
    pub fn has_only_unstarted_message(&self) -> bool {
        let was_sent =
            self.snapshot.is_some() || self.cancelled_at.is_some() || !self.in_doubt.is_empty();
        // A file that was written before the field `adopted` existed shows a switch only by
        // `unfinished`.
        let is_adopted = self.adopted || self.unfinished && !was_sent;
        !self.has_delivered() && !is_adopted
    }

    /// Makes the next turn send the system prompt, the skills and the list of tools again.
    pub fn forget_instructions(&mut self) {
        self.delivery.system.clear();
        self.delivery.skills.clear();
        self.delivery.server = None;
    }
}

/// The name and hash of a system prompt section or a skill that a Jiuwen session has been sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub name: String,
    pub hash: String,
}

impl Digest {
    pub fn of(name: &str, text: &str) -> Self {
        Self {
            name: name.into(),
            hash: Uuid::new_v5(&Uuid::NAMESPACE_OID, text.as_bytes())
                .simple()
                .to_string()[..16]
                .into(),
        }
    }
}
