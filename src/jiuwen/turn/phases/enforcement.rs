//! Ensures that a turn runs only while the gateway enforces its limits, under any preset but full
//! access.
//!
//! The gateway rebuilds an agent's permissions whenever it is sent something. In a code mode it
//! then runs even a refused call if enforcement has been switched off. So the limits are checked
//! before each message and each answer, and not only when the turn starts.

use crate::{
    config::{BuiltinToolPolicy, SyncFeature},
    error::{Error, GatewayProblem, Result},
    jiuwen::{
        dsh::{Access, markdown},
        gateway::wire::{payloads::ToolResultPayload, replies::Enforcement, requests},
        sync::{
            ledger::{Activation, LimitedSession},
            permissions::{
                self, GatewayPolicy, LimitInputs, ToolLimits,
                catalog::{self, ToolKind},
            },
        },
        turn::context::Turn,
    },
    locale::{Phrase, phrase},
};

/// Sets up the limits before a turn's first message.
pub async fn begin(turn: &mut Turn<'_>) -> Result<()> {
    if are_required(turn) {
        turn.lease_for_side_call().await;
        return enforce(turn).await;
    }
    let outcome = Box::pin(prefer_host_tools(turn)).await;
    turn.report_failure(phrase!("notices.syncingPermissions"), outcome);
    warn_of_opt_out(turn);
    Ok(())
}

/// Checks the limits again before anything more is sent in the turn. A lost socket is no error
/// here: nothing can be sent on it, and recovery calls this again before it sends.
pub async fn confirm(turn: &mut Turn<'_>) -> Result<()> {
    if !are_required(turn) {
        return Ok(());
    }
    let outcome = enforce(turn).await;
    if turn.connection.gateway.is_lost() {
        return Ok(());
    }
    outcome
}

/// Fails if the preset has become stricter, because a running request cannot be given stricter
/// permissions.
pub fn check_preset(turn: &Turn) -> Result<()> {
    if !turn.is_preset_stricter() {
        return Ok(());
    }
    let preset = turn.host.request.access_name();
    Err(GatewayProblem::PresetBecameStricter { preset }.into())
}

/// Checks that a tool did not run without consent. The gateway allows a tool that has no level, and
/// its lists leave some tools out. If such a tool runs, the turn ends, and the tool is limited from
/// then on.
pub async fn check_result(turn: &mut Turn<'_>, result: &ToolResultPayload) -> Result<()> {
    let tool = &result.tool_name;
    let kind = catalog::kind_of(tool);
    let is_breach = are_required(turn)
        && result.success == Some(true)
        && kind != ToolKind::Harmless
        && !turn.tracker.activity.is_host_tool(tool)
        && !turn.tools.was_allowed(result.tool_call_id.as_deref());
    if !is_breach {
        return Ok(());
    }
    turn.cancel().await;
    let was_listed = turn
        .tools
        .limits
        .tools
        .contains_key(catalog::canonical_name(tool));
    if was_listed {
        turn.session.mapping.has_shell_rule &= kind != ToolKind::Shell;
    } else {
        // `allow` is the level that the tool had anyway. Setting it puts the tool on the list that
        // every turn reads.
        let listing = requests::set_tool_level(tool, "allow");
        turn.connection.gateway.require(listing).await?;
    }
    let (tool, preset) = (markdown::code(tool), turn.host.request.access_name());
    Err(GatewayProblem::ToolRanUnasked {
        tool,
        preset,
        was_listed,
    }
    .into())
}

/// Checks whether the turn requires limits. A team does not, because it has been approved as a
/// whole.
fn are_required(turn: &Turn) -> bool {
    turn.tools.access != Access::Full && !turn.choice.is_team()
}

async fn enforce(turn: &mut Turn<'_>) -> Result<()> {
    let cause = match Box::pin(try_to_enforce(turn)).await {
        Ok(None) => return Ok(()),
        Ok(Some(violation)) => violation,
        Err(error) if turn.connection.gateway.is_lost() => return Err(error),
        Err(error @ Error::Storage(_)) => return Err(error),
        Err(error) => error.phrase(),
    };
    Err(GatewayProblem::PresetNotEnforced {
        preset: turn.host.request.access_name(),
        was_running: turn.connection.is_running(),
        cause,
    }
    .into())
}

/// Applies the limits. Returns the reason why they are still not enforced, if there is one.
async fn try_to_enforce(turn: &mut Turn<'_>) -> Result<Option<Phrase>> {
    let config = turn
        .connection
        .gateway
        .require_if_supported(requests::config());
    if let Some(obstacle) = config.await?.enforcement().why_unusable() {
        return Ok(Some(obstacle));
    }
    let limits = limits(turn).await?;
    let lease = turn.lease_key().unwrap_or_default();
    let limited = LimitedSession {
        id: turn.session.id().into(),
        mode: turn.choice.mode(),
    };
    let gateway = &mut turn.connection.gateway;
    let reconciliation = turn
        .shared
        .leases
        .enforce(turn.call, gateway, &lease, limits.clone(), limited)
        .await?;
    if let (Some(switched), Some(session)) = (
        reconciliation.switched_on,
        turn.host.request.synced_session(),
    ) {
        let warnings = &turn.shared.warnings;
        let first = phrase!("notices.permissionsSwitchedOn");
        match switched {
            Activation::First if !warnings.mark_warning_shown(&session, &first) => {}
            Activation::First => warnings.announce(&session, first),
            Activation::Again => {
                warnings.announce(&session, phrase!("notices.permissionsSwitchedOnAgain"));
            }
        }
    }
    let violation = reconciliation.policy.violation(&limits);
    turn.tools.limits = limits;
    Ok(violation)
}

async fn limits(turn: &mut Turn<'_>) -> Result<ToolLimits> {
    let settings = turn.settings();
    let gateway = &mut turn.connection.gateway;
    let listed = permissions::listed_tools(gateway, &turn.tools.user_servers(settings)).await?;
    let overrides = gateway.require_if_supported(requests::approval_overrides());
    let has_overrides = !overrides.await?.approval_overrides.is_empty();
    // Plan mode offers no MCP tools.
    let hides = settings.tools.hide_jiuwen_builtins == BuiltinToolPolicy::Deny
        && !turn.choice.is_planning();
    let mapping = &turn.session.mapping;
    let inputs = LimitInputs {
        access: turn.tools.access,
        replacements: if hides { turn.tools.host_tools() } else { &[] },
        listed: &listed,
        may_skip_shell_prompts: has_overrides || !mapping.has_shell_rule,
        is_adopted: mapping.adopted,
    };
    let limits = ToolLimits::of(&inputs);
    let loses_shell = inputs.access == Access::Limited
        && inputs.may_skip_shell_prompts
        && !inputs.has_replacement(ToolKind::Shell);
    if loses_shell {
        turn.warn_once(&if has_overrides {
            phrase!("notices.shellDeniedForOverrides")
        } else {
            phrase!("notices.shellDenied")
        });
    }
    Ok(limits)
}

/// Claims limits for a turn that does not require them, without switching enforcement on. If the
/// gateway enforces its permissions anyway, the claim keeps the limits of other sessions from
/// applying to this one.
async fn prefer_host_tools(turn: &mut Turn<'_>) -> Result<()> {
    let Some(session) = turn.host.request.synced_session() else {
        return Ok(());
    };
    let gateway = &mut turn.connection.gateway;
    let config = gateway.require_if_supported(requests::config()).await?;
    let is_enforced = !matches!(
        config.enforcement(),
        Enforcement::Off | Enforcement::Unsupported
    );
    let applies_limits = is_enforced && !turn.choice.is_team();
    // A failure below leaves `has_shell_rule` false, which is the safe value.
    let could_have_rule = std::mem::take(&mut turn.session.mapping.has_shell_rule);
    let desired = if applies_limits {
        limits(turn).await?
    } else {
        ToolLimits::default()
    };
    turn.tools.limits = desired.clone();
    let gateway = &mut turn.connection.gateway;
    let leases = &turn.shared.leases;
    let claim = leases.claim(turn.call, &session, |requirements| {
        requirements.limits = desired;
    });
    gateway.read_during(claim).await?;
    let misses_rule = applies_limits && {
        let policy = GatewayPolicy::read(gateway).await?;
        policy.enforcement != Enforcement::Off && !policy.asks_for_every_command()
    };
    turn.session.mapping.has_shell_rule = could_have_rule && !misses_rule;
    Ok(())
}

fn warn_of_opt_out(turn: &mut Turn) {
    let request = &turn.host.request;
    let facts = request.host.as_ref();
    let is_limited = facts.is_some_and(|facts| facts.access() != Access::Full);
    if is_limited && !turn.settings().sync.has(SyncFeature::Permissions) {
        let warning = permissions::opt_out_warning(request.access_name());
        if facts.is_some_and(|facts| facts.access() == Access::ReadOnly) {
            turn.warn_in_reply(&warning);
        } else {
            turn.warn_once(&warning);
        }
    }
}
