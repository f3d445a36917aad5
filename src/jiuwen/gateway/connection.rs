//! One connection to the gateway. Each turn has its own, so no session can stall another.
//!
//! Every wait goes through one read loop, because the gateway disconnects a client that stops
//! reading. Frames that the caller is not waiting for are kept in a backlog for [`Gateway::next`].

use std::{collections::VecDeque, convert::Infallible, time::Duration};

use futures_util::{SinkExt, StreamExt};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_tungstenite::tungstenite::Message;
use tracing::debug;

use super::{
    handshake,
    wire::{EventKind, GatewayFrame, GatewayRefusal, GatewayRequest},
};
use crate::{
    call::Call,
    error::{Error, GatewayProblem, Outage, Result},
    jiuwen::tolerant::decode,
    locale::{Phrase, phrase},
    net::websocket::Socket,
    secrets, text,
};

/// A socket opened while the gateway starts up is never greeted, and must be opened again.
const GREETING_TIMEOUT: Duration = Duration::from_secs(5);
const GREETING_ATTEMPTS: usize = 4;
const REPLY_TIMEOUT: Duration = Duration::from_secs(30);
/// A socket that is silent for this long is pinged. If nothing arrives within `DEAD_AFTER` of the
/// ping, the socket is taken to be half open.
const PING_AFTER: Duration = Duration::from_secs(5);
const DEAD_AFTER: Duration = Duration::from_secs(20);
const CLOSE_TIMEOUT: Duration = Duration::from_millis(200);
const MAX_BACKLOG_BYTES: usize = 32 << 20;

pub struct Gateway {
    socket: Socket,
    secrets: secrets::SecretMasker,
    /// The time of the last ping, if nothing has been received since.
    pinged: Option<Instant>,
    is_lost: bool,
    backlog: VecDeque<GatewayFrame>,
    /// The number of bytes that were added to the backlog since it was last empty.
    backlog_bytes: usize,
    last_frame_bytes: usize,
    pub reply_timeout: Duration,
}

impl Gateway {
    pub async fn connect(call: &Call) -> Result<Self> {
        for _ in 0..GREETING_ATTEMPTS {
            let mut gateway = Self {
                socket: handshake::open_socket(call).await?,
                secrets: secrets::SecretMasker::of(call),
                pinged: None,
                is_lost: false,
                backlog: VecDeque::new(),
                backlog_bytes: 0,
                last_frame_bytes: 0,
                reply_timeout: REPLY_TIMEOUT,
            };
            match timeout(GREETING_TIMEOUT, gateway.skip_to(&EventKind::Greeting)).await {
                Ok(Ok(())) => return Ok(gateway),
                Ok(Err(_)) => {
                    return Err(handshake::unreachable(call, Outage::HungUp));
                }
                Err(_) => {}
            }
        }
        Err(handshake::unreachable(call, Outage::NoGreeting))
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    pub async fn send<Reply>(&mut self, request: &GatewayRequest<Reply>) -> Result<()> {
        if self.is_lost {
            return Err(self.mark_lost(phrase!("chat.socketBroke")));
        }
        debug!(
            method = request.method,
            id = request.id,
            bytes = request.text.len(),
            "request"
        );
        match timeout(
            REPLY_TIMEOUT,
            self.socket.send(Message::text(&request.text)),
        )
        .await
        {
            Ok(sent) => sent.map_err(|error| self.mark_lost(Phrase::verbatim(error.to_string()))),
            Err(_) => Err(self.mark_lost(phrase!("chat.socketStalled"))),
        }
    }

    /// Sends a request and waits for its response.
    pub async fn ask<Reply: DeserializeOwned + Default>(
        &mut self,
        request: GatewayRequest<Reply>,
    ) -> Result<Result<Reply, GatewayRefusal>> {
        self.send(&request).await?;
        let outcome = self.response_to(&request).await?;
        Ok(outcome.map(|payload| decode(&payload)))
    }

    /// Like [`Self::ask`], but a refusal counts as an empty reply.
    pub async fn ask_or_default<Reply: DeserializeOwned + Default>(
        &mut self,
        request: GatewayRequest<Reply>,
    ) -> Result<Reply> {
        Ok(self.ask(request).await?.unwrap_or_default())
    }

    /// Like [`Self::ask`], but a refusal is an error.
    pub async fn require<Reply: DeserializeOwned + Default>(
        &mut self,
        request: GatewayRequest<Reply>,
    ) -> Result<Reply> {
        let method = request.method;
        self.ask(request)
            .await?
            .map_err(|refusal| refusal.error(method))
    }

    /// Like [`Self::require`], but a gateway that lacks the method gives an empty reply.
    pub async fn require_if_supported<Reply: DeserializeOwned + Default>(
        &mut self,
        request: GatewayRequest<Reply>,
    ) -> Result<Reply> {
        let method = request.method;
        match self.ask(request).await? {
            Err(refusal) if refusal.means_unknown_method() => Ok(Reply::default()),
            outcome => outcome.map_err(|refusal| refusal.error(method)),
        }
    }

    pub async fn response_to<Reply>(
        &mut self,
        request: &GatewayRequest<Reply>,
    ) -> Result<Result<Value, GatewayRefusal>> {
        let select = |frame: &GatewayFrame| match frame {
            GatewayFrame::Response { id, outcome } if *id == request.id => Some(outcome.clone()),
            _ => None,
        };
        self.wait_for(request.method, select).await
    }

    /// Reads until `select` returns a value for a frame. `method` names the request in the timeout
    /// error.
    pub async fn wait_for<T>(
        &mut self,
        method: &str,
        select: impl Fn(&GatewayFrame) -> Option<T>,
    ) -> Result<T> {
        let deadline = Instant::now() + self.reply_timeout;
        timeout_at(deadline, self.read_until(select))
            .await
            .unwrap_or_else(|_| {
                Err(GatewayProblem::NoReply {
                    method: method.into(),
                }
                .into())
            })
    }

    /// Awaits `wait` while it keeps reading frames into the backlog. If the socket is lost
    /// meanwhile, the next read reports that.
    pub async fn read_during<T>(&mut self, wait: impl Future<Output = T>) -> T {
        let keep_reading = async {
            let _lost = self.read_until(|_| None::<Infallible>).await;
            std::future::pending().await
        };
        tokio::select! {
            biased;
            outcome = wait => outcome,
            outcome = keep_reading => outcome,
        }
    }

    /// Drops every frame up to an event of this kind.
    async fn skip_to(&mut self, kind: &EventKind) -> Result<()> {
        while self
            .next()
            .await?
            .event()
            .is_none_or(|event| event.kind != *kind)
        {}
        Ok(())
    }

    /// Returns the next frame. This method is cancel safe.
    pub async fn next(&mut self) -> Result<GatewayFrame> {
        match self.backlog.pop_front() {
            Some(frame) => Ok(frame),
            None => self.read().await,
        }
    }

    /// Sends a close frame, because the gateway logs a disconnection without one as an error.
    pub async fn close(mut self) {
        let _ = timeout(CLOSE_TIMEOUT, self.socket.close(None)).await;
    }

    async fn read_until<T>(&mut self, select: impl Fn(&GatewayFrame) -> Option<T>) -> Result<T> {
        loop {
            let frame = self.read().await?;
            match select(&frame) {
                Some(selected) => return Ok(selected),
                None => self.push_backlog(frame),
            }
        }
    }

    /// Adds a frame to the backlog. If the backlog grows too large, the connection counts as lost,
    /// and recovery reads the rest from the history.
    fn push_backlog(&mut self, frame: GatewayFrame) {
        if self.backlog.is_empty() {
            self.backlog_bytes = 0;
        }
        self.backlog_bytes += self.last_frame_bytes;
        self.backlog.push_back(frame);
        self.is_lost |= self.backlog_bytes > MAX_BACKLOG_BYTES;
    }

    async fn read(&mut self) -> Result<GatewayFrame> {
        if self.backlog_bytes > MAX_BACKLOG_BYTES {
            return Err(self.mark_lost(phrase!("chat.socketFlooded")));
        }
        if self.is_lost {
            return Err(self.mark_lost(phrase!("chat.socketBroke")));
        }
        loop {
            let read_timeout = self
                .pinged
                .map_or(PING_AFTER, |sent| DEAD_AFTER.saturating_sub(sent.elapsed()));
            let Ok(message) = timeout(read_timeout, self.socket.next()).await else {
                self.ping().await?;
                continue;
            };
            self.pinged = None;
            match message
                .transpose()
                .map_err(|error| self.mark_lost(Phrase::verbatim(error.to_string())))?
            {
                None | Some(Message::Close(_)) => {
                    return Err(self.mark_lost(phrase!("chat.socketClosed")));
                }
                Some(message @ (Message::Text(_) | Message::Binary(_))) => {
                    self.last_frame_bytes = message.len();
                    if let Some(frame) = GatewayFrame::parse(&message.into_data(), &self.secrets) {
                        self.log(&frame);
                        return Ok(frame);
                    }
                }
                Some(_) => {}
            }
        }
    }

    async fn ping(&mut self) -> Result<()> {
        if self.pinged.replace(Instant::now()).is_some() {
            return Err(self.mark_lost(phrase!("chat.socketSilent")));
        }
        let _ = timeout(
            PING_AFTER,
            self.socket.send(Message::Ping(Vec::new().into())),
        )
        .await;
        Ok(())
    }

    fn log(&self, frame: &GatewayFrame) {
        let bytes = self.last_frame_bytes;
        match frame {
            GatewayFrame::Event(event) => {
                debug!(name = text::head(&event.name, 40), bytes, "event");
            }
            GatewayFrame::Response { id, outcome } => debug!(
                id = text::head(id, 40),
                ok = outcome.is_ok(),
                bytes,
                "response"
            ),
        }
    }

    fn mark_lost(&mut self, reason: Phrase) -> Error {
        self.is_lost = true;
        debug!("the socket is lost");
        GatewayProblem::ConnectionLost { reason }.into()
    }
}
