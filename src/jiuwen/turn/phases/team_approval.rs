//! A team cannot be held to a session's preset, so it runs only with the person's approval.
//!
//! The gateway gives a team's leader no permission checks. Its members ignore the levels that we
//! set, and put their prompts to the leader.

use super::prompt::{self, NoAnswerReason};
use crate::{
    error::{GatewayProblem, Result},
    jiuwen::{
        dsh::{Access, HostRequest},
        turn::context::Turn,
    },
    locale::phrase,
};

/// Asks the person to approve the team. DSH's dialog allows only once, so each message needs its
/// own approval. If a new message arrives instead of an answer, this returns `Ok`, and the turn is
/// interrupted before anything is sent.
pub async fn obtain(turn: &mut Turn<'_>) -> Result<()> {
    let access = turn.tools.access;
    if !turn.choice.is_team() || access == Access::Full {
        return Ok(());
    }
    let preset = turn.host.request.access_name();
    if access == Access::ReadOnly {
        return Err(GatewayProblem::TeamInReadOnly { preset }.into());
    }
    let settings = turn.settings();
    let limit_ms = settings.approval_timeout_ms;
    let request = HostRequest::Approve {
        tool_name: "JiuwenSwarm team".into(),
        reason: phrase!("dialogs.team", preset = &preset),
    };
    let dialog = prompt::wait_for_answer(settings, turn.host, request, limit_ms);
    match turn.connection.gateway.read_during(dialog).await {
        Ok(outcome) if outcome == "allowed-once" => Ok(()),
        Err(NoAnswerReason::MovedOn) => Ok(()),
        Ok(_) | Err(NoAnswerReason::TimedOut) => {
            Err(GatewayProblem::TeamNotApproved { preset }.into())
        }
    }
}
