//! The subcommands for subagents, expert templates and teams.

use serde_json::json;

use crate::jiuwen::commands::{
    arguments::{Slot, word},
    subcommand::Subcommand,
};

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand::new("agents", "List the subagents")
        .sends("agents.list")
        .shows_part("agents", &["name", "source", "description"]),
    Subcommand::new("agent", "Show a subagent")
        .takes(&[word(Slot::Name)])
        .sends_with("agents.get", |args| json!({ "name": args[Slot::Name] })),
    Subcommand::new("tools", "List the tools that a subagent can have")
        .sends("agents.tools_list")
        .shows_part("tools", &["name", "internal_name", "description"]),
    Subcommand::new("templates", "List the expert templates")
        .sends("agent_templates.list")
        .shows_part("templates", &["id", "name", "description"]),
    Subcommand::new("template show", "Show an expert template")
        .takes(&[word(Slot::Id)])
        .sends_with(
            "agent_templates.show",
            |args| json!({ "id": args[Slot::Id] }),
        ),
    Subcommand::new("template files", "List a template's files")
        .takes(&[word(Slot::Id)])
        .sends_with(
            "agent_templates.file.list",
            |args| json!({ "id": args[Slot::Id] }),
        ),
    Subcommand::new("group list", "List the expert groups")
        .sends("agent_groups.list")
        .shows_part("agentGroups", &["id", "name", "description"]),
    Subcommand::new("group show", "Show an expert group")
        .takes(&[word(Slot::Id)])
        .sends_with("agent_groups.show", |args| json!({ "id": args[Slot::Id] })),
    Subcommand::new("group files", "List a group's files")
        .takes(&[word(Slot::Id)])
        .sends_with(
            "agent_groups.file.list",
            |args| json!({ "id": args[Slot::Id] }),
        ),
    Subcommand::new("teams", "List the team templates")
        .sends("team.templates.list")
        .shows_part("templates", &["template_id", "display_name", "available"]),
    Subcommand::new(
        "team snapshot",
        "Show the members and tasks of this session's team",
    )
    .sends_session("team.snapshot"),
    Subcommand::new("team history", "Show what the team's members have said")
        .sends_session("team.history.get")
        .shows_part("records", &[]),
    Subcommand::new("bindings", "List the teams that are bound to sessions")
        .sends("team.bindings.list")
        .shows_part("teams", &[]),
];
