//! The caller of one `stream()`. A turn sends it chunks and requests, and receives its events.

use std::collections::VecDeque;

use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::{
    chunk::Chunk,
    host_request::HostRequest,
    message::{Author, Message},
    reply::Reply,
    request::ChatRequest,
};
use crate::{
    config::{JiuwenSettings, OnBusy},
    error::{Error, Result},
    jiuwen::tolerant::decode,
    locale::Locale,
};

pub enum HostEvent {
    /// The answer to one of our requests. The value is null if the host could not serve the
    /// request.
    Answer { id: u32, value: Value },
    /// A message waits in the session's inbox.
    NewMessage(Message),
    /// The person has changed the session's permissions.
    Permissions {
        preset: Option<String>,
        sandbox: Option<String>,
    },
}

pub struct Host {
    pub request: ChatRequest,
    pub stop: CancellationToken,
    /// The channel is unbounded, so that a slow reader never keeps the socket from answering pings.
    /// It never holds more than one reply.
    output: mpsc::UnboundedSender<Result<Chunk>>,
    events: mpsc::UnboundedReceiver<HostEvent>,
    /// The new messages from a person. Automatic messages never interrupt a turn, so they are not
    /// kept.
    new_messages: Vec<Message>,
    /// The answers that have been received but not yet read, with the ids of their requests.
    answers: VecDeque<(u32, Value)>,
    last_id: u32,
}

/// The ends of a host's channels that the caller of `stream()` holds.
pub struct Caller {
    pub chunks: mpsc::UnboundedReceiver<Result<Chunk>>,
    pub events: mpsc::UnboundedSender<HostEvent>,
    pub stop: CancellationToken,
}

impl Host {
    pub fn new(stop: CancellationToken) -> (Self, Caller) {
        let (output, chunks) = mpsc::unbounded_channel();
        let (event_sender, events) = mpsc::unbounded_channel();
        let caller = Caller {
            chunks,
            events: event_sender,
            stop: stop.clone(),
        };
        let host = Self {
            request: ChatRequest::default(),
            stop,
            output,
            events,
            new_messages: Vec::new(),
            answers: VecDeque::new(),
            last_id: 0,
        };
        (host, caller)
    }

    pub fn new_reply(&self, locale: Locale) -> Reply {
        Reply::new(self.request.is_from_dsh(), locale)
    }

    /// Sends the reply's new chunks. A failed send is ignored, because a reader that has gone has
    /// also stopped the turn.
    pub fn show(&self, reply: &mut Reply) {
        for chunk in reply.take() {
            let _ = self.output.send(Ok(chunk));
        }
    }

    /// Returns a function that ends the stream with an error. The function can outlive the host, so
    /// it can report a panic.
    pub fn failure_reporter(&self) -> impl FnOnce(Error) + use<> {
        let output = self.output.clone();
        move |error| drop(output.send(Err(error)))
    }

    /// Starts a request, and returns the id that its answer will have.
    pub fn post(&mut self, request: HostRequest) -> u32 {
        self.last_id += 1;
        if self.request.is_from_dsh() {
            let _ = self.output.send(Ok(Chunk::Host {
                id: self.last_id,
                request,
            }));
        }
        self.last_id
    }

    /// Sends a request and waits for its answer. Returns the default outside DSH, or if the host
    /// could not serve the request.
    pub async fn ask<Answer: DeserializeOwned + Default>(
        &mut self,
        request: HostRequest,
    ) -> Answer {
        let id = self.post(request);
        while self.request.is_from_dsh() {
            if let Some(value) = self.listen_for(id).await {
                return decode(&value);
            }
        }
        Answer::default()
    }

    /// Waits for the host's next event, and returns its value if it is the answer to the request
    /// `awaited_id`. This method is cancel safe.
    pub async fn listen_for(&mut self, awaited_id: u32) -> Option<Value> {
        if self.answers.is_empty() {
            let Some(event) = self.events.recv().await else {
                return std::future::pending().await;
            };
            self.handle_event(event);
        }
        let (id, value) = self.answers.pop_front()?;
        (id == awaited_id).then_some(value)
    }

    /// Waits for the host's next event, which may be a new message. This method is cancel safe.
    pub async fn listen(&mut self) {
        self.listen_for(self.last_id).await;
    }

    /// Handles all pending host events without waiting, and then returns whether a new message
    /// should interrupt the turn.
    ///
    /// The events are consumed, so this may also change the session's permissions in `request`, and
    /// a later [`Self::listen`] does not wake for a message or a change that was handled here.
    pub fn poll_interruption(&mut self, settings: &JiuwenSettings) -> bool {
        while let Ok(event) = self.events.try_recv() {
            self.handle_event(event);
        }
        if settings.on_busy_message == OnBusy::Queue {
            self.new_messages.retain(Message::is_supplement);
        }
        !self.new_messages.is_empty()
    }

    pub fn new_messages(&self) -> &[Message] {
        &self.new_messages
    }

    pub fn new_message_ids(&self) -> Vec<String> {
        let ids = self
            .new_messages
            .iter()
            .filter_map(|message| message.id.clone());
        ids.collect()
    }

    fn handle_event(&mut self, event: HostEvent) {
        match event {
            HostEvent::Answer { id, value } => self.answers.push_back((id, value)),
            HostEvent::NewMessage(message) => self.note_new_message(message),
            HostEvent::Permissions { preset, sandbox } => {
                if let Some(facts) = &mut self.request.host {
                    facts.permission = preset;
                    facts.sandbox = sandbox;
                }
            }
        }
    }

    fn note_new_message(&mut self, message: Message) {
        if message.kind().is_some() && message.author() == Author::User {
            self.new_messages.retain(|known| known.id != message.id);
            self.new_messages.push(message);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use serde_json::json;

    use super::*;
    use crate::config::Settings;

    #[test]
    fn looking_for_a_new_message_loses_no_answer() {
        let (mut host, caller) = Host::new(CancellationToken::new());
        for id in [1, 2] {
            let value = json!(id);
            assert!(caller.events.send(HostEvent::Answer { id, value }).is_ok());
        }
        assert!(!host.poll_interruption(&Settings::default().jiuwen));
        assert_eq!(host.listen_for(2).now_or_never(), Some(None));
        assert_eq!(host.listen_for(2).now_or_never(), Some(Some(json!(2))));
        assert_eq!(host.listen_for(2).now_or_never(), None);
    }
}
