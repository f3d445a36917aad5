//! One thing that a check found. Its words are in `locale/`, under its key.

use serde_json::Value;

use crate::error::{Cause, Error, GatewayFault};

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

    /// The key gives the kind of cause and its remedy in the user's language, and the detail gives
    /// the error itself.
    pub fn failure(error: &Error) -> Self {
        let key = match error {
            Error::InvalidUrl(_) | Error::InvalidArgument(_) => "badUrl",
            Error::Blocked { .. } => "blocked",
            Error::Unreachable {
                cause: Cause::Tls(_) | Cause::RemoteBrowserTls(_),
                ..
            } => "tls",
            Error::Unreachable {
                cause: Cause::Proxy { .. } | Cause::UnusableProxy { .. },
                ..
            } => "proxyFailed",
            Error::Unreachable { .. } => "unreachable",
            Error::Browser(_) => "browserFailed",
            Error::CredentialMissing(_) => "keyMissing",
            Error::Tavily(_) => "tavilyFailed",
            Error::Gateway {
                fault: GatewayFault::Unauthorized,
                ..
            } => "gatewayRefused",
            Error::Gateway { .. } => "gatewayDown",
            _ => "unreadable",
        };
        Level::Error.of(key).with("detail", error.to_string())
    }
}
