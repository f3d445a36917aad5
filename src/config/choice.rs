//! The settings that choose a gateway model, mode or template: the entries of the model catalog,
//! and the session overrides.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text;

pub const SWARM_MODEL: &str = "jiuwen-swarm";

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelChoice {
    /// The gateway's own name for the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chat_mode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_template_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_group_name: Option<String>,
}

impl ModelChoice {
    /// Fills each field that is not set from `lower`, a choice of lower priority.
    pub fn with_fallback(self, lower: Self) -> Self {
        Self {
            model_name: self.model_name.or(lower.model_name),
            chat_mode: self.chat_mode.or(lower.chat_mode),
            agent_template_name: self.agent_template_name.or(lower.agent_template_name),
            agent_group_name: self.agent_group_name.or(lower.agent_group_name),
        }
    }

    pub fn mode(&self) -> String {
        self.chat_mode.as_deref().unwrap_or("agent").to_lowercase()
    }

    /// Returns the full name of the mode in which the gateway runs this choice.
    pub fn effective_mode(&self) -> &'static str {
        full_mode_name(&self.mode()).unwrap_or(MODES[0].0)
    }

    pub fn is_planning(&self) -> bool {
        has_word(&self.mode(), "plan")
    }

    /// Switches to the plan variant of the current mode.
    pub fn start_planning(&mut self) {
        let kind = if has_word(&self.mode(), "code") {
            "code"
        } else {
            "work"
        };
        self.chat_mode = Some(format!(
            "{}.{kind}.plan",
            if self.is_team() { "team" } else { "agent" }
        ));
    }

    pub fn is_team(&self) -> bool {
        is_team_mode(&self.mode())
    }
}

/// The modes of the gateway, each with its older names. The first is the gateway's default.
pub const MODES: [(&str, &[&str]); 8] = [
    ("agent.work.normal", &["agent", "agent.fast"]),
    ("agent.work.plan", &["agent.plan"]),
    ("agent.code.normal", &["code", "code.normal"]),
    ("agent.code.plan", &["code.plan"]),
    ("team.work.normal", &["team"]),
    ("team.work.plan", &["team.plan.normal"]),
    ("team.code.normal", &["code.team"]),
    ("team.code.plan", &["team.plan.code"]),
];

/// Returns the full name of a mode, or `None` if the gateway has no such mode.
pub fn full_mode_name(mode: &str) -> Option<&'static str> {
    let mode = mode.trim();
    let found = MODES
        .iter()
        .find(|(full, older)| *full == mode || older.contains(&mode));
    found.map(|(full, _)| *full)
}

pub fn is_code_mode(mode: &str) -> bool {
    full_mode_name(mode).is_some_and(|full| has_word(full, "code"))
}

/// Checks whether any part of the mode's name is `word`. The position is ignored because the
/// gateway's older names have the words in another order, as in `code.team`.
fn has_word(mode: &str, word: &str) -> bool {
    mode.split('.').any(|part| part.trim() == word)
}

pub fn is_team_mode(mode: &str) -> bool {
    has_word(mode, "team")
}

#[derive(Default, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("shorthand" = "id", "expected" = "a model id, or a block with an id"))]
#[schemars(extend("expectedCode" = "model"))]
pub struct ModelEntry {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(flatten)]
    pub choice: ModelChoice,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_window: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u64>,
}

impl ModelEntry {
    pub fn named(id: &str) -> Self {
        Self {
            id: id.into(),
            ..Self::default()
        }
    }

    pub fn choice(self) -> ModelChoice {
        self.choice.with_fallback(ModelChoice {
            chat_mode: (self.id == SWARM_MODEL).then(|| "team.work.normal".into()),
            ..ModelChoice::default()
        })
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("expected" = "a block with preset or match, and what it sets"))]
#[schemars(extend("expectedCode" = "sessionOverride"))]
pub struct SessionOverride {
    /// A glob on DSH's agent preset.
    preset: Option<String>,
    /// A glob on the preset or on the session's id.
    #[serde(rename = "match")]
    preset_or_session: Option<String>,
    #[serde(flatten)]
    pub choice: ModelChoice,
}

impl SessionOverride {
    pub fn applies(&self, preset: Option<&str>, session: Option<&str>) -> bool {
        let matches = |glob: &Option<String>, name: Option<&str>| {
            glob.as_deref()
                .zip(name)
                .is_some_and(|(glob, name)| text::matches_glob(glob, name))
        };
        matches(&self.preset, preset)
            || matches(&self.preset_or_session, preset)
            || matches(&self.preset_or_session, session)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gateways_older_names_of_modes_are_understood() {
        for (mode, is_team, is_planning, plan) in [
            ("agent", false, false, "agent.work.plan"),
            ("code.normal", false, false, "agent.code.plan"),
            ("Code.Team", true, false, "team.code.plan"),
            ("team.plan.normal", true, true, "team.work.plan"),
        ] {
            let mut choice = ModelChoice {
                chat_mode: Some(mode.into()),
                ..ModelChoice::default()
            };
            assert_eq!(
                (choice.is_team(), choice.is_planning()),
                (is_team, is_planning),
                "{mode}"
            );
            choice.start_planning();
            assert_eq!(choice.mode(), plan);
        }
    }
}
