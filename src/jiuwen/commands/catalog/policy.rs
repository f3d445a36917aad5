//! The subcommands for permissions, plugins and MCP servers.

use std::collections::BTreeSet;

use serde_json::json;

use crate::{
    error::{ChatInputFault, Result},
    input,
    jiuwen::{
        commands::{
            arguments::{Slot, rest, word},
            context::Context,
            subcommand::Subcommand,
        },
        gateway::{Gateway, wire::requests},
        sync::permissions::{self, catalog},
    },
    locale::{Phrase, phrase},
    text,
};

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand::new(
        "permissions",
        "Show the permission level of each gateway tool",
    )
    .sends("permissions.tools.get")
    .shows_part("tools", &[]),
    Subcommand::new(
        "permissions on",
        "Keep the gateway's permissions on, even when no chat needs them",
    )
    .runs(|context| Box::pin(switch_on(context))),
    Subcommand::new("permissions off", "Turn the gateway's permissions off")
        .needs_confirm()
        .runs(|context| Box::pin(switch_off(context))),
    Subcommand::new("permissions set", "Set a tool's level: allow, ask or deny")
        .takes(&[word(Slot::Tool), word(Slot::Level)])
        .runs(|context| Box::pin(set(context))),
    Subcommand::new("permissions unset", "Reset a tool to the default level")
        .takes(&[word(Slot::Tool)])
        .needs_confirm()
        .sends_with(
            "permissions.tools.delete",
            |args| json!({ "tool": args[Slot::Tool] }),
        )
        .says(|| phrase!("answers.unset")),
    Subcommand::new("permissions set-all", "Set the level of every listed tool")
        .takes(&[word(Slot::Level)])
        .needs_confirm()
        .runs(|context| Box::pin(set_all(context))),
    Subcommand::new(
        "permissions release",
        "Undo this session's gateway-wide changes until its next turn",
    )
    .runs(|context| Box::pin(release(context))),
    Subcommand::new(
        "permissions overrides",
        "List the commands that are permanently allowed",
    )
    .sends("permissions.approval_overrides.get")
    .shows_part("approval_overrides", &[]),
    Subcommand::new(
        "permissions scopes",
        "Show the levels for each channel and user",
    )
    .sends("permissions.owner_scopes.get")
    .shows_part("owner_scopes", &[]),
    Subcommand::new("permissions rules", "List the rules on tools' arguments")
        .sends("permissions.rules.get")
        .shows_part("rules", &["id", "pattern", "action", "severity"]),
    Subcommand::new("permissions rule add", "Add a rule")
        .takes(&[
            word(Slot::Id),
            word(Slot::Tool),
            word(Slot::Level),
            rest(Slot::Pattern),
        ])
        .sends_with("permissions.rules.create", |args| {
            json!({
                "rule": {
                    "id": args[Slot::Id],
                    "tools": [args[Slot::Tool]],
                    "action": args[Slot::Level],
                    "pattern": args[Slot::Pattern],
                },
            })
        })
        .shows_part("rule", &[]),
    Subcommand::new(
        "permissions rule update",
        "Change a rule, with key=value pairs",
    )
    .takes(&[word(Slot::Id), rest(Slot::Fields)])
    .sends_with(
        "permissions.rules.update",
        |args| json!({ "id": args[Slot::Id], "patch": args[Slot::Fields] }),
    )
    .shows_part("rule", &[]),
    Subcommand::new("permissions rule delete", "Delete a rule")
        .takes(&[word(Slot::Id)])
        .needs_confirm()
        .sends_with(
            "permissions.rules.delete",
            |args| json!({ "id": args[Slot::Id] }),
        )
        .says(|| phrase!("answers.deleted")),
    Subcommand::new("hooks", "List the gateway's hooks")
        .sends("hooks.list")
        .shows_part("events", &["name", "total_hooks"]),
    Subcommand::new("plugins", "List the gateway's plugins")
        .sends("plugins.list")
        .shows_part("plugins", &["plugin_name", "marketplace", "enabled"]),
    Subcommand::new("plugins enable", "Turn a plugin on")
        .takes(&[word(Slot::Name)])
        .sends_with("plugins.enable", |args| json!({ "name": args[Slot::Name] }))
        .says(|| phrase!("answers.enabled")),
    Subcommand::new("plugins disable", "Turn a plugin off")
        .takes(&[word(Slot::Name)])
        .sends_with(
            "plugins.disable",
            |args| json!({ "name": args[Slot::Name] }),
        )
        .says(|| phrase!("answers.disabled")),
    Subcommand::new("packages", "List the plugin packages")
        .sends("plugin_packages.list")
        .shows_part("packages", &[]),
    Subcommand::new("extensions", "List the extensions")
        .sends("extensions.list")
        .shows_part("extensions", &[]),
    Subcommand::new("extensions toggle", "Turn an extension on or off")
        .takes(&[word(Slot::Name), word(Slot::On)])
        .sends_with(
            "extensions.toggle",
            |args| json!({ "name": args[Slot::Name], "enabled": args[Slot::On] }),
        )
        .says(|| phrase!("answers.done")),
    Subcommand::new(
        "mcp",
        "List the gateway's MCP servers, including the one for DSH's tools",
    )
    .sends_with("mcp.list", |_| json!({ "filter": "local" }))
    .shows_part("items", &["name", "connection_state"]),
    Subcommand::new("mcp show", "Show an MCP server")
        .takes(&[word(Slot::Name)])
        .sends_with("mcp.show", |args| json!({ "name": args[Slot::Name] }))
        .shows_part(
            "item",
            &[
                "name",
                "transport",
                "url",
                "command",
                "connection_state",
                "headers",
                "timeout_s",
            ],
        ),
    Subcommand::new("mcp cancel", "Stop connecting to an MCP server")
        .takes(&[word(Slot::Name)])
        .sends_with(
            "mcp.cancel_connect",
            |args| json!({ "name": args[Slot::Name] }),
        )
        .says(|| phrase!("answers.done")),
    Subcommand::new("mcp-reset", "Register DSH's tools again on the next turn")
        .runs(|context| Box::pin(release(context))),
];

async fn switch_on(context: &Context<'_>) -> Result<Phrase> {
    // The ledger is told first, so that a session whose lease ends meanwhile does not switch
    // enforcement off again.
    context.shared.leases.keep_enforcement(context.call).await?;
    context.ask(requests::set_enforcement(true)).await?;
    Ok(phrase!("answers.enforcing"))
}

async fn switch_off(context: &Context<'_>) -> Result<Phrase> {
    context.ask(requests::set_enforcement(false)).await?;
    Ok(phrase!("answers.notEnforcing"))
}

/// Sets a tool's level. The name is checked first, because the gateway accepts any name, and a
/// mistyped one would leave the real tool unchanged.
async fn set(context: &Context<'_>) -> Result<Phrase> {
    let mut gateway = Gateway::connect(context.call).await?;
    let typed = catalog::canonical_name(context.args.text(Slot::Tool));
    let known = known_tools(&mut gateway, typed).await;
    gateway.close().await;
    let known = known?;
    let same = |name: &&String| input::same_word(name, typed);
    let Some(tool) = known.get(typed).or_else(|| known.iter().find(same)) else {
        let meant = input::nearest(typed, known.iter().map(String::as_str)).map(String::from);
        return Err(ChatInputFault::UnknownTool {
            typed: typed.into(),
            meant,
        }
        .into());
    };
    let level = context.args.text(Slot::Level);
    context.ask(requests::set_tool_level(tool, level)).await?;
    Ok(phrase!("answers.levelSet"))
}

/// Lists the tools that the gateway knows. If `typed` names a tool of an MCP server, that server's
/// tools are included.
async fn known_tools(gateway: &mut Gateway, typed: &str) -> Result<BTreeSet<String>> {
    let servers = gateway
        .require_if_supported(requests::mcp_servers())
        .await?;
    let mut servers: Vec<_> = servers.items.into_iter().map(|item| item.name).collect();
    servers.retain(|server| text::matches_glob(&format!("mcp_{server}_*"), typed));
    let mut names = permissions::listed_tools(gateway, &servers).await?;
    names.extend(catalog::names().map(str::to_owned));
    Ok(names)
}

/// Sets the level of every tool in the gateway's own settings. Other tools have a level only while
/// a session needs one.
async fn set_all(context: &Context<'_>) -> Result<Phrase> {
    let mut gateway = Gateway::connect(context.call).await?;
    let listed = permissions::lower_layer(&mut gateway).await;
    gateway.close().await;
    let level = context.args.text(Slot::Level);
    for (tool, now) in listed? {
        if now != level {
            context.ask(requests::set_tool_level(&tool, level)).await?;
        }
    }
    Ok(phrase!("answers.levelSet"))
}

async fn release(context: &Context<'_>) -> Result<Phrase> {
    let _lock = context.lock_between_turns().await?;
    context
        .shared
        .leases
        .release(&context.invocation.session_id)
        .await?;
    Ok(phrase!("answers.released"))
}
