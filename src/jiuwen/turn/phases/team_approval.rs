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
};

/// Asks the person to approve the team. DSH's dialog allows only once, so each message needs its
/// own approval. If a new message arrives instead of an answer, this returns `Ok`, and the turn is
/// interrupted before anything is sent.
pub async fn obtain(turn: &mut Turn<'_>) -> Result<()> {
    let access = turn.tools.access;
    if !turn.choice.is_team() || access == Access::Full {
        return Ok(());
    }
    let preset = turn.host.request.access_name().to_owned();
    if access == Access::ReadOnly {
        return Err(GatewayProblem::TeamInReadOnly { preset }.into());
    }
    let settings = turn.settings();
    let limit_ms = settings.approval_timeout_ms;
    let dialog = prompt::wait_for_answer(settings, turn.host, request(&preset), limit_ms);
    match turn.connection.gateway.read_during(dialog).await {
        Ok(outcome) if outcome == "allowed-once" => Ok(()),
        Err(NoAnswerReason::MovedOn) => Ok(()),
        Ok(_) | Err(NoAnswerReason::TimedOut) => {
            Err(GatewayProblem::TeamNotApproved { preset }.into())
        }
    }
}

fn request(preset: &str) -> HostRequest {
    HostRequest::Approve {
        tool_name: "JiuwenSwarm team".into(),
        reason_en: format!(
            "A Jiuwen team cannot be held to this session's preset, {preset}. Its leader and its \
             members can run any command, and read, change or delete any file on the gateway's \
             machine, outside the workspace too, without asking you. Let the team work on this \
             message?"
        ),
        reason_zh: format!(
            "Jiuwen 团队不受本会话权限（{preset}）的约束。团队的负责人和成员可以不经询问，\
             在网关所在的机器上运行任意命令，读取、修改或删除任意文件，包括工作区之外的文件。\
             是否允许团队处理这条消息？"
        ),
    }
}
