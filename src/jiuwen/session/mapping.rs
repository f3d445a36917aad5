//! What is stored about one DSH session: its Jiuwen session, and what that has been sent. Pure.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::config::Choice;

pub(super) const FORMAT_VERSION: u64 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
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
    /// A new message interrupted the last turn, and Jiuwen has not been told.
    #[serde(default)]
    pub cut_short: bool,
    /// What `/jiuwen mode` and `/jiuwen model` chose.
    #[serde(default)]
    pub chosen: Choice,
    /// The directory to which the gateway has tied the session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The DSH title that it was last given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

/// What a Jiuwen session is known to have taken.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Delivery {
    /// The id of the last DSH message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivered: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    pub system: Vec<Digest>,
    pub skills: Vec<Digest>,
    /// The name of the MCP server that it has been told of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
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
            cut_short: false,
            chosen: Choice::default(),
            project: None,
            title: None,
        }
    }

    /// The same DSH session with a new Jiuwen session.
    pub fn renewed(&self, team: bool) -> Self {
        Self {
            team,
            chosen: self.chosen.clone(),
            ..Self::new(&self.dsh_session)
        }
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
