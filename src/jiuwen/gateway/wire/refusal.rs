//! The gateway's reason for failing a request.

use serde_json::Value;

use crate::{
    error::{Error, GatewayProblem},
    secrets, text,
};

const MAX_REASON_CHARS: usize = 500;

/// The JSON pointers at which a failure may have its message, in order of preference.
const MESSAGE_PLACES: [&str; 4] = ["/error", "/error/message", "/message", "/detail"];
const CODE_PLACES: [&str; 2] = ["/code", "/error/code"];

#[derive(Debug, Clone, PartialEq)]
pub struct GatewayRefusal {
    pub message: String,
    pub code: String,
}

impl GatewayRefusal {
    /// Reads a refusal from a response, or from the payload of `chat.error`.
    pub fn read(holder: &Value) -> Self {
        let first = |places: &[&str]| {
            places
                .iter()
                .find_map(|place| holder.pointer(place)?.as_str())
        };
        Self {
            message: first(&MESSAGE_PLACES).unwrap_or("no reason given").into(),
            code: first(&CODE_PLACES).unwrap_or("").into(),
        }
    }

    pub(super) fn mask(holder: &mut Value, masker: &secrets::SecretMasker) {
        for place in MESSAGE_PLACES {
            if let Some(Value::String(text)) = holder.pointer_mut(place) {
                *text = masker.mask(text);
            }
        }
    }

    pub fn error(&self, method: &str) -> Error {
        let reason = text::shorten(
            &text::one_line(&secrets::redact(&self.message)),
            MAX_REASON_CHARS,
        );
        GatewayProblem::Refused {
            method: method.into(),
            reason,
        }
        .into()
    }

    pub fn means_agent_died(&self) -> bool {
        self.code == "AGENT_SERVER_CONNECTION_CLOSED"
    }

    /// Checks whether the session was deleted or archived, or this gateway never had it.
    pub fn means_session_is_gone(&self) -> bool {
        matches!(self.code.as_str(), "NOT_FOUND" | "SESSION_ARCHIVED")
    }

    pub fn means_unknown_method(&self) -> bool {
        self.code == "METHOD_NOT_FOUND"
    }
}
