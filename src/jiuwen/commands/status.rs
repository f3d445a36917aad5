//! How the gateway and this session stand.

use serde_json::json;

use super::Command;
use crate::{
    call::Call,
    error::Result,
    jiuwen::{builtins, gateway::Gateway},
    lock::Locked,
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
    let updater = gateway.ask("updater.get_status", &json!({})).await?.unwrap_or_default();
    let is_enforced = builtins::is_enforced(&mut gateway).await?;
    let shortfall = builtins::shortfall(&mut gateway, preset, is_enforced).await?;
    gateway.close().await;
    Ok(GatewayState {
        version: updater["current_version"].as_str().unwrap_or("unknown").into(),
        is_enforced,
        shortfall,
    })
}

impl Command<'_> {
    pub(super) async fn status(&self) -> String {
        let (settings, session) = (&self.call.settings, &self.invocation.session_id);
        let mut warnings = settings.warnings.clone();
        let mut lines = match gateway_state(self.call, self.invocation.permission.as_deref()).await {
            Ok(GatewayState { version, is_enforced, shortfall }) => {
                warnings.extend(shortfall);
                vec![
                    format!(
                        "Gateway: {}, version {version}",
                        address::without_secrets(settings.jiuwen.gateway_url.url())
                    ),
                    format!("Its permissions: {}", if is_enforced { "enforced" } else { "not enforced" }),
                ]
            }
            Err(error) => vec![format!("Gateway: {error}")],
        };
        let mapping = self.shared.sessions.peek(session).await;
        lines.push(format!(
            "Jiuwen session: {}",
            mapping.as_ref().map_or("none yet", |mapping| &mapping.jiuwen_session)
        ));
        if let Some(mapping) = mapping {
            let mode = mapping.chosen.chat_mode.or(mapping.delivery.mode);
            let known = [("Model", mapping.chosen.model_name), ("Mode", mode), ("Directory", mapping.project)];
            lines.extend(known.into_iter().filter_map(|(label, value)| Some(format!("{label}: {}", value?))));
        }
        let served =
            self.shared.registration(session).map(|held| format!("{}, as {}", held.desk.tools.len(), held.name));
        lines.push(format!("DSH's tools: {}", served.as_deref().unwrap_or("not registered now")));
        warnings.extend(
            self.shared.notes.locked().get(session).into_iter().flat_map(|notes| notes.pending.values().cloned()),
        );
        lines.extend(warnings.iter().map(|warning| format!("Warning: {warning}")));
        lines.join("\n")
    }
}
