//! Polls the gateway for the state of the request while frames may be missing, and reads its
//! history.

use std::time::Duration;

use crate::{
    error::{Error, GatewayProblem, Result},
    jiuwen::{
        gateway::wire::requests,
        turn::{
            context::Turn,
            tracker::{LeaderState, Step},
        },
    },
};

pub async fn poll(turn: &mut Turn<'_>) -> Result<Step> {
    let request = requests::session_metadata(turn.session.id());
    let mut is_idle = !turn
        .connection
        .gateway
        .ask_or_default(request)
        .await?
        .is_processing;
    if turn.session.mapping.team {
        is_idle = is_team_idle(turn, is_idle).await?;
    }
    let step = if is_idle {
        catch_up(turn, true).await?
    } else {
        Step::Continue
    };
    let looks_lost = matches!(step, Step::Unsent | Step::Abandoned) && turn.tracker.has_gap();
    Ok(if turn.recovery.trusts_poll(looks_lost) {
        step
    } else {
        Step::Continue
    })
}

pub async fn catch_up(turn: &mut Turn<'_>, is_idle: bool) -> Result<Step> {
    let history = turn.connection.history(turn.session.id()).await?;
    Ok(turn.tracker.catch_up(&history, is_idle))
}

pub fn silence_error(limit: Duration) -> Error {
    let ms = limit.as_millis();
    GatewayProblem::Silent { ms }.into()
}

/// Checks whether a team is idle. A team that finished while no client was connected is reported as
/// working for ever, so its history must be checked too.
async fn is_team_idle(turn: &mut Turn<'_>, is_reported_idle: bool) -> Result<bool> {
    if turn.tracker.is_team_busy() {
        return Ok(false);
    }
    if is_reported_idle {
        return Ok(true);
    }
    let history = turn.connection.history(turn.session.id()).await?;
    let leader = turn.tracker.leader(&history);
    let limit = Duration::from_millis(turn.settings().request_timeout_ms);
    if leader != LeaderState::Silent {
        turn.recovery.note_progress();
    } else if turn.recovery.note_silent_poll() > limit {
        return Err(silence_error(limit));
    }
    Ok(leader == LeaderState::Done)
}
