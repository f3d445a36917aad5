//! Explains each error to a person: what went wrong, and what they can do about it.
//!
//! The message for a model names tools and arguments, and speaks of "the user", so no person is
//! shown it. Errors with the same remedy share a phrase. DSH stores the keys under `findings` with
//! the rows of a session, so those keys are never renamed.

use document::{Error as DocumentError, ReaderFailure, reader::FileProblem};

use super::{
    action::{ActionFault, StepFailure},
    connection::{Cause, TlsFault},
    download::{Escalation, SiteFileFault},
    file::FileFault,
    kinds::{Attempt, Error, RedirectFault},
    request::{ArgumentFault, UrlFault},
    service::{ServiceFault, ServiceProblem},
    setup::{MissingKey, SetupFault},
};
use crate::locale::{Phrase, phrase};

impl Error {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::Gateway { problem, .. } => problem.phrase(),
            Self::ChatInput(fault) => fault.phrase(),
            Self::Storage(fault) => fault.phrase(),
            Self::Aborted | Self::Closed => phrase!("findings.cancelled"),
            Self::Internal(_) | Self::NeedsFile => phrase!("findings.internal"),
            Self::Argument(ArgumentFault::NoProfile(path)) => phrase!("findings.noProfile", path),
            Self::Argument(ArgumentFault::UnreadableProfile { path, .. }) => {
                phrase!("findings.unreadableProfile", path)
            }
            Self::Argument(_) => phrase!("findings.badArgument"),
            Self::Action(fault) => of_action(fault),
            Self::InvalidUrl(UrlFault::HasLogin) => phrase!("findings.loginInUrl"),
            Self::InvalidUrl(_) => phrase!("findings.badUrl"),
            Self::Blocked { host, .. } => phrase!("findings.blocked", host),
            Self::Unreachable { target, cause } => of_connection(target, cause),
            Self::PathAsUrl(error) | Self::OnlyEngineFailed(error) => error.phrase(),
            Self::Redirect(RedirectFault::Refused(error))
                if matches!(**error, Self::Blocked { .. }) =>
            {
                error.phrase()
            }
            Self::Redirect(_) => phrase!("findings.badRedirect"),
            Self::TooLarge { .. } => phrase!("findings.tooLarge"),
            Self::Challenged { .. } => phrase!("findings.challenged"),
            Self::BadStatus(status) => phrase!("findings.badStatus", status = *status),
            Self::SiteBusy { .. } | Self::SitePaused(_) => phrase!("findings.siteBusy"),
            Self::Disallowed => phrase!("findings.crawlForbidden"),
            Self::NoRobotsRules(_) => phrase!("findings.noRobotsRules"),
            Self::SiteFile(SiteFileFault::NoSitemap) | Self::NotAFile => {
                phrase!("findings.notTheFile")
            }
            Self::SiteFile(_) => phrase!("findings.fileDamaged"),
            Self::NoSource { reason, attempts } => of_sources(*reason, attempts),
            Self::Browser { .. } => phrase!("findings.browserFailed"),
            Self::NoScreenshot => phrase!("findings.cannotBeShown"),
            Self::PrivateUrl => phrase!("findings.extractPrivate"),
            Self::SignedInUrl => phrase!("findings.extractSignedIn"),
            Self::File { path, fault } => of_file(path, fault),
            Self::Document(error) => of_document(error),
            Self::Overdue(seconds) => phrase!("findings.overdue", seconds = *seconds),
            Self::Queued { .. } => phrase!("findings.queued"),
            Self::Unavailable(fault) => of_setup(fault),
            Self::CredentialMissing(key) => of_missing_key(key),
            Self::Service(error) => match &error.problem {
                ServiceProblem::NoAddress { .. } => phrase!("findings.addressMissing"),
                ServiceProblem::NotFoundOrPrivate => phrase!("findings.githubNotFound"),
                problem => problem.fault().phrase(error.service),
            },
            Self::ServiceUnreachable { service, .. } => ServiceFault::Unreachable.phrase(service),
            Self::NoEngine(_) => phrase!("findings.noEngine"),
        }
    }

    /// The errors that led to this one, and that a person needs as well.
    pub fn causes(&self) -> Vec<&Self> {
        match self {
            Self::NoEngine(errors) => errors.iter().collect(),
            Self::NoRobotsRules(cause) => vec![cause],
            Self::NoSource { attempts, .. } => attempts.iter().filter_map(Attempt::cause).collect(),
            _ => Vec::new(),
        }
    }

    /// The words of the system, a service or a library, which are not translated.
    pub fn detail(&self) -> Option<String> {
        match self {
            Self::Internal(detail)
            | Self::Browser { reason: detail, .. }
            | Self::Unavailable(SetupFault::Tls(detail))
            | Self::Argument(ArgumentFault::UnreadableProfile { reason: detail, .. })
            | Self::File {
                fault: FileFault::Denied(detail) | FileFault::Failed(detail),
                ..
            }
            | Self::Document(DocumentError::Reader(
                ReaderFailure::CannotRun { cause: detail, .. }
                | ReaderFailure::Crashed { cause: detail }
                | ReaderFailure::Killed { cause: detail },
            ))
            | Self::Unreachable {
                cause:
                    Cause::Other(detail)
                    | Cause::Encoding(detail)
                    | Cause::RemoteBrowserTls(detail)
                    | Cause::Tls(TlsFault::Handshake(detail))
                    | Cause::Proxy { reason: detail, .. },
                ..
            } => Some(detail.clone()),
            Self::Service(error) => match &error.problem {
                ServiceProblem::Refused { status, reason, .. }
                | ServiceProblem::Capped { status, reason, .. } => {
                    Some(format!("HTTP {status}: {reason}"))
                }
                ServiceProblem::CouldNotExtract { reason: detail }
                | ServiceProblem::UpstreamsDown { engines: detail } => Some(detail.clone()),
                _ => None,
            },
            Self::PathAsUrl(error)
            | Self::OnlyEngineFailed(error)
            | Self::ServiceUnreachable { cause: error, .. } => error.detail(),
            _ => None,
        }
    }
}

impl ServiceFault {
    /// Some services have their key or their address in a place of their own, which the words name.
    pub fn phrase(self, service: &str) -> Phrase {
        match (self, service) {
            (Self::BadKey, "DeepSeek") => phrase!("findings.deepseekBadKey"),
            (Self::BadKey, "GitHub") => phrase!("findings.githubBadToken"),
            (Self::RateLimit(_), "GitHub") => phrase!("findings.githubRateLimit"),
            (Self::Unreachable, "SearXNG") => phrase!("findings.searxngUnreachable"),
            (Self::Misconfigured, "SearXNG") => phrase!("findings.searxngMisconfigured"),
            (Self::BadKey, _) => phrase!("findings.serviceBadKey", service),
            (Self::NoCredit, _) => phrase!("findings.serviceNoCredit", service),
            (Self::KeylessCap(_), _) => phrase!("findings.serviceKeylessCap", service),
            (Self::RateLimit(_), _) => phrase!("findings.serviceRateLimit", service),
            (Self::Server(_), _) => phrase!("findings.serviceFailing", service),
            (Self::Timeout, _) => phrase!("findings.serviceTimeout", service),
            (Self::Unreachable, _) => phrase!("findings.serviceUnreachable", service),
            (Self::BadRequest, _) => phrase!("findings.serviceRefused", service),
            (Self::NotFound, _) => phrase!("findings.serviceNotFound", service),
            (Self::Misconfigured, _) => phrase!("findings.serviceMisconfigured", service),
        }
    }
}

fn of_connection(host: &str, cause: &Cause) -> Phrase {
    match cause {
        Cause::Dns(_) => phrase!("findings.unknownHost", host),
        Cause::Refused => phrase!("findings.connectionRefused", host),
        Cause::Timeout(_) => phrase!("findings.timedOut", host),
        Cause::Tls(TlsFault::OutOfDate | TlsFault::WrongName | TlsFault::Revoked) => {
            phrase!("findings.badCertificate", host)
        }
        Cause::Tls(_) | Cause::RemoteBrowserTls(_) => phrase!("findings.tls", host),
        Cause::Proxy { proxy, .. } | Cause::UnusableProxy { variable: proxy } => {
            phrase!("findings.proxyFailed", proxy)
        }
        Cause::Encoding(_) | Cause::Other(_) => phrase!("findings.unreachable", host),
    }
}

fn of_sources(reason: Escalation, attempts: &[Attempt]) -> Phrase {
    let was_tried = |attempt: &Attempt| !matches!(attempt.cause(), Some(Error::Unavailable(_)));
    match reason {
        Escalation::Challenged { .. } => phrase!("findings.challenged"),
        _ if attempts.iter().any(was_tried) => phrase!("findings.noSource"),
        Escalation::Forbidden { status } => phrase!("findings.badStatus", status),
        _ => phrase!("findings.needsScripts"),
    }
}

fn of_action(fault: &ActionFault) -> Phrase {
    match fault {
        ActionFault::NotApproved => phrase!("findings.stepsNotApproved"),
        ActionFault::Failed {
            step,
            failure: StepFailure::NotFound { .. },
            ..
        } => phrase!("findings.controlNotFound", step = *step),
        ActionFault::Failed { step, .. } => phrase!("findings.stepFailed", step = *step),
        _ => phrase!("findings.badArgument"),
    }
}

fn of_file(path: &str, fault: &FileFault) -> Phrase {
    match fault {
        FileFault::Missing => phrase!("findings.noSuchFile", path),
        FileFault::Folder | FileFault::NotRegular => phrase!("findings.notAFile", path),
        FileFault::TooLarge { .. } => phrase!("findings.tooLarge"),
        FileFault::Denied(_) => phrase!("findings.fileDenied", path),
        FileFault::OutsideRoots(_) => phrase!("mcp.outsideRoots", path),
        FileFault::Failed(_) => phrase!("findings.fileFailed", path),
    }
}

fn of_document(error: &DocumentError) -> Phrase {
    match error {
        DocumentError::Cancelled => phrase!("findings.cancelled"),
        DocumentError::TooDense | DocumentError::TooDeep { .. } => phrase!("findings.tooIntricate"),
        DocumentError::NoSuchPage { count, .. } => phrase!("findings.noSuchPage", count = *count),
        DocumentError::OffsetPastEnd { total, .. } => phrase!("findings.pastEnd", total = *total),
        DocumentError::LinePastEnd { total, .. } => {
            phrase!("findings.pastLastLine", total = *total)
        }
        DocumentError::Binary { .. } => phrase!("findings.fileBinary"),
        DocumentError::Picture { .. } => phrase!("findings.filePicture"),
        DocumentError::CannotBeDrawn => phrase!("findings.cannotBeShown"),
        DocumentError::NoText { notes }
            if notes
                .iter()
                .any(|note| matches!(note, document::Note::ScannedPages { .. })) =>
        {
            phrase!("findings.fileNoText")
        }
        DocumentError::NoText { .. } => phrase!("findings.fileEmpty"),
        DocumentError::Unreadable { problem, .. } => of_problem(problem),
        DocumentError::Reader(ReaderFailure::Crashed { .. }) => phrase!("findings.internal"),
        DocumentError::Reader(ReaderFailure::CannotRun { .. }) => phrase!("findings.readerMissing"),
        DocumentError::Reader(ReaderFailure::Killed { .. }) => phrase!("findings.readerKilled"),
    }
}

fn of_problem(problem: &FileProblem) -> Phrase {
    match problem {
        FileProblem::NoDocument | FileProblem::OtherCompression => phrase!("findings.fileArchive"),
        FileProblem::Encrypted | FileProblem::CopyProtected | FileProblem::OtherEncryption => {
            phrase!("findings.fileLocked")
        }
        FileProblem::Inflates
        | FileProblem::TooSlow
        | FileProblem::OutOfMemory
        | FileProblem::TooManyPixels
        | FileProblem::UnpacksTooLarge { .. }
        | FileProblem::TooManyEntries { .. }
        | FileProblem::NestedTooDeeply { .. } => phrase!("findings.tooIntricate"),
        FileProblem::OldFormat { program } => phrase!("findings.oldFormat", program),
        FileProblem::NoFont => phrase!("findings.noFont"),
        FileProblem::NoSuchPage { count } => phrase!("findings.noSuchPage", count = *count),
        FileProblem::NoSuchMember { .. } | FileProblem::NoMembers => {
            phrase!("findings.noSuchMember")
        }
        _ => phrase!("findings.fileDamaged"),
    }
}

fn of_setup(fault: &SetupFault) -> Phrase {
    match fault {
        SetupFault::BrowserOff => phrase!("findings.browserNeeded"),
        SetupFault::BrowserNotFound => phrase!("findings.browserMissing"),
        SetupFault::BrowserPathWrong => phrase!("findings.browserMisnamed"),
        SetupFault::TavilyOff => phrase!("findings.extractNeeded"),
        SetupFault::NoDisplay => phrase!("findings.noDisplay"),
        SetupFault::NothingToSave => phrase!("findings.nothingToSave"),
        SetupFault::SignInWithRemoteBrowser => phrase!("findings.signInWithRemoteBrowser"),
        SetupFault::ProxyAddress => phrase!("findings.proxyAddress"),
        SetupFault::Tls(_) => phrase!("findings.noAuthorities"),
    }
}

fn of_missing_key(key: &MissingKey) -> Phrase {
    match key {
        MissingKey::TavilyFetch => phrase!("findings.extractKeyless"),
        MissingKey::TavilySearch => phrase!("findings.keyMissing"),
        MissingKey::Engine {
            engine: "DeepSeek",
            name,
        } => phrase!("findings.deepseekKeyMissing", name),
        MissingKey::Engine { engine, name } => {
            phrase!("findings.serviceKeyMissing", service = *engine, name)
        }
    }
}
