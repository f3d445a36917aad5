//! `/jiuwen status`, which reports the state of the gateway and of this session, and what the next
//! turn will use.

use super::context::Context;
use crate::{
    call::Call,
    config::{ModelChoice, SyncFeature},
    error::Result,
    jiuwen::{
        dsh::Access,
        gateway::{
            Gateway,
            wire::{replies::Enforcement, requests},
        },
        sync::permissions,
        tools::{McpRoute, passthrough},
    },
    net::address,
};

pub struct GatewayState {
    pub version: String,
    pub enforcement: Enforcement,
}

/// The effect of the session's permission preset on its next turn.
struct PermissionStatus {
    line: String,
    /// The line that replaces "Ready" if the next turn will be refused or will exceed the preset.
    headline: Option<&'static str>,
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
        version: updater.current_version.unwrap_or_else(|| "unknown".into()),
        enforcement: config.enforcement(),
    })
}

/// Writes the status report. Its first line is a summary, because a host may show only that line.
pub async fn status(context: &Context<'_>) -> Result<String> {
    let Context { call, shared, .. } = context;
    let session = &context.invocation.session_id;
    let choice = context.next_choice(&context.chosen().await)?;
    let mut headline = format!("Ready, in mode {}.", choice.mode());
    let mut lines = Vec::new();
    let mut warnings = call.settings.warnings.clone();
    warnings.extend(shared.warnings.failures(session));
    if !warnings.is_empty() {
        headline = format!("Ready, in mode {}, with warnings.", choice.mode());
    }
    match gateway_state(call).await {
        Ok(state) => {
            let address = address::without_secrets(call.settings.jiuwen.gateway_url.url());
            let permissions = permission_status(context, &choice, &state.enforcement);
            lines.push(format!("Gateway: {address}, version {}", state.version));
            lines.push(format!("Its permissions: {}", permissions.line));
            headline = permissions.headline.map_or(headline, str::to_owned);
        }
        Err(error) => {
            headline = "The gateway is not available.".into();
            lines.push(format!("Gateway: {error}"));
        }
    }
    lines.extend(session_lines(context, &choice).await);
    lines.push(format!("DSH's tools: {}", tools_state(context, &choice)));
    lines.extend(warnings.iter().map(|warning| format!("Warning: {warning}")));
    Ok(format!("{headline}\n{}", lines.join("\n")))
}

/// Describes whether the preset is enforced. A single agent's turn sets its limits and reads them
/// back before it sends anything. So if enforcement is on, "enforced" is true of any turn that
/// runs.
fn permission_status(
    context: &Context<'_>,
    choice: &ModelChoice,
    enforcement: &Enforcement,
) -> PermissionStatus {
    const REFUSED: Option<&str> =
        Some("The next turn will be refused under this session's preset.");
    let facts = &context.invocation.facts;
    let is_synced = context
        .call
        .settings
        .jiuwen
        .sync
        .has(SyncFeature::Permissions);
    let (line, headline) = match (facts.access(), enforcement.why_unusable()) {
        (Access::Full, _) => ("not needed, as this session has full access".into(), None),
        _ if !is_synced => (
            format!(
                "not synced. {}",
                permissions::opt_out_warning(facts.access_name())
            ),
            Some("Warning: Jiuwen's own tools bypass this session's permissions."),
        ),
        (Access::ReadOnly, _) if choice.is_team() => (
            "cannot hold a team, so a read-only session runs none".into(),
            REFUSED,
        ),
        _ if choice.is_team() => (
            "cannot hold a team, so each message needs your approval".into(),
            Some("Warning: the team bypasses this session's permissions, once you approve it."),
        ),
        (_, Some(obstacle)) => (format!("cannot be used. {obstacle}"), REFUSED),
        _ if *enforcement == Enforcement::On => ("enforced".into(), None),
        _ => (
            "off for now. The next turn switches them on before it sends anything".into(),
            None,
        ),
    };
    PermissionStatus { line, headline }
}

async fn session_lines(context: &Context<'_>, choice: &ModelChoice) -> Vec<String> {
    let sessions = &context.shared.sessions;
    let mapping = sessions.peek(&context.invocation.session_id).await;
    let id = mapping.as_ref().map(|mapping| &*mapping.jiuwen_session);
    let mut lines = vec![format!("Jiuwen session: {}", id.unwrap_or("none yet"))];
    lines.extend(
        choice
            .model_name
            .iter()
            .map(|name| format!("Model: {name}")),
    );
    lines.push(format!("Mode: {}", choice.mode()));
    let project = mapping.and_then(|mapping| mapping.project);
    lines.extend(project.map(|folder| format!("Directory: {folder}")));
    lines
}

fn tools_state(context: &Context<'_>, choice: &ModelChoice) -> String {
    if let Some(reason) = passthrough::why_unavailable(choice) {
        return format!("none. {reason}");
    }
    if let Err(error) = McpRoute::of(&context.call.settings.jiuwen) {
        return format!("none. {error}");
    }
    let leases = &context.shared.leases;
    match leases.registration(&context.invocation.session_id) {
        Some(held) => format!("{}, as {}", held.endpoint.tools.len(), held.name),
        None => "not registered now".into(),
    }
}
