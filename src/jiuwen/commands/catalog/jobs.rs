//! The subcommands for cron jobs and recurring prompts.

use serde_json::json;

use crate::{
    jiuwen::commands::{
        arguments::{Slot, optional, rest, word},
        subcommand::Subcommand,
    },
    locale::phrase,
};

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand::new("cron", "List the gateway's cron jobs")
        .sends("cron.job.list")
        .shows_part("jobs", &["id", "name", "cron_expr", "enabled"]),
    Subcommand::new("cron get", "Show a cron job")
        .takes(&[word(Slot::Id)])
        .sends_with("cron.job.get", |args| json!({ "id": args[Slot::Id] }))
        .shows_part("job", &[]),
    Subcommand::new("cron preview", "Show when a cron job would run")
        .takes(&[word(Slot::Id), optional(word(Slot::Count))])
        .sends_with(
            "cron.job.preview",
            |args| json!({ "id": args[Slot::Id], "count": args[Slot::Count] }),
        )
        .shows_part("next", &["push_at"]),
    Subcommand::new("cron meta", "Show the modes and limits of cron jobs").sends("cron.job.meta"),
    Subcommand::new(
        "cron create",
        "Create a cron job, which starts turned off. Put CRON in quotes",
    )
    .takes(&[word(Slot::Name), word(Slot::Cron), rest(Slot::Prompt)])
    .sends_with("cron.job.create", |args| {
        json!({
            "name": args[Slot::Name],
            "cron_expr": args[Slot::Cron],
            "description": args[Slot::Prompt],
            "targets": "web",
            "enabled": false,
        })
    })
    .shows_part("job", &["id", "name", "cron_expr", "timezone", "enabled"]),
    Subcommand::new("cron update", "Change a cron job, with key=value pairs")
        .takes(&[word(Slot::Id), rest(Slot::Fields)])
        .sends_with(
            "cron.job.update",
            |args| json!({ "id": args[Slot::Id], "patch": args[Slot::Fields] }),
        )
        .shows_part(
            "job",
            &[
                "id",
                "name",
                "cron_expr",
                "timezone",
                "description",
                "enabled",
            ],
        ),
    Subcommand::new("cron toggle", "Turn a cron job on or off")
        .takes(&[word(Slot::Id), word(Slot::On)])
        .sends_with(
            "cron.job.toggle",
            |args| json!({ "id": args[Slot::Id], "enabled": args[Slot::On] }),
        )
        .shows_part("job", &["id", "enabled"]),
    Subcommand::new("cron run", "Run a cron job now")
        .takes(&[word(Slot::Id)])
        .needs_confirm()
        .sends_with("cron.job.run_now", |args| json!({ "id": args[Slot::Id] }))
        .says(|| phrase!("answers.started")),
    Subcommand::new("cron delete", "Delete a cron job")
        .takes(&[word(Slot::Id)])
        .needs_confirm()
        .sends_with("cron.job.delete", |args| json!({ "id": args[Slot::Id] }))
        .says(|| phrase!("answers.deleted")),
    Subcommand::new("heartbeat", "Show the gateway's health probe").sends("heartbeat.get_conf"),
    Subcommand::new("heartbeat set", "Set the interval of the health probe")
        .takes(&[word(Slot::Seconds)])
        .sends_with(
            "heartbeat.set_conf",
            |args| json!({ "every": args[Slot::Seconds] }),
        ),
    Subcommand::new("heartbeat jobs", "List this session's recurring prompts")
        .sends_session("heartbeat.job.list")
        .shows_part("jobs", &["id", "name", "status", "run_count"]),
    Subcommand::new("heartbeat job", "Show a recurring prompt")
        .takes(&[word(Slot::Id)])
        .sends_session_with(
            "heartbeat.job.get",
            |session, args| json!({ "session_id": session, "id": args[Slot::Id] }),
        )
        .shows_part(
            "job",
            &[
                "id",
                "name",
                "status",
                "prompt",
                "schedule",
                "run_count",
                "max_runs",
            ],
        ),
    Subcommand::new(
        "heartbeat preview",
        "Show when a recurring prompt would run",
    )
    .takes(&[word(Slot::Id), optional(word(Slot::Count))])
    .sends_session_with("heartbeat.job.preview", |session, args| {
        json!({
            "session_id": session,
            "id": args[Slot::Id],
            "count": args[Slot::Count],
        })
    })
    .shows_part("next", &["iso"]),
    Subcommand::new("heartbeat meta", "Show the limits on recurring prompts")
        .sends("heartbeat.job.meta")
        .shows_part("limits", &[]),
    Subcommand::new(
        "heartbeat create",
        "Create a recurring prompt, which starts turned off",
    )
    .takes(&[word(Slot::Name), word(Slot::Seconds), rest(Slot::Prompt)])
    .sends_session_with("heartbeat.job.create", |session, args| {
        json!({
            "session_id": session,
            "name": args[Slot::Name],
            "prompt": args[Slot::Prompt],
            "enabled": false,
            "schedule": { "type": "interval", "interval_seconds": args[Slot::Seconds] },
        })
    })
    .shows_part("job", &["id", "name", "status"]),
    Subcommand::new(
        "heartbeat update",
        "Change a recurring prompt, with key=value pairs",
    )
    .takes(&[word(Slot::Id), rest(Slot::Fields)])
    .sends_session_with("heartbeat.job.update", |session, args| {
        json!({
            "session_id": session,
            "id": args[Slot::Id],
            "patch": args[Slot::Fields],
        })
    })
    .shows_part("job", &["id", "name", "status", "prompt"]),
    Subcommand::new("heartbeat toggle", "Turn a recurring prompt on or off")
        .takes(&[word(Slot::Id), word(Slot::On)])
        .sends_session_with("heartbeat.job.toggle", |session, args| {
            json!({
                "session_id": session,
                "id": args[Slot::Id],
                "enabled": args[Slot::On],
            })
        })
        .shows_part("job", &["id", "status"]),
    Subcommand::new("heartbeat run", "Run a recurring prompt now")
        .takes(&[word(Slot::Id)])
        .needs_confirm()
        .sends_session_with(
            "heartbeat.job.run_now",
            |session, args| json!({ "session_id": session, "id": args[Slot::Id] }),
        ),
    Subcommand::new(
        "heartbeat cancel",
        "Cancel the current run of a recurring prompt",
    )
    .takes(&[word(Slot::Id)])
    .sends_session_with(
        "heartbeat.job.cancel",
        |session, args| json!({ "session_id": session, "id": args[Slot::Id] }),
    )
    .says(|| phrase!("answers.done")),
    Subcommand::new("heartbeat delete", "Delete a recurring prompt")
        .takes(&[word(Slot::Id)])
        .needs_confirm()
        .sends_session_with(
            "heartbeat.job.delete",
            |session, args| json!({ "session_id": session, "id": args[Slot::Id] }),
        )
        .says(|| phrase!("answers.deleted")),
    Subcommand::new("schedule", "List the gateway's scheduled tasks").sends("schedule.list"),
];
