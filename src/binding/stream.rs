//! A turn's chunks, pulled in batches.

use std::sync::Arc;

use napi::{Env, Result, bindgen_prelude::AsyncBlock};
use napi_derive::napi;
use tokio::sync::{Mutex, mpsc::UnboundedReceiver};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{promise::promise, stringify};
use crate::{
    error::{Error, Family},
    jiuwen::Chunk,
};

const MAX_BATCH: usize = 256;

type Chunks = UnboundedReceiver<crate::error::Result<Chunk>>;

#[napi]
pub struct Stream {
    reader: Arc<Mutex<Reader>>,
    stop: CancellationToken,
    _stop_when_collected: DropGuard,
}

struct Reader {
    chunks: Chunks,
    /// Held back until the chunks before it have been handed over.
    failure: Option<Error>,
}

impl Stream {
    pub(super) fn new(chunks: Chunks, stop: CancellationToken) -> Self {
        let reader = Arc::new(Mutex::new(Reader { chunks, failure: None }));
        Self { reader, _stop_when_collected: stop.clone().drop_guard(), stop }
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
            let batch: Vec<_> =
                ready.into_iter().filter_map(|item| item.map_err(|error| reader.failure = Some(error)).ok()).collect();
            reader.failure.take_if(|_| batch.is_empty()).map_or_else(|| Ok(stringify(&batch)), Err)
        })
    }

    /// Cancels the turn, if it still runs.
    #[napi(catch_unwind)]
    pub fn stop(&self) {
        self.stop.cancel();
    }
}
