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

/// Reconciles the skills. A disabled skill is treated as having the level `deny`.
async fn skills(file: &mut LedgerFile, gateway: &mut Gateway) -> Result<()> {
    let mut desired = file.record.desired_skills();
    if desired.is_empty() && file.record.skills.is_empty() {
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
    desired.retain(|name, _| current.contains_key(name));
    let edits = file.record.skills.plan(&desired, &current);
    file.save().await?;
    for (name, level) in edits {
        let is_enabled = level != json!(PermissionLevel::Deny);
        gateway
            .require(requests::toggle_skill(&name, is_enabled))
            .await?;
    }
    file.record.skills.confirm(&desired);
    Ok(())
}

async fn servers(file: &mut LedgerFile, gateway: &mut Gateway) -> Result<()> {
    // All deletions are sent before any reply is awaited, because DSH gives an unloading plugin
    // only a few seconds.
    let mut unanswered = HashMap::new();
    for name in file.record.unclaimed_servers() {
        let request = requests::delete_mcp_server(&name);
        gateway.send(&request).await?;
        unanswered.insert(request.id, name);
    }
    // The file is saved now, because a deletion may take longer than those seconds. An undone
    // change that stayed on record would later undo the user's own edit.
    file.save().await?;
    while !unanswered.is_empty() {
        // A refusal means that the server is already gone.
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
