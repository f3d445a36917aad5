//! One thing that a check found. Its words are in `locale/`, under its key.

use serde_json::Value;
use tokio::time::Instant;

use crate::{
    diagnostic::{Diagnostic, FrontEnd},
    error::{Cause, Error, GatewayFault, ServiceFault, SiteFileFault, TlsFault, UrlFault},
    note::{Note, PageFailure, ResearchNote},
};

#[derive(Clone, Copy)]
pub enum Level {
    Ok,
    Note,
    Warning,
    Error,
}

pub struct Finding {
    pub level: Level,
    pub key: &'static str,
    /// For the `{marks}` in the words. `detail` is shown after them.
    pub values: serde_json::Map<String, Value>,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }

    pub fn of(self, key: &'static str) -> Finding {
        Finding {
            level: self,
            key,
            values: serde_json::Map::new(),
        }
    }
}

impl Finding {
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.values.insert(name.into(), value.into());
        self
    }

    pub fn timed(self, started: Instant) -> Self {
        self.with(
            "ms",
            u64::try_from(started.elapsed().as_millis()).unwrap_or(u64::MAX),
        )
    }

    /// The key and its values give the cause and its remedy in the user's language. The detail is
    /// the error itself.
    pub fn failure(error: &Error) -> Self {
        let of = |key| Level::Error.of(key);
        if let Some((service, fault)) = error.failed_service() {
            let finding = of(key_of_service(fault)).with("service", service);
            return finding.with("detail", error.to_string());
        }
        let finding = match error {
            _ if error.is_challenge() => of("challenged"),
            _ if error.lacks_credential() => of("credentialMissing"),
            Error::InvalidUrl(UrlFault::HasLogin) => of("loginInUrl"),
            Error::InvalidUrl(_) | Error::ChatInput(_) | Error::Argument(_) => of("badUrl"),
            Error::Blocked { host, .. } => of("blocked").with("host", host.as_str()),
            Error::Unreachable { target, cause } => {
                unreachable(cause).with("host", target.as_str())
            }
            Error::Redirect(_) => of("badRedirect"),
            Error::TooLarge { .. } => of("tooLarge"),
            Error::Overdue(seconds) => of("overdue").with("seconds", *seconds),
            Error::Queued { .. } => of("queued"),
            Error::BadStatus(status) => of("badStatus").with("status", *status),
            Error::Document(error) => of(key_of_document(error)),
            Error::SiteFile(SiteFileFault::Cut) => of("fileDamaged"),
            Error::NoSource { .. } => of("needsScripts"),
            Error::Browser(_) => of("browserFailed"),
            Error::Unavailable(_) => of("unavailable"),
            Error::PrivateUrl => of("extractPrivate"),
            Error::SignedInUrl => of("extractSignedIn"),

            Error::Gateway {
                fault: GatewayFault::Unauthorized,
                ..
            } => of("gatewayRefused"),
            Error::Gateway { .. } => of("gatewayDown"),
            _ => of("unreadable"),
        };
        finding.with("detail", error.to_string())
    }

    /// Those that are for a person, each followed by its cause.
    pub fn of_notes(notes: &[Note]) -> Vec<Self> {
        let mut findings = Vec::new();
        for note in notes.iter().filter(|note| !note.is_hint()) {
            let mut finding = Level::Note
                .of("note")
                .with("text", note.message(FrontEnd::Tools));
            let mut note = note;
            if let Note::AboutPage { url, note: inner } = note {
                finding = finding.with("about", url.as_str());
                note = inner;
            }
            if let Ok(Value::Object(values)) = serde_json::to_value(note) {
                finding.values.extend(values);
            }
            let is_stand_in = matches!(
                note,
                Note::Research(ResearchNote::PageFailed {
                    failure: PageFailure::StandIn(_),
                    ..
                })
            );
            let stand_in = is_stand_in.then(|| Level::Error.of("needsScripts"));
            if let Some(cause) = note.cause().map(Self::failure).or(stand_in) {
                finding.values.extend(
                    cause
                        .values
                        .into_iter()
                        .filter(|(name, _)| name != "detail"),
                );
                finding = finding.with("cause", cause.key);
            }
            findings.push(finding);
        }
        findings
    }
}

fn unreachable(cause: &Cause) -> Finding {
    let of = |key| Level::Error.of(key);
    match cause {
        Cause::Dns(_) => of("unknownHost"),
        Cause::Refused => of("connectionRefused"),
        Cause::Timeout(_) => of("timedOut"),
        Cause::Tls(TlsFault::OutOfDate | TlsFault::WrongName | TlsFault::Revoked) => {
            of("badCertificate")
        }
        Cause::Tls(_) | Cause::RemoteBrowserTls(_) => of("tls"),
        Cause::Proxy { proxy, .. } => of("proxyFailed").with("proxy", proxy.as_str()),
        Cause::UnusableProxy { variable } => of("proxyFailed").with("proxy", variable.as_str()),
        Cause::Encoding(_) | Cause::Other(_) => of("unreachable"),
    }
}

fn key_of_document(error: &document::Error) -> &'static str {
    use document::{Error, ReaderFailure, reader::FileProblem};
    match error {
        Error::TooDense | Error::TooDeep { .. } => "tooLarge",
        Error::NoSuchPage { .. } | Error::OffsetPastEnd { .. } => "badUrl",
        Error::Binary { .. } => "fileBinary",
        Error::Picture { .. } => "filePicture",
        Error::Unreadable { problem, .. } => match problem {
            FileProblem::NoDocument => "fileArchive",
            FileProblem::Encrypted | FileProblem::CopyProtected => "fileLocked",
            _ => "fileDamaged",
        },
        Error::NoText { .. } => "fileNoText",
        Error::Cancelled | Error::CannotBeDrawn | Error::Reader(ReaderFailure::Crashed { .. }) => {
            "unreadable"
        }
        Error::Reader(_) => "unavailable",
    }
}

fn key_of_service(fault: ServiceFault) -> &'static str {
    match fault {
        ServiceFault::BadKey => "serviceBadKey",
        ServiceFault::NoCredit => "serviceNoCredit",
        ServiceFault::KeylessCap(_) => "serviceKeylessCap",
        ServiceFault::RateLimit(_) => "serviceRateLimit",
        ServiceFault::Server(_) => "serviceFailing",
        ServiceFault::Timeout => "serviceTimeout",
        ServiceFault::Unreachable => "serviceUnreachable",
        ServiceFault::BadRequest => "serviceRefused",
        ServiceFault::NotFound => "serviceNotFound",
        ServiceFault::Misconfigured => "serviceMisconfigured",
    }
}
