//! Restores what the gateway has forgotten since the last turn, through a restart or by unloading
//! the session.

use jiff::{SignedDuration, Timestamp};

use super::context::Turn;
use crate::{
    error::Result,
    jiuwen::{
        compose::conversation,
        gateway::{restart_marker, wire::requests},
        session::{Delivery, SavedContext, Snapshot},
    },
};

/// After this long without a turn, the gateway may unload an agent without reporting it.
const UNLOADS_AFTER: SignedDuration = SignedDuration::from_hours(2);

/// Returns whether the turn can go on without a new Jiuwen session.
pub async fn restore(turn: &mut Turn<'_>) -> Result<bool> {
    let Some(snapshot) = turn.session.mapping.snapshot.clone() else {
        return Ok(true);
    };
    let cause = if has_restarted(turn, &snapshot) {
        restart_marker::remove_marker(&mut turn.connection.gateway, &snapshot.gateway_run).await?;
        "The gateway has restarted"
    } else if may_have_unloaded(turn, &snapshot) {
        "The gateway may have unloaded this session after two idle hours"
    } else {
        return Ok(true);
    };
    match snapshot.holds {
        SavedContext::Everything => {
            turn.session.is_unsaved = true;
            Ok(true)
        }
        SavedContext::Only(saved) if can_resend_since(turn, &saved) => {
            turn.session.mapping.delivery = saved;
            turn.add_activity(&format!("{cause}, so Jiuwen is sent the last turn again."));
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
async fn replace(turn: &mut Turn<'_>, cause: &str) -> Result<bool> {
    let request = &turn.host.request;
    let has_transcript = request.is_from_dsh() && conversation::can_be_resent(&request.messages);
    if has_transcript {
        turn.add_activity(&format!(
            "{cause}, so a new Jiuwen session takes over, with the conversation so far."
        ));
        return Ok(false);
    }
    if !turn.session.mapping.team && copy_from_history(turn).await? {
        turn.add_activity(&format!(
            "{cause}, so a new Jiuwen session takes over, rebuilt from the gateway's history."
        ));
        return Ok(true);
    }
    turn.tracker.reply.add_notice(&format!(
        "⚠ {cause}, and Jiuwen has lost the details of earlier turns. Repeat what still matters."
    ));
    Ok(false)
}

/// Forks the session, because the gateway builds a fork's context from its history, which has every
/// turn.
async fn copy_from_history(turn: &mut Turn<'_>) -> Result<bool> {
    let old = turn.session.mapping.clone();
    let mut copy = old.renewed(old.team);
    copy.in_doubt.clone_from(&old.in_doubt);
    let request = requests::fork_session(&old.jiuwen_session, &copy.jiuwen_session);
    if turn.connection.gateway.ask(request).await?.is_err() {
        return Ok(false);
    }
    turn.session.mapping = copy;
    turn.session.inherit(old);
    turn.restart_tracker();
    Ok(true)
}
