//! Makes the gateway match the claims on it. Each change is saved before it is made.

use std::collections::HashMap;

use serde_json::{Map, json};

use super::{
    file::LedgerFile,
    reconcile_permissions::{self, EnforcementAction},
};
use crate::{
    error::Result,
    jiuwen::{
        gateway::{
            Gateway,
            wire::{GatewayFrame, requests},
        },
        sync::permissions::PermissionLevel,
    },
};

pub async fn all(
    file: &mut LedgerFile,
    gateway: &mut Gateway,
    action: EnforcementAction,
) -> Result<()> {
    if action == EnforcementAction::KeepOn || file.record.involves_permissions() {
        reconcile_permissions::reconcile(file, gateway, action).await?;
    }
    skills(file, gateway).await?;
    servers(file, gateway).await
}

/// A skill that is switched off counts as denied.
async fn skills(file: &mut LedgerFile, gateway: &mut Gateway) -> Result<()> {
    let mut wanted = file.record.wanted_skills();
    if wanted.is_empty() && file.record.skills.is_empty() {
        return Ok(());
    }
    let mut current = Map::new();
    for skill in gateway.require(requests::skills()).await?.skills {
        let level = if skill.is_enabled() {
            PermissionLevel::Allow
        } else {
            PermissionLevel::Deny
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
        let is_enabled = level != json!(PermissionLevel::Deny);
        gateway
            .require(requests::toggle_skill(&name, is_enabled))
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
        let select = |frame: &GatewayFrame| match frame {
            GatewayFrame::Response { id, .. } => Some(id.clone()),
            GatewayFrame::Event(_) => None,
        };
        let answered = gateway.wait_for("mcp.delete_custom", select).await?;
        if let Some(name) = unanswered.remove(&answered) {
            file.record.servers.remove(&name);
        }
    }
    Ok(())
}
