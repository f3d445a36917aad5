//! The ways in which a chat message or a `/jiuwen` command can be wrong.

use crate::diagnostic::{Description, Diagnostic, FrontEnd, Remedy, fact};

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
        choices: String,
    },
    UnsupportedSubcommand {
        name: &'static str,
        reason: &'static str,
    },
    /// `help` is the subcommand's line of help.
    Usage {
        mistake: UsageMistake,
        help: String,
    },

    NoSession,
    NoTurnRunning,
    TurnRunning,
    /// `modes` lists those that there are.
    UnknownMode {
        modes: String,
    },
    UnknownGatewayModel,
    UnknownTool {
        typed: String,
        meant: Option<String>,
    },
    /// The model that is chosen in DSH fixes `what`, the mode or the gateway's model, at `value`.
    FixedByModel {
        model: String,
        what: &'static str,
        value: String,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum UsageMistake {
    Missing {
        argument: String,
    },
    BadValue {
        argument: String,
        expected: &'static str,
    },
    TooManyWords,
    Unconfirmed,
}

impl Diagnostic for ChatInputFault {
    fn describe(&self, front_end: FrontEnd) -> Description {
        match self {
            Self::NoText => fact!("There is no text to send."),
            Self::UnsupportedImage { name } => {
                fact!("{name} is not a PNG, JPEG, WebP or GIF image, so nothing was sent.")
            }

            Self::UnknownSubcommand { meant } => {
                fact!("There is no such subcommand.").remedy(match meant {
                    Some(name) => Remedy::UseName(format!("/jiuwen {name}")),
                    None => Remedy::Advice("See /jiuwen help."),
                })
            }
            Self::IncompleteSubcommand { choices } => fact!("Choose one of these.\n{choices}"),
            Self::UnsupportedSubcommand { name, reason } => {
                fact!("/jiuwen {name} is left out. {reason}.")
            }
            Self::Usage { mistake, help } => {
                mistake.describe(front_end).causes("\n", [help.clone()])
            }

            Self::NoSession => fact!("This session has no Jiuwen session yet.")
                .advice("Send Jiuwen a message first."),
            Self::NoTurnRunning => fact!("No turn is running.").advice("Send it as a message."),
            Self::TurnRunning => fact!("A turn is running.").advice("Try again when it has ended."),
            Self::UnknownMode { modes } => fact!("There is no such mode. {modes}"),
            Self::UnknownGatewayModel => {
                fact!("The gateway has no such model.").advice("See /jiuwen models.")
            }
            Self::UnknownTool { typed, meant } => fact!("The gateway has no tool named {typed}.")
                .remedy(match meant {
                    Some(name) => Remedy::UseName(name.clone()),
                    None => Remedy::Advice("See /jiuwen permissions and /jiuwen tools."),
                }),
            Self::FixedByModel { model, what, value } => {
                fact!("Nothing was changed: the model {model} fixes the {what} at {value}.")
                    .advice("Pick another model in DSH first.")
            }
        }
    }
}

impl Diagnostic for UsageMistake {
    fn describe(&self, _: FrontEnd) -> Description {
        match self {
            Self::Missing { argument } => fact!("{argument} is missing."),
            Self::BadValue { argument, expected } => fact!("{argument} must be {expected}."),
            Self::TooManyWords => fact!("There are too many words.")
                .advice("Put quotes around a value that has spaces."),
            Self::Unconfirmed => {
                fact!("Nothing was done.").advice("To go ahead, repeat it with confirm at the end.")
            }
        }
    }
}
