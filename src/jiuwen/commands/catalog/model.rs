//! The subcommands for models and modes.

use serde_json::Value;

use crate::{
    config::ModelChoice,
    error::{ChatInputFault, Error, Result},
    input,
    jiuwen::{
        commands::{
            arguments::{Slot, optional, word},
            context::Context,
            subcommand::Subcommand,
            view::{self, ReplyLayout},
        },
        gateway::{Gateway, wire::requests},
        session::{choice, models},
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
        .takes(&[optional(word(Slot::Model))])
        .runs(|context| Box::pin(choose_model(context))),
    Subcommand::new(
        "mode",
        "This session's mode, such as agent.code.normal, or default. Alone, it lists them",
    )
    .takes(&[optional(word(Slot::Mode))])
    .runs(|context| Box::pin(choose_mode(context))),
];

/// The argument that resets a session's choice to the settings.
const DEFAULT: &str = "default";

const MODES: [(&str, &str); 8] = [
    ("agent.work.normal", "one agent, for general work"),
    ("agent.work.plan", "the same, but it plans first"),
    ("agent.code.normal", "one agent, for code"),
    ("agent.code.plan", "the same, but it plans first"),
    ("team.work.normal", "a team, for general work"),
    ("team.work.plan", "the same, but it plans first"),
    ("team.code.normal", "a team, for code"),
    ("team.code.plan", "the same, but it plans first"),
];

async fn validate(context: &Context<'_>) -> Result<String> {
    context
        .ask(requests::validate_model(&model_entry(context).await?))
        .await?;
    Ok("The model answers.".into())
}

async fn model_info(context: &Context<'_>) -> Result<String> {
    Ok(view::render(
        &model_entry(context).await?,
        ReplyLayout::WHOLE,
    ))
}

async fn choose_model(context: &Context<'_>) -> Result<String> {
    let typed = context.args.text(Slot::Model);
    let mut chosen = context.chosen().await;
    if typed.is_empty() {
        let current = model_in_words(&context.next_choice(&chosen)?);
        return Ok(format!(
            "This session's model is {current}. /jiuwen models lists the others."
        ));
    }
    chosen.model_name = None;
    if !typed.eq_ignore_ascii_case(DEFAULT) {
        let mut gateway = Gateway::connect(context.call).await?;
        let known = models::known_name(&mut gateway, &context.call.settings.jiuwen, typed).await;
        gateway.close().await;
        chosen.model_name = Some(known?);
    }
    let next = context.next_choice(&chosen)?;
    let name = chosen.model_name;
    if name.is_some() && next.model_name != name {
        return Err(fixed_by_model(
            context,
            "gateway model",
            &model_in_words(&next),
        ));
    }
    let confirmation = confirmation("model", name.is_none(), &model_in_words(&next));
    context
        .edit_mapping(|mapping| mapping.chosen.model_name = name)
        .await?;
    Ok(confirmation)
}

fn model_in_words(choice: &ModelChoice) -> String {
    let name = choice.model_name.clone();
    name.unwrap_or_else(|| "the gateway's active one".into())
}

async fn choose_mode(context: &Context<'_>) -> Result<String> {
    let typed = context.args.text(Slot::Mode).to_lowercase();
    if typed.is_empty() {
        return list_modes(context).await;
    }
    let mode = Some(typed).filter(|mode| mode != DEFAULT);
    if mode.as_deref().is_some_and(|mode| !is_mode(mode)) {
        let modes = list_modes(context).await?;
        return Err(ChatInputFault::UnknownMode { modes }.into());
    }
    let chosen = ModelChoice {
        chat_mode: mode.clone(),
        ..context.chosen().await
    };
    let next = context.next_choice(&chosen)?.mode();
    let settings = &context.call.settings.jiuwen;
    let fixed = choice::by_model(settings, context.invocation.model.as_deref())?.chat_mode;
    if mode.is_some() && fixed.is_some() && mode.as_ref() != Some(&next) {
        return Err(fixed_by_model(context, "mode", &next));
    }
    let mut confirmation = confirmation("mode", mode.is_none(), &next);
    if mode.as_ref().is_some_and(|mode| *mode != next) {
        confirmation.push_str(" That is the plan mode of your choice, while DSH is planning.");
    }
    context
        .edit_mapping(|mapping| mapping.chosen.chat_mode = mode)
        .await?;
    Ok(confirmation)
}

pub async fn list_modes(context: &Context<'_>) -> Result<String> {
    let current = context.next_choice(&context.chosen().await)?.mode();
    let mut lines = vec![format!(
        "This session's mode is {current}. Change it with /jiuwen mode MODE:"
    )];
    for (mode, meaning) in MODES {
        let mark = if mode == full_name(&current) {
            " (current)"
        } else {
            ""
        };
        lines.push(format!("{mode}: {meaning}{mark}"));
    }
    lines.push(format!("{DEFAULT}: what the settings say"));
    Ok(lines.join("\n"))
}

fn fixed_by_model(context: &Context, what: &'static str, value: &str) -> Error {
    let model = context.invocation.model.as_deref().unwrap_or("in use");
    ChatInputFault::FixedByModel {
        model: model.into(),
        what,
        value: value.into(),
    }
    .into()
}

fn confirmation(what: &str, is_default: bool, next: &str) -> String {
    let default = if is_default { "the default, " } else { "" };
    format!("From the next turn, this session's {what} is {default}{next}.")
}

/// Checks a mode's name, because the gateway would silently run an unknown mode as its default.
fn is_mode(mode: &str) -> bool {
    MODES.iter().any(|(known, _)| *known == full_name(mode))
}

fn full_name(mode: &str) -> &str {
    match mode {
        "agent" => "agent.work.normal",
        "agent.plan" => "agent.work.plan",
        "team" => "team.work.normal",
        full => full,
    }
}

/// Returns the gateway's entry for the named model, or for the active model if none was named.
async fn model_entry(context: &Context<'_>) -> Result<Value> {
    let listed = context.ask(requests::models()).await?;
    let asked = context.args[Slot::Model]
        .as_str()
        .unwrap_or(&listed.active_model);
    for (model, entry) in listed.entries() {
        let mut names = model.model_name.iter().chain([&model.alias]);
        if names.any(|name| input::same_word(name, asked)) {
            return Ok(entry.clone());
        }
    }
    Err(ChatInputFault::UnknownGatewayModel.into())
}
