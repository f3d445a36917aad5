//! What is stored about one DSH session: its Jiuwen session, and what that has been sent. Pure.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::config::ModelChoice;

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
    /// A team and a single agent do not share their context.
    pub team: bool,
    #[serde(flatten)]
    pub delivery: Delivery,
    /// When a turn was last cancelled, in Unix milliseconds, until another has started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cancelled_at: Option<i64>,
    /// The last turn was not seen to end, so a prompt may be open.
    #[serde(default)]
    pub unfinished: bool,
    /// `/jiuwen switch` chose the session, so it has a past that DSH has not seen.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub adopted: bool,
    /// Its agent has enforced permissions only together with our rule on shell commands. An agent
    /// keeps the rules that it began with, so one that began without ours never gets it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_shell_rule: bool,
    /// A new message interrupted the last turn, and Jiuwen has not been told.
    #[serde(default)]
    pub cut_short: bool,
    /// DSH messages that were sent, though the agent was never seen to start on them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub in_doubt: Vec<String>,
    /// DSH messages that are one request: each came before the one ahead of it was delivered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joined: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<Snapshot>,
    /// What `/jiuwen mode` and `/jiuwen model` chose.
    #[serde(default)]
    pub chosen: ModelChoice,
    /// The directory to which the gateway has tied the session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The DSH title that it was last given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

/// What a Jiuwen session is known to have taken.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Delivery {
    /// The id of the last DSH message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivered: Option<String>,
    /// If its reply to that did not end: how many letters of the reply its model has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_kept: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    pub system: Vec<Digest>,
    pub skills: Vec<Digest>,
    /// The name of the MCP server that it has been told of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
}

/// What the gateway had on disk after the session's last turn. Its model goes back to that when the
/// gateway restarts or unloads the session.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    /// Tells one start of the gateway from another.
    pub gateway_run: String,
    /// In Unix milliseconds.
    pub used_at: i64,
    pub holds: SavedContext,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SavedContext {
    /// Before it has saved any context, the gateway rebuilds one from its history.
    Everything,
    /// It saves as a turn starts, so the last one is missing.
    Only(Delivery),
    /// The turn was cut, was a team's, or had a prompt, which would come back open.
    Unknown,
}

impl Mapping {
    pub fn new(dsh_session: &str) -> Self {
        Self {
            version: FORMAT_VERSION,
            dsh_session: dsh_session.into(),
            // Random, because the gateway never accepts a deleted id again.
            jiuwen_session: format!("dsh-{}", Uuid::new_v4().simple()),
            team: false,
            delivery: Delivery::default(),
            cancelled_at: None,
            unfinished: false,
            adopted: false,
            has_shell_rule: true,
            cut_short: false,
            in_doubt: Vec::new(),
            joined: Vec::new(),
            snapshot: None,
            chosen: ModelChoice::default(),
            project: None,
            title: None,
        }
    }

    /// The same DSH session with a new Jiuwen session.
    pub fn renewed(&self, team: bool) -> Self {
        Self {
            team,
            chosen: self.chosen.clone(),
            joined: self.joined.clone(),
            ..Self::new(&self.dsh_session)
        }
    }

    /// Whether its agent has ever started on a message.
    pub fn has_delivered(&self) -> bool {
        self.delivery != Delivery::default()
    }

    /// Whether the session holds nothing but a first message that may never have been started.
    pub fn has_only_unstarted_message(&self) -> bool {
        let has_sign_of_sending =
            self.snapshot.is_some() || self.cancelled_at.is_some() || !self.in_doubt.is_empty();
        // A map from before `adopted` shows a switch only by `unfinished`.
        let is_adopted = self.adopted || self.unfinished && !has_sign_of_sending;
        !self.has_delivered() && !is_adopted
    }

    /// Has the system prompt, the skills and the list of tools sent again.
    pub fn forget_instructions(&mut self) {
        self.delivery.system.clear();
        self.delivery.skills.clear();
        self.delivery.server = None;
    }
}

/// A section of the system prompt, or a skill, that a Jiuwen session has.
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
