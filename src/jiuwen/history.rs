//! The gateway's own record of a session's latest turn.

use serde_json::{Value, json};

use super::{
    asking::Asking,
    gateway::Gateway,
    wire::{Event, Frame, Request},
};
use crate::error::Result;

const MAX_PAGES: usize = 100;

/// Oldest first, from the last message that began a request.
#[derive(Default)]
pub struct History(pub Vec<Event>);

impl History {
    /// Reads back as far as the user record of `since`, or with `None`, of any request.
    pub async fn read(gateway: &mut Gateway, session: &str, since: Option<&str>) -> Result<Self> {
        let (mut records, mut cursor) = (Vec::new(), Value::Null);
        for _ in 0..MAX_PAGES {
            let request = Request::new("history.get", &json!({ "session_id": session, "cursor": cursor, "limit": 50 }));
            gateway.send(&request).await?;
            let is_page = |frame: &Frame| match frame {
                Frame::Response { id, outcome } => *id == request.id && outcome.is_err(),
                Frame::Event(event) => event.name == "history.message" || event.text("request_id") == request.id,
            };
            cursor = Value::Null;
            while let Frame::Event(mut event) = gateway.pick("history.get", is_page).await? {
                if event.payload["message"].is_object() {
                    records.push(event.payload["message"].take());
                } else if event.text("status") == "done" || event.name == "chat.error" {
                    cursor = event.payload["next_cursor"].take();
                    break;
                }
            }
            let is_start = |record: &Value| {
                record["role"] == "user" && since.is_none_or(|request| record["request_id"] == request)
            };
            if let Some(start) = records.iter().position(is_start) {
                records.truncate(start + 1);
                break;
            }
            if cursor.is_null() {
                break;
            }
        }
        Ok(Self::from_records(records))
    }

    /// From records that are newest first. A long final comes in parts.
    pub fn from_records(records: Vec<Value>) -> Self {
        let mut records: Vec<_> = records.into_iter().rev().collect();
        let same_record =
            |a: &Value, b: &Value| a["_part"].is_object() && a["_part"]["record_id"] == b["_part"]["record_id"];
        let join = |parts: &mut [Value]| {
            parts.sort_by_key(|part| part["_part"]["part_idx"].as_u64());
            let content: String = parts.iter().filter_map(|part| part["content"].as_str()).collect();
            let mut payload = parts[0].take();
            payload["content"] = content.into();
            Event { name: payload["event_type"].as_str().unwrap_or("").into(), payload }
        };
        Self(records.chunk_by_mut(same_record).map(join).collect())
    }

    pub fn of(&self, request: &str) -> impl Iterator<Item = &Event> {
        self.0.iter().filter(move |record| is_of(record, request))
    }

    /// All from the first record of this request on.
    pub fn since(&self, request: &str) -> impl Iterator<Item = &Event> {
        self.0.iter().skip_while(move |record| !is_of(record, request))
    }

    /// The prompts whose tool has no result yet, in the order in which they were last raised.
    pub fn open_prompts(&self) -> Vec<Asking> {
        let mut open: Vec<Asking> = Vec::new();
        for record in &self.0 {
            match record.name.as_str() {
                "chat.ask_user_question" => {
                    open.retain(|earlier| earlier.id() != record.text("request_id"));
                    open.push(Asking(record.clone()));
                }
                "chat.tool_result" => open.retain(|prompt| prompt.id() != record.text("tool_call_id")),
                _ => {}
            }
        }
        open
    }
}

fn is_of(record: &Event, request: &str) -> bool {
    record.text("id").strip_prefix(request).is_some_and(|role| role.starts_with(':'))
}
