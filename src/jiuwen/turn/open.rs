//! Finds the Jiuwen session for a turn: the mapped one, a fork of its parent's, or a new one.

use std::path::Path;

use super::{
    connection::TurnConnection, context::Turn, recovery::Recovery, restore::restore,
    session_state::SessionState, tools::TurnTools, tracker::Tracker,
};
use crate::{
    call::Call,
    config::SyncFeature,
    error::Result,
    jiuwen::{
        dsh::{ChatRequest, Host, Reply, markdown},
        gateway::{Gateway, restart_marker, wire::requests},
        session::{Mapping, choice, models},
        shared::SharedState,
    },
    locale::phrase,
    runtime::store::LoadOutcome,
};

pub async fn open<'a>(
    call: &'a Call,
    shared: &'a SharedState,
    host: &'a mut Host,
) -> Result<Turn<'a>> {
    let settings = &call.settings.jiuwen;
    let request = &host.request;
    let mut reply = host.new_reply(call.locale);
    // The session may just have been taken out of the archive.
    shared.notices.send_edits(call).await;
    let stored = load(shared, request, &mut reply).await?;
    let is_new = stored.is_none();
    let parent = match request
        .host
        .as_ref()
        .and_then(|facts| facts.forked_from.as_ref())
    {
        Some(parent) if is_new && settings.sync.has(SyncFeature::Fork) => {
            shared.sessions.peek(parent).await
        }
        _ => None,
    };
    let mut mapping =
        stored.unwrap_or_else(|| Mapping::new(request.session_id.as_deref().unwrap_or("")));
    if let Some(parent) = &parent {
        mapping.chosen = parent.chosen.clone();
    }
    let mut choice = choice::resolve(settings, request, &mapping.chosen)?;
    let (mut gateway, gateway_run) = connect(call, request, &mapping).await?;
    if let Some(name) = &mut choice.model_name {
        *name = models::known_name(&mut gateway, settings, name).await?;
    }
    let store = request.session_id.is_some().then_some(&*shared.sessions);
    let mut turn = Turn {
        call,
        shared,
        choice,
        host,
        connection: TurnConnection::new(gateway),
        tracker: Tracker::new(
            reply,
            &mapping.jiuwen_session,
            mapping.team,
            settings.trajectory_detail,
        ),
        session: SessionState::new(mapping, store, is_new),
        tools: TurnTools::default(),
        recovery: Recovery::default(),
        interrupt_at: None,
    };
    turn.session.gateway_run = gateway_run;
    if let Some(parent) = parent {
        let outcome = fork(&mut turn, parent).await;
        turn.report_failure(phrase!("notices.forking"), outcome);
    }
    if !resume(&mut turn).await? {
        turn.renew_session();
    }
    Ok(turn)
}

/// Connects to the gateway. For a session that outlasts this turn, it also returns the id of the
/// gateway's restart marker.
async fn connect(
    call: &Call,
    request: &ChatRequest,
    mapping: &Mapping,
) -> Result<(Gateway, Option<String>)> {
    let mut gateway = Gateway::connect(call).await?;
    if request.session_id.is_none() {
        return Ok((gateway, None));
    }
    let snapshot = mapping.snapshot.as_ref();
    let last_seen = snapshot.map(|snapshot| snapshot.gateway_run.as_str());
    let mut current = restart_marker::current(&mut gateway, last_seen).await;
    if gateway.is_lost() && call.settings.jiuwen.recover_on_drop {
        gateway = Gateway::connect(call).await?;
        current = restart_marker::current(&mut gateway, last_seen).await;
    }
    Ok((gateway, current?))
}

async fn load(
    shared: &SharedState,
    request: &ChatRequest,
    reply: &mut Reply,
) -> Result<Option<Mapping>> {
    let Some(session) = &request.session_id else {
        return Ok(None);
    };
    let stored = shared.sessions.load(session).await?;
    if let LoadOutcome::SetAside(path) = &stored {
        reply.report(&phrase!("notices.sessionMapDamaged", path));
    }
    Ok(stored.found())
}

/// Forks the parent's Jiuwen session, but only if the parent has had no turn since DSH's fork.
/// Otherwise the history is sent as text.
async fn fork(turn: &mut Turn<'_>, parent: Mapping) -> Result<()> {
    let last = &parent.delivery.delivered;
    let has_last = last.is_some()
        && turn
            .host
            .request
            .messages
            .iter()
            .any(|message| message.id == *last);
    if parent.unfinished || parent.team || !has_last {
        return Ok(());
    }
    let request = requests::fork_session(&parent.jiuwen_session, turn.session.id());
    turn.connection.gateway.require(request).await?;
    turn.session.inherit(parent);
    Ok(())
}

/// Returns whether the turn can go on in its current Jiuwen session.
async fn resume(turn: &mut Turn<'_>) -> Result<bool> {
    if turn.session.is_new() {
        return Ok(false);
    }
    if turn.session.mapping.has_only_unstarted_message() {
        abandon(turn).await?;
        return Ok(false);
    }
    // The session is looked up first, because the gateway would silently start an unknown id
    // afresh, with no history.
    let metadata = match turn
        .connection
        .gateway
        .ask(requests::session_metadata(turn.session.id()))
        .await?
    {
        Err(refusal) if refusal.means_session_is_gone() => return Ok(false),
        outcome => outcome.unwrap_or_default(),
    };
    turn.tools.attached = metadata.session_equipment.mcp;
    Ok(stays_in_project(turn) && restore(turn).await?)
}

/// Gives up a session whose first message never started. If that message was cancelled before the
/// agent was built, the gateway's history would bring it back as a request.
async fn abandon(turn: &mut Turn<'_>) -> Result<()> {
    if turn.session.mapping.unfinished && turn.session.mapping.cancelled_at.is_none() {
        let request = requests::cancel_chat(turn.session.id(), &turn.choice.mode());
        turn.connection.gateway.send(&request).await?;
    }
    Ok(())
}

fn stays_in_project(turn: &mut Turn) -> bool {
    let Some(folder) = turn.host.request.folder(turn.settings()) else {
        return true;
    };
    let project = turn
        .session
        .mapping
        .project
        .get_or_insert_with(|| folder.into());
    if Path::new(folder).starts_with(project) {
        return true;
    }
    let folder = markdown::code(folder);
    turn.report(&phrase!("notices.otherDirectory", folder));
    false
}
