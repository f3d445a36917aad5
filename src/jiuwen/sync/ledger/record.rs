//! What sessions want of one gateway, and what was changed there for them. Pure.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::jiuwen::sync::permissions::{Level, Levels};

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GatewayRecord {
    pub claims: Vec<Claim>,
    /// MCP servers that we registered, or were about to.
    pub servers: BTreeSet<String>,
    pub tools: Changes,
    pub skills: Changes,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// The plugin instance.
    pub owner: String,
    pub session: String,
    #[serde(flatten)]
    pub wants: Wants,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wants {
    pub server: Option<String>,
    pub tools: Levels,
    pub skills: Levels,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Changes(BTreeMap<String, Change>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Change {
    /// Null if it was unset.
    before: Value,
    /// The values that are our doing: two while a change is under way, and none once the user has
    /// overruled it.
    ours: Vec<Value>,
}

impl GatewayRecord {
    /// Where sessions differ the gateway must ask, so that each can give its own answer.
    pub fn wanted_tools(&self) -> Levels {
        let mut agreed = Levels::new();
        for (tool, level) in self.claims.iter().flat_map(|claim| &claim.wants.tools) {
            let known = agreed.entry(tool.clone()).or_insert(*level);
            if known != level {
                *known = Level::Ask;
            }
        }
        agreed.retain(|_, level| *level != Level::Allow);
        agreed
    }

    pub fn wanted_skills(&self) -> Levels {
        self.claims
            .iter()
            .flat_map(|claim| claim.wants.skills.clone())
            .collect()
    }

    pub fn unclaimed_servers(&self) -> Vec<String> {
        let is_claimed = |name: &String| {
            self.claims
                .iter()
                .any(|claim| claim.wants.server.as_ref() == Some(name))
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

    /// Records what is about to be done, and returns it. Null unsets. Nothing is ever made looser
    /// than it was.
    pub fn plan(
        &mut self,
        wanted: &Levels,
        current: &Map<String, Value>,
    ) -> BTreeMap<String, Value> {
        for name in wanted.keys() {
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
            let before = Level::deserialize(&change.before).unwrap_or(Level::Allow);
            let stricter = wanted.get(name).filter(|level| **level > before);
            let target = stricter.map_or_else(|| change.before.clone(), |level| json!(level));
            change.ours = vec![now.clone()];
            if target != *now {
                change.ours.push(target.clone());
                edits.insert(name.clone(), target);
            }
        }
        edits
    }

    /// The plan was carried out.
    pub fn confirm(&mut self, wanted: &Levels) {
        self.0.retain(|name, change| {
            change.ours.drain(..change.ours.len().saturating_sub(1));
            wanted.contains_key(name)
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settle(changes: &mut Changes, wanted: &Value, gateway: &mut Value) {
        let wanted = serde_json::from_value(wanted.clone()).unwrap();
        for (name, value) in changes.plan(&wanted, gateway.as_object().unwrap()) {
            gateway[name] = value;
        }
        changes.confirm(&wanted);
    }

    #[test]
    fn changes_only_tighten_and_are_undone_unless_the_user_has_edited_them() {
        let mut changes = Changes::default();
        let mut gateway = json!({ "a": "allow", "b": "deny", "c": "allow" });
        let wanted = json!({ "a": "deny", "b": "ask", "c": "deny", "d": "ask" });
        settle(&mut changes, &wanted, &mut gateway);
        assert_eq!(
            gateway,
            json!({ "a": "deny", "b": "deny", "c": "deny", "d": "ask" })
        );
        gateway["c"] = "allow".into();
        settle(&mut changes, &wanted, &mut gateway);
        assert_eq!(gateway["c"], "allow");
        gateway["c"] = "deny".into();
        settle(&mut changes, &json!({}), &mut gateway);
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
                &[("a".into(), Level::Deny)].into(),
                json!({ "a": "allow" }).as_object().unwrap(),
            );
            let mut gateway = json!({ "a": left });
            settle(&mut changes, &json!({}), &mut gateway);
            assert_eq!(gateway["a"], "allow");
        }
    }

    #[test]
    fn sessions_that_differ_meet_at_ask() {
        let claim = |tools| json!({ "owner": "o", "session": "s", "tools": tools });
        let claims = [
            json!({ "a": "deny", "b": "deny", "c": "allow" }),
            json!({ "a": "deny", "b": "allow", "c": "allow" }),
        ]
        .map(claim);
        let record: GatewayRecord = serde_json::from_value(json!({ "claims": claims })).unwrap();
        assert_eq!(
            json!(record.wanted_tools()),
            json!({ "a": "deny", "b": "ask" })
        );
    }

    #[test]
    fn what_a_session_still_claims_is_kept() {
        let claim =
            json!({ "owner": "o", "session": "s", "server": "kept", "skills": { "a": "deny" } });
        let stored = json!({ "claims": [claim], "servers": ["kept", "left"] });
        let mut record: GatewayRecord = serde_json::from_value(stored).unwrap();
        assert_eq!(record.unclaimed_servers(), ["left"]);
        let wanted = record.wanted_skills();
        assert_eq!(json!(wanted), json!({ "a": "deny" }));
        record.skills.plan(&wanted, &Map::new());
        assert!(!record.skills.is_empty());
    }
}
