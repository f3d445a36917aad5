//! Every failure a caller can see. A model reads only the message, so each says what to do next.

use std::time::Duration;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Which family of codes a call answers with.
#[derive(Debug, Clone, Copy)]
pub enum Family {
    Web,
    Jiuwen,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("The call was cancelled.")]
    Aborted,

    #[error("dsh-uplink was closed.")]
    Closed,

    /// A panic, caught at the task's edge.
    #[error("dsh-uplink hit an internal error, which is a bug: {0}")]
    Internal(String),

    #[error("{0}")]
    InvalidArgument(String),

    #[error("The URL cannot be used: {0}.")]
    InvalidUrl(String),

    #[error("The URL cannot be used: it holds a user name or password; remove them.")]
    LoginInUrl,

    #[error(
        "Refused to fetch from {host}: {reason}. If it is meant to be reachable, \
         the user can add \"{host}\" to the dsh-uplink setting fetch.allowHosts."
    )]
    Blocked { host: String, reason: String },

    #[error("{target} could not be reached: {cause}")]
    Unreachable { target: String, cause: Cause },

    #[error("{0} Look for another address of the same page.")]
    Redirect(String),

    #[error("The document is too large: {0}.")]
    TooLarge(String),

    #[error("{0}")]
    UnsupportedContent(String),

    #[error("{message}")]
    Unreadable { why: FileFault, message: String },

    #[error("The site answered with a bot challenge from {by} (HTTP {status}), not with the page.")]
    Challenged { by: &'static str, status: u16 },

    #[error("No source could read the page. Look for the same content elsewhere.\n{reasons}")]
    NoSource {
        was_challenged: bool,
        reasons: String,
    },

    #[error("The browser failed: {0}.")]
    Browser(String),

    #[error("The URL is private or in fetch.allowHosts, so it is never sent to Tavily.")]
    PrivateUrl,

    #[error("The host is in fetch.signedInHosts, so its pages are never sent to Tavily.")]
    SignedInUrl,

    #[error(
        "The document was not ready within {0} s: it is slow to come or to convert, or it waits \
         behind other large ones. Call web_read with the same URL, which waits longer."
    )]
    Overdue(u64),

    /// The time ran out in a queue of ours, which is no fault of the site's.
    #[error(
        "Its time ran out while it waited {waited_ms} ms in dsh-uplink's own queue for {queue}. \
         The site is not at fault. Ask again, with fewer calls at once."
    )]
    Queued { queue: String, waited_ms: u128 },

    /// One of our own files cannot be read or written.
    #[error("{0}")]
    Storage(String),

    /// A source or a client that the settings or the machine leave unusable.
    #[error("{0}")]
    Unavailable(String),

    #[error("{0}")]
    CredentialMissing(String),

    /// From a service that the user configured.
    #[error("{message}")]
    Service {
        service: &'static str,
        fault: ServiceFault,
        message: String,
    },

    /// Each of several engines has failed.
    #[error("{0}")]
    NoEngine(String),

    /// Where an error page cannot be a result.
    #[error("The site answered HTTP {0}.")]
    BadStatus(u16),

    #[error("{message}")]
    Gateway {
        fault: GatewayFault,
        message: String,
    },
}

/// Why a connection gave no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Cause {
    #[error("the DNS lookup failed ({0}). Check the spelling of the host name.")]
    Dns(String),

    #[error("the connection was refused. Nothing is listening on that port.")]
    Refused,

    #[error("the TLS handshake failed{0}")]
    Tls(TlsFault),

    #[error(
        "the browser's TLS handshake failed ({0}). One at fetch.cdpEndpoint trusts only its own \
         authorities."
    )]
    RemoteBrowserTls(String),

    #[error("it timed out after {0} ms. Try again later.")]
    Timeout(u128),

    #[error(
        "the proxy {proxy} failed ({reason}). Check that it is running, or exempt the host in \
         NO_PROXY."
    )]
    Proxy { proxy: String, reason: String },

    #[error(
        "the proxy in {variable} cannot be used, and nothing is sent without it. \
         The user can set it to an http://, https:// or socks5:// address, or unset it."
    )]
    UnusableProxy { variable: String },

    #[error(
        "its answer is not what its Content-Encoding says ({0}). Look for another address of \
         the same page."
    )]
    Encoding(String),

    #[error("the transfer failed ({0}). Try again.")]
    Other(String),
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum TlsFault {
    #[error(
        ": no trusted authority vouches for its certificate. If that is self-signed or comes \
         from a private authority, the user can name its file in NODE_EXTRA_CA_CERTS."
    )]
    Untrusted,

    #[error(
        ": its certificate has expired or is not valid yet. Unless this machine's clock is \
         wrong, the site must renew it."
    )]
    OutOfDate,

    #[error(
        ": its certificate is for another name. Check the host name, with and without \"www.\"."
    )]
    WrongName,

    #[error(": its certificate was revoked. Look for the same content elsewhere.")]
    Revoked,

    #[error(
        " ({0}). The port may not speak HTTPS, the server may be older than TLS 1.2, or a \
         firewall may cut in."
    )]
    Handshake(String),
}

/// Why a file gives no text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FileFault {
    Archive,
    Binary,
    Picture,
    Locked,
    Damaged,
    NoText,
}

impl FileFault {
    pub fn error(self, message: String) -> Error {
        Error::Unreadable { why: self, message }
    }
}

/// A duration is how long the service asks us to wait.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ServiceFault {
    BadKey,
    NoCredit,
    KeylessCap(Option<Duration>),
    RateLimit(Option<Duration>),
    Server(Option<Duration>),
    Timeout,
    Unreachable,
    BadRequest,
    NotFound,
    /// Its address, or its own settings, are wrong.
    Misconfigured,
}

impl ServiceFault {
    pub fn error(self, service: &'static str, message: impl Into<String>) -> Error {
        Error::Service {
            service,
            fault: self,
            message: message.into(),
        }
    }

    /// Whether the same request may succeed in a moment.
    pub fn passes(self) -> bool {
        matches!(self, Self::RateLimit(_) | Self::Server(_))
    }

    pub fn asked_wait(self) -> Option<Duration> {
        match self {
            Self::RateLimit(wait) | Self::Server(wait) => wait,
            _ => None,
        }
    }
}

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

impl GatewayFault {
    pub fn error(self, message: impl Into<String>) -> Error {
        Error::Gateway {
            fault: self,
            message: message.into(),
        }
    }

    fn code(self) -> &'static str {
        match self {
            Self::Unreachable => "JIUWEN_UNREACHABLE",
            Self::Unauthorized => "JIUWEN_UNAUTHORIZED",
            Self::Disconnected => "JIUWEN_DISCONNECTED",
            Self::Timeout => "JIUWEN_TIMEOUT",
            Self::TooLarge => "JIUWEN_TOO_LARGE",
            Self::UnknownModel => "JIUWEN_UNKNOWN_MODEL",
            Self::NotPermitted => "JIUWEN_NOT_PERMITTED",
            Self::Failed => "JIUWEN_ERROR",
        }
    }
}

impl Error {
    pub fn over_max_bytes(limit: usize) -> Self {
        Self::TooLarge(format!(
            "it is over {limit} bytes, the limit in the setting fetch.maxBytes"
        ))
    }

    pub fn timed_out(target: &str, after: Duration) -> Self {
        Self::Unreachable {
            target: target.into(),
            cause: Cause::Timeout(after.as_millis()),
        }
    }

    pub fn is_timeout(&self) -> bool {
        matches!(
            self,
            Self::Overdue(_)
                | Self::Queued { .. }
                | Self::Unreachable {
                    cause: Cause::Timeout(_),
                    ..
                }
                | Self::Service {
                    fault: ServiceFault::Timeout,
                    ..
                }
        )
    }

    pub fn service_fault(&self) -> Option<ServiceFault> {
        match self {
            Self::Service { fault, .. } => Some(*fault),
            _ => None,
        }
    }

    /// The stable code. No Jiuwen code is one that DSH retries, since a turn has side effects.
    pub fn code(&self, family: Family) -> &'static str {
        match (family, self) {
            (_, Self::Gateway { fault, .. }) => fault.code(),
            (Family::Jiuwen, Self::Aborted | Self::Closed) => "JIUWEN_ABORTED",
            (Family::Jiuwen, Self::InvalidArgument(_)) => "JIUWEN_INVALID_ARGUMENT",
            (Family::Jiuwen, Self::Storage(_)) => "JIUWEN_STORAGE",
            (Family::Jiuwen, _) => "JIUWEN_ERROR",
            (_, Self::Aborted | Self::Closed) => "WEB_ABORTED",
            (_, Self::InvalidArgument(_)) => "WEB_INVALID_ARGUMENT",
            (_, Self::InvalidUrl(_) | Self::LoginInUrl) => "WEB_INVALID_URL",
            (_, Self::Blocked { .. } | Self::PrivateUrl | Self::SignedInUrl) => "WEB_BLOCKED_URL",
            (_, Self::Unreachable { cause, .. }) => match cause {
                Cause::Dns(_) => "WEB_FETCH_DNS_FAILED",
                Cause::Refused => "WEB_FETCH_CONNECTION_REFUSED",
                Cause::Tls(_) | Cause::RemoteBrowserTls(_) => "WEB_FETCH_TLS_FAILED",
                Cause::Timeout(_) => "WEB_FETCH_TIMEOUT",
                Cause::Proxy { .. } | Cause::UnusableProxy { .. } => "WEB_FETCH_PROXY_FAILED",
                Cause::Encoding(_) | Cause::Other(_) => "WEB_PROVIDER_ERROR",
            },
            (_, Self::Overdue(_) | Self::Queued { .. }) => "WEB_FETCH_TIMEOUT",
            (_, Self::Redirect(_)) => "WEB_REDIRECT_BLOCKED",
            (_, Self::TooLarge(_)) => "WEB_FETCH_TOO_LARGE",
            (_, Self::UnsupportedContent(_) | Self::Unreadable { .. }) => {
                "WEB_UNSUPPORTED_CONTENT_TYPE"
            }
            (
                _,
                Self::Challenged { .. }
                | Self::NoSource {
                    was_challenged: true,
                    ..
                },
            ) => "WEB_FETCH_CHALLENGED",
            (_, Self::Unavailable(_)) => "WEB_PROVIDER_UNAVAILABLE",
            (_, Self::CredentialMissing(_)) => "WEB_PROVIDER_CREDENTIAL_MISSING",
            (_, Self::Browser(_)) => "WEB_FETCH_BROWSER_FAILED",
            (
                _,
                Self::Internal(_)
                | Self::Storage(_)
                | Self::Service { .. }
                | Self::NoEngine(_)
                | Self::BadStatus(_)
                | Self::NoSource { .. },
            ) => "WEB_PROVIDER_ERROR",
        }
    }
}
