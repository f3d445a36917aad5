//! A turn's chunks, pulled in batches.

use std::sync::Arc;

use napi::{Env, Result, bindgen_prelude::AsyncBlock};
use napi_derive::napi;
use tokio::sync::{
    Mutex,
    mpsc::{UnboundedReceiver, UnboundedSender},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{parse, promise::promise, stringify};
use crate::{
    error::{Error, Family},
    jiuwen::{Caller, Chunk, Told},
};

const MAX_BATCH: usize = 4096;
/// With this many chunks waiting, the reader is behind, and deltas are joined.
const BACKLOG: usize = 32;

type Chunks = UnboundedReceiver<crate::error::Result<Chunk>>;

#[napi]
pub struct Stream {
    reader: Arc<Mutex<Reader>>,
    tell: UnboundedSender<Told>,
    stop: CancellationToken,
    _stop_when_collected: DropGuard,
}

struct Reader {
    chunks: Chunks,
    /// Held back until the chunks before it have been handed over.
    failure: Option<Error>,
}

impl Stream {
    pub(super) fn new(Caller { chunks, tell, stop }: Caller) -> Self {
        let reader = Arc::new(Mutex::new(Reader { chunks, failure: None }));
        Self { reader, tell, _stop_when_collected: stop.clone().drop_guard(), stop }
    }
}

#[napi]
impl Stream {
    /// A JSON array of the chunks that are ready. It is empty at the end.
    #[napi(catch_unwind)]
    pub fn pull(&self, env: &Env) -> Result<AsyncBlock<String>> {
        let (reader, stop) = (self.reader.clone(), self.stop.clone());
        promise(env, Family::Jiuwen, async move {
            let mut reader = reader.lock().await;
            let mut ready = Vec::new();
            stop.run_until_cancelled(reader.chunks.recv_many(&mut ready, MAX_BATCH)).await.ok_or(Error::Aborted)?;
            let mut batch: Vec<_> =
                ready.into_iter().filter_map(|item| item.map_err(|error| reader.failure = Some(error)).ok()).collect();
            if batch.len() > BACKLOG {
                batch.dedup_by(|next, kept| kept.absorb(next));
            }
            reader.failure.take_if(|_| batch.is_empty()).map_or_else(|| Ok(stringify(&batch)), Err)
        })
    }

    /// Passes on an answer of the host's, or a message that has arrived.
    #[napi(catch_unwind)]
    pub fn tell(&self, told: String) -> Result<()> {
        // A turn that has ended needs to know nothing more.
        let _ = self.tell.send(parse(&told)?);
        Ok(())
    }

    /// Cancels the turn, if it still runs.
    #[napi(catch_unwind)]
    pub fn stop(&self) {
        self.stop.cancel();
    }
}
