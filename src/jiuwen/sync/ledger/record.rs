//! The ledger's record for one gateway: what sessions require of it, and what was changed there for
//! them. This module does no I/O.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::jiuwen::sync::permissions::{PermissionLevel, PermissionLevels, ToolLimits};

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GatewayRecord {
    pub claims: Vec<Claim>,
    /// The MCP servers that we registered, or were about to register.
    pub servers: BTreeSet<String>,
    pub tools: Changes,
    pub skills: Changes,
    /// The Jiuwen sessions of dead processes, in which a turn may still rely on the limits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub orphans: Vec<LimitedSession>,
    /// The gateway's own permission levels as they were last read. They are kept while ours
    /// override some of them.
    #[serde(rename = "lowerLayer", skip_serializing_if = "Option::is_none")]
    pub lower_layer: Option<Map<String, Value>>,
    /// This home's id in the shared record. It is kept for as long as that record may hold a claim
    /// of ours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// The plugin instance that made the claim.
    pub owner: String,
    pub session: String,
    #[serde(flatten)]
    pub requirements: Requirements,
}

/// What one session needs of the gateway.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Requirements {
    pub server: Option<String>,
    #[serde(flatten)]
    pub limits: ToolLimits,
    /// The Jiuwen session that relies on the limits. It is set when the limits are required.
    #[serde(rename = "limitedSession", skip_serializing_if = "Option::is_none")]
    pub limited_session: Option<LimitedSession>,
    pub skills: PermissionLevels,
}

/// The values that the gateway needs to find a session's turn and cancel it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LimitedSession {
    pub id: String,
    pub mode: String,
}

/// The levels that we changed, keyed by the name of the tool or skill.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Changes(BTreeMap<String, Change>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Change {
    /// The value before our change, or null if there was none.
    before: Value,
    /// The values that we set. There are two while a change is under way, and none once the user
    /// has overruled it.
    ours: Vec<Value>,
}

impl GatewayRecord {
    pub fn limits(&self) -> ToolLimits {
        ToolLimits::merge(self.claims.iter().map(|claim| &claim.requirements.limits))
    }

    /// Whether the gateway's permissions are, or are to be, changed by this home.
    pub fn involves_permissions(&self) -> bool {
        self.home.is_some() || !self.tools.is_empty() || self.limits() != ToolLimits::default()
    }

    pub fn desired_skills(&self) -> PermissionLevels {
        self.claims
            .iter()
            .flat_map(|claim| claim.requirements.skills.clone())
            .collect()
    }

    pub fn unclaimed_servers(&self) -> Vec<String> {
        let is_claimed = |name: &String| {
            self.claims
                .iter()
                .any(|claim| claim.requirements.server.as_ref() == Some(name))
        };
        self.servers
            .iter()
            .filter(|name| !is_claimed(name))
            .cloned()
            .collect()
    }
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_ours(&self, name: &str, value: &Value) -> bool {
        let change = self.0.get(name);
        change.is_some_and(|change| change.ours.contains(value))
    }

    /// Merges in the changes that all homes have recorded on the gateway. Their `before` values
    /// take precedence.
    pub fn merge(&mut self, shared: &Self) {
        for (name, change) in &shared.0 {
            let mut merged = change.clone();
            let own = self.0.remove(name).map(|own| own.ours);
            merged.ours.extend(own.unwrap_or_default());
            self.0.insert(name.clone(), merged);
        }
    }

    /// Forgets the changes that the user has overruled. The next plan then takes the user's value
    /// as the one to restore, and tightens it again.
    pub fn forget_overruled(&mut self, current: &Map<String, Value>) {
        self.0.retain(|name, change| {
            let now = current.get(name).unwrap_or(&Value::Null);
            change.ours.contains(now)
        });
    }

    /// Records the edits that are about to be made, and returns them. A null value removes a level.
    /// No level is ever made looser than it originally was.
    pub fn plan(
        &mut self,
        desired: &PermissionLevels,
        current: &Map<String, Value>,
    ) -> BTreeMap<String, Value> {
        for name in desired.keys() {
            let now = current.get(name).unwrap_or(&Value::Null);
            self.0.entry(name.clone()).or_insert_with(|| Change {
                before: now.clone(),
                ours: vec![now.clone()],
            });
        }
        let mut edits = BTreeMap::new();
        for (name, change) in &mut self.0 {
            let now = current.get(name).unwrap_or(&Value::Null);
            if !change.ours.contains(now) {
                change.ours.clear();
                continue;
            }
            let before =
                PermissionLevel::deserialize(&change.before).unwrap_or(PermissionLevel::Allow);
            let stricter = desired.get(name).filter(|level| **level > before);
            let target = stricter.map_or_else(|| change.before.clone(), |level| json!(level));
            change.ours = vec![now.clone()];
            if target != *now {
                change.ours.push(target.clone());
                edits.insert(name.clone(), target);
            }
        }
        edits
    }

    /// Records that the planned edits have been made.
    pub fn confirm(&mut self, desired: &PermissionLevels) {
        self.0.retain(|name, change| {
            change.ours.drain(..change.ours.len().saturating_sub(1));
            desired.contains_key(name)
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reconcile(changes: &mut Changes, desired: &Value, gateway: &mut Value) {
        let desired = serde_json::from_value(desired.clone()).unwrap();
        for (name, value) in changes.plan(&desired, gateway.as_object().unwrap()) {
            gateway[name] = value;
        }
        changes.confirm(&desired);
    }

    #[test]
    fn changes_only_tighten_and_are_undone_unless_the_user_has_edited_them() {
        let mut changes = Changes::default();
        let mut gateway = json!({ "a": "allow", "b": "deny", "c": "allow" });
        let desired = json!({ "a": "deny", "b": "ask", "c": "deny", "d": "ask" });
        reconcile(&mut changes, &desired, &mut gateway);
        assert_eq!(
            gateway,
            json!({ "a": "deny", "b": "deny", "c": "deny", "d": "ask" })
        );
        gateway["c"] = "allow".into();
        reconcile(&mut changes, &desired, &mut gateway);
        assert_eq!(gateway["c"], "allow");
        gateway["c"] = "deny".into();
        reconcile(&mut changes, &json!({}), &mut gateway);
        assert_eq!(
            gateway,
            json!({ "a": "allow", "b": "deny", "c": "deny", "d": null })
        );
        assert!(changes.is_empty());
    }

    #[test]
    fn a_crash_before_or_after_the_edit_is_undone() {
        for left in ["allow", "deny"] {
            let mut changes = Changes::default();
            changes.plan(
                &[("a".into(), PermissionLevel::Deny)].into(),
                json!({ "a": "allow" }).as_object().unwrap(),
            );
            let mut gateway = json!({ "a": left });
            reconcile(&mut changes, &json!({}), &mut gateway);
            assert_eq!(gateway["a"], "allow");
        }
    }

    #[test]
    fn a_required_level_is_set_again_and_then_goes_back_to_the_users_edit() {
        let mut changes = Changes::default();
        let mut gateway = json!({});
        let desired = json!({ "a": "deny" });
        reconcile(&mut changes, &desired, &mut gateway);
        gateway["a"] = "allow".into();
        changes.forget_overruled(gateway.as_object().unwrap());
        reconcile(&mut changes, &desired, &mut gateway);
        assert_eq!(gateway["a"], "deny");
        reconcile(&mut changes, &json!({}), &mut gateway);
        assert_eq!(gateway["a"], "allow");
    }

    #[test]
    fn one_home_undoes_what_another_began() {
        let (mut first, mut second) = (Changes::default(), Changes::default());
        let mut gateway = json!({ "a": "allow" });
        reconcile(&mut first, &json!({ "a": "ask" }), &mut gateway);
        second.merge(&first);
        reconcile(&mut second, &json!({ "a": "deny" }), &mut gateway);
        first.merge(&second);
        reconcile(&mut first, &json!({}), &mut gateway);
        assert_eq!(gateway["a"], "allow");
    }

    #[test]
    fn what_a_session_still_claims_is_kept() {
        let claim =
            json!({ "owner": "o", "session": "s", "server": "kept", "skills": { "a": "deny" } });
        let stored = json!({ "claims": [claim], "servers": ["kept", "left"] });
        let mut record: GatewayRecord = serde_json::from_value(stored).unwrap();
        assert_eq!(record.unclaimed_servers(), ["left"]);
        let desired = record.desired_skills();
        assert_eq!(json!(desired), json!({ "a": "deny" }));
        record.skills.plan(&desired, &Map::new());
        assert!(!record.skills.is_empty());
    }
}
