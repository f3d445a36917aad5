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
    Subcommand::new("skills", "All skills")
        .sends("skills.list")
        .shows_part("skills", &["name", "installed", "enabled", "description"]),
    Subcommand::new("skills installed", "The installed ones")
        .sends("skills.installed")
        .shows_part("plugins", &["plugin_name", "marketplace", "enabled"]),
    Subcommand::new("skills search", "Search them")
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
    Subcommand::new("skills show", "A skill's text")
        .takes(&[word(Slot::Name)])
        .sends_with("skills.get", |args| json!({ "name": args[Slot::Name] }))
        .shows(&["name", "description", "content"]),
    Subcommand::new("skill-info", "A skill's details")
        .takes(&[word(Slot::Name)])
        .sends_with("skills.get", |args| json!({ "name": args[Slot::Name] }))
        .shows(&["name", "version", "author", "source", "path", "description"]),
    Subcommand::new("skills files", "Its files")
        .takes(&[word(Slot::Name)])
        .sends_with(
            "skills.files.list",
            |args| json!({ "name": args[Slot::Name] }),
        )
        .shows_part("files", &["path", "size"]),
    Subcommand::new("skills evolution", "Whether it has evolved")
        .takes(&[word(Slot::Name)])
        .sends_with(
            "skills.evolution.status",
            |args| json!({ "name": args[Slot::Name] }),
        ),
    Subcommand::new("skills retrieval", "The search index")
        .sends("skills.retrieval.status")
        .shows(&[
            "enabled",
            "mode",
            "index_state",
            "installed_count",
            "searchable_count",
        ]),
    Subcommand::new("skills graph", "The skill graph")
        .sends("skills.graph.status")
        .shows(&["exists", "stale", "skill_count", "detail"]),
    Subcommand::new("skills experience", "Skills proposed from experience")
        .sends("skills.experience.list")
        .shows_part("candidates", &[]),
    Subcommand::new("skill-toggle", "Switch a skill for all new sessions")
        .takes(&[word(Slot::Name), word(Slot::On)])
        .runs(|context| Box::pin(toggle(context))),
    Subcommand::new("marketplaces", "The skill marketplaces")
        .sends("skills.marketplace.list")
        .shows_part("marketplaces", &["name", "url", "enabled"]),
    Subcommand::new("marketplace toggle", "Switch one")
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
