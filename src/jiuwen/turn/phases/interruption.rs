//! Ends the stream for a person's new message, which then steers the gateway's turn or replaces it.

use std::time::Duration;

use tokio::time::timeout;

use crate::{
    config::OnBusy,
    jiuwen::{
        dsh::{Message, NoticeKind},
        session::HandoverReason,
        turn::{context::Turn, phase::Phase},
    },
    locale::phrase,
};

/// How long a running turn waits for DSH to deliver the message that is to steer it.
const HANDOVER_TIMEOUT: Duration = Duration::from_secs(10);

pub async fn run(turn: &mut Turn<'_>) -> Phase {
    let request = &turn.host.request;
    let Some(session) = request.session_id.as_ref().filter(|_| can_steer(turn)) else {
        // DSH shows the turn as completed, so the reply must say what became of it.
        if turn.interrupt().await {
            turn.tracker
                .reply
                .add_notice_of(NoticeKind::Interruption, &phrase!("notices.interrupted"));
        } else if turn.session.awaits_delivery() {
            turn.tracker
                .reply
                .add_notice(&phrase!("notices.sentWithNext"));
        }
        turn.session.join(turn.host.new_message_ids());
        turn.save_or_warn().await;
        turn.end_stream();
        return Phase::Done;
    };
    let next_stream =
        turn.shared
            .handovers
            .expect(session, request.model.clone(), HandoverReason::Steering);
    turn.end_stream();
    let closing = turn.call.tasks.token();
    let waiting = closing.run_until_cancelled(timeout(HANDOVER_TIMEOUT, next_stream));
    if let Some(Ok(Ok(host))) = turn.connection.gateway.read_during(waiting).await {
        turn.continue_in(host);
        turn.tracker.note_handover();
        return Phase::Steering;
    }
    turn.interrupt().await;
    Phase::Done
}

fn can_steer(turn: &Turn) -> bool {
    let messages = turn.host.new_messages();
    let is_wanted = turn.settings().on_busy_message == OnBusy::Steer
        || messages.iter().all(Message::is_supplement);
    is_wanted
        && messages.iter().all(Message::is_only_text)
        && turn.interrupt_at.is_none()
        && turn.tracker.can_be_steered()
}
