//! The gateway's own record of a session's latest turn.

use serde_json::Value;

use super::{
    connection::Gateway,
    wire::{
        EventKind, EventRole, GatewayEvent, GatewayFrame,
        payloads::{HistoryPart, Prompt, RecordHead, RecordPart},
        requests,
    },
};
use crate::{
    error::{GatewayProblem, Result},
    jiuwen::tolerant::decode,
};

/// This limit stops the reading if the gateway's cursor never ends.
const MAX_PAGES: usize = 1000;

/// The records from the last message that began a request, oldest first.
#[derive(Default)]
pub struct History(pub Vec<GatewayEvent>);

struct HistoryRecord {
    event: GatewayEvent,
    part: Option<RecordPart>,
}

impl HistoryRecord {
    fn decode(record: Value) -> Self {
        let RecordHead { event_type, part } = decode(&record);
        Self {
            event: GatewayEvent::decode(event_type, record),
            part,
        }
    }

    fn is_part_with(&self, next: &Self) -> bool {
        let both = self.part.as_ref().zip(next.part.as_ref());
        both.is_some_and(|(own, other)| own.record_id == other.record_id)
    }

    fn starts_request(&self, request: Option<&str>) -> bool {
        let is_that_request = request.is_none_or(|id| self.event.common.request_id == id);
        self.event.is_from(&EventRole::User) && is_that_request
    }
}

impl History {
    /// Reads the history back to the user's record of the request `since`, or to the latest user's
    /// record if `since` is `None`.
    pub async fn read(gateway: &mut Gateway, session: &str, since: Option<&str>) -> Result<Self> {
        let mut records = Vec::new();
        let mut cursor = None;
        for _ in 0..MAX_PAGES {
            cursor = read_page(gateway, session, cursor.as_ref(), &mut records).await?;
            if let Some(start) = records
                .iter()
                .position(|record| record.starts_request(since))
            {
                records.truncate(start + 1);
                return Ok(Self::join_parts(records));
            }
            if cursor.is_none() {
                return Ok(Self::join_parts(records));
            }
        }
        Err(GatewayProblem::HistoryTooLong { pages: MAX_PAGES }.into())
    }

    #[cfg(any(test, fuzzing))]
    pub fn from_records(newest_first: Vec<Value>) -> Self {
        Self::join_parts(
            newest_first
                .into_iter()
                .map(HistoryRecord::decode)
                .collect(),
        )
    }

    fn join_parts(mut records: Vec<HistoryRecord>) -> Self {
        records.reverse();
        let join = |parts: &mut [HistoryRecord]| {
            parts.sort_by_key(|record| record.part.as_ref().and_then(|part| part.part_idx));
            let mut whole = parts[0].event.clone();
            whole.common.content = parts
                .iter()
                .map(|record| &*record.event.common.content)
                .collect();
            whole
        };
        Self(
            records
                .chunk_by_mut(HistoryRecord::is_part_with)
                .map(join)
                .collect(),
        )
    }

    pub fn of(&self, request: &str) -> impl Iterator<Item = &GatewayEvent> {
        self.0
            .iter()
            .filter(move |record| record.is_record_of(request))
    }

    /// Iterates over all records from the first record of `request` on.
    pub fn since(&self, request: &str) -> impl Iterator<Item = &GatewayEvent> {
        self.0
            .iter()
            .skip_while(move |record| !record.is_record_of(request))
    }

    /// Checks whether another user message followed the one that began the request.
    pub fn was_steered(&self) -> bool {
        self.0
            .iter()
            .skip(1)
            .any(|record| record.is_from(&EventRole::User))
    }

    /// Returns the prompts whose tool has no result yet, in the order in which they were last
    /// raised.
    pub fn open_prompts(&self) -> Vec<Prompt> {
        let mut open: Vec<Prompt> = Vec::new();
        for record in &self.0 {
            match &record.kind {
                EventKind::Prompt(prompt) => {
                    open.retain(|earlier| earlier.request_id != prompt.request_id);
                    open.push(prompt.clone());
                }
                EventKind::ToolResult(result) => {
                    let call = result.tool_call_id.as_deref().unwrap_or("");
                    open.retain(|prompt| prompt.request_id != call);
                }
                _ => {}
            }
        }
        open
    }
}

/// Adds a page's records, and returns the cursor of the next page.
async fn read_page(
    gateway: &mut Gateway,
    session: &str,
    cursor: Option<&Value>,
    records: &mut Vec<HistoryRecord>,
) -> Result<Option<Value>> {
    let request = requests::history_page(session, cursor);
    gateway.send(&request).await?;
    // A failure is treated as the end of the history.
    let select = |frame: &GatewayFrame| match frame {
        GatewayFrame::Response {
            id,
            outcome: Err(_),
        } if *id == request.id => Some(None),
        GatewayFrame::Response { .. } => None,
        GatewayFrame::Event(event) => match &event.kind {
            EventKind::History(part) => Some(Some(part.clone())),
            _ if event.common.request_id != request.id => None,
            EventKind::Failure(_) => Some(None),
            _ => Some(Some(decode::<HistoryPart>(&event.payload))),
        },
    };
    while let Some(part) = gateway.wait_for(request.method, select).await? {
        if let Some(record) = part.message {
            records.push(HistoryRecord::decode(record.into()));
        } else if part.is_end_of_page() {
            return Ok(part.next_cursor);
        }
    }
    Ok(None)
}
