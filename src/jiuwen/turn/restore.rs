//! Decides whether the model's context on the gateway still holds the conversation, and restores it
//! if not. The gateway loses it in a restart or by unloading the session, and each kind of mode has
//! a context of its own.

use jiff::{SignedDuration, Timestamp};

use super::context::Turn;
use crate::{
    config::is_code_mode,
    error::Result,
    jiuwen::{
        compose::conversation,
        gateway::{restart_marker, wire::requests},
        session::{Delivery, SavedContext, Snapshot},
    },
    locale::{Phrase, phrase},
};

/// After this long without a turn, the gateway may unload an agent without reporting it.
const UNLOADS_AFTER: SignedDuration = SignedDuration::from_hours(2);

/// Returns whether the turn can go on without a new Jiuwen session.
pub async fn restore(turn: &mut Turn<'_>) -> Result<bool> {
    let snapshot = turn.session.mapping.snapshot.clone();
    let restarted = snapshot
        .as_ref()
        .filter(|snapshot| has_restarted(turn, snapshot));
    if let Some(snapshot) = restarted {
        restart_marker::remove_marker(&mut turn.connection.gateway, &snapshot.gateway_run).await?;
    }
    if !turn.session.mapping.shares_context_with(&turn.choice) {
        return replace(turn, phrase!("notices.becauseOfMode")).await;
    }
    if turn.session.mapping.has_queued_input {
        return replace(turn, phrase!("notices.becauseOfQueuedInput")).await;
    }
    let (cause, snapshot) = match (restarted.is_some(), snapshot) {
        (true, Some(snapshot)) => (phrase!("notices.becauseOfRestart"), snapshot),
        (_, Some(snapshot)) if may_have_unloaded(turn, &snapshot) => {
            (phrase!("notices.becauseOfIdleness"), snapshot)
        }
        _ => return Ok(true),
    };
    match snapshot.holds {
        SavedContext::Everything => {
            turn.session.is_unsaved = true;
            Ok(true)
        }
        SavedContext::Only(saved) if can_resend_since(turn, &saved) => {
            turn.session.mapping.delivery = saved;
            turn.report(&phrase!("notices.lastTurnResent", cause));
            Ok(true)
        }
        SavedContext::Only(_) | SavedContext::Unknown => replace(turn, cause).await,
    }
}

fn has_restarted(turn: &Turn, snapshot: &Snapshot) -> bool {
    let current = turn.session.gateway_run.as_ref();
    current.is_some_and(|current| *current != snapshot.gateway_run)
}

fn may_have_unloaded(turn: &Turn, snapshot: &Snapshot) -> bool {
    let idle_ms = Timestamp::now()
        .as_millisecond()
        .saturating_sub(snapshot.used_at);
    !turn.session.mapping.team && SignedDuration::from_millis(idle_ms) >= UNLOADS_AFTER
}

/// Checks whether DSH still has every message that follows the gateway's saved context.
fn can_resend_since(turn: &Turn, saved: &Delivery) -> bool {
    let mut messages = turn.host.request.messages.iter();
    saved.delivered.is_some() && messages.any(|message| message.id == saved.delivered)
}

/// Moves to a new Jiuwen session, and returns whether that session is ready. DSH's transcript is
/// preferred because it is exact. The gateway's history may repeat a little, but it has the
/// messages that DSH has dropped.
async fn replace(turn: &mut Turn<'_>, cause: Phrase) -> Result<bool> {
    let request = &turn.host.request;
    let mapping = &turn.session.mapping;
    // An adopted session began before DSH's transcript.
    if request.is_from_dsh() && !mapping.adopted && conversation::can_be_resent(&request.messages) {
        turn.report(&phrase!("notices.newSession", cause));
        return Ok(false);
    }
    if !mapping.team && !turn.choice.is_team() && copy_from_history(turn).await? {
        turn.report(&phrase!("notices.rebuiltSession", cause));
        return Ok(true);
    }
    turn.tracker
        .reply
        .add_notice(&phrase!("notices.detailsLost", cause));
    Ok(false)
}

/// Forks the session, because the gateway builds a fork's context from its history, which has every
/// turn.
async fn copy_from_history(turn: &mut Turn<'_>) -> Result<bool> {
    let old = turn.session.mapping.clone();
    let mut copy = old.renewed(old.team);
    copy.in_doubt.clone_from(&old.in_doubt);
    copy.adopted = old.adopted;
    let request = requests::fork_session(&old.jiuwen_session, &copy.jiuwen_session);
    if turn.connection.gateway.ask(request).await?.is_err() {
        return Ok(false);
    }
    turn.session.mapping = copy;
    turn.session.inherit(old);
    turn.session.mapping.code = Some(is_code_mode(&turn.choice.mode()));
    turn.restart_tracker();
    Ok(true)
}
