//! The caller of one `stream()`: where chunks go, what it can be asked, and what it tells us meanwhile.

use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::{
    messages::{Author, ChatRequest, Message},
    reply::{Chunk, Reply},
};
use crate::error::{Error, Result};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Told {
    /// To a request of ours. The value is null if the host could not serve it.
    Answer {
        id: u64,
        #[serde(default)]
        value: Value,
    },
    /// A message waits in the session's inbox.
    Arrived { message: Message },
}

pub struct Host {
    pub request: ChatRequest,
    pub stop: CancellationToken,
    /// Unbounded, so that a slow reader never stops the socket from answering pings. It holds no more than the reply.
    output: mpsc::UnboundedSender<Result<Chunk>>,
    told: mpsc::UnboundedReceiver<Told>,
    /// A person's new messages. Automatic ones never interrupt.
    pub arrivals: Vec<Message>,
    last_id: u64,
}

/// The caller's side.
pub struct Caller {
    pub chunks: mpsc::UnboundedReceiver<Result<Chunk>>,
    pub tell: mpsc::UnboundedSender<Told>,
    pub stop: CancellationToken,
}

impl Host {
    pub fn new(stop: CancellationToken) -> (Self, Caller) {
        let ((output, chunks), (tell, told)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let host = Self {
            request: ChatRequest::default(),
            stop: stop.clone(),
            output,
            told,
            arrivals: Vec::new(),
            last_id: 0,
        };
        (host, Caller { chunks, tell, stop })
    }

    /// A reader that has gone has also stopped the turn, so nothing is done about a failed send.
    pub fn show(&self, reply: &mut Reply) {
        for chunk in reply.take() {
            let _ = self.output.send(Ok(chunk));
        }
    }

    /// Ends the stream with an error. It can outlive the host, to report a panic.
    pub fn failure_reporter(&self) -> impl FnOnce(Error) + use<> {
        let output = self.output.clone();
        move |error| drop(output.send(Err(error)))
    }

    /// Starts a request, and returns the id that its answer will have.
    pub fn post(&mut self, kind: &'static str, payload: Value) -> u64 {
        self.last_id += 1;
        if self.request.host.is_some() {
            let _ = self.output.send(Ok(Chunk::Host { id: self.last_id, kind, payload }));
        }
        self.last_id
    }

    /// Null outside DSH, or if the host could not serve it.
    pub async fn ask(&mut self, kind: &'static str, payload: Value) -> Value {
        let id = self.post(kind, payload);
        while self.request.host.is_some() {
            if let Some((_, value)) = self.listen().await.filter(|(answered, _)| *answered == id) {
                return value;
            }
        }
        Value::Null
    }

    /// The next thing that the host says: an answer, or else `None` for an arrival. Safe to drop and call again.
    pub async fn listen(&mut self) -> Option<(u64, Value)> {
        match self.told.recv().await {
            Some(told) => self.note(told),
            None => std::future::pending().await,
        }
    }

    pub fn has_arrivals(&mut self) -> bool {
        while let Ok(told) = self.told.try_recv() {
            self.note(told);
        }
        !self.arrivals.is_empty()
    }

    fn note(&mut self, told: Told) -> Option<(u64, Value)> {
        match told {
            Told::Answer { id, value } => return Some((id, value)),
            Told::Arrived { message } if message.kind().is_some() && message.author() == Author::User => {
                self.arrivals.retain(|known| known.id != message.id);
                self.arrivals.push(message);
            }
            Told::Arrived { .. } => {}
        }
        None
    }
}
