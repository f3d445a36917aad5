//! The `/jiuwen` command.

use napi_derive::napi;

use crate::{error::Result, jiuwen::commands};

#[napi(object, object_to_js = false)]
pub struct Invocation {
    pub session_id: String,
    /// What follows `/jiuwen`.
    pub input: Option<String>,
    /// The session's permission preset.
    pub permission: Option<String>,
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
            permission,
        }: Invocation,
    ) -> Self {
        Self {
            session_id,
            input: input.unwrap_or_default(),
            permission,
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
