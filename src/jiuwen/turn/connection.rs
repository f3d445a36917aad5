//! A turn's connection to the gateway, and what it has sent there.

use std::time::Duration;

use tokio::time::{Instant, timeout};

use crate::{
    call::Call,
    error::{Error, GatewayProblem, Result},
    jiuwen::gateway::{
        Gateway, History,
        wire::{
            EventKind, GatewayFrame,
            message::{ChatMessage, ChatTarget},
            requests,
        },
    },
};

/// A larger message breaks the gateway's internal link, and with it other people's turns.
const MAX_MESSAGE_BYTES: usize = 3 << 20;
const CANCEL_TIMEOUT: Duration = Duration::from_secs(3);

pub struct TurnConnection {
    pub gateway: Gateway,
    /// The message to send again if the gateway turns out not to have it.
    last_sent: ChatMessage,
    /// The id of the request that began the turn.
    first_request: Option<String>,
    /// Whether the gateway may be working for us.
    is_running: bool,
    sent_at: Instant,
}

impl TurnConnection {
    pub fn new(gateway: Gateway) -> Self {
        Self {
            gateway,
            last_sent: ChatMessage::default(),
            first_request: None,
            is_running: false,
            sent_at: Instant::now(),
        }
    }

    pub fn is_running(&self) -> bool {
        self.is_running
    }

    pub fn sent_at(&self) -> Instant {
        self.sent_at
    }

    pub fn note_end(&mut self) {
        self.is_running = false;
    }

    pub fn begin_at(&mut self, request: Option<String>) {
        self.first_request = request;
    }

    pub fn take_last_sent(&mut self) -> ChatMessage {
        std::mem::take(&mut self.last_sent)
    }

    /// Sends a message, and returns the id of its request.
    pub async fn send(&mut self, target: &ChatTarget, message: ChatMessage) -> Result<String> {
        let request = requests::send_chat(target, &message);
        if request.text.len() > MAX_MESSAGE_BYTES {
            return Err(GatewayProblem::MessageTooLarge.into());
        }
        self.last_sent = message;
        self.is_running = true;
        self.sent_at = Instant::now();
        // If this fails, so does the next read, and recovery finds out whether the request got
        // through.
        let _ = self.gateway.send(&request).await;
        Ok(request.id)
    }

    /// Sends only the message's text, into the running request. If that request does not take it,
    /// the whole message is sent again later.
    pub async fn steer(&mut self, target: &ChatTarget, message: ChatMessage) -> Result<String> {
        let request = self
            .send(target, ChatMessage::steering(&message.content))
            .await?;
        self.last_sent = message;
        Ok(request)
    }

    /// Cancels the gateway's turn, which closing the socket would leave running. Returns the frames
    /// that arrived up to the confirmation.
    pub async fn cancel(&mut self, call: &Call, session: &str, mode: &str) -> Vec<GatewayFrame> {
        self.is_running = false;
        let mut frames = Vec::new();
        let is_result = |frame: &GatewayFrame| {
            frame
                .event()
                .is_some_and(|event| event.kind == EventKind::InterruptResult)
        };
        let confirmed = async {
            if self.gateway.is_lost() {
                self.gateway = Gateway::connect(call).await?;
            }
            self.gateway
                .send(&requests::cancel_chat(session, mode))
                .await?;
            while !frames.last().is_some_and(is_result) {
                frames.push(self.gateway.next().await?);
            }
            Ok::<_, Error>(())
        };
        // A failure is ignored, because the caller's own reason for stopping matters more.
        let _ = timeout(CANCEL_TIMEOUT, confirmed).await;
        frames
    }

    /// Reads the gateway's history of this turn.
    pub async fn history(&mut self, session: &str) -> Result<History> {
        History::read(&mut self.gateway, session, self.first_request.as_deref()).await
    }
}
