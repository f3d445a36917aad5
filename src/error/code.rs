//! The stable code of each error, for programs.

use document::{Error as DocumentError, ReaderFailure, reader::FileProblem};

use super::{
    action::ActionFault, connection::Cause, file::FileFault, gateway::GatewayFault, kinds::Error,
};

/// The family of codes that a call answers with: `WEB_…` or `JIUWEN_…`.
#[derive(Debug, Clone, Copy)]
pub enum CodeFamily {
    Web,
    Jiuwen,
}

impl Error {
    pub fn code(&self, family: CodeFamily) -> &'static str {
        match family {
            CodeFamily::Web => self.web_code(),
            CodeFamily::Jiuwen => self.jiuwen_code(),
        }
    }

    /// No Jiuwen code is one that DSH retries, since a turn has side effects.
    fn jiuwen_code(&self) -> &'static str {
        match self {
            Self::Gateway { fault, .. } => gateway_code(*fault),
            Self::Aborted | Self::Closed => "JIUWEN_ABORTED",
            Self::Argument(_) | Self::ChatInput(_) => "JIUWEN_INVALID_ARGUMENT",
            Self::Storage(_) => "JIUWEN_STORAGE",
            _ => "JIUWEN_ERROR",
        }
    }

    fn web_code(&self) -> &'static str {
        match self {
            _ if self.is_challenge() => "WEB_FETCH_CHALLENGED",
            _ if self.lacks_credential() => "WEB_PROVIDER_CREDENTIAL_MISSING",
            Self::Gateway { fault, .. } => gateway_code(*fault),
            Self::PathAsUrl(error) => error.web_code(),
            Self::File { fault, .. } => match fault {
                FileFault::Missing => "UPLINK_FILE_NOT_FOUND",
                FileFault::TooLarge { .. } => "WEB_FETCH_TOO_LARGE",
                FileFault::Denied(_) | FileFault::OutsideRoots(_) => "UPLINK_FILE_DENIED",
                FileFault::Folder | FileFault::NotRegular | FileFault::Failed(_) => {
                    "UPLINK_FILE_UNREADABLE"
                }
            },
            Self::Document(error) => document_code(error),
            Self::Unreachable { cause, .. } => connection_code(cause),
            Self::Aborted | Self::Closed => "WEB_ABORTED",
            Self::Action(ActionFault::Failed { .. }) => "WEB_FETCH_ACTION_FAILED",
            Self::Action(ActionFault::NotApproved) => "WEB_FETCH_ACTION_NOT_APPROVED",
            Self::Argument(_) | Self::Action(_) | Self::ChatInput(_) => "WEB_INVALID_ARGUMENT",
            Self::InvalidUrl(_) => "WEB_INVALID_URL",
            Self::Blocked { .. } | Self::PrivateUrl | Self::SignedInUrl | Self::Disallowed => {
                "WEB_BLOCKED_URL"
            }
            Self::Overdue(_) | Self::Queued { .. } => "WEB_FETCH_TIMEOUT",
            Self::Redirect(_) => "WEB_REDIRECT_BLOCKED",
            Self::TooLarge { .. } => "WEB_FETCH_TOO_LARGE",
            Self::NoScreenshot | Self::NotAFile | Self::SiteFile(_) => {
                "WEB_UNSUPPORTED_CONTENT_TYPE"
            }
            Self::Unavailable(_) => "WEB_PROVIDER_UNAVAILABLE",
            Self::Browser { .. } => "WEB_FETCH_BROWSER_FAILED",
            Self::Challenged { .. }
            | Self::CredentialMissing(_)
            | Self::Internal(_)
            | Self::NeedsFile
            | Self::Storage(_)
            | Self::Service(_)
            | Self::ServiceUnreachable { .. }
            | Self::OnlyEngineFailed(_)
            | Self::NoEngine(_)
            | Self::BadStatus(_)
            | Self::SiteBusy { .. }
            | Self::SitePaused(_)
            | Self::NoRobotsRules(_)
            | Self::NoSource { .. } => "WEB_PROVIDER_ERROR",
        }
    }
}

fn connection_code(cause: &Cause) -> &'static str {
    match cause {
        Cause::Dns(_) => "WEB_FETCH_DNS_FAILED",
        Cause::Refused => "WEB_FETCH_CONNECTION_REFUSED",
        Cause::Tls(_) | Cause::RemoteBrowserTls(_) => "WEB_FETCH_TLS_FAILED",
        Cause::Timeout(_) => "WEB_FETCH_TIMEOUT",
        Cause::Proxy { .. } | Cause::UnusableProxy { .. } => "WEB_FETCH_PROXY_FAILED",
        Cause::Encoding(_) | Cause::Other(_) => "WEB_PROVIDER_ERROR",
    }
}

fn document_code(error: &DocumentError) -> &'static str {
    match error {
        DocumentError::Cancelled => "WEB_ABORTED",
        DocumentError::TooDense
        | DocumentError::TooDeep { .. }
        | DocumentError::Unreadable {
            problem:
                FileProblem::UnpacksTooLarge { .. }
                | FileProblem::TooManyEntries { .. }
                | FileProblem::NestedTooDeeply { .. },
            ..
        } => "WEB_FETCH_TOO_LARGE",
        DocumentError::NoSuchPage { .. }
        | DocumentError::OffsetPastEnd { .. }
        | DocumentError::LinePastEnd { .. }
        | DocumentError::Unreadable {
            problem: FileProblem::NoSuchMember { .. } | FileProblem::NoMembers,
            ..
        } => "WEB_INVALID_ARGUMENT",
        DocumentError::Binary { .. }
        | DocumentError::Picture { .. }
        | DocumentError::CannotBeDrawn
        | DocumentError::Unreadable { .. }
        | DocumentError::NoText { .. } => "WEB_UNSUPPORTED_CONTENT_TYPE",
        DocumentError::Reader(ReaderFailure::Crashed { .. }) => "WEB_PROVIDER_ERROR",
        DocumentError::Reader(_) => "WEB_PROVIDER_UNAVAILABLE",
    }
}

fn gateway_code(fault: GatewayFault) -> &'static str {
    match fault {
        GatewayFault::Unreachable => "JIUWEN_UNREACHABLE",
        GatewayFault::Unauthorized => "JIUWEN_UNAUTHORIZED",
        GatewayFault::Disconnected => "JIUWEN_DISCONNECTED",
        GatewayFault::Timeout => "JIUWEN_TIMEOUT",
        GatewayFault::TooLarge => "JIUWEN_TOO_LARGE",
        GatewayFault::UnknownModel => "JIUWEN_UNKNOWN_MODEL",
        GatewayFault::NotPermitted => "JIUWEN_NOT_PERMITTED",
        GatewayFault::Failed => "JIUWEN_ERROR",
    }
}
