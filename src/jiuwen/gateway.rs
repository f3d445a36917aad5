//! One connection to the gateway. Each turn has its own, so no session can stall another.

use std::{collections::VecDeque, time::Duration};

use futures_util::{SinkExt, StreamExt};
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_tungstenite::tungstenite::Message;
use url::Url;

use super::wire::{Frame, Refusal, Request};
use crate::{
    call::Call,
    config::{Secret, credentials},
    error::{Error, GatewayFault, Result},
    net::{
        address,
        websocket::{self, Socket},
    },
    secrets,
};

/// The gateway budgets its frames at 6 MiB.
const MAX_INCOMING_BYTES: usize = 16 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A socket opened while the gateway starts up is never acknowledged, and must be opened again.
const ACK_TIMEOUT: Duration = Duration::from_secs(5);
const ACK_ATTEMPTS: usize = 4;
const REPLY_TIMEOUT: Duration = Duration::from_secs(30);
/// A silent socket is pinged. If that brings nothing either, it is half open.
const PING_AFTER: Duration = Duration::from_secs(5);
const DEAD_AFTER: Duration = Duration::from_secs(20);
const MAX_BACKLOG_BYTES: usize = 32 << 20;

pub struct Gateway {
    socket: Socket,
    secrets: secrets::Known,
    /// When the ping went out that nothing has followed yet.
    pinged: Option<Instant>,
    is_lost: bool,
    /// Frames that arrived while [`Self::pick`] waited for its reply.
    backlog: VecDeque<Frame>,
    /// What was kept since the backlog was last empty, and the size of the latest frame.
    backlog_bytes: usize,
    last_bytes: usize,
    /// How long a reply may take.
    pub patience: Duration,
}

impl Gateway {
    pub async fn connect(call: &Call) -> Result<Self> {
        let (url, headers) = handshake(call);
        let shown = address::without_secrets(&url);
        let unreachable = |why: &str| {
            GatewayFault::Unreachable.error(format!(
                "The JiuwenSwarm gateway at {shown} is not available: {why} Start it with `jiuwenswarm-app` \
                 (first time: `pip install workswarm`, then `jiuwenswarm-init`), or correct the setting jiuwen.gatewayURL."
            ))
        };
        for _ in 0..ACK_ATTEMPTS {
            let opened =
                timeout(CONNECT_TIMEOUT, websocket::connect(&call.network, &url, headers.clone(), MAX_INCOMING_BYTES));
            let socket = opened.await.map_err(|_| unreachable("it does not answer."))?.map_err(|refusal| match refusal {
                websocket::Refusal::Status(status) if status == 401 => GatewayFault::Unauthorized
                    .error(format!("The JiuwenSwarm gateway at {shown} refused the credentials. Check the setting jiuwen.authToken.")),
                websocket::Refusal::Status(status) => unreachable(&format!("it answered HTTP {status}; its path is usually /ws.")),
                websocket::Refusal::Failed(Error::Unreachable { cause, .. }) => unreachable(&cause.to_string()),
                websocket::Refusal::Failed(other) => unreachable(&other.to_string()),
            })?;
            let mut gateway = Self {
                socket,
                secrets: secrets::Known::of(call),
                pinged: None,
                is_lost: false,
                backlog: VecDeque::new(),
                backlog_bytes: 0,
                last_bytes: 0,
                patience: REPLY_TIMEOUT,
            };
            if let Ok(acknowledged) = timeout(ACK_TIMEOUT, gateway.acknowledged()).await {
                return acknowledged.map(|()| gateway).map_err(|_| unreachable("it hung up before its greeting."));
            }
        }
        Err(unreachable("it sends no greeting, so it may still be starting."))
    }

    async fn acknowledged(&mut self) -> Result<()> {
        while !matches!(self.read().await?, Frame::Event(event) if event.name == "connection.ack") {}
        Ok(())
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    pub async fn send(&mut self, request: &Request) -> Result<()> {
        match timeout(REPLY_TIMEOUT, self.socket.send(Message::text(&request.text))).await {
            Ok(sent) => sent.map_err(|error| self.lose(&error)),
            Err(_) => Err(self.lose(&"it stopped reading")),
        }
    }

    /// Sends a request and waits for its response.
    pub async fn ask(&mut self, method: &str, params: &Value) -> Result<Result<Value, Refusal>> {
        let request = Request::new(method, params);
        self.send(&request).await?;
        match self.pick(method, |frame| matches!(frame, Frame::Response { id, .. } if *id == request.id)).await? {
            Frame::Response { outcome, .. } => Ok(outcome),
            Frame::Event(_) => unreachable!("only a response is picked"),
        }
    }

    /// Like [`Self::ask`], but a refusal is an error.
    pub async fn demand(&mut self, method: &str, params: &Value) -> Result<Value> {
        self.ask(method, params).await?.map_err(|refusal| refusal.error(method))
    }

    /// Keeps frames for [`Self::next`], since the gateway hangs up on a client that stops reading. Never returns.
    pub async fn keep_alive(&mut self) {
        while let Ok(frame) = self.read().await {
            self.keep(frame);
        }
        std::future::pending::<()>().await;
    }

    /// The next frame that passes the test. Others are kept for [`Self::next`].
    pub async fn pick(&mut self, method: &str, is_wanted: impl Fn(&Frame) -> bool) -> Result<Frame> {
        let deadline = Instant::now() + self.patience;
        loop {
            let unanswered =
                |_| GatewayFault::Timeout.error(format!("The JiuwenSwarm gateway did not answer {method}. Try again."));
            match timeout_at(deadline, self.read()).await.map_err(unanswered)?? {
                frame if is_wanted(&frame) => return Ok(frame),
                other => self.keep(other),
            }
        }
    }

    /// A gateway that sends too much meanwhile counts as lost, and recovery reads the rest from its history.
    fn keep(&mut self, frame: Frame) {
        self.backlog_bytes = self.last_bytes + if self.backlog.is_empty() { 0 } else { self.backlog_bytes };
        self.backlog.push_back(frame);
        self.is_lost |= self.backlog_bytes > MAX_BACKLOG_BYTES;
    }

    /// The next frame. Safe to drop and call again.
    pub async fn next(&mut self) -> Result<Frame> {
        match self.backlog.pop_front() {
            Some(frame) => Ok(frame),
            None => self.read().await,
        }
    }

    async fn read(&mut self) -> Result<Frame> {
        loop {
            if self.is_lost {
                let why = if self.backlog_bytes > MAX_BACKLOG_BYTES {
                    "it sent too much without answering"
                } else {
                    "it broke"
                };
                return Err(self.lose(&why));
            }
            let patience = self.pinged.map_or(PING_AFTER, |sent| DEAD_AFTER.saturating_sub(sent.elapsed()));
            let Ok(message) = timeout(patience, self.socket.next()).await else {
                if self.pinged.replace(Instant::now()).is_some() {
                    return Err(self.lose(&"it fell silent"));
                }
                let _ = timeout(PING_AFTER, self.socket.send(Message::Ping(Vec::new().into()))).await;
                continue;
            };
            self.pinged = None;
            match message.transpose().map_err(|error| self.lose(&error))? {
                None | Some(Message::Close(_)) => return Err(self.lose(&"the gateway closed it")),
                Some(message @ (Message::Text(_) | Message::Binary(_))) => {
                    self.last_bytes = message.len();
                    if let Some(frame) = Frame::parse(&message.into_data()) {
                        return Ok(frame.masked(&self.secrets));
                    }
                }
                Some(_) => {}
            }
        }
    }

    /// Says goodbye, since the gateway logs a bare hang-up as an error.
    pub async fn close(mut self) {
        let _ = timeout(Duration::from_millis(200), self.socket.close(None)).await;
    }

    fn lose(&mut self, why: &dyn std::fmt::Display) -> Error {
        self.is_lost = true;
        GatewayFault::Disconnected.error(format!(
            "The connection to the JiuwenSwarm gateway was lost ({why}). Check that it is still running."
        ))
    }
}

fn handshake<'a>(call: &'a Call) -> (Url, HeaderMap) {
    let settings = &call.settings.jiuwen;
    let secret = |literal: &'a Secret, name| literal.expose().or(call.environment.stored(name));
    let auth_token = secret(&settings.auth_token, credentials::AUTH_TOKEN);
    let mut url = settings.gateway_url.url().clone();
    let path = url.path().trim_end_matches('/').to_owned();
    url.set_path(if path.is_empty() { "/ws" } else { &path });
    url.query_pairs_mut().append_pair("user_id", &settings.user_id);
    if let Some(token) = secret(&settings.access_token, credentials::ACCESS_TOKEN).or(auth_token) {
        url.query_pairs_mut().append_pair("access_token", token);
    }
    let bearer = auth_token.map(|token| format!("Bearer {}", token.trim_start_matches("Bearer ")));
    let headers = [
        // A gateway that checks origins refuses a handshake with none, and always accepts this one.
        (header::ORIGIN, Some("http://127.0.0.1")),
        (header::AUTHORIZATION, secret(&settings.authorization, credentials::AUTHORIZATION).or(bearer.as_deref())),
        (header::COOKIE, secret(&settings.cookie, credentials::COOKIE)),
        (HeaderName::from_static("x-token"), secret(&settings.x_token, credentials::X_TOKEN)),
    ];
    (url, headers.into_iter().filter_map(|(name, value)| Some((name, HeaderValue::from_str(value?).ok()?))).collect())
}
