//! The part of the ledger that is kept on the gateway, in the description of our rule. This module
//! does no I/O.
//!
//! Two DSH homes each have a ledger, but the gateway has one set of permissions. With this record,
//! neither home loosens what the other needs, and the last one to release its claim undoes the
//! changes of both.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::record::Changes;
use crate::{
    error::{GatewayProblem, Result},
    jiuwen::{
        gateway::wire::replies::ShellRule,
        sync::permissions::{RULE_ID, SHELL_PATTERN, ToolLimits, catalog},
    },
};

const FORMAT_VERSION: u64 = 1;
const INTRO: &str = "Set by dsh-uplink, which removes it when its last session lets go. ";
/// A pattern that matches no command. It is used while no session requires its limits, when the
/// rule only carries the record.
const NO_COMMAND_PATTERN: &str = "re:(?!)";
/// One home cannot see that another has died, so a claim lapses unless it is renewed.
const CLAIM_LIFETIME: SignedDuration = SignedDuration::from_hours(24);
const RENEW_WHEN_LEFT: SignedDuration = SignedDuration::from_hours(18);

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SharedRecord {
    /// The claims, keyed by the id of each home.
    homes: BTreeMap<String, HomeClaim>,
    pub tools: Changes,
    /// Whether enforcement was off until one of the homes switched it on.
    pub switched_on: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct HomeClaim {
    /// The time at which the claim expires, in Unix seconds.
    until: i64,
    limits: ToolLimits,
}

impl SharedRecord {
    /// Reads the record from our rule. A description that somebody has made unreadable counts as an
    /// empty record.
    pub fn in_rule(rule: Option<&ShellRule>) -> Result<Self> {
        let json = rule.and_then(|rule| rule.description.strip_prefix(INTRO));
        let stored: Value = serde_json::from_str(json.unwrap_or("")).unwrap_or_default();
        if stored["version"].as_u64() > Some(FORMAT_VERSION) {
            return Err(GatewayProblem::ManagedByNewerVersion.into());
        }
        Ok(Self::deserialize(stored).unwrap_or_default())
    }

    /// Builds the rule that carries this record. Returns `None` once no home has a claim.
    pub fn to_rule(&self) -> Option<ShellRule> {
        if self.homes.is_empty() {
            return None;
        }
        let mut stored = serde_json::json!(self);
        stored["version"] = FORMAT_VERSION.into();
        let pattern = if self.limits().are_required {
            SHELL_PATTERN
        } else {
            NO_COMMAND_PATTERN
        };
        Some(ShellRule {
            id: RULE_ID.into(),
            tools: catalog::SHELL.iter().map(|&tool| tool.into()).collect(),
            pattern: pattern.into(),
            action: "ask".into(),
            // The gateway would replace `${NAME}` with an environment variable.
            description: format!("{INTRO}{stored}").replace('$', r"\u0024"),
        })
    }

    /// Returns the limits that all homes need together.
    pub fn limits(&self) -> ToolLimits {
        ToolLimits::merge(self.homes.values().map(|claim| &claim.limits))
    }

    /// Replaces the claim of one home, and drops those that have lapsed.
    pub fn claim(&mut self, home: &str, limits: ToolLimits, now: Timestamp) {
        let seconds_from_now = |span: SignedDuration| now.as_second() + span.as_secs();
        self.homes.retain(|_, claim| claim.until > now.as_second());
        let earlier = self.homes.remove(home).map(|claim| claim.until);
        if limits == ToolLimits::default() {
            return;
        }
        // Each change of the rule makes the gateway reload its agents, so a claim is renewed only
        // rarely.
        let until = earlier
            .filter(|until| *until > seconds_from_now(RENEW_WHEN_LEFT))
            .unwrap_or(seconds_from_now(CLAIM_LIFETIME));
        self.homes.insert(home.into(), HomeClaim { until, limits });
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn limits(tool: &str, are_required: bool) -> ToolLimits {
        serde_json::from_value(json!({ "tools": { tool: "deny" }, "areRequired": are_required }))
            .unwrap()
    }

    fn at(hour: i64) -> Timestamp {
        Timestamp::from_second(hour * 3600).unwrap()
    }

    #[test]
    fn the_rule_asks_while_any_home_requires_it_and_goes_with_the_last() {
        let mut record = SharedRecord::default();
        record.claim("a", limits("${HOME}", true), at(0));
        record.claim("b", limits("bash", false), at(0));
        let rule = record.to_rule().unwrap();
        assert_eq!(rule.pattern, SHELL_PATTERN);
        assert!(!rule.description.contains('$'));
        assert_eq!(SharedRecord::in_rule(Some(&rule)).unwrap(), record);
        record.claim("a", ToolLimits::default(), at(1));
        assert_eq!(record.to_rule().unwrap().pattern, NO_COMMAND_PATTERN);
        record.claim("b", ToolLimits::default(), at(1));
        assert_eq!(record.to_rule(), None);
    }

    #[test]
    fn a_claim_lapses_unless_it_is_renewed() {
        let mut record = SharedRecord::default();
        record.claim("dead", limits("bash", true), at(0));
        record.claim("live", limits("cron", true), at(0));
        let first = record.clone();
        record.claim("live", limits("cron", true), at(5));
        assert_eq!(record, first);
        record.claim("live", limits("cron", true), at(7));
        record.claim("new", ToolLimits::default(), at(25));
        assert_eq!(record.limits(), limits("cron", true));
    }

    #[test]
    fn a_later_format_is_refused_and_an_edited_one_is_empty() {
        let read = |description: String| {
            SharedRecord::in_rule(Some(&ShellRule {
                description,
                ..ShellRule::default()
            }))
        };
        assert!(read(format!(r#"{INTRO}{{"version":2}}"#)).is_err());
        assert_eq!(read("mine".into()).unwrap(), SharedRecord::default());
    }
}
