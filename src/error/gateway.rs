//! The failures of a request to the JiuwenSwarm gateway.

use super::{connection::Cause, kinds::Error};
use crate::locale::{Phrase, phrase};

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
        reason: Phrase,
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
        reason: Phrase,
    },
    UploadTooLarge {
        name: String,
    },
    TooManyUploads {
        name: String,
        limit: usize,
        is_image: bool,
    },

    TeamInReadOnly {
        preset: Phrase,
    },
    TeamNotApproved {
        preset: Phrase,
    },
    PresetBecameStricter {
        preset: Phrase,
    },
    /// `tool` is in Markdown. `was_listed` says that we had set a level for it.
    ToolRanUnasked {
        tool: String,
        preset: Phrase,
        was_listed: bool,
    },
    /// `cause` is a sentence on what the gateway enforces instead.
    PresetNotEnforced {
        preset: Phrase,
        was_running: bool,
        cause: Phrase,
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
    Other(Box<Error>),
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

    pub fn phrase(&self) -> Phrase {
        match self {
            Self::Unavailable { url, outage } => {
                phrase!("chat.unavailable", url, outage = outage.phrase())
            }
            Self::CredentialsRefused { url } => phrase!("chat.credentialsRefused", url),
            Self::MalformedCredential { header } => phrase!("chat.malformedCredential", header),
            Self::NoReply { method } => phrase!("chat.noReply", method),
            Self::ConnectionLost { reason } => phrase!("chat.connectionLost", reason),
            Self::Gone => phrase!("chat.gone"),
            Self::Restarted => phrase!("chat.restarted"),
            Self::TurnAbandoned => phrase!("chat.turnAbandoned"),
            Self::Silent { ms } => phrase!("chat.silent", ms = *ms),
            Self::Refused { method, reason } => phrase!("chat.refused", method, reason),
            Self::TurnFailed { reason } => phrase!("chat.turnFailed", reason),
            Self::ItemFailed { reason } => phrase!("chat.itemFailed", reason),
            Self::UnknownModel { asked, known } => {
                phrase!("chat.unknownModel", asked, known = known.join(", "))
            }
            Self::MessageTooLarge => phrase!("chat.messageTooLarge"),
            Self::HistoryTooLong { pages } => phrase!("chat.historyTooLong", pages = *pages),
            Self::UploadFailed { name, reason } => phrase!("chat.uploadFailed", name, reason),
            Self::UploadTooLarge { name } => phrase!("chat.uploadTooLarge", name),
            Self::TooManyUploads {
                name,
                limit,
                is_image: true,
            } => phrase!("chat.tooManyImages", name, limit = *limit),
            Self::TooManyUploads { name, limit, .. } => {
                phrase!("chat.tooManyFiles", name, limit = *limit)
            }
            Self::TeamInReadOnly { preset } => phrase!("chat.teamInReadOnly", preset),
            Self::TeamNotApproved { preset } => phrase!("chat.teamNotApproved", preset),
            Self::PresetBecameStricter { preset } => phrase!("chat.presetBecameStricter", preset),
            Self::ToolRanUnasked {
                tool,
                preset,
                was_listed: true,
            } => phrase!("chat.listedToolRanUnasked", tool, preset),
            Self::ToolRanUnasked { tool, preset, .. } => {
                phrase!("chat.toolRanUnasked", tool, preset)
            }
            Self::PresetNotEnforced {
                preset,
                was_running: true,
                cause,
            } => phrase!("chat.presetLapsed", preset, cause),
            Self::PresetNotEnforced { preset, cause, .. } => {
                phrase!("chat.presetNotEnforced", preset, cause)
            }
            Self::PermissionsNeedRestart => phrase!("chat.permissionsNeedRestart"),
            Self::ManagedByNewerVersion => phrase!("chat.managedByNewerVersion"),
            Self::ToolServer(fault) => fault.phrase(),
        }
    }
}

impl Outage {
    fn phrase(&self) -> Phrase {
        match self {
            Self::NoAnswer | Self::Connection(Cause::Timeout(_)) => phrase!("chat.outageNoAnswer"),
            Self::Status(status) => phrase!("chat.outageStatus", status = *status),
            Self::Connection(Cause::Refused) => phrase!("chat.outageRefused"),
            Self::Connection(Cause::Dns(_)) => phrase!("chat.outageDns"),
            Self::Connection(Cause::Tls(_) | Cause::RemoteBrowserTls(_)) => {
                phrase!("chat.outageTls")
            }
            Self::Connection(
                Cause::Proxy { proxy, .. } | Cause::UnusableProxy { variable: proxy },
            ) => phrase!("chat.outageProxy", proxy),
            Self::Connection(Cause::Encoding(detail) | Cause::Other(detail)) => {
                phrase!("chat.outageTransfer", detail)
            }
            Self::HungUp => phrase!("chat.outageHungUp"),
            Self::NoGreeting => phrase!("chat.outageNoGreeting"),
            Self::Other(error) => error.phrase(),
        }
    }
}

impl ToolServerFault {
    fn phrase(&self) -> Phrase {
        match self {
            Self::UrlWithoutPort => phrase!("chat.mcpUrlWithoutPort"),
            Self::ListensOnLoopback => phrase!("chat.mcpOnLoopback"),
            Self::ListensOnEveryAddress => phrase!("chat.mcpOnEveryAddress"),
            Self::CannotListen { address, reason } => {
                phrase!("chat.mcpCannotListen", address, reason)
            }
            Self::Unreachable { url } => phrase!("chat.mcpUnreachable", url),
        }
    }
}
