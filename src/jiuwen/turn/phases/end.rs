//! Ends a turn: syncs plan mode and the title, or reports a failure.

use crate::{
    config::SyncFeature,
    error::{Error, Result},
    jiuwen::{
        dsh::{HostRequest, NoticeKind},
        gateway::wire::requests,
        turn::{context::Turn, phase::Phase},
    },
    locale::phrase,
};

pub async fn finish(turn: &mut Turn<'_>) -> Phase {
    turn.connection.note_end();
    if turn.tracker.was_cancelled_elsewhere() {
        turn.session.note_cancel();
        turn.tracker.reply.add_notice_of(
            NoticeKind::Interruption,
            &phrase!("notices.cancelledElsewhere"),
        );
    } else {
        turn.session.note_finish(turn.tracker.was_prompted());
    }
    turn.end_tool_round();
    if let Some(session) = turn.host.request.synced_session() {
        if !turn.tracker.reply.has_model_text() {
            turn.tracker
                .reply
                .add_notice(&phrase!("notices.emptyReply"));
        }
        // These lines come last, because DSH collapses the text of a turn's earlier steps.
        for text in turn.shared.warnings.take_announcements(&session) {
            turn.tracker
                .reply
                .add_notice(&phrase!("layout.remark", text));
        }
        let stop = turn.host.stop.clone();
        stop.run_until_cancelled(sync(turn)).await;
    }
    turn.save_or_warn().await;
    turn.end_stream();
    Phase::Done
}

/// Reports a failure. DSH discards the text of a failed turn, so a turn that has text ends normally
/// instead, with the reason as its last paragraph.
pub async fn fail(turn: &mut Turn<'_>, error: Error) -> Result<Phase> {
    let has_text_to_lose = turn.host.request.is_from_dsh() && turn.tracker.reply.has_text();
    if error == Error::Aborted || !has_text_to_lose {
        return Err(error);
    }
    turn.tracker.reply.add_notice_of(
        NoticeKind::Failure,
        &phrase!("notices.incomplete", error = error.phrase()),
    );
    turn.end_stream();
    turn.cancel().await;
    Ok(Phase::Done)
}

async fn sync(turn: &mut Turn<'_>) {
    let synced = &turn.settings().sync;
    if synced.has(SyncFeature::PlanBridge) && !turn.session.mapping.team {
        let outcome = mirror_plan_mode(turn).await;
        turn.report_failure(phrase!("notices.syncingPlanMode"), outcome);
    }
    if synced.has(SyncFeature::Title) {
        let outcome = rename(turn).await;
        turn.report_failure(phrase!("notices.syncingTitle"), outcome);
    }
}

async fn mirror_plan_mode(turn: &mut Turn<'_>) -> Result<()> {
    let status = turn
        .connection
        .gateway
        .require(requests::plan_status(turn.session.id()))
        .await?;
    let changed = status
        .in_plan
        .filter(|is_active| *is_active != turn.choice.is_planning());
    let Some(is_active) = changed else {
        return Ok(());
    };
    turn.host.post(HostRequest::Plan { is_active });
    if turn.host.request.is_planning() {
        // Forgetting the mode makes the next entry into plan mode count as deliberate.
        turn.session.mapping.delivery.mode = None;
    }
    Ok(())
}

/// Gives the Jiuwen session DSH's title. DSH names a session while its first turn starts, which is
/// too early for the gateway.
async fn rename(turn: &mut Turn<'_>) -> Result<()> {
    let gateway = &mut turn.connection.gateway;
    let title: Option<String> = gateway.read_during(turn.host.ask(HostRequest::Title)).await;
    if let Some(title) = title
        && turn.session.mapping.title.as_ref() != Some(&title)
    {
        gateway
            .require(requests::rename_session(turn.session.id(), &title))
            .await?;
        turn.session.mapping.title = Some(title);
    }
    Ok(())
}
