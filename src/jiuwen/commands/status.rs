//! `/jiuwen status`, which reports the state of the gateway and of this session, and what the next
//! turn will use.

use super::context::Context;
use crate::{
    call::Call,
    config::{ModelChoice, SyncFeature, full_mode_name},
    error::Result,
    jiuwen::{
        dsh::Access,
        gateway::{
            Gateway,
            wire::{replies::Enforcement, requests},
        },
        session::Mapping,
        sync::permissions,
        tools::{McpRoute, passthrough},
    },
    locale::{Phrase, phrase},
    net::address,
};

pub struct GatewayState {
    pub version: String,
    pub enforcement: Enforcement,
}

/// The effect of the session's permission preset on its next turn.
struct PermissionStatus {
    line: Phrase,
    /// The line that replaces "Ready" if the next turn will be refused or will exceed the preset.
    headline: Option<Phrase>,
}

pub async fn gateway_state(call: &Call) -> Result<GatewayState> {
    let mut gateway = Gateway::connect(call).await?;
    let state = read_state(&mut gateway).await;
    gateway.close().await;
    state
}

async fn read_state(gateway: &mut Gateway) -> Result<GatewayState> {
    let updater = gateway.ask_or_default(requests::updater_status()).await?;
    let config = gateway.require_if_supported(requests::config()).await?;
    Ok(GatewayState {
        version: updater.current_version.unwrap_or_else(|| "?".into()),
        enforcement: config.enforcement(),
    })
}

/// Writes the status report. Its first line is a summary, because a host may show only that line.
pub async fn status(context: &Context<'_>) -> Result<Phrase> {
    let Context { call, shared, .. } = context;
    let choice = context.next_choice(&context.chosen().await)?;
    let mode = choice.effective_mode();
    let mut warnings = call.settings.warnings.clone();
    warnings.extend(shared.warnings.failures(&context.invocation.session_id));
    if full_mode_name(&choice.mode()).is_none() {
        warnings.push(phrase!("status.unknownMode", typed = choice.mode(), mode));
    }
    let ready = if warnings.is_empty() {
        phrase!("status.ready", mode)
    } else {
        phrase!("status.readyWithWarnings", mode)
    };

    let state = gateway_state(call).await;
    let mut lines = match &state {
        Ok(state) => {
            let address = address::without_secrets(call.settings.jiuwen.gateway_url.url());
            let PermissionStatus { line, headline } =
                permission_status(context, &choice, &state.enforcement);
            vec![
                headline.unwrap_or(ready),
                phrase!("status.gateway", address, version = &state.version),
                phrase!("status.permissions", line),
            ]
        }
        Err(error) => vec![
            phrase!("status.unavailable"),
            phrase!("status.gatewayError", error = error.phrase()),
        ],
    };
    lines.extend(session_lines(context, state.is_ok()).await);
    lines.extend(
        choice
            .model_name
            .iter()
            .map(|name| phrase!("status.model", name)),
    );
    lines.push(phrase!("status.mode", mode));
    lines.push(phrase!(
        "status.tools",
        state = tools_state(context, &choice)
    ));
    lines.extend(warnings.iter().map(|text| phrase!("status.warning", text)));
    Ok(Phrase::lines(lines))
}

/// Describes whether the preset is enforced. A single agent's turn sets its limits and reads them
/// back before it sends anything. So if enforcement is on, "enforced" is true of any turn that
/// runs.
fn permission_status(
    context: &Context<'_>,
    choice: &ModelChoice,
    enforcement: &Enforcement,
) -> PermissionStatus {
    let refused = Some(phrase!("status.refused"));
    let facts = &context.invocation.facts;
    let is_synced = context
        .call
        .settings
        .jiuwen
        .sync
        .has(SyncFeature::Permissions);
    let (line, headline) = match (facts.access(), enforcement.why_unusable()) {
        (Access::Full, _) => (phrase!("status.notNeeded"), None),
        _ if !is_synced => (
            phrase!(
                "status.notSynced",
                warning = permissions::opt_out_warning(facts.access_name())
            ),
            Some(phrase!("status.toolsBypass")),
        ),
        (Access::ReadOnly, _) if choice.is_team() => (phrase!("status.noTeam"), refused),
        _ if choice.is_team() => (
            phrase!("status.teamNeedsApproval"),
            Some(phrase!("status.teamBypasses")),
        ),
        (_, Some(obstacle)) => (phrase!("status.unusable", obstacle), refused),
        _ if *enforcement == Enforcement::On => (phrase!("status.enforced"), None),
        _ => (phrase!("status.offForNow"), None),
    };
    PermissionStatus { line, headline }
}

/// Names the Jiuwen session only if it exists. The session map has an id before the gateway does,
/// and keeps one that has been deleted there.
async fn session_lines(context: &Context<'_>, is_gateway_up: bool) -> Vec<Phrase> {
    let mapping = context
        .shared
        .sessions
        .peek(&context.invocation.session_id)
        .await;
    let Some(mapping) = mapping.filter(Mapping::has_started) else {
        return vec![phrase!("status.noSession")];
    };
    let id = &mapping.jiuwen_session;
    if is_gateway_up && is_gone(context.call, id).await == Ok(true) {
        return vec![phrase!("status.sessionGone")];
    }
    let mut lines = vec![phrase!("status.session", id)];
    lines.extend(
        mapping
            .project
            .map(|folder| phrase!("status.directory", folder)),
    );
    lines
}

async fn is_gone(call: &Call, session: &str) -> Result<bool> {
    let mut gateway = Gateway::connect(call).await?;
    let metadata = gateway.ask(requests::session_metadata(session)).await;
    gateway.close().await;
    Ok(metadata?.is_err_and(|refusal| refusal.means_session_is_gone()))
}

fn tools_state(context: &Context<'_>, choice: &ModelChoice) -> Phrase {
    let unrouted = || {
        McpRoute::of(&context.call.settings.jiuwen)
            .err()
            .map(|error| error.phrase())
    };
    if let Some(reason) = passthrough::why_unavailable(choice).or_else(unrouted) {
        return phrase!("status.noTools", reason);
    }
    match context
        .shared
        .leases
        .registration(&context.invocation.session_id)
    {
        Some(held) => phrase!(
            "status.registered",
            count = held.endpoint.tools.len(),
            name = &held.name
        ),
        None => phrase!("status.notRegistered"),
    }
}
