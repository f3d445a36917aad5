//! The `/jiuwen` command.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{
    choice,
    gateway::Gateway,
    sessions::{Mapping, Sessions, Stored},
};
use crate::{
    call::Call,
    error::{Error, Result},
    net::address,
};

const HELP: &str = "\
/jiuwen status: the gateway, this session, and any settings warnings
/jiuwen mode NAME|default: the gateway mode of this session, such as agent.code.normal
/jiuwen model NAME|default: the gateway model of this session";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Invocation {
    session_id: String,
    #[serde(default)]
    input: String,
}

pub async fn run(call: &Call, sessions: &Sessions, invocation: &Invocation) -> Result<String> {
    let (word, argument) = invocation.input.split_once(char::is_whitespace).unwrap_or((&invocation.input, ""));
    let (word, argument, session) = (word.to_lowercase(), argument.trim(), &invocation.session_id);
    match word.as_str() {
        "" | "status" => status(call, sessions, session).await,
        "mode" | "model" => choose(call, sessions, session, &word, argument).await,
        "help" => Ok(HELP.into()),
        _ => Err(Error::InvalidArgument(format!("Unknown subcommand.\n{HELP}"))),
    }
}

async fn choose(call: &Call, sessions: &Sessions, dsh_session: &str, what: &str, name: &str) -> Result<String> {
    let name = match name.to_lowercase().as_str() {
        "" => return Err(Error::InvalidArgument(format!("Name a {what}, or default."))),
        "default" => None,
        mode if what == "mode" => Some(known_mode(mode)?),
        _ => {
            let mut gateway = Gateway::connect(call).await?;
            let known = choice::known_model(&mut gateway, &call.settings.jiuwen, name).await;
            gateway.close().await;
            Some(known?)
        }
    };
    let busy = |_| Error::InvalidArgument("A turn is running. Try again when it has ended.".into());
    let _lock =
        tokio::time::timeout(std::time::Duration::from_secs(5), sessions.lock(dsh_session)).await.map_err(busy)?;
    let mut mapping = if let Stored::Mapping(mapping) = sessions.load(dsh_session).await? {
        *mapping
    } else {
        Mapping::new(dsh_session)
    };
    let reply = format!("From the next turn, this session's {what} is {}.", name.as_deref().unwrap_or("the default"));
    *(if what == "mode" { &mut mapping.chosen.chat_mode } else { &mut mapping.chosen.model_name }) = name;
    sessions.save(&mapping).await.map(|()| reply)
}

/// The gateway would run an unknown mode as its default.
fn known_mode(mode: &str) -> Result<String> {
    match mode.split('.').collect::<Vec<_>>()[..] {
        ["agent" | "team"] | ["agent", "plan"] | ["agent" | "team", "work" | "code", "normal" | "plan"] => {
            Ok(mode.into())
        }
        _ => Err(Error::InvalidArgument(
            "A mode is agent or team, then work or code, then normal or plan: agent.code.plan, say.".into(),
        )),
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
