//! Jiuwen's own shell, write and subagent tools, which bypass DSH's sandbox: what a session wants
//! of each.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    config::{Hiding, JiuwenSettings, Synced},
    error::Result,
    jiuwen::{
        dsh::ToolSchema,
        gateway::{Gateway, wire::requests},
    },
};

/// Two of DSH's permission presets.
pub const FULL_ACCESS: &str = "danger-full-access";
pub const READ_ONLY: &str = "read-only";

const SHELL: &[&str] = &["bash", "powershell", "mcp_exec_command", "create_terminal"];
const WRITE: &[&str] = &["write", "write_file", "edit_file", "search_replace"];
const SUBAGENT: &[&str] = &["subagent_spawn", "task_tool"];
/// Each group, and the DSH tools that stand in for it.
const GROUPS: [(&[&str], &[&str]); 3] = [
    (SHELL, &["bash", "pwsh"]),
    (WRITE, &["write"]),
    (SUBAGENT, &["subagent"]),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Allow,
    Ask,
    Deny,
}

pub type Levels = BTreeMap<String, Level>;

/// `passed` are the DSH tools that the session has.
pub fn wanted(
    settings: &JiuwenSettings,
    preset: Option<&str>,
    passed: &[ToolSchema],
    is_planning: bool,
) -> Levels {
    let by_preset = match preset.filter(|_| settings.sync.has(Synced::Permissions)) {
        None | Some(FULL_ACCESS) => Level::Allow,
        Some(READ_ONLY) => Level::Deny,
        Some(_) => Level::Ask,
    };
    // Plan mode offers no MCP tools.
    let hides = settings.tools.hide_jiuwen_builtins == Hiding::Deny && !is_planning;
    let level = |group: &[&str], stand_ins: &[&str]| match group {
        _ if hides
            && passed
                .iter()
                .any(|tool| stand_ins.contains(&tool.name.as_str())) =>
        {
            Level::Deny
        }
        SUBAGENT => Level::Allow,
        // The plan is a file that Jiuwen must write.
        WRITE if is_planning => by_preset.min(Level::Ask),
        _ => by_preset,
    };
    let of_group = |(group, stand_ins): (&'static [&str], &[&str])| {
        let level = level(group, stand_ins);
        group.iter().map(move |tool| ((*tool).to_owned(), level))
    };
    GROUPS.into_iter().flat_map(of_group).collect()
}

pub async fn are_enforced(gateway: &mut Gateway) -> Result<bool> {
    Ok(gateway
        .ask_or_default(requests::config())
        .await?
        .enforces_permissions())
}

/// What to tell a person whose preset promises more than the gateway keeps. `coming` are the
/// levels that the next turn will set.
pub async fn shortfall(
    gateway: &mut Gateway,
    preset: Option<&str>,
    is_enforced: bool,
    coming: &Levels,
) -> Result<Option<String>> {
    let Some(preset) = preset.filter(|preset| *preset != FULL_ACCESS) else {
        return Ok(None);
    };
    if !is_enforced {
        return Ok(Some(format!(
            "This session is {preset}, but the gateway enforces no permissions, so Jiuwen's own \
             shell and file tools can change anything. Mend that with: /jiuwen permissions on"
        )));
    }
    let levels = gateway.demand(requests::tool_levels()).await?.tools;
    let is_free = |tool: &&&str| {
        let now = levels.get(**tool).and_then(Value::as_str);
        let next = coming.get(**tool);
        now.is_none_or(|level| level == "allow") && next.is_none_or(|level| *level == Level::Allow)
    };
    Ok(SHELL.iter().chain(WRITE).find(is_free).map(|tool| {
        format!(
            "This session is {preset}, but the gateway lets Jiuwen's own {tool} run unasked. \
             Mend that with: /jiuwen permissions set {tool} ask"
        )
    }))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Level::*, *};
    use crate::{config, environment::Environment};

    #[test]
    fn a_tool_is_denied_where_dsh_stands_in_and_otherwise_follows_the_preset() {
        let passed: Vec<ToolSchema> =
            serde_json::from_value(json!([{ "name": "write" }, { "name": "subagent" }])).unwrap();
        for (jiuwen, preset, is_planning, expected) in [
            (json!({}), FULL_ACCESS, false, [Allow, Deny, Deny]),
            (json!({}), "auto", false, [Ask, Deny, Deny]),
            (json!({}), "read-only", true, [Deny, Ask, Allow]),
            (
                json!({ "hideJiuwenBuiltins": "prompt" }),
                "workspace-write",
                false,
                [Ask, Ask, Allow],
            ),
            (
                json!({ "hideJiuwenBuiltins": false, "syncPermissions": false }),
                "read-only",
                false,
                [Allow; 3],
            ),
        ] {
            let settings =
                config::read(&json!({ "jiuwen": jiuwen }), &Environment::default()).jiuwen;
            let levels = wanted(&settings, Some(preset), &passed, is_planning);
            assert_eq!(
                ["bash", "edit_file", "task_tool"].map(|tool| levels[tool]),
                expected,
                "{jiuwen} {preset}"
            );
        }
    }
}
