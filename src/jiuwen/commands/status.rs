//! How the gateway and this session stand, and what the next turn will use.

use super::context::Context;
use crate::{
    call::Call,
    config::Choice,
    error::Result,
    jiuwen::{
        gateway::{Gateway, wire::requests},
        sync::permissions,
        tools::{Route, passthrough},
    },
    net::address,
};

pub struct GatewayState {
    pub version: String,
    pub is_enforced: bool,
}

pub async fn gateway_state(call: &Call) -> Result<GatewayState> {
    let mut gateway = Gateway::connect(call).await?;
    let state = read_state(&mut gateway).await;
    gateway.close().await;
    state
}

async fn read_state(gateway: &mut Gateway) -> Result<GatewayState> {
    let updater = gateway.ask_or_default(requests::updater_status()).await?;
    Ok(GatewayState {
        version: updater.current_version.unwrap_or_else(|| "unknown".into()),
        is_enforced: permissions::are_enforced(gateway).await?,
    })
}

/// The first line carries the point, since a host may show no more.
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
    match inspect_gateway(context, &choice).await {
        Ok((state, shortfall)) => {
            lines.extend(gateway_lines(call, &state));
            if shortfall.is_some() {
                headline = "Warning: Jiuwen's own tools bypass this session's permissions.".into();
            }
            warnings.extend(shortfall);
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

/// With what the preset promises and the next turn will not keep.
async fn inspect_gateway(
    context: &Context<'_>,
    choice: &Choice,
) -> Result<(GatewayState, Option<String>)> {
    let Context { call, shared, .. } = context;
    let session = &context.invocation.session_id;
    let preset = context.invocation.facts.permission.as_deref();
    let registration = shared.leases.registration(session);
    let passed = registration.as_ref().map(|held| &*held.endpoint.tools);
    let mut coming = permissions::wanted(
        &call.settings.jiuwen,
        preset,
        passed.unwrap_or_default(),
        choice.is_planning(),
    );
    // What has been set once is not set again, so the user's own edit stands.
    if shared.leases.has_claimed(session, &coming) {
        coming.clear();
    }
    let mut gateway = Gateway::connect(call).await?;
    let state = read_state(&mut gateway).await?;
    let shortfall =
        permissions::shortfall(&mut gateway, preset, state.is_enforced, &coming).await?;
    gateway.close().await;
    Ok((state, shortfall))
}

fn gateway_lines(call: &Call, state: &GatewayState) -> [String; 2] {
    let address = address::without_secrets(call.settings.jiuwen.gateway_url.url());
    let permissions = if state.is_enforced {
        "enforced"
    } else {
        "not enforced"
    };
    [
        format!("Gateway: {address}, version {}", state.version),
        format!("Its permissions: {permissions}"),
    ]
}

async fn session_lines(context: &Context<'_>, choice: &Choice) -> Vec<String> {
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

fn tools_state(context: &Context<'_>, choice: &Choice) -> String {
    if let Some(reason) = passthrough::barred_by(choice) {
        return format!("none. {reason}");
    }
    if let Err(error) = Route::of(&context.call.settings.jiuwen) {
        return format!("none. {error}");
    }
    let leases = &context.shared.leases;
    match leases.registration(&context.invocation.session_id) {
        Some(held) => format!("{}, as {}", held.endpoint.tools.len(), held.name),
        None => "not registered now".into(),
    }
}
