//! A turn's chunks, pulled in batches.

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
    diagnostic::FrontEnd,
    error::{self, CodeFamily, Error},
    jiuwen::dsh::{self, Caller, HostEvent},
};

const MAX_BATCH: usize = 4096;
/// With this many chunks waiting, the reader is behind, and deltas are joined.
const BACKLOG: usize = 32;

#[napi]
pub struct Stream {
    reader: Arc<Mutex<Reader>>,
    events: UnboundedSender<HostEvent>,
    stop: CancellationToken,
    _stop_when_collected: DropGuard,
}

struct Reader {
    chunks: UnboundedReceiver<error::Result<dsh::Chunk>>,
    /// Held back until the chunks before it have been handed over.
    failure: Option<Error>,
}

impl Reader {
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
    ) -> Self {
        let reader = Arc::new(Mutex::new(Reader {
            chunks,
            failure: None,
        }));
        Self {
            reader,
            events,
            _stop_when_collected: stop.clone().drop_guard(),
            stop,
        }
    }

    fn tell(&self, event: HostEvent) {
        // A turn that has ended needs to know nothing more.
        let _ = self.events.send(event);
    }
}

#[napi]
impl Stream {
    /// The chunks that are ready. There are none at the end.
    #[napi(catch_unwind)]
    pub fn pull(&self, env: &Env) -> Result<AsyncBlock<Vec<Chunk>>> {
        let reader = self.reader.clone();
        let stop = self.stop.clone();
        promise(env, CodeFamily::Jiuwen, FrontEnd::Tools, async move {
            let mut reader = reader.lock().await;
            stop.run_until_cancelled(reader.next_batch())
                .await
                .ok_or(Error::Aborted)?
        })
    }

    /// To the `HostRequest` with this id. Nothing, if it could not be served.
    #[napi(catch_unwind)]
    pub fn answer(&self, env: &Env, id: u32, value: Unknown) -> Result<()> {
        let value = untyped::read(env, value)?;
        self.tell(HostEvent::Answer { id, value });
        Ok(())
    }

    /// A message waits in the session's inbox.
    #[napi(catch_unwind)]
    pub fn arrived(&self, env: &Env, message: Unknown) -> Result<()> {
        // serde's own words could quote the message.
        let malformed = |_| napi::Error::from_reason("The message is malformed.");
        let message = serde_json::from_value(untyped::read(env, message)?).map_err(malformed)?;
        self.tell(HostEvent::NewMessage(message));
        Ok(())
    }

    /// The session's permission preset and sandbox mode have become these.
    #[napi(catch_unwind)]
    pub fn permissions_changed(&self, preset: Option<String>, sandbox: Option<String>) {
        self.tell(HostEvent::Permissions { preset, sandbox });
    }

    /// Cancels the turn, if it still runs.
    #[napi(catch_unwind)]
    pub fn stop(&self) {
        self.stop.cancel();
    }
}
