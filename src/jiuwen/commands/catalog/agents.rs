//! The subcommands for subagents, expert templates and teams.

use serde_json::json;

use crate::jiuwen::commands::{
    arguments::{Slot, word},
    subcommand::Subcommand,
};

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand::new("agents", "The subagents")
        .sends("agents.list")
        .shows_part("agents", &["name", "source", "description"]),
    Subcommand::new("agent", "One of them")
        .takes(&[word(Slot::Name)])
        .sends_with("agents.get", |args| json!({ "name": args[Slot::Name] })),
    Subcommand::new("tools", "The tools that a subagent can have")
        .sends("agents.tools_list")
        .shows_part("tools", &["name", "internal_name", "description"]),
    Subcommand::new("templates", "The expert templates")
        .sends("agent_templates.list")
        .shows_part("templates", &["id", "name", "description"]),
    Subcommand::new("template show", "One of them")
        .takes(&[word(Slot::Id)])
        .sends_with(
            "agent_templates.show",
            |args| json!({ "id": args[Slot::Id] }),
        ),
    Subcommand::new("template files", "Its files")
        .takes(&[word(Slot::Id)])
        .sends_with(
            "agent_templates.file.list",
            |args| json!({ "id": args[Slot::Id] }),
        ),
    Subcommand::new("group list", "The expert groups")
        .sends("agent_groups.list")
        .shows_part("agentGroups", &["id", "name", "description"]),
    Subcommand::new("group show", "One of them")
        .takes(&[word(Slot::Id)])
        .sends_with("agent_groups.show", |args| json!({ "id": args[Slot::Id] })),
    Subcommand::new("group files", "Its files")
        .takes(&[word(Slot::Id)])
        .sends_with(
            "agent_groups.file.list",
            |args| json!({ "id": args[Slot::Id] }),
        ),
    Subcommand::new("teams", "The team templates")
        .sends("team.templates.list")
        .shows_part("templates", &["template_id", "display_name", "available"]),
    Subcommand::new("team snapshot", "This session's members and tasks")
        .sends_session("team.snapshot"),
    Subcommand::new("team history", "What its members have said")
        .sends_session("team.history.get")
        .shows_part("records", &[]),
    Subcommand::new("bindings", "The teams that are bound to sessions")
        .sends("team.bindings.list")
        .shows_part("teams", &[]),
];
