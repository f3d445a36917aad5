//! Computes the limits that a session needs on Jiuwen's own tools, and merges the limits of several
//! sessions. This module does no I/O.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::catalog::{self, ToolKind};
use crate::{
    jiuwen::dsh::{Access, ToolSchema},
    locale::{Phrase, phrase},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PermissionLevel {
    Allow,
    Ask,
    Deny,
}

pub type PermissionLevels = BTreeMap<String, PermissionLevel>;

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolLimits {
    pub tools: PermissionLevels,
    /// The tools for which a prompt cannot be relied on. They are denied whatever another session
    /// wants.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub denied_for_all: BTreeSet<String>,
    /// Whether a turn may run only if these limits are enforced. If not, they only direct Jiuwen to
    /// DSH's tools.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub are_required: bool,
}

/// The facts on which the limits of a session's next turn depend.
pub struct LimitInputs<'a> {
    pub access: Access,
    /// The DSH tools that Jiuwen is to use in place of its own.
    pub replacements: &'a [ToolSchema],
    /// The names in the gateway's own lists of tools.
    pub listed: &'a BTreeSet<String>,
    /// Whether the gateway would run some commands without a prompt, even with the shell at `ask`.
    pub may_skip_shell_prompts: bool,
    /// Whether the Jiuwen session was adopted, in which case another client may have allowed any
    /// tool for the rest of it.
    pub is_adopted: bool,
}

impl LimitInputs<'_> {
    pub fn has_replacement(&self, kind: ToolKind) -> bool {
        let replaces = |tool: &ToolSchema| kind.replacements().contains(&tool.name.as_str());
        self.replacements.iter().any(replaces)
    }

    fn needs_denial(&self, kind: ToolKind) -> bool {
        let is_shell_unsure = kind == ToolKind::Shell && self.may_skip_shell_prompts;
        match self.access {
            Access::Full => false,
            Access::Limited => is_shell_unsure,
            Access::ReadOnly => is_shell_unsure || self.is_adopted,
        }
    }
}

impl ToolLimits {
    pub fn of(inputs: &LimitInputs) -> Self {
        let mut limits = Self {
            are_required: inputs.access != Access::Full,
            ..Self::default()
        };
        let known = catalog::names().map(str::to_owned);
        for tool in known.chain(inputs.listed.iter().cloned()) {
            let kind = catalog::kind_of(&tool);
            if kind == ToolKind::Harmless {
                continue;
            }
            let level = match inputs.access {
                _ if inputs.needs_denial(kind) => {
                    limits.denied_for_all.insert(tool.clone());
                    PermissionLevel::Deny
                }
                _ if inputs.has_replacement(kind) => PermissionLevel::Deny,
                Access::Full => PermissionLevel::Allow,
                Access::Limited => PermissionLevel::Ask,
                Access::ReadOnly if kind.only_reads() => PermissionLevel::Ask,
                Access::ReadOnly => PermissionLevel::Deny,
            };
            limits.tools.insert(tool, level);
        }
        limits
    }

    /// Merges the limits of several sessions. A tool on which they differ is set to `ask`, so that
    /// each session can give its own answer.
    pub fn merge<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut merged = Self::default();
        for limits in all {
            for (tool, level) in &limits.tools {
                let agreed = merged.tools.entry(tool.clone()).or_insert(*level);
                if agreed != level {
                    *agreed = PermissionLevel::Ask;
                }
            }
            merged.denied_for_all.extend(limits.denied_for_all.clone());
            merged.are_required |= limits.are_required;
        }
        for tool in &merged.denied_for_all {
            merged.tools.insert(tool.clone(), PermissionLevel::Deny);
        }
        merged
    }

    /// Returns the levels that are stricter than the gateway's default.
    pub fn restrictions(&self) -> PermissionLevels {
        let mut levels = self.tools.clone();
        levels.retain(|_, level| *level != PermissionLevel::Allow);
        levels
    }

    pub fn denies(&self, tool: &str) -> bool {
        self.tools.get(catalog::canonical_name(tool)) == Some(&PermissionLevel::Deny)
    }
}

/// Returns the warning for a session that is limited in DSH while `syncPermissions` is off.
pub fn opt_out_warning(preset: Phrase) -> Phrase {
    phrase!("notices.permissionsNotSynced", preset)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Access::*, PermissionLevel::*, *};

    fn limits(access: Access, change: impl FnOnce(&mut LimitInputs)) -> ToolLimits {
        let replacements: Vec<ToolSchema> =
            serde_json::from_value(json!([{ "name": "write" }, { "name": "subagent" }])).unwrap();
        let mut inputs = LimitInputs {
            access,
            replacements: &replacements,
            listed: &["read_file", "new_tool"].map(String::from).into(),
            may_skip_shell_prompts: false,
            is_adopted: false,
        };
        change(&mut inputs);
        ToolLimits::of(&inputs)
    }

    fn sample(limits: &ToolLimits) -> [PermissionLevel; 5] {
        ["bash", "edit_file", "task_tool", "cron", "new_tool"].map(|tool| limits.tools[tool])
    }

    #[test]
    fn a_tool_is_denied_where_dsh_replaces_it_and_otherwise_follows_the_preset() {
        for (access, level) in [(Full, Allow), (Limited, Ask), (ReadOnly, Deny)] {
            let with_replacements = limits(access, |_| {});
            assert_eq!(
                sample(&with_replacements),
                [level, Deny, Deny, level, level]
            );
            let alone = limits(access, |inputs| inputs.replacements = &[]);
            assert_eq!(sample(&alone), [level; 5]);
            assert_eq!(alone.are_required, access != Full);
            assert!(!alone.tools.contains_key("read_file"));
        }
    }

    #[test]
    fn the_web_is_reached_through_dsh_or_with_the_person_s_consent() {
        let fetch_only: Vec<ToolSchema> =
            serde_json::from_value(json!([{ "name": "web_fetch" }])).unwrap();
        for (access, level) in [(Full, Allow), (Limited, Ask), (ReadOnly, Ask)] {
            let limits = ToolLimits::of(&LimitInputs {
                access,
                replacements: &fetch_only,
                listed: &BTreeSet::new(),
                may_skip_shell_prompts: false,
                is_adopted: false,
            });
            assert!(limits.denies("fetch_webpage"));
            assert_eq!(
                ["mcp_free_search", "mcp_paid_search", "audio_transcription"]
                    .map(|tool| limits.tools[tool]),
                [level; 3]
            );
        }
    }

    #[test]
    fn sessions_that_differ_meet_at_ask_unless_a_prompt_may_not_come() {
        let free = limits(Full, |_| {});
        let with_free = |other: ToolLimits| sample(&ToolLimits::merge([&other, &free]));
        assert_eq!(
            with_free(limits(ReadOnly, |_| {})),
            [Ask, Deny, Deny, Ask, Ask]
        );
        for access in [Limited, ReadOnly] {
            let unsure = limits(access, |inputs| inputs.may_skip_shell_prompts = true);
            assert_eq!(with_free(unsure), [Deny, Deny, Deny, Ask, Ask]);
        }
        let adopted = limits(ReadOnly, |inputs| inputs.is_adopted = true);
        assert_eq!(with_free(adopted), [Deny; 5]);
        assert_eq!(
            ToolLimits::merge([&free]).restrictions().get("bash"),
            None,
            "allow is the gateway's default"
        );
    }
}
