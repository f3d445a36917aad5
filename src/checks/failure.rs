//! Sorts errors into the reasons that a person can act on.

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Cause, Error, GatewayFault, ServiceFault, SiteFileFault, TlsFault, UrlFault};

/// The reason for a failure, as a person needs it. Errors that have the same remedy share a reason.
///
/// It is serialized as its `key` and its values. The key names its words under `findings` in each
/// catalogue.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "key", rename_all = "camelCase")]
pub enum FailureReason {
    BadUrl,
    LoginInUrl,
    Blocked {
        host: String,
    },
    CredentialMissing,
    /// The source is switched off, or its program is not installed.
    Unavailable,
    /// A private address is never sent to Tavily Extract.
    ExtractPrivate,
    /// A host that is read signed in is never sent to Tavily Extract.
    ExtractSignedIn,

    UnknownHost {
        host: String,
    },
    ConnectionRefused {
        host: String,
    },
    TimedOut {
        host: String,
    },
    BadCertificate {
        host: String,
    },
    Tls {
        host: String,
    },
    ProxyFailed {
        host: String,
        proxy: String,
    },
    Unreachable {
        host: String,
    },

    BadRedirect,
    BadStatus {
        status: u16,
    },
    TooLarge,
    Overdue {
        seconds: u64,
    },
    /// The time ran out while the page waited behind other pages.
    Queued,
    Challenged,
    NeedsScripts,
    BrowserFailed,
    /// No more specific reason applies.
    Unreadable,

    FileArchive,
    FileBinary,
    FilePicture,
    FileLocked,
    FileDamaged,
    FileNoText,

    ServiceBadKey {
        service: &'static str,
    },
    ServiceNoCredit {
        service: &'static str,
    },
    ServiceKeylessCap {
        service: &'static str,
    },
    ServiceRateLimit {
        service: &'static str,
    },
    ServiceFailing {
        service: &'static str,
    },
    ServiceTimeout {
        service: &'static str,
    },
    ServiceUnreachable {
        service: &'static str,
    },
    ServiceRefused {
        service: &'static str,
    },
    ServiceNotFound {
        service: &'static str,
    },
    ServiceMisconfigured {
        service: &'static str,
    },

    GatewayRefused,
    GatewayDown,
}

impl From<&Error> for FailureReason {
    fn from(error: &Error) -> Self {
        if let Some((service, fault)) = error.failed_service() {
            return Self::from_service(service, fault);
        }
        match error {
            _ if error.is_challenge() => Self::Challenged,
            _ if error.lacks_credential() => Self::CredentialMissing,
            Error::InvalidUrl(UrlFault::HasLogin) => Self::LoginInUrl,
            Error::InvalidUrl(_) | Error::ChatInput(_) | Error::Argument(_) => Self::BadUrl,
            Error::Blocked { host, .. } => Self::Blocked { host: host.clone() },
            Error::Unreachable { target, cause } => Self::from_connection(target.clone(), cause),
            Error::PathAsUrl(error) => Self::from(&**error),
            Error::Redirect(_) => Self::BadRedirect,
            Error::TooLarge { .. } => Self::TooLarge,
            Error::Overdue(seconds) => Self::Overdue { seconds: *seconds },
            Error::Queued { .. } => Self::Queued,
            Error::BadStatus(status) | Error::SiteBusy { status, .. } => {
                Self::BadStatus { status: *status }
            }
            Error::Document(error) => Self::from_document(error),
            Error::SiteFile(SiteFileFault::Cut) => Self::FileDamaged,
            Error::NoSource { .. } => Self::NeedsScripts,
            Error::Browser { .. } => Self::BrowserFailed,
            Error::Unavailable(_) => Self::Unavailable,
            Error::PrivateUrl => Self::ExtractPrivate,
            Error::SignedInUrl => Self::ExtractSignedIn,
            Error::Gateway {
                fault: GatewayFault::Unauthorized,
                ..
            } => Self::GatewayRefused,
            Error::Gateway { .. } => Self::GatewayDown,
            _ => Self::Unreadable,
        }
    }
}

impl FailureReason {
    fn from_connection(host: String, cause: &Cause) -> Self {
        match cause {
            Cause::Dns(_) => Self::UnknownHost { host },
            Cause::Refused => Self::ConnectionRefused { host },
            Cause::Timeout(_) => Self::TimedOut { host },
            Cause::Tls(TlsFault::OutOfDate | TlsFault::WrongName | TlsFault::Revoked) => {
                Self::BadCertificate { host }
            }
            Cause::Tls(_) | Cause::RemoteBrowserTls(_) => Self::Tls { host },
            Cause::Proxy { proxy, .. } | Cause::UnusableProxy { variable: proxy } => {
                let proxy = proxy.clone();
                Self::ProxyFailed { host, proxy }
            }
            Cause::Encoding(_) | Cause::Other(_) => Self::Unreachable { host },
        }
    }

    fn from_document(error: &document::Error) -> Self {
        use document::{Error, ReaderFailure, reader::FileProblem};
        match error {
            Error::TooDense | Error::TooDeep { .. } => Self::TooLarge,
            Error::NoSuchPage { .. } | Error::OffsetPastEnd { .. } | Error::LinePastEnd { .. } => {
                Self::BadUrl
            }
            Error::Binary { .. } => Self::FileBinary,
            Error::Picture { .. } => Self::FilePicture,
            Error::Unreadable { problem, .. } => match problem {
                FileProblem::NoDocument => Self::FileArchive,
                FileProblem::Encrypted
                | FileProblem::CopyProtected
                | FileProblem::OtherEncryption => Self::FileLocked,
                FileProblem::Inflates
                | FileProblem::TooSlow
                | FileProblem::OutOfMemory
                | FileProblem::TooManyPixels
                | FileProblem::UnpacksTooLarge { .. }
                | FileProblem::TooManyEntries { .. }
                | FileProblem::NestedTooDeeply { .. } => Self::TooLarge,
                FileProblem::OldFormat { .. } | FileProblem::NoFont => Self::Unreadable,
                _ => Self::FileDamaged,
            },
            Error::NoText { .. } => Self::FileNoText,
            Error::Cancelled
            | Error::CannotBeDrawn
            | Error::Reader(ReaderFailure::Crashed { .. }) => Self::Unreadable,
            Error::Reader(_) => Self::Unavailable,
        }
    }

    fn from_service(service: &'static str, fault: ServiceFault) -> Self {
        match fault {
            ServiceFault::BadKey => Self::ServiceBadKey { service },
            ServiceFault::NoCredit => Self::ServiceNoCredit { service },
            ServiceFault::KeylessCap(_) => Self::ServiceKeylessCap { service },
            ServiceFault::RateLimit(_) => Self::ServiceRateLimit { service },
            ServiceFault::Server(_) => Self::ServiceFailing { service },
            ServiceFault::Timeout => Self::ServiceTimeout { service },
            ServiceFault::Unreachable => Self::ServiceUnreachable { service },
            ServiceFault::BadRequest => Self::ServiceRefused { service },
            ServiceFault::NotFound => Self::ServiceNotFound { service },
            ServiceFault::Misconfigured => Self::ServiceMisconfigured { service },
        }
    }
}
