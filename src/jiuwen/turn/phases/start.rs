//! Sends the person's message, as a new request or into the running one.

use std::time::Duration;

use tokio::time::timeout;

use super::{enforcement, preparation, prompt::MOVED_ON, team_approval, tool_calls};
use crate::{
    error::Result,
    jiuwen::{
        dsh::Reply,
        gateway::{
            History,
            wire::{EventKind, GatewayFrame, message::ChatMessage, payloads::Prompt},
        },
        turn::{
            context::Turn,
            dialog::Dialog,
            message,
            phase::{DeliveryRisk, Phase},
            tracker::{Step, Tracker},
        },
    },
    locale::phrase,
};

const CLOSING_TIMEOUT: Duration = Duration::from_mins(1);
const STEERING_TIMEOUT: Duration = Duration::from_secs(10);

pub async fn start(turn: &mut Turn<'_>) -> Result<Phase> {
    // The access is read once, so that a stricter preset cannot slip in between a team's approval
    // and its start.
    turn.tools.access = turn.access();
    team_approval::obtain(turn).await?;
    preparation::prepare(turn).await;
    enforcement::begin(turn).await?;
    // Refusing a prompt lets the agent go on, so it comes after the limits, and only for a message
    // that will be sent.
    if !turn.poll_interruption() {
        close_open_prompts(turn).await?;
    }
    let mut message = message::compose(turn).await?;
    let risk = if turn.session.was_just_cancelled() {
        DeliveryRisk::AfterCancel
    } else {
        DeliveryRisk::Low
    };
    turn.wait_after_cancel().await;
    if turn.poll_interruption() {
        return Ok(Phase::Interrupting);
    }
    enforcement::check_preset(turn)?;
    turn.session.note_start(&turn.choice.mode());
    turn.session.save().await?;
    if turn.host.request.synced_session().is_some() {
        message.mcp = turn.tools.servers_to_attach(turn.settings());
        turn.tracker.activity.host_prefix = turn.tools.host_prefix();
        turn.tools.accept_calls();
    }
    if let Err(refusal) = turn.send(message).await {
        turn.session.note_refusal();
        return Err(refusal);
    }
    Ok(Phase::Following(risk))
}

pub async fn steer(turn: &mut Turn<'_>) -> Result<Phase> {
    // This is set first, so that a turn that ends from here on leaves the session to be replaced.
    turn.session.mapping.has_queued_input = true;
    if turn.is_preset_stricter() {
        turn.interrupt().await;
        turn.restart_tracker();
        return Ok(Phase::Starting);
    }
    let message = message::compose(turn).await?;
    enforcement::confirm(turn).await?;
    turn.wait_after_cancel().await;
    turn.session.note_sending();
    turn.save_or_warn().await;
    let request = turn.connection.steer(&turn.target(), message).await?;
    turn.tracker.steer(&request);
    if turn.tools.calls.has_running() {
        wait_for_verdict(turn, &request).await;
        tool_calls::answer_calls(turn);
    }
    Ok(Phase::Following(DeliveryRisk::Low))
}

/// Waits until the gateway has accepted or refused a steering message. It takes one while a tool runs.
/// One that comes between the tool's result and the next model call reaches the model only after the
/// whole request has ended, so the result waits for this.
async fn wait_for_verdict(turn: &mut Turn<'_>, request: &str) {
    let verdict = |frame: &GatewayFrame| {
        let event = frame
            .event()
            .filter(|event| event.common.request_id == request)?;
        matches!(event.kind, EventKind::InputHeld | EventKind::Failure(_)).then(|| frame.clone())
    };
    let waiting = turn.connection.gateway.wait_for("chat.send", verdict);
    if let Ok(Ok(frame)) = timeout(STEERING_TIMEOUT, waiting).await {
        turn.tracker.on_frame(&frame);
    }
}

/// Refuses the prompts that an earlier turn left open. An open prompt would take our message as its
/// answer, and neither a cancel nor a restart of DSH closes it.
async fn close_open_prompts(turn: &mut Turn<'_>) -> Result<()> {
    if !turn.session.mapping.unfinished {
        return Ok(());
    }
    let history = History::read(&mut turn.connection.gateway, turn.session.id(), None).await?;
    let open = history.open_prompts();
    if open.is_empty() {
        return Ok(());
    }
    turn.wait_after_cancel().await;
    turn.report(&phrase!("notices.oldPromptRefused"));
    turn.flush();
    // If the agent goes on working, our message will cancel that.
    timeout(CLOSING_TIMEOUT, refuse_all(turn, open))
        .await
        .unwrap_or(Ok(()))
}

/// Refuses each prompt in turn. Only one of several prompts can be answered, and trying the wrong
/// one does no harm. The agent's response is not shown.
async fn refuse_all(turn: &mut Turn<'_>, mut open: Vec<Prompt>) -> Result<()> {
    let mut hidden = turn.new_tracker(Reply::default());
    // After a cancel the gateway accepts no answer, yet it would take the next message for one. So
    // it is sent a spare message.
    let mut spare = Some(ChatMessage::plain(MOVED_ON));
    let refusal = |prompt| Dialog(prompt).refusal(MOVED_ON);
    while let Some(message) = open.pop().map(refusal).or_else(|| spare.take()) {
        let is_answer = message.is_answer();
        let request = turn.connection.send(&turn.target(), message).await?;
        hidden.follow(&request, is_answer);
        match wait_for_end(turn, &mut hidden).await? {
            Step::Ask(next) => open = vec![next],
            Step::Done(Err(_)) => {}
            _ => break,
        }
    }
    turn.connection.note_end();
    Ok(())
}

async fn wait_for_end(turn: &mut Turn<'_>, tracker: &mut Tracker) -> Result<Step> {
    loop {
        let step = tracker.on_frame(&turn.connection.gateway.next().await?);
        if matches!(step, Step::Ask(_) | Step::Done(_)) || tracker.quiet_period().is_some() {
            return Ok(step);
        }
    }
}
