//! Shows a prompt from the gateway to the person, and sends the answer. If anything goes wrong, the
//! prompt is refused.

use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, sleep_until};

use super::enforcement;
use crate::{
    config::JiuwenSettings,
    error::Result,
    jiuwen::{
        dsh::{Access, Host, HostRequest},
        turn::{
            context::Turn,
            dialog::{Announcement, Decision, Dialog},
            phase::{DeliveryRisk, Phase},
        },
    },
    locale::{Locale, phrase},
};

/// How long a new message waits for an open dialog, and then for the work that the answer started.
const GRACE: Duration = Duration::from_secs(8);
pub const MOVED_ON: &str =
    "The user has moved on and did not answer. Call no more tools and end your turn now.";
const DENIED: &str = "This tool is not allowed in this session. Use the host's tools, if it offers one for the \
     job.";

pub async fn ask(turn: &mut Turn<'_>, dialog: &Dialog) -> Phase {
    turn.note_delivery().await;
    let is_host_tool = turn.tracker.activity.is_host_tool(dialog.first_word());
    let decision = if dialog.is_permission() && is_host_tool && !dialog.starts_with_argument() {
        // DSH applies its own policy when it runs the tool, so the person is not asked here.
        dialog.allow(phrase!("dialogs.allowedOnce"))
    } else {
        decide_and_show(turn, dialog).await
    };
    if decision.is_consent {
        let call_id = dialog.0.request_id.clone();
        turn.tools.allowed_calls.insert(call_id);
    }
    let sent = answer(turn, decision).await;
    turn.flush();
    match sent {
        Ok(()) => Phase::Following(DeliveryRisk::Low),
        Err(error) => Phase::Failing(error),
    }
}

async fn answer(turn: &mut Turn<'_>, decision: Decision) -> Result<()> {
    enforcement::check_preset(turn)?;
    enforcement::confirm(turn).await?;
    turn.send(decision.message).await
}

/// Gets a decision, and shows both the prompt and the decision in the activity.
async fn decide_and_show(turn: &mut Turn<'_>, dialog: &Dialog) -> Decision {
    let Announcement { title, text } = dialog.announcement();
    let step = turn
        .tracker
        .activity
        .titled(&turn.call.say(&title), &text, "");
    turn.tracker.reply.activity(&step);
    turn.flush();
    let decision = if let Some(decision) = decide_by_rule(turn, dialog) {
        decision
    } else {
        let settings = turn.settings();
        turn.connection
            .gateway
            .read_during(show(settings, turn.call.locale, turn.host, dialog))
            .await
    };
    if turn.poll_interruption() {
        turn.interrupt_at.get_or_insert(Instant::now() + GRACE);
    }
    turn.tracker
        .reply
        .activity(&turn.call.say(&decision.summary));
    decision
}

/// Decides without the person where a rule applies. Returns `None` if the person must decide.
fn decide_by_rule(turn: &Turn, dialog: &Dialog) -> Option<Decision> {
    if turn.interrupt_at.is_some() {
        return Some(dialog.refuse(MOVED_ON, phrase!("dialogs.movedOn")));
    }
    if dialog.is_permission() {
        let limits = &turn.tools.limits;
        let is_denied = limits.denies(dialog.tool()) || limits.denies(dialog.first_word());
        if is_denied || turn.tools.access == Access::ReadOnly && !dialog.only_reads() {
            return Some(dialog.refuse(DENIED, phrase!("dialogs.denied")));
        }
        // The person chose not to be asked, and DSH's own dialog would reject the call without
        // showing it.
        if turn.host.request.has_full_access_preset() {
            return Some(dialog.allow(phrase!("dialogs.allowedByPreset")));
        }
    }
    (!turn.host.request.is_from_dsh())
        .then(|| dialog.refuse(&turn.settings().no_ui_answer, phrase!("dialogs.unanswered")))
}

async fn show(
    settings: &JiuwenSettings,
    locale: Locale,
    host: &mut Host,
    dialog: &Dialog,
) -> Decision {
    let limit_ms = if dialog.is_permission() {
        settings.approval_timeout_ms
    } else {
        settings.question_timeout_ms
    };
    match wait_for_answer(settings, host, dialog.request(locale), limit_ms).await {
        Ok(outcome) => dialog.decide(&outcome, locale).unwrap_or_else(|| {
            dialog.refuse(&settings.no_ui_answer, phrase!("dialogs.unanswered"))
        }),
        Err(NoAnswerReason::TimedOut) => dialog.refuse(
            "The user did not answer in time.",
            phrase!("dialogs.timedOut"),
        ),
        Err(NoAnswerReason::MovedOn) => dialog.refuse(MOVED_ON, phrase!("dialogs.movedOn")),
    }
}

/// Why a dialog was withdrawn.
pub enum NoAnswerReason {
    TimedOut,
    /// The person sent a new message instead.
    MovedOn,
}

/// Shows one of DSH's dialogs, and waits for its outcome. A `limit_ms` of 0 means no time limit.
pub async fn wait_for_answer(
    settings: &JiuwenSettings,
    host: &mut Host,
    request: HostRequest,
    limit_ms: u64,
) -> Result<Value, NoAnswerReason> {
    let id = host.post(request);
    let expires = Instant::now() + Duration::from_millis(limit_ms);
    let mut withdraw_at = None;
    let reason = loop {
        if host.poll_interruption(settings) {
            withdraw_at.get_or_insert(Instant::now() + GRACE);
        }
        tokio::select! {
            outcome = host.listen_for(id) => {
                if let Some(outcome) = outcome {
                    return Ok(outcome);
                }
            }
            () = sleep_until(expires), if limit_ms > 0 => break NoAnswerReason::TimedOut,
            () = sleep_until(withdraw_at.unwrap_or(expires)), if withdraw_at.is_some() => {
                break NoAnswerReason::MovedOn;
            }
        }
    };
    host.post(HostRequest::Withdraw { id });
    Err(reason)
}
