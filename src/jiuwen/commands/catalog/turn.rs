//! The subcommands for the running turn, goals and workflows.

use serde_json::json;

use crate::{
    error::{ChatInputFault, Result},
    jiuwen::{
        commands::{
            arguments::{Slot, rest, word},
            context::Context,
            subcommand::Subcommand,
        },
        gateway::wire::{
            message::{ChatMessage, ChatTarget},
            requests,
        },
    },
};

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand::new("interrupt", "Cancel the gateway's turn")
        .sends_session_with(
            "chat.interrupt",
            |session, _| json!({ "session_id": session, "intent": "cancel" }),
        )
        .says("Cancelled."),
    Subcommand::new("supplement", "Feed text into the running turn")
        .takes(&[rest(Slot::Text)])
        .runs(|context| Box::pin(supplement(context))),
    Subcommand::new("compact", "Have the gateway summarize its context")
        .sends_session("command.compact")
        .shows(&["result", "summary"]),
    Subcommand::new(
        "btw",
        "Ask a side question that stays out of the conversation",
    )
    .takes(&[rest(Slot::Question)])
    .sends_session_with(
        "command.btw",
        |session, args| json!({ "session_id": session, "question": args[Slot::Question] }),
    )
    .shows(&["answer"]),
    Subcommand::new("goal", "The gateway's own goal")
        .sends_session_with(
            "command.goal",
            |session, _| json!({ "session_id": session, "action": "get" }),
        )
        .shows_part("goal", &["objective", "status", "attempt_count"]),
    Subcommand::new("goal set", "Store one. DSH's /goal is the one that runs")
        .takes(&[rest(Slot::Objective)])
        .sends_session_with("command.goal", |session, args| {
            json!({
                "session_id": session,
                "action": "set",
                "objective": args[Slot::Objective],
            })
        })
        .shows_part("goal", &["objective", "status"]),
    Subcommand::new("goal clear", "Remove it")
        .needs_confirm()
        .sends_session_with(
            "command.goal",
            |session, _| json!({ "session_id": session, "action": "clear" }),
        )
        .says("Cleared."),
    Subcommand::new("plan-status", "Whether Jiuwen is in plan mode")
        .sends_session("session.plan_status")
        .shows(&["in_plan"]),
    Subcommand::new("workflows", "This session's workflow runs")
        .sends_session_with(
            "command.workflows",
            |session, _| json!({ "session_id": session, "action": "list" }),
        )
        .shows_part("workflows", &[]),
    Subcommand::new("swarm-stop", "Stop a SwarmFlow run")
        .takes(&[word(Slot::Run)])
        .needs_confirm()
        .sends_session_with(
            "swarmflow.stop",
            |session, args| json!({ "session_id": session, "run_id": args[Slot::Run] }),
        )
        .says("Stopped."),
];

/// Feeds text into the running turn as a steering message. The gateway's own `supplement` would
/// restart the turn under a new id, which the turn's stream would not follow.
async fn supplement(context: &Context<'_>) -> Result<String> {
    let session_id = context.own_session().await?;
    let metadata = context.ask(requests::session_metadata(&session_id)).await?;
    if !metadata.is_processing {
        return Err(ChatInputFault::NoTurnRunning.into());
    }
    let target = ChatTarget {
        session_id,
        mode: metadata.mode,
        ..ChatTarget::default()
    };
    let message = ChatMessage::steering(context.args.text(Slot::Text));
    context.ask(requests::send_chat(&target, &message)).await?;
    Ok("Added to the running turn.".into())
}
