//! The input, the result and the help of the `/jiuwen` command.

use napi_derive::napi;

use super::host::SessionFacts;
use crate::{error::Result, jiuwen::commands, locale::Locale};

#[napi(object, object_to_js = false)]
pub struct Invocation {
    pub session_id: String,
    /// The text that the user typed after `/jiuwen`.
    pub input: Option<String>,
    /// The model that is selected, if it is one of ours.
    pub model: Option<String>,
    /// Whether DSH is running a turn of the session.
    pub is_running: Option<bool>,
    pub facts: Option<SessionFacts>,
}

#[napi(
    discriminant = "kind",
    discriminant_case = "camelCase",
    object_from_js = false
)]
pub enum CommandResult {
    Success {
        text: String,
        action: Option<HostAction>,
    },
    Error {
        text: String,
    },
}

/// What the host is to do to the running turn.
#[napi(discriminant_case = "camelCase", object_from_js = false)]
pub enum HostAction {
    Stop,
    Steer { message_id: String, text: String },
}

#[napi(object, object_from_js = false)]
pub struct SubcommandHelp {
    pub topic: String,
    pub usage: String,
    pub help: String,
}

impl From<Invocation> for commands::Invocation {
    fn from(
        Invocation {
            session_id,
            input,
            model,
            is_running,
            facts,
        }: Invocation,
    ) -> Self {
        Self {
            session_id,
            input: input.unwrap_or_default(),
            model,
            is_running: is_running.unwrap_or(false),
            facts: facts.map(Into::into).unwrap_or_default(),
        }
    }
}

impl CommandResult {
    pub fn new(outcome: Result<commands::Answer>, locale: Locale) -> Self {
        match outcome {
            Ok(answer) => Self::Success {
                text: locale.say(&answer.text),
                action: answer.action.map(HostAction::from),
            },
            Err(error) => Self::Error {
                text: locale.say(&error.phrase()),
            },
        }
    }
}

impl From<commands::HostAction> for HostAction {
    fn from(action: commands::HostAction) -> Self {
        match action {
            commands::HostAction::Stop => Self::Stop,
            commands::HostAction::Steer { message_id, text } => Self::Steer { message_id, text },
        }
    }
}

impl SubcommandHelp {
    pub fn all() -> Vec<Self> {
        let mut all = Vec::new();
        for (topic, subcommands) in commands::catalog::TOPICS {
            all.extend(subcommands.iter().map(|subcommand| Self {
                topic: topic.into(),
                usage: subcommand.usage(),
                help: subcommand.help.into(),
            }));
        }
        all
    }
}
