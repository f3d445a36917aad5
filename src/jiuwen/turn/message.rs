//! Puts together what a turn sends: DSH's instructions and skills, any note, the text and its
//! uploads.

use super::context::Turn;
use crate::{
    config::Injection,
    error::{Error, Result},
    jiuwen::{
        compose::{conversation, skills, system_prompt, uploads},
        dsh::{HostRequest, host_request::PromptSection},
        gateway::wire::message::ChatMessage,
        session::Delivery,
        tools::passthrough,
    },
};

const CUT_SHORT: &str = "[Your last turn was cut short by the user's new message below. Whatever \
    it had already done still stands, so check before you repeat anything.]";

pub async fn compose(turn: &mut Turn<'_>) -> Result<ChatMessage> {
    let draft = conversation::compose(&turn.host.request.messages, turn.session.known());
    let draft = draft.ok_or_else(|| Error::InvalidArgument("There is no text to send.".into()))?;
    let uploads = uploads::send(
        &mut turn.link.gateway,
        turn.host,
        turn.session.id(),
        &draft.fresh,
        &mut turn.tracker.reply,
    )
    .await?;
    let mut delivery = turn.session.mapping.delivery.clone();
    let mode = Some(turn.choice.mode());
    let enters_plan_mode = delivery.mode != mode && turn.choice.is_planning();
    delivery.delivered = draft.last_id;
    delivery.mode = mode;

    let mut parts = Vec::new();
    if turn.host.request.session_id.is_some() && turn.host.request.is_from_dsh() {
        parts = instructions(turn, &mut delivery).await?;
    }
    if turn.session.mapping.cut_short {
        parts.push(CUT_SHORT.into());
    }
    parts.push(draft.content);

    let mut message = ChatMessage::from_user(parts.join("\n\n"), uploads);
    if enters_plan_mode {
        message.enter_plan_mode();
    }
    turn.session.expect_delivery(delivery);
    Ok(message)
}

/// What has changed of the system prompt, the tools and the skills. `delivery` is brought up to
/// date.
async fn instructions(turn: &mut Turn<'_>, delivery: &mut Delivery) -> Result<Vec<String>> {
    let settings = turn.settings();
    let gateway = &mut turn.link.gateway;
    let mut named: Vec<PromptSection> = Vec::new();
    if settings.inject_system != Injection::Off {
        named = gateway
            .read_during(turn.host.ask(HostRequest::Sections))
            .await;
    }
    let system = system_prompt::compose(
        settings,
        &turn.host.request.messages,
        &named,
        &delivery.system,
    );

    // Plan mode offers no MCP tools.
    let served = turn
        .toolbox
        .registration
        .as_ref()
        .filter(|_| !turn.choice.is_planning());
    let unknown = served.filter(|served| delivery.server.as_ref() != Some(&served.name));
    let tools = unknown
        .map(|served| passthrough::introduction(settings, &served.name, &served.endpoint.tools));

    let can_load =
        served.is_some_and(|served| served.endpoint.has(&settings.tools.skill_loader_tool));
    let skills = skills::compose(settings, turn.host, gateway, &delivery.skills, can_load).await?;

    delivery.system = system.digests;
    delivery.server = served.map(|served| served.name.clone());
    delivery.skills = skills.digests;
    Ok([system.text, tools, skills.text]
        .into_iter()
        .flatten()
        .collect())
}
