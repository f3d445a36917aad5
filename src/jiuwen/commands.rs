//! The `/jiuwen` command.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{
    gateway::Gateway,
    sessions::{Sessions, Stored},
};
use crate::{
    call::Call,
    error::{Error, Result},
    net::address,
};

const HELP: &str = "/jiuwen status: the gateway, this session, and any settings warnings";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Invocation {
    session_id: String,
    #[serde(default)]
    input: String,
}

pub async fn run(call: &Call, sessions: &Sessions, invocation: &Invocation) -> Result<String> {
    match invocation.input.to_lowercase().as_str() {
        "" | "status" => status(call, sessions, &invocation.session_id).await,
        "help" => Ok(HELP.into()),
        _ => Err(Error::InvalidArgument(format!("Unknown subcommand. {HELP}"))),
    }
}

async fn status(call: &Call, sessions: &Sessions, dsh_session: &str) -> Result<String> {
    let address = address::without_secrets(call.settings.jiuwen.gateway_url.url());
    let gateway =
        version(call).await.map_or_else(|error| error.to_string(), |version| format!("{address}, version {version}"));
    let session = match sessions.load(dsh_session).await? {
        Stored::Mapping(mapping) => mapping.jiuwen_session,
        Stored::Nothing => "none yet".into(),
        Stored::SetAside(path) => format!("its record was damaged, and is kept as {}", path.display()),
    };
    let mut lines = vec![format!("Gateway: {gateway}"), format!("Jiuwen session: {session}")];
    lines.extend(call.settings.warnings.iter().map(|warning| format!("Warning: {warning}")));
    Ok(lines.join("\n"))
}

async fn version(call: &Call) -> Result<String> {
    let mut gateway = Gateway::connect(call).await?;
    let reply = gateway.ask("updater.get_status", &json!({})).await?.unwrap_or_default();
    gateway.close().await;
    Ok(reply["current_version"].as_str().unwrap_or("unknown").into())
}
