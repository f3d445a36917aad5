//! The failures of a request to the JiuwenSwarm gateway.

use super::connection::Cause;
use crate::diagnostic::{Description, Diagnostic, FrontEnd, Remedy, fact};

/// The class of a problem, which decides its error code.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum GatewayFault {
    Unreachable,
    Unauthorized,
    Disconnected,
    Timeout,
    TooLarge,
    UnknownModel,
    /// The session's permission preset cannot be made to hold.
    NotPermitted,
    /// The gateway itself reported the failure.
    Failed,
}

/// What went wrong in a turn, or in another request to the gateway.
#[derive(Debug, Clone, PartialEq)]
pub enum GatewayProblem {
    Unavailable {
        url: String,
        outage: Outage,
    },
    CredentialsRefused {
        url: String,
    },
    MalformedCredential {
        header: String,
    },
    NoReply {
        method: String,
    },
    /// The socket was lost, and no reconnection was tried.
    ConnectionLost {
        reason: String,
    },
    /// The socket was lost, and the gateway did not come back in time.
    Gone,
    Restarted,
    TurnAbandoned,
    Silent {
        ms: u128,
    },

    // The reasons in these three are the gateway's own words.
    Refused {
        method: String,
        reason: String,
    },
    TurnFailed {
        reason: String,
    },
    ItemFailed {
        reason: String,
    },
    UnknownModel {
        asked: String,
        known: Vec<String>,
    },

    MessageTooLarge,
    HistoryTooLong {
        pages: usize,
    },
    UploadFailed {
        name: String,
        reason: String,
    },
    UploadTooLarge {
        name: String,
    },
    /// `kind` is "images" or "files".
    TooManyUploads {
        name: String,
        limit: usize,
        kind: &'static str,
    },

    TeamInReadOnly {
        preset: String,
    },
    TeamNotApproved {
        preset: String,
    },
    PresetBecameStricter {
        preset: String,
    },
    /// `tool` is in Markdown. `was_listed` says that we had set a level for it.
    ToolRanUnasked {
        tool: String,
        preset: String,
        was_listed: bool,
    },
    /// `cause` is a sentence on what the gateway enforces instead.
    PresetNotEnforced {
        preset: String,
        was_running: bool,
        cause: String,
    },
    PermissionsNeedRestart,
    ManagedByNewerVersion,

    ToolServer(ToolServerFault),
}

/// The ways in which opening a socket to the gateway fails.
#[derive(Debug, Clone, PartialEq)]
pub enum Outage {
    NoAnswer,
    Status(u16),
    Connection(Cause),
    HungUp,
    NoGreeting,
    /// The value is the message of some other error.
    Other(String),
}

/// The reasons why the gateway cannot reach the MCP server that offers it DSH's tools.
#[derive(Debug, Clone, PartialEq)]
pub enum ToolServerFault {
    UrlWithoutPort,
    ListensOnLoopback,
    ListensOnEveryAddress,
    CannotListen { address: String, reason: String },
    Unreachable { url: String },
}

impl GatewayProblem {
    pub fn fault(&self) -> GatewayFault {
        match self {
            Self::Unavailable { .. } | Self::ToolServer(_) => GatewayFault::Unreachable,
            Self::CredentialsRefused { .. } | Self::MalformedCredential { .. } => {
                GatewayFault::Unauthorized
            }
            Self::ConnectionLost { .. } | Self::Gone | Self::Restarted | Self::TurnAbandoned => {
                GatewayFault::Disconnected
            }
            Self::NoReply { .. } | Self::Silent { .. } => GatewayFault::Timeout,
            Self::MessageTooLarge
            | Self::HistoryTooLong { .. }
            | Self::UploadTooLarge { .. }
            | Self::TooManyUploads { .. } => GatewayFault::TooLarge,
            Self::UnknownModel { .. } => GatewayFault::UnknownModel,
            Self::TeamInReadOnly { .. }
            | Self::TeamNotApproved { .. }
            | Self::PresetBecameStricter { .. }
            | Self::ToolRanUnasked { .. }
            | Self::PresetNotEnforced { .. } => GatewayFault::NotPermitted,
            Self::Refused { .. }
            | Self::TurnFailed { .. }
            | Self::ItemFailed { .. }
            | Self::UploadFailed { .. }
            | Self::PermissionsNeedRestart
            | Self::ManagedByNewerVersion => GatewayFault::Failed,
        }
    }
}

impl Diagnostic for GatewayProblem {
    #[expect(
        clippy::too_many_lines,
        reason = "it is a table, with a row for each problem"
    )]
    fn describe(&self, front_end: FrontEnd) -> Description {
        let no_team =
            "Nothing was sent. The gateway cannot hold a Jiuwen team to this session's preset";
        match self {
            Self::Unavailable { url, outage } => fact!(
                "The JiuwenSwarm gateway at {url} is not available: {}",
                outage.message(front_end)
            )
            .advice(
                "Start it with `jiuwenswarm-app` (first time: `pip install workswarm`, then \
                 `jiuwenswarm-init`), or correct the setting jiuwen.gatewayURL.",
            ),
            Self::CredentialsRefused { url } => {
                fact!("The JiuwenSwarm gateway at {url} refused the credentials.")
                    .advice("Check the setting jiuwen.authToken.")
            }
            Self::MalformedCredential { header } => fact!(
                "The gateway's credential for the header {header} has a line break or a control \
                 character, so it cannot be sent."
            )
            .advice("Enter it again."),
            Self::NoReply { method } => {
                fact!("The JiuwenSwarm gateway did not answer {method}.").remedy(Remedy::TryAgain)
            }
            Self::ConnectionLost { reason } => {
                fact!("The connection to the JiuwenSwarm gateway was lost ({reason}).")
                    .advice("If it has stopped, start it with `jiuwenswarm-app`.")
            }
            Self::Gone => fact!(
                "The connection to the JiuwenSwarm gateway was lost, and it has not come back."
            )
            .advice("Start it with `jiuwenswarm-app`, then send your message again."),
            Self::Restarted => {
                fact!("The JiuwenSwarm gateway restarted before it finished the turn.")
                    .advice("Send your message again.")
            }
            Self::TurnAbandoned => {
                fact!("The JiuwenSwarm gateway stopped or failed before it finished the turn.")
                    .advice("If it is not running, start it with `jiuwenswarm-app`.")
            }
            Self::Silent { ms } => {
                fact!("JiuwenSwarm was silent for {ms} ms, so the turn was cancelled.")
                    .advice("The limit is jiuwen.requestTimeoutMs.")
            }

            Self::Refused { method, reason } => fact!("The gateway refused {method}: {reason}"),
            Self::TurnFailed { reason } => fact!("JiuwenSwarm reported an error: {reason}"),
            Self::ItemFailed { reason } => fact!("{reason}"),
            Self::UnknownModel { asked, known } => {
                fact!("There is no model {asked}.").remedy(Remedy::ChooseModel(known.clone()))
            }

            Self::MessageTooLarge => {
                fact!("The message is over the gateway's limit of 3 MiB, and was not sent.")
                    .advice("Save it as a file and name its path.")
            }
            Self::HistoryTooLong { pages } => fact!(
                "The turn has more than {pages} pages in the gateway's history, so it cannot be \
                 recovered."
            )
            .advice("See /jiuwen history, and start a new chat to go on."),
            Self::UploadFailed { name, reason } => {
                fact!("{name} could not be uploaded ({reason}), so nothing was sent.")
            }
            Self::UploadTooLarge { name } => {
                fact!("{name} is over the gateway's limit of 10 MiB, so nothing was sent.")
            }
            Self::TooManyUploads { name, limit, kind } => fact!(
                "{name} is past the gateway's limit of {limit} {kind} a message, so nothing was sent."
            ),

            Self::TeamInReadOnly { preset } => fact!(
                "{no_team}, {preset}, since its leader can write any file and run any command."
            )
            .remedy(Remedy::ApproveTeam {
                needs_other_preset: true,
            }),
            Self::TeamNotApproved { preset } => fact!(
                "{no_team}, {preset}, and the team was not approved."
            )
            .remedy(Remedy::ApproveTeam {
                needs_other_preset: false,
            }),
            Self::PresetBecameStricter { preset } => {
                fact!("The session became {preset} while Jiuwen worked, so its turn was stopped.")
                    .advice("Send a message to go on under the new preset.")
            }
            Self::ToolRanUnasked {
                tool,
                preset,
                was_listed,
            } => fact!(
                "Jiuwen's own tool {tool} ran unasked although this session is {preset}, so the \
                 turn was stopped."
            )
            .advice(if *was_listed {
                "Something on the gateway overrides its level: see /jiuwen permissions, or start a \
                 new chat."
            } else {
                "The gateway had not listed it. It is listed now, and follows the preset from the \
                 next turn."
            }),
            Self::PresetNotEnforced {
                preset,
                was_running,
                cause,
            } => {
                let consequence = if *was_running {
                    "the turn was stopped"
                } else {
                    "nothing was sent"
                };
                fact!(
                    "Jiuwen's own tools cannot be held to this session's preset, {preset}, so \
                     {consequence}. {cause}"
                )
                .advice(
                    "To go on, mend that and send the message again, choose another model, or give \
                     this session full access.",
                )
            }
            Self::PermissionsNeedRestart => {
                fact!("The gateway could not apply its permissions while it runs.")
            }
            Self::ManagedByNewerVersion => {
                fact!("A newer dsh-uplink manages this gateway's permissions.")
                    .advice("Upgrade this one.")
            }

            Self::ToolServer(fault) => fault.describe(front_end),
        }
    }
}

impl Diagnostic for Outage {
    fn describe(&self, front_end: FrontEnd) -> Description {
        match self {
            Self::NoAnswer => fact!("it does not answer."),
            Self::Status(status) => fact!("it answered HTTP {status}; its path is usually /ws."),
            Self::Connection(cause) => cause.describe(front_end),
            Self::HungUp => fact!("it hung up before its greeting."),
            Self::NoGreeting => fact!("it sends no greeting, so it may still be starting."),
            Self::Other(message) => fact!("{message}"),
        }
    }
}

impl Diagnostic for ToolServerFault {
    fn describe(&self, _: FrontEnd) -> Description {
        match self {
            Self::UrlWithoutPort => fact!("jiuwen.mcpURL leads to one port, so jiuwen.mcpListen must name that port."),
            Self::ListensOnLoopback => fact!("The gateway is on another machine, and cannot reach this one's loopback.").advice("Set jiuwen.mcpListen to an address of this machine that it can reach."),
            Self::ListensOnEveryAddress => fact!("The gateway is on another machine, and jiuwen.mcpListen names no one address.").advice("Set jiuwen.mcpURL to the address by which it reaches this machine."),
            Self::CannotListen { address, reason } => fact!("No port could be opened at {address} ({reason}).").advice("Check jiuwen.mcpListen."),
            Self::Unreachable { url } => fact!("The gateway cannot reach {url}.").advice(
                "If it is in a container or behind a tunnel, set jiuwen.mcpListen and jiuwen.mcpURL. \
                 If it uses a proxy, its NO_PROXY needs that address.",
            ),
        }
    }
}
