//! How the gateway and this session stand.

use super::context::Context;
use crate::{
    call::Call,
    error::Result,
    jiuwen::{
        gateway::{Gateway, wire::requests},
        session::Mapping,
        sync::permissions,
    },
    net::address,
};

pub struct GatewayState {
    pub version: String,
    pub is_enforced: bool,
    /// What the preset promises and the gateway does not keep.
    pub shortfall: Option<String>,
}

pub async fn gateway_state(call: &Call, preset: Option<&str>) -> Result<GatewayState> {
    let mut gateway = Gateway::connect(call).await?;
    let updater = gateway.ask_or_default(requests::updater_status()).await?;
    let is_enforced = permissions::are_enforced(&mut gateway).await?;
    let shortfall = permissions::shortfall(&mut gateway, preset, is_enforced).await?;
    gateway.close().await;
    let version = updater.current_version.unwrap_or_else(|| "unknown".into());
    Ok(GatewayState {
        version,
        is_enforced,
        shortfall,
    })
}

pub async fn status(context: &Context<'_>) -> Result<String> {
    let Context {
        call,
        shared,
        invocation,
        ..
    } = context;
    let session = &invocation.session_id;
    let mut lines = Vec::new();
    let mut warnings = call.settings.warnings.clone();
    match gateway_state(call, invocation.permission.as_deref()).await {
        Ok(state) => {
            let address = address::without_secrets(call.settings.jiuwen.gateway_url.url());
            let permissions = if state.is_enforced {
                "enforced"
            } else {
                "not enforced"
            };
            lines.push(format!("Gateway: {address}, version {}", state.version));
            lines.push(format!("Its permissions: {permissions}"));
            warnings.extend(state.shortfall);
        }
        Err(error) => lines.push(format!("Gateway: {error}")),
    }
    match shared.sessions.peek(session).await {
        Some(mapping) => lines.extend(session_lines(mapping)),
        None => lines.push("Jiuwen session: none yet".into()),
    }
    lines.push(match shared.leases.registration(session) {
        Some(held) => format!(
            "DSH's tools: {}, as {}",
            held.endpoint.tools.len(),
            held.name
        ),
        None => "DSH's tools: not registered now".into(),
    });
    warnings.extend(shared.warnings.failures(session));
    lines.extend(warnings.iter().map(|warning| format!("Warning: {warning}")));
    Ok(lines.join("\n"))
}

fn session_lines(mapping: Mapping) -> impl Iterator<Item = String> {
    let facts = [
        ("Jiuwen session", Some(mapping.jiuwen_session)),
        ("Model", mapping.chosen.model_name),
        ("Mode", mapping.chosen.chat_mode.or(mapping.delivery.mode)),
        ("Directory", mapping.project),
    ];
    facts
        .into_iter()
        .filter_map(|(label, value)| Some(format!("{label}: {}", value?)))
}
