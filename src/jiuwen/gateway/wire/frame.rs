//! One message from the gateway: a response to a request, or an event.

use serde_json::Value;

use super::{
    event::{ERROR_EVENT, GatewayEvent},
    refusal::GatewayRefusal,
};
use crate::{
    jiuwen::tolerant::{decode, tolerant_structs},
    net::json,
    secrets,
};

#[derive(Debug, Clone)]
pub enum GatewayFrame {
    /// A response. Its payload stays untyped here, because only the request knows the type.
    Response {
        id: String,
        outcome: Result<Value, GatewayRefusal>,
    },
    Event(Box<GatewayEvent>),
}

tolerant_structs! {
    pub struct Envelope {
        #[serde(rename = "type")]
        pub kind: String,
        pub id: Option<String>,
        pub ok: bool,
        pub event: Option<String>,
    }

    /// Some methods report a failure inside a response that is `ok`.
    pub struct InnerFailure {
        pub error: String,
    }
}

impl GatewayFrame {
    /// Parses a message. Secrets are masked only in failures, because a reply must stay as it was
    /// written.
    pub fn parse(bytes: &[u8], masker: &secrets::SecretMasker) -> Option<Self> {
        let mut frame = json::parse_lossy(bytes)?;
        let mut payload = frame
            .get_mut("payload")
            .map(Value::take)
            .unwrap_or_default();
        let envelope: Envelope = decode(&frame);
        match envelope.kind.as_str() {
            "event" => {
                let name = envelope.event?;
                if name == ERROR_EVENT {
                    GatewayRefusal::mask(&mut payload, masker);
                }
                Some(Self::Event(Box::new(GatewayEvent::decode(name, payload))))
            }
            "res" => {
                let refused = |mut holder| {
                    GatewayRefusal::mask(&mut holder, masker);
                    Err(GatewayRefusal::read(&holder))
                };
                let outcome = if !envelope.ok {
                    refused(frame)
                } else if decode::<InnerFailure>(&payload).error.is_empty() {
                    Ok(payload)
                } else {
                    refused(payload)
                };
                Some(Self::Response {
                    id: envelope.id?,
                    outcome,
                })
            }
            _ => None,
        }
    }

    pub fn event(&self) -> Option<&GatewayEvent> {
        match self {
            Self::Event(event) => Some(event),
            Self::Response { .. } => None,
        }
    }
}
