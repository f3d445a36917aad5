//! Hands the chunks of a Jiuwen turn to JavaScript, which pulls them in batches.

use std::sync::Arc;

use napi::{Env, Result, Unknown, bindgen_prelude::AsyncBlock};
use napi_derive::napi;
use tokio::sync::{
    Mutex,
    mpsc::{UnboundedReceiver, UnboundedSender},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{objects::chunks::Chunk, promise::promise, untyped};
use crate::{
    audience::Audience,
    error::{self, CodeFamily, Error},
    jiuwen::dsh::{self, Caller, HostEvent},
};

const MAX_BATCH: usize = 4096;
/// If more chunks than this are waiting, JavaScript has fallen behind, so adjacent deltas are joined.
const BACKLOG: usize = 32;

#[napi]
pub struct Stream {
    queue: Arc<Mutex<ChunkQueue>>,
    events: UnboundedSender<HostEvent>,
    stop: CancellationToken,
    audience: Audience,
    _stop_when_collected: DropGuard,
}

struct ChunkQueue {
    chunks: UnboundedReceiver<error::Result<dsh::Chunk>>,
    /// An error is held back here until the chunks before it have been handed over.
    failure: Option<Error>,
}

impl ChunkQueue {
    async fn next_batch(&mut self) -> error::Result<Vec<Chunk>> {
        let mut ready = Vec::new();
        self.chunks.recv_many(&mut ready, MAX_BATCH).await;
        let mut batch = Vec::new();
        for item in ready {
            match item {
                Ok(chunk) => batch.push(chunk),
                Err(error) => self.failure = Some(error),
            }
        }
        if let Some(error) = self.failure.take_if(|_| batch.is_empty()) {
            return Err(error);
        }
        if batch.len() > BACKLOG {
            batch.dedup_by(|next, kept| kept.absorb(next));
        }
        Ok(batch.into_iter().map(Chunk::from).collect())
    }
}

impl Stream {
    pub(super) fn new(
        Caller {
            chunks,
            events,
            stop,
        }: Caller,
        audience: Audience,
    ) -> Self {
        let queue = Arc::new(Mutex::new(ChunkQueue {
            chunks,
            failure: None,
        }));
        Self {
            queue,
            events,
            audience,
            _stop_when_collected: stop.clone().drop_guard(),
            stop,
        }
    }

    fn send_event(&self, event: HostEvent) {
        // The send fails only if the turn has ended, and then the event does not matter.
        let _ = self.events.send(event);
    }
}

#[napi]
impl Stream {
    /// Waits for the next chunks. An empty batch means that the stream has ended.
    #[napi(catch_unwind)]
    pub fn pull(&self, env: &Env) -> Result<AsyncBlock<Vec<Chunk>>> {
        let queue = self.queue.clone();
        let stop = self.stop.clone();
        promise(env, CodeFamily::Jiuwen, self.audience, async move {
            let mut queue = queue.lock().await;
            stop.run_until_cancelled(queue.next_batch())
                .await
                .ok_or(Error::Aborted)?
        })
    }

    /// Answers the `HostRequest` with this id. The value is null if the host could not serve it.
    #[napi(catch_unwind)]
    pub fn answer(&self, env: &Env, id: u32, value: Unknown) -> Result<()> {
        let value = untyped::read(env, value)?;
        self.send_event(HostEvent::Answer { id, value });
        Ok(())
    }

    /// Tells the turn that a message is waiting in the session's inbox.
    #[napi(catch_unwind)]
    pub fn arrived(&self, env: &Env, message: Unknown) -> Result<()> {
        // serde's error is dropped, because it could quote the user's message.
        let malformed = |_| napi::Error::from_reason("The message is malformed.");
        let message = serde_json::from_value(untyped::read(env, message)?).map_err(malformed)?;
        self.send_event(HostEvent::NewMessage(message));
        Ok(())
    }

    /// Tells the turn the session's new permission preset and sandbox mode.
    #[napi(catch_unwind)]
    pub fn permissions_changed(&self, preset: Option<String>, sandbox: Option<String>) {
        self.send_event(HostEvent::Permissions { preset, sandbox });
    }

    /// Cancels the turn, if it still runs.
    #[napi(catch_unwind)]
    pub fn stop(&self) {
        self.stop.cancel();
    }
}
