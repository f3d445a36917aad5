//! Decides which of DSH's tools Jiuwen is offered, how they are introduced, and which calls need
//! approval. This module does no I/O.

use serde_json::Value;
use uuid::Uuid;

use crate::{
    config::{Approval, BuiltinToolPolicy, JiuwenSettings, ModelChoice, Passthrough, SyncFeature},
    jiuwen::dsh::{ChatRequest, SessionFacts, ToolSchema, markdown::tagged},
    locale::{Phrase, phrase},
    text,
};

const CORE: [&str; 8] = [
    "bash",
    "pwsh",
    "read",
    "edit",
    "write",
    "glob",
    "grep",
    "session_*",
];
const SYNCED: [(&str, SyncFeature); 3] = [
    ("mcp__*", SyncFeature::Mcp),
    ("schedule_*", SyncFeature::Schedule),
    ("*_goal", SyncFeature::Goal),
];

pub fn offered(settings: &JiuwenSettings, request: &ChatRequest) -> Vec<ToolSchema> {
    let own = &settings.tools;
    let sync = &settings.sync;
    let is_on = own
        .tool_passthrough
        .map_or(sync.has(SyncFeature::Anything), |chosen| {
            chosen != Passthrough::Off
        });
    let Some(facts) = request
        .host
        .as_ref()
        .filter(|_| is_on && !request.is_side_call)
    else {
        return Vec::new();
    };
    let is_offered = |tool: &&ToolSchema| {
        let is = |glob: &str| text::matches_glob(glob, &tool.name);
        let is_listed = own
            .tool_allowlist
            .iter()
            .chain(&own.tool_allowlist_extra)
            .any(|glob| {
                if glob.eq_ignore_ascii_case("core") {
                    CORE.into_iter().any(is) || is(&own.skill_loader_tool)
                } else {
                    is(glob)
                }
            });
        (is_listed || own.tool_host_declared && facts.declared_tools.contains(&tool.name))
            && SYNCED.iter().all(|(glob, item)| sync.has(*item) || !is(glob))
            // The gateway has its own tool for leaving its plan mode.
            && !(sync.has(SyncFeature::PlanMode) && is("exit_plan_mode"))
    };
    request.tools.iter().filter(is_offered).cloned().collect()
}

/// Returns the reason why Jiuwen cannot call DSH's tools in this mode, if there is one.
pub fn why_unavailable(choice: &ModelChoice) -> Option<Phrase> {
    if choice.is_team() {
        return Some(phrase!("notices.teamWithoutTools"));
    }
    choice
        .is_planning()
        .then(|| phrase!("notices.planWithoutTools"))
}

/// Writes the text that introduces DSH's tools. Without it, the model would know them only as names
/// among hundreds.
pub fn introduction(settings: &JiuwenSettings, server: &str, tools: &[ToolSchema]) -> String {
    let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
    let advice = if settings.tools.hide_jiuwen_builtins == BuiltinToolPolicy::Off {
        ""
    } else {
        " Where one of them can do the job, use it and not your own shell, file, web, subagent \
         or scheduling tools: the host's follow the user's permissions."
    };
    let body = format!(
        "Your host offers these tools, each named mcp_{server}_NAME: {}. Any earlier names are \
         void. Load one with tool_search, then call it with tool_call.{advice}",
        names.join(", ")
    );
    tagged("host-tools", &body)
}

/// Makes the id of a DSH tool call. Our JavaScript makes DSH ask for approval if the id starts with
/// `jiuwen-ask-`.
pub fn call_id(
    settings: &JiuwenSettings,
    facts: &SessionFacts,
    name: &str,
    arguments: &Value,
) -> String {
    let own = &settings.tools;
    let wider_sandbox = arguments["sandbox_permissions"]
        .as_str()
        .filter(|mode| Some(*mode) != facts.sandbox.as_deref());
    let asks_itself = wider_sandbox.is_some()
        && arguments["justification"].is_string()
        && ["bash", "pwsh", "write", "edit"].contains(&name);
    let must_ask = own.tool_approval == Approval::Dsh
        && !own.tool_approval_exempt.iter().any(|glob| text::matches_glob(glob, name))
        // Under this policy DSH would reject the call without showing it.
        && facts.approval_policy.as_deref() != Some("never")
        && !asks_itself;
    format!(
        "jiuwen-{}{}",
        if must_ask { "ask-" } else { "" },
        &Uuid::new_v4().simple().to_string()[..24]
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{config, environment::Environment};

    fn settings(jiuwen: &Value) -> JiuwenSettings {
        let settings = config::read(&json!({ "jiuwen": jiuwen }), &Environment::default());
        assert_eq!(settings.warnings, []);
        settings.jiuwen
    }

    #[test]
    fn the_lists_and_the_sync_switches_choose_the_tools() {
        let all = "bash skill web_read mine mcp__a__b get_goal schedule_list exit_plan_mode";
        let tools: Vec<_> = all.split(' ').map(|name| json!({ "name": name })).collect();
        let request = serde_json::from_value(
            json!({ "tools": tools, "host": { "declaredTools": ["mine"] } }),
        )
        .unwrap();
        for (given, expected) in [
            (
                json!({}),
                "bash skill web_read mine mcp__a__b get_goal schedule_list",
            ),
            (json!({ "syncPlanMode": false }), all),
            (json!({ "toolAllowlist": " Core " }), "bash skill mine"),
            (
                json!({ "toolAllowlist": "core", "toolAllowlistExtra": ["WEB_*"], "toolHostDeclared": false }),
                "bash skill web_read",
            ),
            (json!({ "toolAllowlist": ["b?sh"] }), "bash mine"),
            (
                json!({ "syncMcp": false, "syncGoal": false, "syncSchedule": false }),
                "bash skill web_read mine",
            ),
            (json!({ "hostSync": false }), ""),
            (json!({ "toolPassthrough": false }), ""),
            (
                json!({ "hostSync": false, "toolPassthrough": "mcp", "syncGoal": true }),
                "bash skill web_read mine get_goal exit_plan_mode",
            ),
        ] {
            let names: Vec<_> = offered(&settings(&given), &request)
                .into_iter()
                .map(|tool| tool.name)
                .collect();
            assert_eq!(names.join(" "), expected, "{given}");
        }
    }

    #[test]
    fn nobody_is_asked_twice_or_in_vain() {
        let every_call = settings(&json!({ "toolApproval": "dsh" }));
        let plain = json!({});
        let wider =
            json!({ "sandbox_permissions": "workspace-write", "justification": "to write" });
        for (facts, name, arguments, asks) in [
            (json!({}), "bash", &plain, true),
            (json!({}), "get_goal", &plain, false),
            (json!({ "approvalPolicy": "never" }), "bash", &plain, false),
            (json!({ "sandbox": "read-only" }), "bash", &wider, false),
            (json!({ "sandbox": "read-only" }), "other", &wider, true),
            (
                json!({ "sandbox": "workspace-write" }),
                "bash",
                &wider,
                true,
            ),
        ] {
            let facts = serde_json::from_value(facts).unwrap();
            assert_eq!(
                call_id(&every_call, &facts, name, arguments).starts_with("jiuwen-ask-"),
                asks,
                "{name} {arguments}"
            );
            assert!(!call_id(&settings(&plain), &facts, name, arguments).contains("ask"));
        }
    }
}
