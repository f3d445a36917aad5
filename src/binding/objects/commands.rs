//! The input, the result and the help of the `/jiuwen` command.

use napi_derive::napi;

use super::host::SessionFacts;
use crate::{error::Result, jiuwen::commands};

#[napi(object, object_to_js = false)]
pub struct Invocation {
    pub session_id: String,
    /// The text that the user typed after `/jiuwen`.
    pub input: Option<String>,
    /// The model that is selected, if it is one of ours.
    pub model: Option<String>,
    pub facts: Option<SessionFacts>,
}

#[napi(
    discriminant = "kind",
    discriminant_case = "camelCase",
    object_from_js = false
)]
pub enum CommandResult {
    Success { text: String },
    Error { text: String },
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
            facts,
        }: Invocation,
    ) -> Self {
        Self {
            session_id,
            input: input.unwrap_or_default(),
            model,
            facts: facts.map(Into::into).unwrap_or_default(),
        }
    }
}

impl From<Result<String>> for CommandResult {
    fn from(outcome: Result<String>) -> Self {
        match outcome {
            Ok(text) => CommandResult::Success { text },
            Err(error) => CommandResult::Error {
                text: error.to_string(),
            },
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
