//! The subcommands for models and modes.

use serde_json::Value;

use crate::{
    config::{MODES, ModelChoice, full_mode_name},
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
    locale::{Phrase, phrase},
};

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand::new("models", "List the gateway's models")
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
        "Have the gateway test a model's address and key",
    )
    .takes(&[optional(word(Slot::Model))])
    .runs(|context| Box::pin(validate(context))),
    Subcommand::new("model-info", "Show a model's settings")
        .takes(&[optional(word(Slot::Model))])
        .runs(|context| Box::pin(model_info(context))),
    Subcommand::new("model", "Show or set this session's gateway model. Pass default to reset it")
        .takes(&[optional(word(Slot::Model))])
        .runs(|context| Box::pin(choose_model(context))),
    Subcommand::new(
        "mode",
        "Set this session's mode, such as agent.code.normal, or default. Without a mode, list the modes",
    )
    .takes(&[optional(word(Slot::Mode))])
    .runs(|context| Box::pin(choose_mode(context))),
];

/// The argument that resets a session's choice to the settings.
const DEFAULT: &str = "default";

async fn validate(context: &Context<'_>) -> Result<Phrase> {
    context
        .ask(requests::validate_model(&model_entry(context).await?))
        .await?;
    Ok(phrase!("answers.modelAnswers"))
}

async fn model_info(context: &Context<'_>) -> Result<Phrase> {
    Ok(view::render(
        &model_entry(context).await?,
        ReplyLayout::WHOLE,
        context.call.locale,
    ))
}

async fn choose_model(context: &Context<'_>) -> Result<Phrase> {
    let typed = context.args.text(Slot::Model);
    let mut chosen = context.chosen().await;
    if typed.is_empty() {
        let current = model_in_words(&context.next_choice(&chosen)?);
        return Ok(phrase!("answers.currentModel", current));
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
            phrase!("answers.theModel"),
            model_in_words(&next),
        ));
    }
    let confirmation = confirmation(
        phrase!("answers.model"),
        name.is_none(),
        model_in_words(&next),
    );
    context
        .edit_mapping(|mapping| mapping.chosen.model_name = name)
        .await?;
    Ok(confirmation)
}

fn model_in_words(choice: &ModelChoice) -> Phrase {
    let name = choice.model_name.as_deref();
    name.map_or_else(|| phrase!("answers.activeModel"), Phrase::verbatim)
}

async fn choose_mode(context: &Context<'_>) -> Result<Phrase> {
    let typed = context.args.text(Slot::Mode).to_lowercase();
    if typed.is_empty() {
        return list_modes(context).await;
    }
    let mode = full_mode_name(&typed).map(str::to_owned);
    if mode.is_none() && typed != DEFAULT {
        let modes = list_modes(context).await?;
        return Err(ChatInputFault::UnknownMode { modes }.into());
    }
    let chosen = ModelChoice {
        chat_mode: mode.clone(),
        ..context.chosen().await
    };
    let next = context.next_choice(&chosen)?.effective_mode().to_owned();
    let settings = &context.call.settings.jiuwen;
    let fixed = choice::by_model(settings, context.invocation.model.as_deref())?.chat_mode;
    if mode.is_some() && fixed.is_some() && mode.as_ref() != Some(&next) {
        return Err(fixed_by_model(
            context,
            phrase!("answers.mode"),
            Phrase::verbatim(next),
        ));
    }
    let mut confirmation = confirmation(
        phrase!("answers.mode"),
        mode.is_none(),
        Phrase::verbatim(&next),
    );
    if mode.as_ref().is_some_and(|mode| *mode != next) {
        confirmation = phrase!("answers.planVariant", confirmation);
    }
    context
        .edit_mapping(|mapping| mapping.chosen.chat_mode = mode)
        .await?;
    Ok(confirmation)
}

pub async fn list_modes(context: &Context<'_>) -> Result<Phrase> {
    let current = context
        .next_choice(&context.chosen().await)?
        .effective_mode();
    let mut lines = vec![phrase!("answers.currentMode", current)];
    for (mode, _) in MODES {
        let meaning = match mode {
            "agent.work.normal" => phrase!("answers.agentForWork"),
            "agent.code.normal" => phrase!("answers.agentForCode"),
            "team.work.normal" => phrase!("answers.teamForWork"),
            "team.code.normal" => phrase!("answers.teamForCode"),
            _ => phrase!("answers.plansFirst"),
        };
        lines.push(if mode == current {
            phrase!("answers.currentModeLine", mode, meaning)
        } else {
            phrase!("answers.modeLine", mode, meaning)
        });
    }
    lines.push(phrase!(
        "answers.modeLine",
        mode = DEFAULT,
        meaning = phrase!("answers.asInSettings")
    ));
    Ok(Phrase::lines(lines))
}

fn fixed_by_model(context: &Context, what: Phrase, value: Phrase) -> Error {
    let first = || context.call.settings.jiuwen.catalog()[0].id.clone();
    let model = context.invocation.model.clone().unwrap_or_else(first);
    ChatInputFault::FixedByModel { model, what, value }.into()
}

fn confirmation(what: Phrase, is_default: bool, next: Phrase) -> Phrase {
    if is_default {
        phrase!("answers.defaultChosen", what, next)
    } else {
        phrase!("answers.chosen", what, next)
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
