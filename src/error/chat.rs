//! The ways in which a chat message or a `/jiuwen` command can be wrong.

use crate::locale::{Phrase, phrase};

#[derive(Debug, Clone, PartialEq)]
pub enum ChatInputFault {
    NoText,
    UnsupportedImage {
        name: String,
    },

    /// `meant` is the subcommand that the person most likely meant.
    UnknownSubcommand {
        meant: Option<String>,
    },
    /// `choices` has a line of help for each subcommand that starts with what was typed.
    IncompleteSubcommand {
        choices: Vec<Phrase>,
    },
    UnsupportedSubcommand {
        name: &'static str,
        reason: Phrase,
    },
    /// `help` is the subcommand's line of help.
    Usage {
        mistake: UsageMistake,
        help: Phrase,
    },

    NoSession,
    NoTurnRunning,
    TurnRunning,
    /// `modes` lists those that there are.
    UnknownMode {
        modes: Phrase,
    },
    UnknownGatewayModel,
    UnknownTool {
        typed: String,
        meant: Option<String>,
    },
    /// The model that is chosen in DSH fixes `what`, the mode or the gateway's model, at `value`.
    FixedByModel {
        model: String,
        what: Phrase,
        value: Phrase,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum UsageMistake {
    Missing { argument: String },
    BadValue { argument: String, expected: Phrase },
    TooManyWords,
    Unconfirmed,
}

impl ChatInputFault {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::NoText => phrase!("chat.noText"),
            Self::UnsupportedImage { name } => phrase!("chat.unsupportedImage", name),
            Self::UnknownSubcommand { meant: Some(meant) } => {
                phrase!("answers.misspeltSubcommand", meant)
            }
            Self::UnknownSubcommand { meant: None } => phrase!("answers.unknownSubcommand"),
            Self::IncompleteSubcommand { choices } => {
                phrase!("answers.chooseSubcommand", choices = choices.clone())
            }
            Self::UnsupportedSubcommand { name, reason } => {
                phrase!("answers.leftOut", name = *name, reason)
            }
            Self::Usage { mistake, help } => Phrase::lines(vec![mistake.phrase(), help.clone()]),
            Self::NoSession => phrase!("answers.noSession"),
            Self::NoTurnRunning => phrase!("answers.noTurnToSupplement"),
            Self::TurnRunning => phrase!("answers.turnRunning"),
            Self::UnknownMode { modes } => phrase!("answers.unknownMode", modes),
            Self::UnknownGatewayModel => phrase!("answers.unknownModel"),
            Self::UnknownTool {
                typed,
                meant: Some(meant),
            } => phrase!("answers.misspeltTool", typed, meant),
            Self::UnknownTool { typed, meant: None } => phrase!("answers.unknownTool", typed),
            Self::FixedByModel { model, what, value } => {
                phrase!("answers.fixedByModel", model, what, value)
            }
        }
    }
}

impl UsageMistake {
    fn phrase(&self) -> Phrase {
        match self {
            Self::Missing { argument } => phrase!("answers.missingArgument", argument),
            Self::BadValue { argument, expected } => {
                phrase!("answers.badArgument", argument, expected)
            }
            Self::TooManyWords => phrase!("answers.tooManyWords"),
            Self::Unconfirmed => phrase!("answers.unconfirmed"),
        }
    }
}
