//! Runs one turn, from DSH's request to the end of the gateway's reply.
//!
//! [`run`] locks the session, and `open` finds its Jiuwen session and builds a [`Turn`], which
//! holds all state of the turn. The turn then moves through the states of [`Phase`]. The code of
//! each phase is in `phases/`, and returns the next phase.
//!
//! Messages go out through the `TurnConnection`. Incoming frames go to the [`tracker`], which
//! writes the reply and says what to do next. `SessionState` records in the session map what Jiuwen
//! has received, and `TurnTools` holds the tool calls and the limits on Jiuwen's own tools.

mod connection;
mod context;
pub mod dialog;
mod message;
mod open;
mod phase;
mod phases;
mod recovery;
mod restore;
mod session_state;
mod tools;
pub mod tracker;

use tokio::time::Instant;
use tracing::{debug, info};

use self::{
    context::Turn,
    phase::Phase,
    phases::{end, follow, interruption, prompt, reconnect, start, tool_calls},
};
use super::{dsh::Host, shared::SharedState};
use crate::{
    call::Call,
    config::SyncFeature,
    error::{CodeFamily, Error, Result},
};

/// Runs a turn to its end. `host` is replaced whenever another stream takes over the turn.
pub async fn run(call: &Call, shared: &SharedState, host: &mut Host) -> Result<()> {
    let started = Instant::now();
    let stop = host.stop.clone();
    let session = host.request.session_id.clone();
    let opening = async {
        let lock = match &session {
            Some(id) => Some(shared.sessions.lock(id).await?),
            None => None,
        };
        let turn = Box::pin(open::open(call, shared, host)).await?;
        Ok::<_, Error>((lock, turn))
    };
    let (_lock, mut turn) = stop
        .run_until_cancelled(opening)
        .await
        .ok_or(Error::Aborted)??;
    let outcome = Box::pin(run_phases(&mut turn)).await;
    let error = outcome
        .as_ref()
        .err()
        .map(|error| error.code(CodeFamily::Jiuwen));
    info!(error, ms = started.elapsed().as_millis(), "turn ended");
    Box::pin(clean_up(turn, &outcome)).await;
    outcome
}

async fn run_phases(turn: &mut Turn<'_>) -> Result<()> {
    let mut phase = Phase::Starting;
    while !matches!(phase, Phase::Done) {
        debug!(session = turn.session.id(), phase = phase.name(), "turn");
        phase = if phase.ends_on_stop() {
            let stop = turn.host.stop.clone();
            stop.run_until_cancelled(Box::pin(advance(turn, phase)))
                .await
                .ok_or(Error::Aborted)??
        } else {
            advance(turn, phase).await?
        };
    }
    Ok(())
}

async fn advance(turn: &mut Turn<'_>, phase: Phase) -> Result<Phase> {
    match phase {
        Phase::Starting => start::start(turn).await,
        Phase::Steering => start::steer(turn).await,
        Phase::Following(risk) => Ok(follow::follow(turn, risk).await),
        Phase::AwaitingAnswer(dialog) => Ok(prompt::ask(turn, &dialog).await),
        Phase::Reconnecting { cause, risk } => Ok(reconnect::reconnect(turn, cause, risk).await),
        Phase::RunningTools => tool_calls::run(turn).await,
        Phase::Interrupting => Ok(interruption::run(turn).await),
        Phase::Finishing => Ok(end::finish(turn).await),
        Phase::Failing(error) => end::fail(turn, error).await,
        Phase::Done => Ok(Phase::Done),
    }
}

async fn clean_up(mut turn: Turn<'_>, outcome: &Result<()>) {
    let must_cancel = match outcome {
        Ok(()) => false,
        Err(Error::Aborted) => turn.settings().sync.has(SyncFeature::Stop),
        Err(_) => true,
    };
    if must_cancel {
        turn.cancel().await;
    }
    if turn.session.mapping.unfinished {
        turn.save_or_warn().await;
    }
    drop(turn.tools.take_calls());
    if let Some(session) = turn.host.request.synced_session() {
        turn.shared.leases.renew(turn.call, &session).await;
    }
    turn.connection.gateway.close().await;
    if let Some(lease) = turn.tools.side_call_lease {
        // If this fails, the claim stays in the ledger, and the next ledger operation or start
        // undoes it.
        let _ = turn.shared.leases.release(&lease.key).await;
    }
}
