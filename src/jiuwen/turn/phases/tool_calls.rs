//! Has DSH run the tools that Jiuwen called. If DSH's turn ends with no next stream, the calls are
//! answered as stopped.

use super::enforcement;
use crate::{
    error::{Error, Result},
    jiuwen::{
        dsh::{Author, Message, SessionFacts},
        session::HandoverReason,
        turn::{
            context::Turn,
            phase::{DeliveryRisk, Phase},
        },
    },
};

pub async fn run(turn: &mut Turn<'_>) -> Result<Phase> {
    turn.note_delivery().await;
    let request = &turn.host.request;
    let session = request.synced_session().unwrap_or_default();
    let next_stream =
        turn.shared
            .handovers
            .expect(&session, request.model.clone(), HandoverReason::ToolResults);
    if turn.host.stop.is_cancelled() {
        return Err(Error::Aborted);
    }
    let no_facts = SessionFacts::default();
    let facts = request.host.as_ref().unwrap_or(&no_facts);
    turn.tools
        .calls
        .start(turn.settings(), facts, &mut turn.tracker.reply);
    turn.tracker.reply.finish();
    turn.flush();

    let closing = turn.call.tasks.token();
    let waiting = closing.run_until_cancelled(next_stream);
    let Some(Ok(host)) = turn.connection.gateway.read_during(waiting).await else {
        return Err(Error::Aborted);
    };
    turn.continue_in(host);
    Ok(pass_on_results(turn).await)
}

/// Gives Jiuwen the results of the calls that DSH has run, if it does not have them yet.
pub(super) fn answer_calls(turn: &mut Turn) {
    let settings = turn.settings();
    turn.tools
        .calls
        .answer(settings, last_step(&turn.host.request.messages));
}

/// Returns the messages that DSH has added since Jiuwen's last calls.
fn last_step(messages: &[Message]) -> &[Message] {
    let calls_at = messages
        .iter()
        .rposition(|message| message.author() == Author::Jiuwen);
    &messages[calls_at.map_or(0, |at| at + 1)..]
}

async fn pass_on_results(turn: &mut Turn<'_>) -> Phase {
    let step = last_step(&turn.host.request.messages);
    let user_at = step
        .iter()
        .position(|message| message.author() == Author::User);
    let (results, new_messages) = step.split_at(user_at.unwrap_or(step.len()));
    let has_new_message = !new_messages.is_empty();
    let is_only_text = new_messages.iter().all(Message::is_only_text);
    let can_steer = is_only_text && turn.tracker.can_be_steered() && !turn.is_preset_stricter();
    if has_new_message && !can_steer {
        // A cancel may drop a result that has just arrived, so the results are sent as history
        // instead.
        turn.interrupt().await;
        turn.restart_tracker();
        return Phase::Starting;
    }

    if let Err(error) = enforcement::check_preset(turn) {
        return Phase::Failing(error);
    }

    if let Some(id) = results.last().and_then(|message| message.id.as_deref()) {
        turn.session.note_results(id);
    }
    if has_new_message {
        return Phase::Steering;
    }
    answer_calls(turn);
    turn.save_or_warn().await;
    Phase::Following(DeliveryRisk::Low)
}
