//! Puts together what a turn sends: DSH's instructions and skills, any note, the text and its
//! uploads.

use super::{context::Turn, session_state::PendingDelivery};
use crate::{
    config::Injection,
    error::{ChatInputFault, Result},
    jiuwen::{
        compose::{
            conversation::{self, Draft},
            message_status::{MessageStatuses, StopReason},
            missing::DeliveryCursor,
            skills, system_prompt, uploads,
        },
        dsh::{Access, HostRequest, host_request::PromptSection, markdown},
        gateway::wire::message::ChatMessage,
        session::Delivery,
        tools::passthrough,
    },
    locale::phrase,
};

const CUT_SHORT: &str = "[Your last turn was cut short by the user's new message below. Whatever \
    it had already done still stands, so check before you repeat anything.]";

const IN_DOUBT: &str = "[Your last turn was stopped or failed just as it began. If its request \
    reached you, do not carry it out unless asked again.]";

const READ_ONLY_PLAN: &str = "[This session is read-only, so you cannot write the plan file. Give \
    the whole plan in your reply instead.]";

pub async fn compose(turn: &mut Turn<'_>) -> Result<ChatMessage> {
    if !turn.connection.is_running() {
        // A turn that was cut off has left its last round open.
        turn.end_tool_round();
    }
    let draft = draft(turn)?;
    let (uploads, left_out) = uploads::send(
        &mut turn.connection.gateway,
        turn.host,
        turn.session.id(),
        &draft,
    )
    .await?;
    report_omissions(turn, &draft, &left_out);
    let mut delivery = turn.session.mapping.delivery.clone();
    let mode = Some(turn.choice.mode());
    let enters_plan_mode = delivery.mode != mode && turn.choice.is_planning();
    let note = note_on_last_turn(turn, &draft);
    delivery.delivered = draft.last_id;
    delivery.reply_kept = Some(0);
    delivery.mode = mode;

    let mut parts = Vec::new();
    if turn.host.request.session_id.is_some() && turn.host.request.is_from_dsh() {
        parts = instructions(turn, &mut delivery).await?;
    }
    if turn.choice.is_planning() && turn.access() == Access::ReadOnly {
        parts.push(READ_ONLY_PLAN.into());
    }
    parts.extend(note);
    parts.push(draft.content);

    let mut message = ChatMessage::from_user(parts.join("\n\n"), uploads);
    if enters_plan_mode {
        message.enter_plan_mode();
    }
    turn.session.expect_delivery(PendingDelivery {
        delivery,
        asked_ids: draft.asked_ids,
        has_deleted_messages: turn.session.mapping.tool_rounds.deleted.is_some(),
    });
    Ok(message)
}

fn draft(turn: &Turn) -> Result<Draft> {
    let request = &turn.host.request;
    let mapping = &turn.session.mapping;
    let mut cursor = turn.session.cursor();
    // A steered reply is not cut off, so the model's context has all of it.
    if let DeliveryCursor::After { reply_kept, .. } = &mut cursor
        && turn.connection.is_running()
    {
        *reply_kept = None;
    }
    if let Some(deleted) = &mapping.tool_rounds.deleted {
        cursor = DeliveryCursor::back_to(&request.messages, deleted.after.as_deref());
    }
    let statuses = MessageStatuses::new(request, &mapping.joined);
    conversation::compose(&request.messages, cursor, &statuses, &mapping.in_doubt)
        .ok_or_else(|| ChatInputFault::NoText.into())
}

fn report_omissions(turn: &mut Turn, draft: &Draft, uploads_left_out: &[String]) {
    if draft.has_message_in_doubt {
        turn.announce(phrase!("notices.messageInDoubt"));
    }
    if draft.has_excerpts {
        turn.announce(phrase!("notices.onlyExcerpts"));
    }
    if draft.shortened > 0 {
        turn.announce(phrase!("notices.resultsShortened", count = draft.shortened));
    }
    if !uploads_left_out.is_empty() {
        let names: Vec<_> = uploads_left_out
            .iter()
            .map(|name| markdown::code(name))
            .collect();
        turn.announce(phrase!("notices.uploadsLeftOut", names = names.join(", ")));
    }
    if draft.omitted > 0 {
        let count = draft.omitted;
        turn.tracker
            .reply
            .add_notice(&phrase!("notices.historyCut", count));
    }
}

/// Returns a note saying that the last turn did not finish. Without it, a model whose context ends
/// in the middle of a job would go on with that job.
fn note_on_last_turn(turn: &Turn, draft: &Draft) -> Option<String> {
    let request = &turn.host.request;
    let mapping = &turn.session.mapping;
    if draft.has_message_in_doubt {
        return Some(IN_DOUBT.into());
    }
    if mapping.cut_short {
        return Some(CUT_SHORT.into());
    }
    let was_cut = mapping.delivery.reply_kept.is_some() && !turn.connection.is_running();
    let is_retry = draft.last_id == mapping.delivery.delivered;
    if !was_cut || is_retry || draft.asked_ids.is_empty() {
        return None;
    }
    let until_delivered = request
        .messages
        .iter()
        .rev()
        .skip_while(|message| message.id != mapping.delivery.delivered);
    let last_request = until_delivered
        .filter(|message| message.asks_for_work())
        .find_map(|message| message.id.as_deref())
        .or(mapping.delivery.delivered.as_deref());
    let statuses = MessageStatuses::new(request, &[]);
    let stop_reason = last_request.and_then(|id| statuses.stop_reason_by_id(id));
    Some(format!(
        "[Your last turn {}. Whatever it had already done still stands. Do not go on with it \
         unless asked to.]",
        stop_reason.unwrap_or(StopReason::Unknown).phrase()
    ))
}

/// Returns the changes to the system prompt, the tools and the skills, and updates `delivery` to
/// match.
async fn instructions(turn: &mut Turn<'_>, delivery: &mut Delivery) -> Result<Vec<String>> {
    let settings = turn.settings();
    let gateway = &mut turn.connection.gateway;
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
        .tools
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
    for warning in system.warnings.iter().chain(&skills.warnings) {
        turn.warn_in_reply(warning);
    }
    Ok([system.text, tools, skills.text]
        .into_iter()
        .flatten()
        .collect())
}
