//! The subcommands for the running turn, goals and workflows.

use serde_json::json;

use crate::{
    config::SyncFeature,
    error::{ChatInputFault, Result},
    jiuwen::{
        commands::{
            arguments::{Slot, rest, word},
            context::Context,
            subcommand::{Action, Answer, HostAction, Subcommand},
        },
        dsh::Message,
        gateway::wire::requests,
    },
    locale::phrase,
};

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand::new("interrupt", "Stop the running turn")
        .does(Action::ChangeTurn(|context| Box::pin(interrupt(context)))),
    Subcommand::new("supplement", "Add text to the running turn")
        .takes(&[rest(Slot::Text)])
        .does(Action::ChangeTurn(|context| {
            Box::pin(async { supplement(context) })
        })),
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
    Subcommand::new("goal", "Show the gateway's own goal")
        .sends_session_with(
            "command.goal",
            |session, _| json!({ "session_id": session, "action": "get" }),
        )
        .shows_part("goal", &["objective", "status", "attempt_count"]),
    Subcommand::new(
        "goal set",
        "Store a goal on the gateway. Only a goal from DSH's /goal is run",
    )
    .takes(&[rest(Slot::Objective)])
    .sends_session_with("command.goal", |session, args| {
        json!({
            "session_id": session,
            "action": "set",
            "objective": args[Slot::Objective],
        })
    })
    .shows_part("goal", &["objective", "status"]),
    Subcommand::new("goal clear", "Remove the gateway's goal")
        .needs_confirm()
        .sends_session_with(
            "command.goal",
            |session, _| json!({ "session_id": session, "action": "clear" }),
        )
        .says(|| phrase!("answers.cleared")),
    Subcommand::new("plan-status", "Show whether Jiuwen is in plan mode")
        .sends_session("session.plan_status")
        .shows(&["in_plan"]),
    Subcommand::new("workflows", "List this session's workflow runs")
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
        .says(|| phrase!("answers.stopped")),
];

/// Stops DSH's turn as its Stop button does. The gateway is asked directly where that would leave
/// it running: if DSH has no turn, or if Stop is not synced.
async fn interrupt(context: &Context<'_>) -> Result<Answer> {
    if context.has_running_turn() && context.call.settings.jiuwen.sync.has(SyncFeature::Stop) {
        return Ok(Answer {
            text: phrase!("answers.stopped"),
            action: Some(HostAction::Stop),
        });
    }
    let Ok(session) = context.own_session().await else {
        return Ok(phrase!("answers.nothingRunning").into());
    };
    let metadata = context.ask(requests::session_metadata(&session)).await?;
    if !metadata.is_processing {
        return Ok(phrase!("answers.nothingRunning").into());
    }
    context
        .ask(requests::cancel_chat(
            &session,
            metadata.mode.as_deref().unwrap_or("agent"),
        ))
        .await?;
    Ok(phrase!("answers.stopped").into())
}

/// Makes the text a message of DSH's that steers the turn. Text that went to the gateway directly
/// would be in no transcript, and a new Jiuwen session would lack it.
fn supplement(context: &Context<'_>) -> Result<Answer> {
    if !context.has_running_turn() {
        return Err(ChatInputFault::NoTurnRunning.into());
    }
    let action = HostAction::Steer {
        message_id: Message::new_supplement_id(),
        text: context.args.text(Slot::Text).into(),
    };
    Ok(Answer {
        text: phrase!("answers.supplemented"),
        action: Some(action),
    })
}
