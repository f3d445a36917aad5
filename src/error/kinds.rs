//! The error type, and the parts of it that hold another error.

use std::{fmt, time::Duration};

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    action::ActionFault,
    blocked::BlockReason,
    chat::ChatInputFault,
    connection::Cause,
    download::{Escalation, SiteFileFault},
    file::FileFault,
    gateway::{GatewayFault, GatewayProblem},
    request::{ArgumentFault, UrlFault},
    service::{ServiceError, ServiceFault, ServiceProblem},
    setup::{MissingKey, SetupFault},
    storage::StorageFault,
};
use crate::{
    diagnostic::{Description, Diagnostic, FrontEnd, Remedy, fact, messages},
    text,
};

const MAX_PATH_CHARS: usize = 500;

#[derive(Debug, Clone, PartialEq)]
pub enum Error {
    Aborted,
    Closed,
    /// A task panicked with this message.
    Internal(String),

    Argument(ArgumentFault),
    Action(ActionFault),
    ChatInput(Box<ChatInputFault>),
    InvalidUrl(UrlFault),

    /// The address guard refused the host.
    Blocked {
        host: String,
        reason: BlockReason,
    },
    Unreachable {
        target: String,
        cause: Cause,
    },
    Redirect(RedirectFault),
    /// The body is over `fetch.maxBytes`.
    TooLarge {
        limit: usize,
    },
    Challenged {
        by: &'static str,
        status: u16,
    },
    /// The site gave an error page where that cannot be a result.
    BadStatus(u16),
    /// The site asks a crawl to wait, with 429 or with `Retry-After`.
    SiteBusy {
        status: u16,
        retry_after: Option<Duration>,
    },
    /// The site has asked for no request for this much longer.
    SitePaused(Duration),
    /// The site's `robots.txt` allows no page under the URL.
    Disallowed,
    /// The site's `robots.txt` could not be read, which allows nothing.
    NoRobotsRules(Box<Error>),
    SiteFile(SiteFileFault),
    /// Plain HTTP did not give the page, and nor did the other sources.
    NoSource {
        reason: Escalation,
        attempts: Vec<Attempt>,
    },
    /// The browser failed. The reason may quote the browser or the system.
    Browser {
        reason: String,
        remedy: Option<Box<Remedy>>,
    },
    /// The browser has no picture of the page, as it is a download.
    NoScreenshot,
    /// The address of an embedded file gave a web page.
    NotAFile,
    PrivateUrl,
    SignedInUrl,

    /// An address failed in this way, and may well be the path of a file.
    PathAsUrl(Box<Error>),
    File {
        path: String,
        fault: FileFault,
    },
    /// The tool goes on once the host has looked its file up.
    NeedsFile,

    Document(document::Error),

    /// The deadline of the call passed, after this many seconds.
    Overdue(u64),
    /// The time ran out in a queue of ours, which is no fault of the site's.
    Queued {
        queue: String,
        waited_ms: u128,
    },
    Storage(StorageFault),
    Unavailable(SetupFault),
    CredentialMissing(MissingKey),

    Service(Box<ServiceError>),
    ServiceUnreachable {
        service: &'static str,
        cause: Box<Error>,
    },
    /// The engine failed, and the user has listed no other.
    OnlyEngineFailed(Box<Error>),
    /// Each of several engines failed.
    NoEngine(Vec<Error>),

    Gateway {
        fault: GatewayFault,
        problem: Box<GatewayProblem>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum RedirectFault {
    TooMany {
        limit: usize,
    },
    Malformed,
    /// The target may not be fetched, for this reason.
    Refused(Box<Error>),
    /// The value is the browser's name for the failure.
    InBrowser(String),
}

/// The reasons why a source that was tried after plain HTTP did not give the page either.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code")]
pub enum Attempt {
    #[serde(rename = "sourceStatus")]
    Status { name: &'static str, status: u16 },
    #[serde(rename = "sourceEmpty")]
    Empty { name: &'static str },
    #[serde(rename = "sourceShorter")]
    Shorter { name: &'static str },
    #[serde(rename = "sourceFailed")]
    Failed {
        name: &'static str,
        #[serde(skip)]
        cause: Box<Error>,
    },
}

impl Error {
    pub fn timed_out(target: &str, after: Duration) -> Self {
        Self::Unreachable {
            target: target.into(),
            cause: Cause::Timeout(after.as_millis()),
        }
    }

    pub fn service(service: &'static str, problem: ServiceProblem) -> Self {
        Self::Service(Box::new(ServiceError { service, problem }))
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
        ) || self.service_fault() == Some(ServiceFault::Timeout)
    }

    /// The name of the service that failed and the class of its failure, if a service failed.
    pub fn failed_service(&self) -> Option<(&'static str, ServiceFault)> {
        match self {
            Self::Service(error) => Some((error.service, error.problem.fault())),
            Self::ServiceUnreachable { service, .. } => Some((service, ServiceFault::Unreachable)),
            Self::OnlyEngineFailed(error) => error.failed_service(),
            _ => None,
        }
    }

    pub fn service_fault(&self) -> Option<ServiceFault> {
        self.failed_service().map(|(_, fault)| fault)
    }

    /// Whether a key would mend it.
    pub fn lacks_credential(&self) -> bool {
        match self {
            Self::CredentialMissing(_) => true,
            Self::OnlyEngineFailed(error) => error.lacks_credential(),
            Self::NoEngine(errors) => errors.iter().all(Self::lacks_credential),
            _ => false,
        }
    }

    /// Whether a site took us for a bot.
    pub fn is_challenge(&self) -> bool {
        matches!(
            self,
            Self::Challenged { .. }
                | Self::NoSource {
                    reason: Escalation::Challenged { .. },
                    ..
                }
        )
    }
}

impl From<GatewayProblem> for Error {
    fn from(problem: GatewayProblem) -> Self {
        Self::Gateway {
            fault: problem.fault(),
            problem: Box::new(problem),
        }
    }
}

impl From<ChatInputFault> for Error {
    fn from(fault: ChatInputFault) -> Self {
        Self::ChatInput(Box::new(fault))
    }
}

impl From<ActionFault> for Error {
    fn from(fault: ActionFault) -> Self {
        Self::Action(fault)
    }
}

impl From<ArgumentFault> for Error {
    fn from(fault: ArgumentFault) -> Self {
        Self::Argument(fault)
    }
}

impl From<document::Error> for Error {
    fn from(error: document::Error) -> Self {
        match error {
            document::Error::Cancelled => Self::Aborted,
            other => Self::Document(other),
        }
    }
}

impl Diagnostic for Error {
    fn describe(&self, front_end: FrontEnd) -> Description {
        match self {
            Self::Argument(fault) => fault.describe(front_end),
            Self::Action(fault) => fault.describe(front_end),
            Self::NotAFile => fact!("Its address gives a web page, and not the file."),
            Self::InvalidUrl(fault) => fault.describe(front_end),
            Self::Redirect(fault) => fault
                .describe(front_end)
                .advice("Look for another address of the same page."),
            Self::SiteFile(fault) => fault.describe(front_end),
            Self::PathAsUrl(error) => {
                Description::new(error.message(front_end)).remedy(Remedy::ReadFile)
            }
            Self::File { path, fault } => fault.describe(
                &text::shorten(&text::one_line(path), MAX_PATH_CHARS),
                front_end,
            ),
            Self::NeedsFile => fact!("The host has not looked the file up."),
            Self::Document(error) => error.describe(front_end),
            Self::Unavailable(fault) => fault.describe(front_end),
            Self::CredentialMissing(key) => key.describe(front_end),
            Self::Service(error) => error.describe(front_end),
            Self::ChatInput(_) | Self::Storage(_) | Self::Gateway { .. } => {
                fact!("{}", self.phrase())
            }
            Self::Aborted => fact!("The call was cancelled."),
            Self::Closed => fact!("dsh-uplink was closed."),
            Self::Internal(panic) => {
                fact!("dsh-uplink hit an internal error, which is a bug: {panic}")
            }
            Self::Blocked { host, reason } => fact!("Refused to fetch from {host}: {reason}.")
                .remedy(Remedy::AllowHost(host.clone())),
            Self::Unreachable { target, cause } => cause
                .describe(front_end)
                .after(&format!("{target} could not be reached: ")),
            Self::TooLarge { limit } if front_end.is_mcp() => {
                fact!("The document is too large: it is over {limit} bytes.")
            }
            Self::TooLarge { limit } => fact!(
                "The document is too large: it is over {limit} bytes, the limit in the setting \
                 fetch.maxBytes."
            ),
            Self::Challenged { by, status } => fact!(
                "The site answered with a bot challenge from {by} (HTTP {status}), not with the page."
            ),
            Self::BadStatus(status) => fact!("The site answered HTTP {status}."),
            Self::SiteBusy {
                status,
                retry_after,
            } => fact!("The site answered HTTP {status}, and asks for a pause.")
                .remedy(retry_after.map_or(Remedy::TryLater, Remedy::TryAfter)),
            Self::SitePaused(wait) => fact!("The site has asked for a pause between requests.")
                .remedy(Remedy::TryAfter(*wait)),
            Self::Disallowed => fact!("The site's robots.txt does not allow a crawl of this URL.")
                .remedy(Remedy::NamePages),
            Self::NoRobotsRules(cause) => {
                fact!("The site is not crawled while its robots.txt cannot be read.")
                    .remedy(Remedy::NamePages)
                    .causes(" ", [cause.message(front_end)])
            }
            Self::NoSource { reason, attempts } => Self::no_source()
                .causes("\n", [reason.message(front_end)])
                .causes("\n", messages(attempts, front_end)),
            Self::Browser { reason, remedy } => {
                fact!("The browser failed: {reason}.").remedy(remedy.as_deref().cloned())
            }
            Self::NoScreenshot => fact!("A browser does not show this.").remedy(Remedy::ReadAsText),
            Self::PrivateUrl => {
                fact!("The URL is private or in fetch.allowHosts, so it is never sent to Tavily.")
            }
            Self::SignedInUrl => {
                fact!("The host is in fetch.signedInHosts, so its pages are never sent to Tavily.")
            }
            Self::Overdue(seconds) => fact!(
                "The document was not ready within {seconds} s: it is slow to come or to convert, \
                 or it waits behind other large ones."
            )
            .remedy(Remedy::WaitLonger),
            Self::Queued { queue, waited_ms } => fact!(
                "Its time ran out while it waited {waited_ms} ms in dsh-uplink's own queue for \
                 {queue}. The site is not at fault."
            )
            .advice("Ask again, with fewer calls at once."),
            Self::ServiceUnreachable { service, cause } => {
                cause.describe(front_end).after(&format!("{service} at "))
            }
            Self::OnlyEngineFailed(error) => {
                Description::new(error.message(front_end)).remedy(Remedy::ListAnotherEngine)
            }
            Self::NoEngine(errors) => {
                let listed = front_end.the_setting("search.engines");
                fact!("No engine of {listed} answered.").causes("\n- ", messages(errors, front_end))
            }
        }
    }
}

impl Error {
    /// The start of the message about a page that could not be read. The reasons follow it.
    pub fn no_source() -> Description {
        fact!("No source could read the page.").advice("Look for the same content elsewhere.")
    }
}

impl Diagnostic for RedirectFault {
    fn describe(&self, front_end: FrontEnd) -> Description {
        match self {
            Self::TooMany { limit } => fact!("The page redirects more than {limit} times."),
            Self::Malformed => fact!("The page redirects to a malformed address."),
            Self::Refused(error) => fact!(
                "The page redirects to an address that is refused. {}",
                error.message(front_end)
            ),
            Self::InBrowser(name) => fact!("The browser gave up on the page's redirects ({name})."),
        }
    }
}

impl Diagnostic for Attempt {
    fn describe(&self, front_end: FrontEnd) -> Description {
        let (Self::Status { name, .. }
        | Self::Empty { name }
        | Self::Shorter { name }
        | Self::Failed { name, .. }) = self;
        self.outcome(front_end).after(&format!("Source {name}: "))
    }
}

impl Attempt {
    /// How the attempt ended, in words that follow a colon.
    pub fn outcome(&self, front_end: FrontEnd) -> Description {
        match self {
            Self::Status { status, .. } => fact!("it got status {status}."),
            Self::Empty { .. } => fact!("the page stayed nearly empty."),
            Self::Shorter { .. } => fact!("it showed less than plain HTTP gave."),
            Self::Failed { cause, .. } => cause.describe(front_end),
        }
    }

    pub fn cause(&self) -> Option<&Error> {
        match self {
            Self::Failed { cause, .. } => Some(cause),
            Self::Status { .. } | Self::Empty { .. } | Self::Shorter { .. } => None,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message(FrontEnd::Tools))
    }
}

impl std::error::Error for Error {}
