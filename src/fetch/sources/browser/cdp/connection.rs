//! A connection to a browser. It matches replies to commands, and routes each event to the tab that
//! it concerns.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
};

use futures_util::{Sink, SinkExt, Stream, StreamExt};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use crate::{
    call::Call,
    error::{Error, Result},
    fetch::sources::browser::error::browser_error,
    net::json::parse_lossy,
    runtime::lock::MutexExt,
};

/// The most characters to quote of the browser's reason for refusing a command.
const MAX_REFUSAL_CHARS: usize = 200;

pub struct CdpEvent {
    pub session: String,
    pub method: String,
    pub params: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub enum CdpError {
    /// The browser answered with an error.
    Refused(String),
    /// No answer will come: the browser, or that tab, is gone.
    Gone(&'static str),
}

impl From<CdpError> for Error {
    fn from(fault: CdpError) -> Self {
        match fault {
            CdpError::Refused(message) => browser_error(format!(
                "it refused a command ({})",
                crate::text::shorten(&message, MAX_REFUSAL_CHARS)
            )),
            CdpError::Gone(why) => browser_error(why),
        }
    }
}

pub const CLOSED: CdpError = CdpError::Gone("it exited, or its connection was lost");
pub const CRASHED: CdpError = CdpError::Gone("the page crashed its tab");
const DETACHED: CdpError = CdpError::Gone("the tab was closed");

type Waiter = oneshot::Sender<Result<Value, CdpError>>;

#[derive(Default)]
struct Routes {
    last_id: u64,
    waiting: HashMap<u64, (String, Waiter)>,
    /// A frame's or worker's session shares the channel of its tab.
    listeners: HashMap<String, mpsc::UnboundedSender<CdpEvent>>,
}

#[derive(Clone)]
pub struct Connection {
    routes: Arc<Mutex<Routes>>,
    outgoing: mpsc::UnboundedSender<String>,
    closed: CancellationToken,
}

/// The size limit of one message. JSON escapes make a page up to six times as long.
pub fn max_message_bytes(call: &Call) -> usize {
    call.settings
        .fetch
        .max_bytes
        .saturating_mul(6)
        .saturating_add(4 << 20)
}

/// Returns a string field of a message, or an empty string if the field is absent.
pub fn string_of(value: &Value) -> String {
    value.as_str().unwrap_or("").into()
}

impl Connection {
    /// Returns the connection, and the future that serves it until either side closes it.
    pub fn open<B: AsRef<[u8]>>(
        sink: impl Sink<String>,
        stream: impl Stream<Item = B>,
        closed: CancellationToken,
    ) -> (Self, impl Future<Output = ()>) {
        let (outgoing, mut queue) = mpsc::unbounded_channel();
        let connection = Self {
            routes: Arc::default(),
            outgoing,
            closed,
        };
        let served = connection.clone();
        let work = async move {
            let mut sink = std::pin::pin!(sink);
            let mut stream = std::pin::pin!(stream);
            let write = async {
                while let Some(message) = queue.recv().await
                    && sink.send(message).await.is_ok()
                {}
            };
            let read = async {
                while let Some(bytes) = stream.next().await {
                    served
                        .routes()
                        .dispatch(parse_lossy(bytes.as_ref()).unwrap_or_default());
                }
            };
            tokio::select! { () = write => {}, () = read => {}, () = served.closed.cancelled() => {} }
            served.close();
            *served.routes() = Routes::default();
        };
        (connection, work)
    }

    /// `session` is empty for the browser itself. The command is sent at once, whether or not the
    /// reply is awaited.
    pub fn call(
        &self,
        session: &str,
        method: &str,
        params: &Value,
    ) -> impl Future<Output = Result<Value, CdpError>> + use<> {
        let (waiter, reply) = oneshot::channel();
        let mut routes = self.routes();
        routes.last_id += 1;
        let mut message = json!({ "id": routes.last_id, "method": method, "params": params });
        if !session.is_empty() {
            message["sessionId"] = session.into();
        }
        let is_attached = session.is_empty() || routes.listeners.contains_key(session);
        if is_attached && !self.is_closed() && self.outgoing.send(message.to_string()).is_ok() {
            let id = routes.last_id;
            routes.waiting.insert(id, (session.into(), waiter));
        }
        let closed = self.closed.clone();
        async move {
            reply.await.unwrap_or(Err(if closed.is_cancelled() {
                CLOSED
            } else {
                DETACHED
            }))
        }
    }

    /// Sends a command whose reply we do not need.
    pub fn send(&self, session: &str, method: &str, params: &Value) {
        drop(self.call(session, method, params));
    }

    pub fn listen(&self, session: &str) -> mpsc::UnboundedReceiver<CdpEvent> {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.routes().listeners.insert(session.into(), sender);
        receiver
    }

    /// Forgets the sessions that nobody listens to, and the calls that nobody waits for.
    pub fn prune(&self) {
        let mut routes = self.routes();
        routes.listeners.retain(|_, listener| !listener.is_closed());
        routes.waiting.retain(|_, (_, waiter)| !waiter.is_closed());
    }

    pub fn close(&self) {
        self.closed.cancel();
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_cancelled()
    }

    fn routes(&self) -> MutexGuard<'_, Routes> {
        self.routes.locked()
    }
}

impl Routes {
    fn dispatch(&mut self, mut message: Value) {
        let mut take = |field: &str| message.get_mut(field).map(Value::take).unwrap_or_default();
        let text = |value: Value| {
            if let Value::String(text) = value {
                text
            } else {
                String::new()
            }
        };
        if let Some((_, waiter)) = take("id").as_u64().and_then(|id| self.waiting.remove(&id)) {
            let refusal = take("error")
                .get("message")
                .map(|message| CdpError::Refused(text(message.clone())));
            let _ = waiter.send(refusal.map_or(Ok(take("result")), Err));
            return;
        }
        let event = CdpEvent {
            session: text(take("sessionId")),
            method: text(take("method")),
            params: take("params"),
        };
        let listener = self.listeners.get(&event.session).cloned();
        let other = event.params["sessionId"].as_str().unwrap_or("");
        match (event.method.as_str(), &listener) {
            ("Target.attachedToTarget", Some(listener)) => {
                drop(self.listeners.insert(other.into(), listener.clone()));
            }
            ("Target.detachedFromTarget", _) => self.end_session(other, &DETACHED),
            ("Inspector.targetCrashed", _) => self.end_session(&event.session, &CRASHED),
            _ => {}
        }
        drop(listener.map(|listener| listener.send(event)));
    }

    /// Fails the pending commands of a session that has ended, since the browser never answers
    /// them.
    fn end_session(&mut self, session: &str, fault: &CdpError) {
        if self.listeners.remove(session).is_some() {
            for (_, (_, waiter)) in self.waiting.extract_if(|_, (own, _)| own == session) {
                let _ = waiter.send(Err(fault.clone()));
            }
        }
    }
}
