//! Passes DSH's next stream to a waiting turn. One gateway turn spans several streams if it calls
//! DSH's tools or is steered.

use std::{collections::HashMap, sync::Mutex};

use tokio::sync::oneshot;

use crate::{jiuwen::dsh::Host, runtime::lock::MutexExt};

/// What a turn expects the next stream to bring.
#[derive(Clone, Copy, PartialEq)]
pub enum HandoverReason {
    Steering,
    ToolResults,
}

struct WaitingTurn {
    model: Option<String>,
    reason: HandoverReason,
    next_stream: oneshot::Sender<Host>,
}

/// The turns that wait for a stream, keyed by DSH session.
#[derive(Default)]
pub struct Handovers(Mutex<HashMap<String, WaitingTurn>>);

impl Handovers {
    pub fn expect(
        &self,
        session: &str,
        model: Option<String>,
        reason: HandoverReason,
    ) -> oneshot::Receiver<Host> {
        let (next_stream, receiver) = oneshot::channel();
        let mut waiting = self.0.locked();
        waiting.retain(|_, turn| !turn.next_stream.is_closed());
        waiting.insert(
            session.into(),
            WaitingTurn {
                model,
                reason,
                next_stream,
            },
        );
        receiver
    }

    /// Gives the stream to a turn that waits for it. Returns the stream if no turn took it.
    pub fn offer(&self, host: Host) -> Option<Host> {
        let session = host
            .request
            .session_id
            .as_ref()
            .filter(|_| !host.request.is_side_call);
        match session.and_then(|id| self.0.locked().remove(id)) {
            Some(turn) if turn.model == host.request.model => turn.next_stream.send(host).err(),
            _ => Some(host),
        }
    }

    pub fn awaits_tools(&self, session: &str) -> bool {
        let waiting = self.0.locked();
        waiting.get(session).is_some_and(|turn| {
            turn.reason == HandoverReason::ToolResults && !turn.next_stream.is_closed()
        })
    }

    /// Ends the wait for tool results, because DSH's turn is over and none will come.
    pub fn abandon_tools(&self, session: &str) {
        self.0
            .locked()
            .retain(|id, turn| id != session || turn.reason != HandoverReason::ToolResults);
    }
}
