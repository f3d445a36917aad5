//! Makes the gateway's permissions match the claims of all homes: its tool levels, our rule, and
//! whether it enforces them. Each change is recorded before it is made.

use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::time::sleep;
use uuid::Uuid;

use super::{
    file::LedgerFile,
    record::{Changes, GatewayRecord},
    shared_record::SharedRecord,
};
use crate::{
    error::{GatewayProblem, Result},
    jiuwen::{
        gateway::{
            Gateway,
            wire::{
                replies::{Enforcement, ShellRule},
                requests,
            },
        },
        sync::permissions::{GatewayPolicy, PermissionLevel, RULE_ID, ToolLimits, lower_layer},
    },
};

/// How long to wait after a cancel, because the gateway confirms it before the agent has stopped.
const TIME_TO_STOP: Duration = Duration::from_secs(2);

/// What to do about the gateway's enforcement, apart from switching it off once no session requires
/// it.
#[derive(Clone, Copy, PartialEq)]
pub enum EnforcementAction {
    /// Switches enforcement on because a turn is about to run. Only a turn does this, so that the
    /// person is always told.
    On,
    /// The person has switched enforcement on, so it stays on after the last session.
    KeepOn,
    Leave,
}

/// Whether enforcement was switched on for the first time, or again.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Activation {
    First,
    /// Somebody had switched enforcement off while a session required it.
    Again,
}

pub struct Reconciliation {
    /// The policy as it was read back after the last change.
    pub policy: GatewayPolicy,
    pub switched_on: Option<Activation>,
}

pub async fn reconcile(
    file: &mut LedgerFile,
    gateway: &mut Gateway,
    action: EnforcementAction,
) -> Result<Reconciliation> {
    stop_orphans(file, gateway).await?;
    let policy = GatewayPolicy::read(gateway).await?;
    let published = SharedRecord::in_rule(policy.rule.as_ref())?;
    let mut shared = published.clone();
    let own = file.record.limits();
    let has_released = own == ToolLimits::default();
    let home = file.record.home.get_or_insert_with(new_home_id);
    shared.claim(home, own, Timestamp::now());
    let limits = shared.limits();

    let switches_on = action == EnforcementAction::On && policy.enforcement == Enforcement::Off;
    shared.switched_on = switches_on || shared.switched_on && action != EnforcementAction::KeepOn;
    if shared.switched_on && !limits.are_required {
        if policy.enforcement == Enforcement::On {
            gateway.require(requests::set_enforcement(false)).await?;
        }
        shared.switched_on = false;
    }

    let are_levels_current = limits.restrictions() == published.limits().restrictions()
        && file.record.tools == published.tools
        && !is_loosened(&policy, &limits);
    let mut upper_layer = None;
    if !are_levels_current {
        file.record.tools.merge(&published.tools);
        let planned = plan_levels(&mut file.record, gateway, &policy, &limits).await?;
        (shared.tools, upper_layer) = planned;
    }
    file.save().await?;

    // The rule goes first, since an agent keeps the rules that it had when enforcement began.
    let rule = shared.to_rule();
    let has_changed = rule != policy.rule || upper_layer.is_some() || switches_on;
    replace_rule(gateway, policy.rule.as_ref(), rule.as_ref()).await?;
    if let Some(levels) = upper_layer {
        let request = requests::replace_upper_tool_levels(&levels);
        gateway.require(request).await?;
    }
    file.record.tools = shared.tools;
    if has_released {
        // What is left on the gateway is for the other homes to undo.
        file.record.tools = Changes::default();
        file.record.home = None;
        file.record.lower_layer = None;
    }
    if switches_on {
        switch_on(gateway).await?;
    }

    let was_required = published.limits().are_required && policy.enforcement == Enforcement::Off;
    Ok(Reconciliation {
        switched_on: switches_on.then_some(if was_required {
            Activation::Again
        } else {
            Activation::First
        }),
        policy: if has_changed && action == EnforcementAction::On {
            GatewayPolicy::read(gateway).await?
        } else {
            policy
        },
    })
}

/// Cancels the turns of dead processes. A turn goes on after its DSH has died, and it must not
/// outlast its limits.
async fn stop_orphans(file: &mut LedgerFile, gateway: &mut Gateway) -> Result<()> {
    let mut was_any_running = false;
    for orphan in &file.record.orphans {
        let metadata = requests::session_metadata(&orphan.id);
        if gateway.ask_or_default(metadata).await?.is_processing {
            let cancel = requests::cancel_chat(&orphan.id, &orphan.mode);
            gateway.send(&cancel).await?;
            was_any_running = true;
        }
    }
    if was_any_running {
        gateway.read_during(sleep(TIME_TO_STOP)).await;
    }
    file.record.orphans.clear();
    Ok(())
}

fn new_home_id() -> String {
    Uuid::new_v4().simple().to_string()
}

fn is_loosened(policy: &GatewayPolicy, limits: &ToolLimits) -> bool {
    let is_looser = |(tool, level): (&String, &PermissionLevel)| policy.level_of(tool) < *level;
    limits.are_required && limits.tools.iter().any(is_looser)
}

/// Records the planned edits. Returns the changes as they will be afterwards, and the new upper
/// layer if it differs.
///
/// The gateway keeps levels in two layers. Ours go in the upper layer, which a single request
/// replaces, and which the gateway reads anew for each tool call.
async fn plan_levels(
    record: &mut GatewayRecord,
    gateway: &mut Gateway,
    policy: &GatewayPolicy,
    limits: &ToolLimits,
) -> Result<(Changes, Option<Map<String, Value>>)> {
    let changes = &mut record.tools;
    let upper_over = |lower: &Map<String, Value>| {
        let mut upper = policy.levels.clone();
        upper.retain(|tool, level| lower.get(tool) != Some(level) || changes.is_ours(tool, level));
        upper
    };
    // Reading the lower layer takes seconds, and DSH gives an unloading plugin only a few. The last
    // reading will do if our own changes explain every difference from it.
    let is_current = |lower: &Map<String, Value>| {
        let mut differences = upper_over(lower).into_iter();
        differences.all(|(tool, level)| changes.is_ours(&tool, &level))
    };
    let lower = match record.lower_layer.take().filter(is_current) {
        Some(known) => known,
        None => lower_layer(gateway).await?,
    };
    let mut upper = upper_over(&lower);
    let lower = &*record.lower_layer.insert(lower);
    let mut desired = limits.restrictions();
    desired.retain(|tool, level| {
        let below = lower
            .get(tool)
            .and_then(|own| PermissionLevel::deserialize(own).ok());
        below.is_none_or(|below| *level > below) || upper.contains_key(tool)
    });
    if limits.are_required {
        changes.forget_overruled(&upper);
    }
    let edits = changes.plan(&desired, &upper);
    let mut afterwards = changes.clone();
    afterwards.confirm(&desired);
    if edits.is_empty() {
        return Ok((afterwards, None));
    }
    upper.extend(edits);
    upper.retain(|_, level| !level.is_null());
    Ok((afterwards, Some(upper)))
}

async fn replace_rule(
    gateway: &mut Gateway,
    old: Option<&ShellRule>,
    new: Option<&ShellRule>,
) -> Result<()> {
    let request = match (old, new) {
        (None, Some(new)) => requests::create_rule(new),
        (Some(old), Some(new)) if old != new => requests::update_rule(new),
        (Some(_), None) => requests::delete_rule(RULE_ID),
        _ => return Ok(()),
    };
    gateway.require(request).await
}

async fn switch_on(gateway: &mut Gateway) -> Result<()> {
    let saved = gateway.require(requests::set_enforcement(true)).await?;
    if saved.applied_without_restart != Some(false) {
        return Ok(());
    }
    // Otherwise the next turn would see enforcement as on, although no agent applies it.
    gateway.require(requests::set_enforcement(false)).await?;
    Err(GatewayProblem::PermissionsNeedRestart.into())
}
