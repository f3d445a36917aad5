//! Reads the permissions that the gateway enforces now, and the tools that it lists.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    catalog,
    limits::{PermissionLevel, ToolLimits},
};
use crate::{
    error::Result,
    jiuwen::gateway::{
        Gateway,
        wire::{
            replies::{Enforcement, ShellRule},
            requests,
        },
    },
    locale::{Phrase, phrase},
};

/// The id of our only rule on the gateway. By default the gateway has rules that let commands such
/// as `echo x > file` run without a prompt while the shell is at `ask`. The strictest matching rule
/// wins, so ours overrides them.
pub const RULE_ID: &str = "dsh-uplink";
/// A pattern that matches every command. The gateway's `*` would not match commands with shell
/// operators.
pub const SHELL_PATTERN: &str = r"re:\S";

/// A name that no tool has. Its level is set and removed again in order to read the lower layer.
const PROBE: &str = "dsh_uplink_probe";

pub struct GatewayPolicy {
    pub enforcement: Enforcement,
    /// The level of each tool, with both layers merged.
    pub levels: Map<String, Value>,
    pub rule: Option<ShellRule>,
}

impl GatewayPolicy {
    pub async fn read(gateway: &mut Gateway) -> Result<Self> {
        let config = gateway.require_if_supported(requests::config()).await?;
        let rules = gateway.require_if_supported(requests::rules()).await?.rules;
        Ok(Self {
            enforcement: config.enforcement(),
            levels: gateway.require(requests::tool_levels()).await?.tools,
            rule: rules.into_iter().find(|rule| rule.id == RULE_ID),
        })
    }

    pub fn level_of(&self, tool: &str) -> PermissionLevel {
        let level = self.levels.get(tool);
        level
            .and_then(|level| PermissionLevel::deserialize(level).ok())
            .unwrap_or(PermissionLevel::Allow)
    }

    pub fn asks_for_every_command(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| {
            let covers = |tool: &&str| rule.tools.iter().any(|named| named == tool);
            rule.pattern == SHELL_PATTERN
                && rule.action == "ask"
                && catalog::SHELL.iter().all(covers)
        })
    }

    /// Returns the reason why the limits are not enforced, if they are not. A prompt is as good as
    /// a denial, because we answer it.
    pub fn violation(&self, limits: &ToolLimits) -> Option<Phrase> {
        if let Some(obstacle) = self.enforcement.why_unusable() {
            return Some(obstacle);
        }
        if self.enforcement == Enforcement::Off {
            return Some(phrase!("chat.permissionsStayedOff"));
        }
        if !self.asks_for_every_command() {
            return Some(phrase!("chat.ruleNotKept", rule = RULE_ID));
        }
        let is_too_loose = |tool: &&String| match self.level_of(tool) {
            PermissionLevel::Allow => true,
            PermissionLevel::Ask => limits.denied_for_all.contains(*tool),
            PermissionLevel::Deny => false,
        };
        let restrictions = limits.restrictions();
        let tool = restrictions.keys().find(is_too_loose)?;
        Some(phrase!("chat.levelNotKept", tool))
    }
}

/// Lists the tools that the gateway names, including the tools of the given MCP servers.
pub async fn listed_tools(gateway: &mut Gateway, servers: &[String]) -> Result<BTreeSet<String>> {
    let with_levels = gateway.require(requests::tool_levels()).await?.tools;
    let mut names: BTreeSet<_> = with_levels.into_iter().map(|(name, _)| name).collect();
    names.remove(PROBE);
    let for_agents = gateway
        .require_if_supported(requests::agent_tools())
        .await?;
    names.extend(for_agents.real_names());
    if servers.is_empty() {
        return Ok(names);
    }
    // Only connected servers are queried, because the gateway would look up any other name in its
    // online hub.
    let present = gateway.require(requests::mcp_servers()).await?;
    for server in servers.iter().filter(|name| present.has_connected(name)) {
        let tools = gateway
            .require(requests::mcp_server(server))
            .await?
            .item
            .tools;
        names.extend(
            tools
                .iter()
                .map(|tool| format!("mcp_{server}_{}", tool.name)),
        );
    }
    Ok(names)
}

/// Reads the levels in the gateway's own settings, without ours. Only the reply to an edit shows
/// them.
pub async fn lower_layer(gateway: &mut Gateway) -> Result<Map<String, Value>> {
    gateway
        .require(requests::set_tool_level(PROBE, "ask"))
        .await?;
    let after_removal = gateway.require(requests::unset_tool_level(PROBE)).await?;
    Ok(after_removal.tools)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::jiuwen::tolerant::decode;

    #[test]
    fn limits_hold_only_with_enforcement_our_rule_and_every_level() {
        let limits: ToolLimits = serde_json::from_value(json!({
            "tools": { "bash": "deny", "cron": "deny", "free": "allow" },
            "deniedForAll": ["bash"],
        }))
        .unwrap();
        let violation = |change: fn(&mut GatewayPolicy)| {
            let rule =
                json!({ "tools": catalog::SHELL, "pattern": SHELL_PATTERN, "action": "ask" });
            let mut policy = GatewayPolicy {
                enforcement: Enforcement::On,
                levels: decode(&json!({ "bash": "deny", "cron": "ask" })),
                rule: Some(decode(&rule)),
            };
            change(&mut policy);
            policy
                .violation(&limits)
                .map_or_else(String::new, |reason| reason.to_string())
        };
        assert_eq!(violation(|_| {}), "");
        assert!(violation(|policy| policy.enforcement = Enforcement::Off).contains("stayed off"));
        assert!(
            violation(|policy| policy.enforcement = Enforcement::Other("automatic".into()))
                .contains("automatic")
        );
        assert!(violation(|policy| policy.rule = None).contains("rule"));
        assert!(
            violation(|policy| drop(policy.rule.as_mut().unwrap().tools.pop())).contains("rule")
        );
        assert!(violation(|policy| policy.levels["bash"] = "ask".into()).contains("bash"));
        assert!(violation(|policy| drop(policy.levels.remove("cron"))).contains("cron"));
    }
}
