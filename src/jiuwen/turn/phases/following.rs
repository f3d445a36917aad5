//! Follows a running request, until something other than a frame is needed.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::{enforcing, events, polling};
use crate::{
    error::{Error, GatewayFault, Result},
    jiuwen::{
        gateway::wire::{EventKind, Frame, Refusal},
        turn::{
            context::Turn,
            dialog::Dialog,
            phase::{Pending, Phase},
            recovery::POLL_INTERVAL,
            tracker::Step,
        },
    },
    text,
};

/// After a cancel, a message on which the agent has not started by now was killed with the old
/// turn.
const LOST_AFTER: Duration = Duration::from_secs(10);

/// A request that is cancelled before the agent starts on it may or may not reach the model. So a
/// new message waits for that start.
const WAIT_FOR_START: Duration = Duration::from_secs(10);

/// A gateway's error may hold a whole stack trace.
const MAX_REASON_CHARS: usize = 2000;

/// What ended a wait.
enum Wake {
    Frame(Frame),
    ToolCalls,
    HostEvent,
    TimeToMakeWay,
    Silence(Silence),
}

/// What a silence of this length means.
#[derive(Clone, Copy)]
enum Silence {
    TimeToPoll,
    MessageWasLost,
    TeamIsDone(Duration),
    Timeout(Duration),
}

impl Silence {
    /// `None` while a silence of any length is to be expected.
    fn awaited(turn: &Turn, pending: Pending) -> Option<Self> {
        if turn.tracker.has_gap() {
            return Some(Self::TimeToPoll);
        }
        if pending == Pending::AtRisk && turn.session.awaits_delivery() {
            return Some(Self::MessageWasLost);
        }
        if let Some(quiet) = turn.tracker.quiet_needed() {
            return Some(Self::TeamIsDone(quiet));
        }
        let limit = Duration::from_millis(turn.settings().request_timeout_ms);
        (!turn.tracker.is_working()).then_some(Self::Timeout(limit))
    }

    fn length(self) -> Duration {
        match self {
            Self::TimeToPoll => POLL_INTERVAL,
            Self::MessageWasLost => LOST_AFTER,
            Self::TeamIsDone(length) | Self::Timeout(length) => length,
        }
    }
}

pub async fn follow(turn: &mut Turn<'_>, mut pending: Pending) -> Phase {
    let outcome = follow_until_change(turn, &mut pending).await;
    turn.flush();
    match outcome {
        Ok(next) => next,
        Err(cause) if turn.link.gateway.is_lost() => Phase::Reconnecting { cause, pending },
        Err(error) => Phase::Failing(error),
    }
}

async fn follow_until_change(turn: &mut Turn<'_>, pending: &mut Pending) -> Result<Phase> {
    let mut last_progress = Instant::now();
    loop {
        let step = match wait(turn, *pending, last_progress).await? {
            Wake::Frame(frame) => on_frame(turn, &frame).await?,
            Wake::ToolCalls => return Ok(Phase::RunningTools),
            Wake::HostEvent => Step::Unrelated,
            Wake::TimeToMakeWay => return Ok(Phase::MakingWay),
            Wake::Silence(Silence::TimeToPoll) => polling::poll(turn).await?,
            Wake::Silence(Silence::MessageWasLost) => {
                *pending = Pending::Safe;
                Step::Unsent
            }
            Wake::Silence(Silence::TeamIsDone(_)) => Step::Done(Ok(())),
            Wake::Silence(Silence::Timeout(limit)) => return Err(polling::silent_for(limit)),
        };
        if step == Step::Unrelated {
            continue;
        }
        if let Some(next) = take(turn, step).await? {
            return Ok(next);
        }
        turn.flush();
        turn.note_delivery().await;
        last_progress = Instant::now();
    }
}

async fn wait(turn: &mut Turn<'_>, pending: Pending, last_progress: Instant) -> Result<Wake> {
    let make_way_at = time_to_make_way(turn);
    // That has read the host's waiting events, so a change of preset among them wakes nobody below.
    enforcing::check_preset(turn)?;
    if make_way_at.is_some_and(|due| due <= Instant::now()) {
        return Ok(Wake::TimeToMakeWay);
    }
    let silence = Silence::awaited(turn, pending);
    let silence_ends = async {
        let silence = silence?;
        sleep_until(last_progress + silence.length()).await;
        Some(silence)
    };
    let way_is_due = async {
        sleep_until(make_way_at?).await;
        Some(())
    };
    Ok(tokio::select! {
        biased;
        frame = turn.link.gateway.next() => Wake::Frame(frame?),
        () = turn.toolbox.calls.ready() => Wake::ToolCalls,
        () = turn.host.listen() => Wake::HostEvent,
        Some(()) = way_is_due => Wake::TimeToMakeWay,
        Some(silence) = silence_ends => Wake::Silence(silence),
    })
}

/// `None` while no new message waits.
fn time_to_make_way(turn: &mut Turn) -> Option<Instant> {
    if !turn.is_interrupted() {
        return None;
    }
    let is_starting = turn.session.awaits_delivery();
    let start_is_overdue = is_starting.then(|| turn.link.sent_at() + WAIT_FOR_START);
    turn.make_way_at
        .or(start_is_overdue)
        .or(Some(Instant::now()))
}

async fn on_frame(turn: &mut Turn<'_>, frame: &Frame) -> Result<Step> {
    let step = turn.tracker.on_frame(frame);
    if let Some(event) = frame.event().filter(|_| step != Step::Unrelated) {
        if event.is_sign_of_life() {
            turn.recovery.note_sign_of_life();
        }
        events::publish(turn, event);
        if let EventKind::ToolResult(result) = &event.kind {
            enforcing::check_result(turn, result).await?;
        }
    }
    Ok(step)
}

/// Returns the next phase, if the step leads to one.
async fn take(turn: &mut Turn<'_>, mut step: Step) -> Result<Option<Phase>> {
    if step == Step::CatchUp {
        step = polling::catch_up(turn, false).await?;
    }
    Ok(match step {
        Step::Unrelated | Step::Continue | Step::CatchUp => None,
        Step::Unsent => {
            enforcing::confirm(turn).await?;
            let again = turn.link.take_last_sent();
            turn.send(again).await?;
            None
        }
        Step::Ask(prompt) => Some(Phase::Asking(Dialog(prompt))),
        Step::Abandoned => Some(Phase::Failing(abandoned())),
        Step::Done(Err(refusal)) if refusal.means_agent_died() => Some(Phase::Failing(abandoned())),
        Step::Done(outcome) => {
            turn.note_delivery().await;
            if turn.recovery.has_reconnected() {
                turn.mention("The connection to the gateway dropped. This reply was recovered.");
            }
            Some(match outcome {
                Ok(()) => Phase::Finishing,
                Err(refusal) => after_refusal(turn, &refusal),
            })
        }
    })
}

fn after_refusal(turn: &mut Turn, refusal: &Refusal) -> Phase {
    let is_untouched = !turn.session.is_new() && turn.session.awaits_delivery();
    if refusal.means_session_is_gone() && is_untouched {
        turn.renew_session();
        return Phase::Starting;
    }
    turn.link.note_end();
    turn.session.note_refusal();
    let reason = text::shorten(&refusal.message, MAX_REASON_CHARS);
    Phase::Failing(GatewayFault::Failed.error(format!("JiuwenSwarm reported an error: {reason}")))
}

fn abandoned() -> Error {
    GatewayFault::Disconnected.error(
        "The JiuwenSwarm gateway stopped or failed before it finished the turn. If it is not \
         running, start it with `jiuwenswarm-app`.",
    )
}
