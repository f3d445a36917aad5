//! Carries the bytes of an MCP connection between JavaScript and the server.
//!
//! Node reads and writes the standard streams, and Rust does not. Node may have made them
//! non-blocking, and a thread that waits on standard input could not be stopped.

use std::sync::Arc;

use napi::{
    Env, Result,
    bindgen_prelude::{AsyncBlock, AsyncBlockBuilder, Buffer, Uint8Array},
};
use napi_derive::napi;
use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt, DuplexStream, ReadHalf, WriteHalf},
    sync::Mutex,
};

use crate::{
    instance::{Circumstances, Instance},
    mcp,
    runtime::lock::MutexExt,
};

const BUFFER_BYTES: usize = 64 << 10;

#[napi]
pub struct McpConnection {
    instance: Arc<Instance>,
    circumstances: Circumstances,
    /// The server's end, until `serve` takes it.
    server: std::sync::Mutex<Option<DuplexStream>>,
    input: Arc<Mutex<WriteHalf<DuplexStream>>>,
    output: Arc<Mutex<ReadHalf<DuplexStream>>>,
}

impl McpConnection {
    pub(super) fn new(instance: Arc<Instance>, circumstances: Circumstances) -> Self {
        let (server, client) = io::duplex(BUFFER_BYTES);
        let (output, input) = io::split(client);
        Self {
            instance,
            circumstances,
            server: Some(server).into(),
            input: Arc::new(Mutex::new(input)),
            output: Arc::new(Mutex::new(output)),
        }
    }
}

#[napi]
impl McpConnection {
    /// Runs the server until its input ends or the instance is closed. `roots` are the folders that
    /// `read_document` may read beside the client's own.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn serve(&self, env: &Env, roots: Vec<String>) -> Result<AsyncBlock<()>> {
        let stream = self.server.locked().take();
        let stream = stream.ok_or_else(|| napi::Error::from_reason("It is served already."))?;
        let (instance, circumstances) = (self.instance.clone(), self.circumstances.clone());
        let locale = circumstances.locale;
        let work = async move {
            let outcome = Box::pin(mcp::serve(instance, circumstances, &roots, stream)).await;
            outcome.map_err(|reason| napi::Error::from_reason(locale.say(&reason)))
        };
        AsyncBlockBuilder::new(work).build(env)
    }

    /// Passes on what the client has sent. Without bytes, it ends the input.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn write(&self, env: &Env, bytes: Option<Uint8Array>) -> Result<AsyncBlock<()>> {
        let (input, bytes) = (self.input.clone(), bytes.map(|bytes| bytes.to_vec()));
        let work = async move {
            let mut input = input.lock().await;
            // This fails only if the server has ended, which `serve` reports.
            let _ = match bytes {
                Some(bytes) => input.write_all(&bytes).await,
                None => input.shutdown().await,
            };
            Ok(())
        };
        AsyncBlockBuilder::new(work).build(env)
    }

    /// Waits for the next bytes for the client. There are none once the server has ended.
    #[napi(catch_unwind)]
    pub fn read(&self, env: &Env) -> Result<AsyncBlock<Buffer>> {
        let output = self.output.clone();
        let work = async move {
            let mut bytes = Vec::with_capacity(BUFFER_BYTES);
            output.lock().await.read_buf(&mut bytes).await?;
            bytes.shrink_to_fit();
            Ok(Buffer::from(bytes))
        };
        AsyncBlockBuilder::new(work).build(env)
    }
}
