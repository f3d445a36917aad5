//! Makes the gateway match the claims on it. Each change is saved before it is made.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::file::LedgerFile;
use crate::{
    error::Result,
    jiuwen::{
        gateway::{
            Gateway,
            wire::{Frame, requests},
        },
        sync::permissions::Level,
    },
};

/// No tool has this name.
const PROBE: &str = "dsh_uplink_probe";

pub async fn all(file: &mut LedgerFile, gateway: &mut Gateway) -> Result<()> {
    tools(file, gateway).await?;
    skills(file, gateway).await?;
    servers(file, gateway).await
}

async fn tools(file: &mut LedgerFile, gateway: &mut Gateway) -> Result<()> {
    let mut wanted = file.record.wanted_tools();
    if wanted.is_empty() && file.record.tools.is_empty() {
        return Ok(());
    }
    // Levels come in two layers. Ours go in the upper one, which a single call replaces.
    gateway
        .demand(requests::set_tool_level(PROBE, "ask"))
        .await?;
    let lower = gateway
        .demand(requests::unset_tool_level(PROBE))
        .await?
        .tools;
    let mut upper = gateway.demand(requests::tool_levels()).await?.tools;
    upper.retain(|tool, level| lower.get(tool).unwrap_or(&Value::Null) != level);
    wanted.retain(|tool, level| {
        let already = lower
            .get(tool)
            .and_then(|level| Level::deserialize(level).ok());
        already.is_none_or(|already| *level > already)
    });
    let edits = file.record.tools.plan(&wanted, &upper);
    if !edits.is_empty() {
        file.save().await?;
        upper.extend(edits);
        upper.retain(|_, level| !level.is_null());
        gateway
            .demand(requests::replace_upper_tool_levels(&upper))
            .await?;
    }
    file.record.tools.confirm(&wanted);
    Ok(())
}

/// A skill that is switched off counts as denied.
async fn skills(file: &mut LedgerFile, gateway: &mut Gateway) -> Result<()> {
    let mut wanted = file.record.wanted_skills();
    if wanted.is_empty() && file.record.skills.is_empty() {
        return Ok(());
    }
    let mut current = Map::new();
    for skill in gateway.demand(requests::skills()).await?.skills {
        let level = if skill.is_enabled() {
            Level::Allow
        } else {
            Level::Deny
        };
        if skill.is_installed()
            && let Some(name) = skill.name
        {
            current.insert(name, json!(level));
        }
    }
    wanted.retain(|name, _| current.contains_key(name));
    let edits = file.record.skills.plan(&wanted, &current);
    file.save().await?;
    for (name, level) in edits {
        let is_enabled = level != json!(Level::Deny);
        gateway
            .demand(requests::toggle_skill(&name, is_enabled))
            .await?;
    }
    file.record.skills.confirm(&wanted);
    Ok(())
}

async fn servers(file: &mut LedgerFile, gateway: &mut Gateway) -> Result<()> {
    // All are sent first, since DSH gives an unloading plugin only seconds.
    let mut unanswered = HashMap::new();
    for name in file.record.unclaimed_servers() {
        let request = requests::delete_mcp_server(&name);
        gateway.send(&request).await?;
        unanswered.insert(request.id, name);
    }
    // A deletion may outlast those seconds. A change that stayed on record would undo the user's
    // next edit.
    file.save().await?;
    while !unanswered.is_empty() {
        // A refusal means that it is gone already.
        let select = |frame: &Frame| match frame {
            Frame::Response { id, .. } => Some(id.clone()),
            Frame::Event(_) => None,
        };
        let answered = gateway.pick("mcp.delete_custom", select).await?;
        if let Some(name) = unanswered.remove(&answered) {
            file.record.servers.remove(&name);
        }
    }
    Ok(())
}
