//! The subcommands for the gateway itself, its projects and its files.

use serde_json::json;

use crate::{
    jiuwen::commands::{
        arguments::{Slot, optional, rest, word},
        subcommand::{Action, Subcommand},
    },
    locale::phrase,
};

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand::new("help", "List the subcommands, or those of one topic")
        .takes(&[optional(rest(Slot::Topic))])
        .does(Action::Help),
    Subcommand::new("version", "Show the gateway's version")
        .sends("updater.get_status")
        .shows(&["current_version"]),
    Subcommand::new("updater", "Show the state of the gateway's updater")
        .sends("updater.get_status"),
    Subcommand::new("updater check", "Look for a newer version").sends("updater.check"),
    Subcommand::new("updater conf", "Show the updater's settings").sends("updater.get_conf"),
    Subcommand::new("config", "Show the gateway's settings").sends("config.get"),
    Subcommand::new("health", "Run the gateway's health check").sends("health_check.get_conf"),
    Subcommand::new("path", "Show which browser the gateway uses").sends("path.get"),
    Subcommand::new("locale", "Show the gateway's language").sends("locale.get_conf"),
    Subcommand::new(
        "commands",
        "List the slash commands of the gateway's own UI",
    )
    .sends("commands.list")
    .shows_part("commands", &["usage", "description"]),
    Subcommand::new("memory", "Show the gateway's memory use").sends("memory.compute"),
    Subcommand::new("channels", "List the gateway's channels")
        .sends("channel.get")
        .shows_part("channels", &["channel_id"]),
    Subcommand::new("vendors", "List the model vendors that the gateway knows")
        .sends("vendors.list")
        .shows_part("vendors", &[]),
    Subcommand::new("openai", "Show the gateway's OpenAI sign-in")
        .sends("openai_account.auth.status"),
    Subcommand::new(
        "publish",
        "List what the gateway has published. This needs a sign-in",
    )
    .sends("assets.publish.records"),
    Subcommand::new("rsi", "List the gateway's self-improvement tasks")
        .sends("rsi.task.list")
        .shows_part("tasks", &[]),
    Subcommand::new("issues", "List the issues that the gateway follows").sends("issue.state.list"),
    Subcommand::new("harness", "List the gateway's harness packages").sends("harness.packages"),
    Subcommand::new("projects", "List the gateway's projects")
        .sends("project.list")
        .shows_part(
            "projects",
            &["project_id", "name", "project_dir", "session_count"],
        ),
    Subcommand::new("projects info", "Show a project")
        .takes(&[word(Slot::Id)])
        .sends_with(
            "project.info",
            |args| json!({ "project_id": args[Slot::Id] }),
        ),
    Subcommand::new("projects sessions", "List a project's sessions")
        .takes(&[word(Slot::Id)])
        .sends_with(
            "project.get_sessions",
            |args| json!({ "project_id": args[Slot::Id] }),
        )
        .shows_part("sessions", &["session_id", "title"]),
    Subcommand::new("projects cron", "List a project's cron sessions")
        .takes(&[word(Slot::Id)])
        .sends_with(
            "project.get_cron_sessions",
            |args| json!({ "project_id": args[Slot::Id] }),
        )
        .shows_part("sessions", &["session_id", "title"]),
    Subcommand::new("projects pinned", "List the pinned sessions")
        .sends("project.pinned_sessions")
        .shows_part("sessions", &["session_id", "title"]),
    Subcommand::new("projects rename", "Rename a project")
        .takes(&[word(Slot::Id), rest(Slot::Name)])
        .sends_with(
            "project.rename",
            |args| json!({ "project_id": args[Slot::Id], "name": args[Slot::Name] }),
        )
        .says(|| phrase!("answers.renamed")),
    Subcommand::new("projects pin", "Pin or unpin a project")
        .takes(&[word(Slot::Id), optional(word(Slot::On))])
        .sends_with(
            "project.pin",
            |args| json!({ "project_id": args[Slot::Id], "pinned": args[Slot::On] }),
        )
        .says(|| phrase!("answers.done")),
    Subcommand::new("git", "Show a code project's git status")
        .takes(&[word(Slot::Id)])
        .sends_with(
            "project.git.status",
            |args| json!({ "project_id": args[Slot::Id] }),
        ),
    Subcommand::new(
        "document formats",
        "List the file types that the gateway refuses",
    )
    .sends("document.formats"),
    Subcommand::new(
        "doc persist",
        "Give this session a file that is on the gateway's machine",
    )
    .takes(&[rest(Slot::Path)])
    .sends_session_with("document.persist", |session, args| {
        json!({
            "session_id": session,
            "documents": [{ "type": "document", "path": args[Slot::Path] }],
        })
    })
    .shows_part("media_items", &["filename", "path"]),
    Subcommand::new("media discard", "Remove an upload")
        .takes(&[word(Slot::Path)])
        .needs_confirm()
        .sends_session_with(
            "media.discard",
            |session, args| json!({ "session_id": session, "path": args[Slot::Path] }),
        ),
];
