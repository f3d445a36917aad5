//! Follows a running request, until it ends or something other than a frame needs attention.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::{enforcement, events, poll};
use crate::{
    error::{GatewayProblem, Result},
    jiuwen::{
        dsh::markdown,
        gateway::wire::{EventKind, GatewayFrame, GatewayRefusal},
        turn::{
            context::Turn,
            dialog::Dialog,
            phase::{DeliveryRisk, Phase},
            recovery::POLL_INTERVAL,
            tracker::Step,
        },
    },
    locale::phrase,
    text,
};

/// After a cancel, a message on which the agent has not started by now was killed with the old
/// turn.
const LOST_AFTER: Duration = Duration::from_secs(10);

/// How long a new message waits for the agent to start on the current one. A request that is
/// cancelled before that start may or may not reach the model.
const WAIT_FOR_START: Duration = Duration::from_secs(10);

/// How long a new message waits once the model has returned. The frames that follow show whether
/// that was its answer, which must not be called interrupted, or a call of a tool.
const WAIT_FOR_END: Duration = Duration::from_secs(5);

/// The reason is cut because a gateway's error may hold a whole stack trace.
const MAX_REASON_CHARS: usize = 2000;

/// The event that ended a wait.
enum WakeReason {
    Frame(GatewayFrame),
    ToolCalls,
    HostEvent,
    InterruptionDue,
    IdleTimer(IdleTimer),
}

/// A timer that runs while the gateway is silent. The variant says what it means when the timer
/// fires.
#[derive(Clone, Copy)]
enum IdleTimer {
    Poll,
    LostMessage,
    TeamQuiet(Duration),
    Timeout(Duration),
}

impl IdleTimer {
    /// Returns the timer that applies now, or `None` while a silence of any length is normal.
    fn current(turn: &Turn, risk: DeliveryRisk) -> Option<Self> {
        if turn.tracker.has_gap() {
            return Some(Self::Poll);
        }
        if risk == DeliveryRisk::AfterCancel && turn.session.awaits_delivery() {
            return Some(Self::LostMessage);
        }
        if let Some(quiet) = turn.tracker.quiet_period() {
            return Some(Self::TeamQuiet(quiet));
        }
        let limit = Duration::from_millis(turn.settings().request_timeout_ms);
        (!turn.tracker.is_working()).then_some(Self::Timeout(limit))
    }

    fn length(self) -> Duration {
        match self {
            Self::Poll => POLL_INTERVAL,
            Self::LostMessage => LOST_AFTER,
            Self::TeamQuiet(length) | Self::Timeout(length) => length,
        }
    }
}

pub async fn follow(turn: &mut Turn<'_>, mut risk: DeliveryRisk) -> Phase {
    let outcome = follow_until_change(turn, &mut risk).await;
    turn.flush();
    match outcome {
        Ok(next) => next,
        Err(cause) if turn.connection.gateway.is_lost() => Phase::Reconnecting { cause, risk },
        Err(error) => Phase::Failing(error),
    }
}

async fn follow_until_change(turn: &mut Turn<'_>, risk: &mut DeliveryRisk) -> Result<Phase> {
    let mut last_progress = Instant::now();
    loop {
        let step = match wait(turn, *risk, last_progress).await? {
            WakeReason::Frame(frame) => on_frame(turn, &frame).await?,
            WakeReason::ToolCalls => return Ok(Phase::RunningTools),
            WakeReason::HostEvent => Step::Unrelated,
            WakeReason::InterruptionDue => return Ok(Phase::Interrupting),
            WakeReason::IdleTimer(IdleTimer::Poll) => poll::poll(turn).await?,
            WakeReason::IdleTimer(IdleTimer::LostMessage) => {
                *risk = DeliveryRisk::Low;
                Step::Unsent
            }
            WakeReason::IdleTimer(IdleTimer::TeamQuiet(_)) => {
                announce_awaited_members(turn);
                Step::Done(Ok(()))
            }
            WakeReason::IdleTimer(IdleTimer::Timeout(limit)) => {
                return Err(poll::silence_error(limit));
            }
        };
        if step == Step::Unrelated {
            continue;
        }
        if let Some(next) = act_on(turn, step).await? {
            return Ok(next);
        }
        turn.flush();
        turn.note_delivery().await;
        last_progress = Instant::now();
    }
}

async fn wait(
    turn: &mut Turn<'_>,
    risk: DeliveryRisk,
    last_progress: Instant,
) -> Result<WakeReason> {
    let interrupt_at = poll_interrupt_deadline(turn, last_progress);
    // That call has consumed the host's pending events, so a change of preset among them would not
    // wake the `select!` below.
    enforcement::check_preset(turn)?;
    if interrupt_at.is_some_and(|due| due <= Instant::now()) {
        return Ok(WakeReason::InterruptionDue);
    }
    let timer = IdleTimer::current(turn, risk);
    let timer_fires = async {
        let timer = timer?;
        sleep_until(last_progress + timer.length()).await;
        Some(timer)
    };
    let interruption_is_due = async {
        sleep_until(interrupt_at?).await;
        Some(())
    };
    Ok(tokio::select! {
        biased;
        frame = turn.connection.gateway.next() => WakeReason::Frame(frame?),
        () = turn.tools.calls.ready() => WakeReason::ToolCalls,
        () = turn.host.listen() => WakeReason::HostEvent,
        Some(()) = interruption_is_due => WakeReason::InterruptionDue,
        Some(timer) = timer_fires => WakeReason::IdleTimer(timer),
    })
}

/// Handles the host's pending events, and returns the time at which a new message interrupts the
/// turn. Returns `None` while no new message waits.
fn poll_interrupt_deadline(turn: &mut Turn, last_progress: Instant) -> Option<Instant> {
    if !turn.poll_interruption() {
        return None;
    }
    let is_starting = turn.session.awaits_delivery();
    let start_is_overdue = is_starting.then(|| turn.connection.sent_at() + WAIT_FOR_START);
    let end_is_overdue = turn
        .tracker
        .may_be_ending()
        .then(|| last_progress + WAIT_FOR_END);
    turn.interrupt_at
        .or(start_is_overdue)
        .or(end_is_overdue)
        .or(Some(Instant::now()))
}

async fn on_frame(turn: &mut Turn<'_>, frame: &GatewayFrame) -> Result<Step> {
    let step = turn.tracker.on_frame(frame);
    if let Some(event) = frame.event().filter(|_| step != Step::Unrelated) {
        if event.shows_progress() {
            turn.recovery.note_progress();
        }
        events::publish(turn, event);
        if let EventKind::ToolResult(result) = &event.kind {
            enforcement::check_result(turn, result).await?;
        }
    }
    Ok(step)
}

/// Acts on the tracker's step. Returns the next phase, if the step leads to one.
async fn act_on(turn: &mut Turn<'_>, mut step: Step) -> Result<Option<Phase>> {
    if step == Step::CatchUp {
        step = poll::catch_up(turn, false).await?;
    }
    Ok(match step {
        Step::Unrelated | Step::Continue | Step::CatchUp => None,
        Step::Unsent => {
            enforcement::confirm(turn).await?;
            let again = turn.connection.take_last_sent();
            turn.send(again).await?;
            None
        }
        Step::Ask(prompt) => Some(Phase::AwaitingAnswer(Dialog(prompt))),
        Step::Abandoned => Some(Phase::Failing(GatewayProblem::TurnAbandoned.into())),
        Step::Done(Err(refusal)) if refusal.means_agent_died() => {
            Some(Phase::Failing(GatewayProblem::TurnAbandoned.into()))
        }
        Step::Done(outcome) => {
            turn.note_delivery().await;
            if turn.recovery.has_reconnected() {
                report_recovery(turn);
            }
            Some(match outcome {
                Ok(()) => Phase::Finishing,
                Err(refusal) => after_refusal(turn, &refusal),
            })
        }
    })
}

fn announce_awaited_members(turn: &mut Turn) {
    let awaited = turn.tracker.awaited_members();
    let members: Vec<_> = awaited.into_iter().map(markdown::code).collect();
    if !members.is_empty() {
        turn.announce(phrase!(
            "notices.membersNotStarted",
            members = members.join(", ")
        ));
    }
}

fn report_recovery(turn: &mut Turn) {
    // The gateway's history does not say which member wrote the text before a tool call.
    if turn.tracker.has_team_members() {
        turn.announce(phrase!("notices.teamRecovered"));
    } else {
        turn.report(&phrase!("notices.recovered"));
    }
}

fn after_refusal(turn: &mut Turn, refusal: &GatewayRefusal) -> Phase {
    let is_undelivered = !turn.session.is_new() && turn.session.awaits_delivery();
    if refusal.means_session_is_gone() && is_undelivered {
        turn.renew_session();
        return Phase::Starting;
    }
    turn.connection.note_end();
    turn.session.note_refusal();
    let reason = text::shorten(&refusal.message, MAX_REASON_CHARS);
    Phase::Failing(GatewayProblem::TurnFailed { reason }.into())
}
