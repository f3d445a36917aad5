//! The gateway's frames. Reading is tolerant: a frame that makes no sense is skipped, never fatal.

use serde_json::{Value, json};
use uuid::Uuid;

use crate::{
    error::{Error, GatewayFault},
    secrets, text,
};

pub struct Request {
    pub id: String,
    pub text: String,
}

impl Request {
    pub fn new(method: &str, params: &Value) -> Self {
        // Ids must be unique across all of the gateway's clients.
        let id = Uuid::new_v4().to_string();
        Self { text: json!({ "type": "req", "id": id, "method": method, "params": params }).to_string(), id }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Refusal {
    pub message: String,
    pub code: String,
}

impl Refusal {
    /// From a response, or from the payload of `chat.error`.
    pub fn read(holder: &Value) -> Self {
        let error = &holder["error"];
        let message =
            [error, &error["message"], &holder["message"], &holder["detail"]].into_iter().find_map(Value::as_str);
        let code = [&holder["code"], &error["code"]].into_iter().find_map(Value::as_str);
        Self { message: message.unwrap_or("no reason given").into(), code: code.unwrap_or("").into() }
    }

    pub fn error(&self, method: &str) -> Error {
        let reason = text::shorten(&text::one_line(&secrets::redact(&self.message)), 500);
        GatewayFault::Failed.error(format!("The gateway refused {method}: {reason}"))
    }

    pub fn means_agent_died(&self) -> bool {
        self.code == "AGENT_SERVER_CONNECTION_CLOSED"
    }

    /// The session was deleted or archived, or this gateway never had it.
    pub fn means_session_is_gone(&self) -> bool {
        matches!(self.code.as_str(), "NOT_FOUND" | "SESSION_ARCHIVED")
    }
}

#[derive(Debug, Clone)]
pub enum Frame {
    Response { id: String, outcome: Result<Value, Refusal> },
    Event(Event),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub name: String,
    pub payload: Value,
}

impl Event {
    pub fn is_teammate(&self) -> bool {
        self.text("role") == "teammate"
    }

    /// A list of todos is none, since reading the history brings one along.
    pub fn is_sign_of_life(&self) -> bool {
        self.name != "todo.updated"
    }

    /// A text field of the payload, empty if it is absent.
    pub fn text(&self, field: &str) -> &str {
        self.payload[field].as_str().unwrap_or("")
    }
}

impl Frame {
    /// Only errors are masked, since a reply must stay as it was written.
    pub fn masked(mut self, known: &secrets::Known) -> Self {
        match &mut self {
            Self::Response { outcome: Err(refusal), .. } => refusal.message = known.mask(&refusal.message),
            Self::Event(Event { name, payload }) if name == "chat.error" => {
                for place in ["/error", "/error/message", "/message", "/detail"] {
                    if let Some(Value::String(text)) = payload.pointer_mut(place) {
                        *text = known.mask(text);
                    }
                }
            }
            _ => {}
        }
        self
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut frame = crate::json::parse_lossy(bytes)?;
        let payload = frame.get_mut("payload").map(Value::take).unwrap_or_default();
        match frame["type"].as_str()? {
            "event" => Some(Self::Event(Event { name: frame["event"].as_str()?.into(), payload })),
            "res" => {
                let outcome =
                    match (frame["ok"] == true, payload["error"].as_str().is_some_and(|error| !error.is_empty())) {
                        (true, false) => Ok(payload),
                        (true, true) => Err(Refusal::read(&payload)),
                        (false, _) => Err(Refusal::read(&frame)),
                    };
                Some(Self::Response { id: frame["id"].as_str()?.into(), outcome })
            }
            _ => None,
        }
    }
}
