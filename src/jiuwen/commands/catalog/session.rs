//! The subcommands for this session and for the gateway's other sessions.

use serde_json::json;

use crate::{
    config::{is_code_mode, is_team_mode},
    error::Result,
    jiuwen::{
        commands::{
            arguments::{Slot, optional, rest, word},
            context::Context,
            status::status,
            subcommand::Subcommand,
            view::{self, ReplyLayout},
        },
        gateway::{Gateway, History, wire::requests},
        session::Mapping,
    },
    locale::{Phrase, phrase},
};

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand::new(
        "status",
        "Show the state of the gateway, its permissions and this session, and any warnings",
    )
    .runs(|context| Box::pin(status(context))),
    Subcommand::new("sessions", "List the gateway's sessions")
        .takes(&[optional(word(Slot::Count))])
        .sends_with("session.list", |args| json!({ "limit": args[Slot::Count] }))
        .shows_part("sessions", &["session_id", "title", "mode"]),
    Subcommand::new(
        "history",
        "Show what the gateway stored of this session's last turn",
    )
    .runs(|context| Box::pin(history(context))),
    Subcommand::new("rename", "Rename the Jiuwen session")
        .takes(&[rest(Slot::Title)])
        .sends_session_with(
            "session.rename",
            |session, args| json!({ "session_id": session, "title": args[Slot::Title] }),
        )
        .says(|| phrase!("answers.renamed")),
    Subcommand::new("pin", "Pin or unpin the Jiuwen session")
        .takes(&[optional(word(Slot::On))])
        .sends_session_with(
            "session.pin",
            |session, args| json!({ "session_id": session, "pinned": args[Slot::On] }),
        )
        .says(|| phrase!("answers.done")),
    Subcommand::new("fork", "Copy the Jiuwen session, on the gateway only")
        .sends_session_with(
            "session.fork",
            |session, _| json!({ "source_session_id": session }),
        )
        .shows(&["session_id", "title"]),
    Subcommand::new("switch", "Continue this chat in another Jiuwen session")
        .takes(&[word(Slot::Session)])
        .runs(|context| Box::pin(switch(context))),
    Subcommand::new("archive", "Archive this or another session")
        .takes(&[optional(word(Slot::Session))])
        .needs_confirm()
        .sends_session_with(
            "session.archive",
            |session, _| json!({ "session_ids": [session] }),
        )
        .says(|| phrase!("answers.archived")),
    Subcommand::new("unarchive", "Restore a session from the archive")
        .takes(&[optional(word(Slot::Session))])
        .sends_session_with(
            "session.unarchive",
            |session, _| json!({ "session_ids": [session] }),
        )
        .says(|| phrase!("answers.restored")),
    Subcommand::new("archived", "List the archived sessions")
        .sends("session.archived.list")
        .shows_part("sessions", &["session_id", "title"]),
    Subcommand::new(
        "delete",
        "Delete a Jiuwen session permanently. The next turn starts a new one from DSH's history",
    )
    .takes(&[optional(word(Slot::Session))])
    .needs_confirm()
    .sends_session("session.delete")
    .says(|| phrase!("answers.deleted")),
    Subcommand::new(
        "unmap",
        "Start a new Jiuwen session from DSH's history, and keep the old one on the gateway",
    )
    .needs_confirm()
    .runs(|context| Box::pin(unmap(context))),
];

async fn history(context: &Context<'_>) -> Result<Phrase> {
    let session = context.own_session().await?;
    let mut gateway = Gateway::connect(context.call).await?;
    let History(records) = History::read(&mut gateway, &session, None).await?;
    gateway.close().await;
    let messages = records
        .iter()
        .map(|record| &record.common)
        .filter(|message| !message.content.is_empty());
    let lines = messages.map(
        |message| json!({ "role": message.role, "content": message.content.lines().next_back() }),
    );
    let layout = ReplyLayout::Reply {
        part: "",
        columns: &["role", "content"],
    };
    Ok(view::render(&lines.collect(), layout, context.call.locale))
}

async fn switch(context: &Context<'_>) -> Result<Phrase> {
    let id = context.args.text(Slot::Session);
    let metadata = context.ask(requests::session_metadata(id)).await?;
    let is_team = metadata.mode.as_deref().is_some_and(is_team_mode);
    let adopt = |mapping: &mut Mapping| {
        *mapping = mapping.renewed(is_team);
        mapping.jiuwen_session = id.into();
        mapping.project = Some(metadata.project_dir).filter(|folder| !folder.is_empty());
        mapping.code = metadata.mode.as_deref().map(is_code_mode);
        mapping.adopted = true;
        mapping.has_shell_rule = false;
        // The adopted session may have an open prompt.
        mapping.unfinished = true;
    };
    context.edit_mapping(adopt).await?;
    Ok(phrase!("answers.switched", id))
}

async fn unmap(context: &Context<'_>) -> Result<Phrase> {
    context
        .edit_mapping(|mapping| *mapping = mapping.renewed(mapping.team))
        .await?;
    Ok(phrase!("answers.unmapped"))
}
