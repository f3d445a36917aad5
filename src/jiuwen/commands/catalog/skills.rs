//! The subcommands for skills and their marketplaces.

use serde_json::json;

use crate::{
    error::Result,
    jiuwen::{
        commands::{
            arguments::{Slot, rest, word},
            context::Context,
            subcommand::Subcommand,
        },
        gateway::wire::requests,
    },
    locale::{Phrase, phrase},
};

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand::new("skills", "List all skills")
        .sends("skills.list")
        .shows_part("skills", &["name", "installed", "enabled", "description"]),
    Subcommand::new("skills installed", "List the installed skills")
        .sends("skills.installed")
        .shows_part("plugins", &["plugin_name", "marketplace", "enabled"]),
    Subcommand::new("skills search", "Search the gateway's skills")
        .takes(&[rest(Slot::Query)])
        .sends_with(
            "skills.retrieval.search",
            |args| json!({ "query": args[Slot::Query] }),
        ),
    Subcommand::new("skills online", "Search the online catalogues")
        .takes(&[rest(Slot::Query)])
        .sends_with(
            "skills.online_search.search",
            |args| json!({ "query": args[Slot::Query] }),
        ),
    Subcommand::new("skills hub", "Search the team skills hub")
        .takes(&[rest(Slot::Query)])
        .sends_with(
            "skills.teamskillshub.search",
            |args| json!({ "q": args[Slot::Query] }),
        ),
    Subcommand::new("skills show", "Show a skill's text")
        .takes(&[word(Slot::Name)])
        .sends_with("skills.get", |args| json!({ "name": args[Slot::Name] }))
        .shows(&["name", "description", "content"]),
    Subcommand::new("skill-info", "Show a skill's details")
        .takes(&[word(Slot::Name)])
        .sends_with("skills.get", |args| json!({ "name": args[Slot::Name] }))
        .shows(&["name", "version", "author", "source", "path", "description"]),
    Subcommand::new("skills files", "List a skill's files")
        .takes(&[word(Slot::Name)])
        .sends_with(
            "skills.files.list",
            |args| json!({ "name": args[Slot::Name] }),
        )
        .shows_part("files", &["path", "size"]),
    Subcommand::new("skills evolution", "Show whether a skill has evolved")
        .takes(&[word(Slot::Name)])
        .sends_with(
            "skills.evolution.status",
            |args| json!({ "name": args[Slot::Name] }),
        ),
    Subcommand::new(
        "skills retrieval",
        "Show the state of the skills' search index",
    )
    .sends("skills.retrieval.status")
    .shows(&[
        "enabled",
        "mode",
        "index_state",
        "installed_count",
        "searchable_count",
    ]),
    Subcommand::new("skills graph", "Show the skill graph")
        .sends("skills.graph.status")
        .shows(&["exists", "stale", "skill_count", "detail"]),
    Subcommand::new(
        "skills experience",
        "List the skills that Jiuwen has proposed from experience",
    )
    .sends("skills.experience.list")
    .shows_part("candidates", &[]),
    Subcommand::new(
        "skill-toggle",
        "Turn a skill on or off for all new sessions",
    )
    .takes(&[word(Slot::Name), word(Slot::On)])
    .runs(|context| Box::pin(toggle(context))),
    Subcommand::new("marketplaces", "List the skill marketplaces")
        .sends("skills.marketplace.list")
        .shows_part("marketplaces", &["name", "url", "enabled"]),
    Subcommand::new("marketplace toggle", "Turn a marketplace on or off")
        .takes(&[word(Slot::Name), word(Slot::On)])
        .sends_with(
            "skills.marketplace.toggle",
            |args| json!({ "name": args[Slot::Name], "enabled": args[Slot::On] }),
        )
        .says(|| phrase!("answers.done")),
];

async fn toggle(context: &Context<'_>) -> Result<Phrase> {
    let name = context.args.text(Slot::Name);
    // The gateway would report success for a name that it does not know.
    context.ask(requests::skill(name)).await?;
    context
        .ask(requests::toggle_skill(name, context.args[Slot::On] == true))
        .await?;
    Ok(phrase!("answers.skillSwitched"))
}
