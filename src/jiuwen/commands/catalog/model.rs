//! The subcommands for models and modes.

use serde_json::Value;

use crate::{
    error::{Error, Result},
    input,
    jiuwen::{
        commands::{
            arguments::{Slot, optional, word},
            context::Context,
            subcommand::Subcommand,
            view::{self, Shown},
        },
        gateway::{Gateway, wire::requests},
        session::models,
    },
};

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand::new("models", "The gateway's models")
        .sends("models.list")
        .shows_part(
            "models",
            &[
                "model_name",
                "alias",
                "model_provider",
                "context_window_tokens",
                "is_default",
            ],
        ),
    Subcommand::new(
        "models validate",
        "Have the gateway try a model's address and key",
    )
    .takes(&[optional(word(Slot::Model))])
    .runs(|context| Box::pin(validate(context))),
    Subcommand::new("model-info", "One model's settings")
        .takes(&[optional(word(Slot::Model))])
        .runs(|context| Box::pin(model_info(context))),
    Subcommand::new("model", "This session's gateway model, or default")
        .takes(&[word(Slot::Model)])
        .runs(|context| Box::pin(choose_model(context))),
    Subcommand::new(
        "mode",
        "This session's mode, such as agent.code.normal, or default",
    )
    .takes(&[word(Slot::Mode)])
    .runs(|context| Box::pin(choose_mode(context))),
];

/// What gives a session's choice back to the settings.
const DEFAULT: &str = "default";

async fn validate(context: &Context<'_>) -> Result<String> {
    context
        .ask(requests::validate_model(&model_entry(context).await?))
        .await?;
    Ok("The model answers.".into())
}

async fn model_info(context: &Context<'_>) -> Result<String> {
    Ok(view::render(&model_entry(context).await?, Shown::WHOLE))
}

async fn choose_model(context: &Context<'_>) -> Result<String> {
    let typed = context.given.text(Slot::Model);
    let mut name = None;
    if !typed.eq_ignore_ascii_case(DEFAULT) {
        let mut gateway = Gateway::connect(context.call).await?;
        let known = models::known_name(&mut gateway, &context.call.settings.jiuwen, typed).await;
        gateway.close().await;
        name = Some(known?);
    }
    let confirmation = confirmation("model", name.as_deref());
    context
        .edit_mapping(|mapping| mapping.chosen.model_name = name)
        .await?;
    Ok(confirmation)
}

async fn choose_mode(context: &Context<'_>) -> Result<String> {
    let typed = context.given.text(Slot::Mode).to_lowercase();
    let mode = Some(typed).filter(|mode| mode != DEFAULT);
    if mode.as_deref().is_some_and(|mode| !is_mode(mode)) {
        return Err(Error::InvalidArgument(
            "A mode is agent or team, then work or code, then normal or plan: agent.code.plan, \
             say."
                .into(),
        ));
    }
    let confirmation = confirmation("mode", mode.as_deref());
    context
        .edit_mapping(|mapping| mapping.chosen.chat_mode = mode)
        .await?;
    Ok(confirmation)
}

fn confirmation(what: &str, chosen: Option<&str>) -> String {
    format!(
        "From the next turn, this session's {what} is {}.",
        chosen.unwrap_or("the default")
    )
}

/// The gateway would run an unknown mode as its default.
fn is_mode(mode: &str) -> bool {
    let parts: Vec<_> = mode.split('.').collect();
    matches!(
        parts[..],
        ["agent" | "team"]
            | ["agent", "plan"]
            | ["agent" | "team", "work" | "code", "normal" | "plan"]
    )
}

/// Of the model that was named, else of the active one.
async fn model_entry(context: &Context<'_>) -> Result<Value> {
    let listed = context.ask(requests::models()).await?;
    let asked = context.given[Slot::Model]
        .as_str()
        .unwrap_or(&listed.active_model);
    for (model, entry) in listed.entries() {
        let mut names = model.model_name.iter().chain([&model.alias]);
        if names.any(|name| input::same_word(name, asked)) {
            return Ok(entry.clone());
        }
    }
    Err(Error::InvalidArgument(
        "The gateway has no such model. See /jiuwen models.".into(),
    ))
}
