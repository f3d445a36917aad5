//! Drives one turn: finds the Jiuwen session, sends the message, and feeds frames to the state machine.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::{
    Output,
    gateway::Gateway,
    messages::ChatRequest,
    prompt::{self, Known},
    reply::Reply,
    sessions::{Mapping, Sessions, Stored},
    turn::{Step, Turn},
    wire::{Frame, Refusal, Request},
};
use crate::{
    call::Call,
    config::Model,
    error::{Error, GatewayFault, Result},
    text,
};

/// A larger message breaks the gateway's internal link, and with it other people's turns.
const MAX_MESSAGE_BYTES: usize = 3 << 20;
/// The gateway confirms a cancel before it has stopped, and silently kills a message that follows too soon.
const SETTLE_AFTER_CANCEL_MS: i64 = 1000;
const AT_RISK_AFTER_CANCEL_MS: i64 = 15_000;
const LOST_AFTER: Duration = Duration::from_secs(10);
const CANCEL_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Driver<'a> {
    pub call: &'a Call,
    pub sessions: &'a Sessions,
    pub request: &'a ChatRequest,
    pub model: &'a Model,
    pub output: &'a Output,
    pub stop: &'a CancellationToken,
}

impl Driver<'_> {
    pub async fn run(&self) -> Result<()> {
        let connect = async {
            let lock = match &self.request.session_id {
                Some(id) => Some(self.sessions.lock(id).await),
                None => None,
            };
            Ok::<_, Error>((lock, Gateway::connect(self.call).await?))
        };
        let (_lock, mut gateway) = self.unless_stopped(connect).await?;
        let outcome = self.converse(&mut gateway).await;
        gateway.close().await;
        outcome
    }

    async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.stop.run_until_cancelled(work).await.unwrap_or(Err(Error::Aborted))
    }

    async fn converse(&self, gateway: &mut Gateway) -> Result<()> {
        let mut reply = Reply::default();
        let mut existing = self.unless_stopped(self.live_mapping(gateway, &mut reply)).await?;
        loop {
            let is_new = existing.is_none();
            let mut mapping = existing
                .take()
                .unwrap_or_else(|| Mapping::new(self.request.session_id.as_deref().unwrap_or(""), self.is_team()));
            let mut turn = Turn::new(reply, &mapping.jiuwen_session, mapping.team);
            match self.deliver(gateway, &mut turn, &mut mapping, is_new).await? {
                Ok(()) => {
                    turn.reply.finish();
                    self.output.send(&mut turn.reply);
                    return Ok(());
                }
                Err(refusal) if refusal.means_session_is_gone() && !is_new && !turn.has_started() => reply = turn.reply,
                Err(refusal) => return Err(failed(&refusal)),
            }
        }
    }

    /// The stored mapping, if its Jiuwen session can take this turn.
    async fn live_mapping(&self, gateway: &mut Gateway, reply: &mut Reply) -> Result<Option<Mapping>> {
        let Some(id) = &self.request.session_id else { return Ok(None) };
        let mapping = match self.sessions.load(id).await? {
            Stored::Mapping(mapping) if mapping.team == self.is_team() => mapping,
            Stored::SetAside(path) => {
                reply.activity(&format!(
                    "The session map was damaged, and is kept as {}. A new Jiuwen session starts.",
                    path.display()
                ));
                return Ok(None);
            }
            _ => return Ok(None),
        };
        // A gateway that does not know an id would start it afresh, with no history and no complaint.
        let metadata = gateway.ask("session.get_metadata", &json!({ "session_id": mapping.jiuwen_session })).await?;
        Ok(Some(mapping).filter(|_| !metadata.is_err_and(|refusal| refusal.means_session_is_gone())))
    }

    async fn deliver(
        &self,
        gateway: &mut Gateway,
        turn: &mut Turn,
        mapping: &mut Mapping,
        is_new: bool,
    ) -> Result<Result<(), Refusal>> {
        let known = if is_new { Known::Nothing } else { Known::Through(mapping.delivered.as_deref()) };
        let prompt = prompt::compose(&self.request.messages, known)
            .ok_or_else(|| Error::InvalidArgument("There is no text to send.".into()))?;
        // With a list of attachments, even a useless one, the gateway leaves `@path` in the text alone.
        let message = json!({ "content": prompt.content, "attachments": [{}] });
        let request = self.chat_send(mapping, &message)?;
        if is_new {
            self.save(mapping).await?;
        }
        let is_at_risk = self.unless_stopped(settle(mapping)).await?;
        gateway.send(&request).await?;
        turn.follow(&request.id);
        let mut resend = is_at_risk.then_some(&message);
        let mut undelivered = Some(prompt.last_id);
        let patience = Duration::from_millis(self.call.settings.jiuwen.request_timeout_ms);
        let mut last_progress = Instant::now();
        loop {
            let step = tokio::select! {
                biased;
                () = self.stop.cancelled() => return self.cancel(gateway, mapping, Error::Aborted).await,
                frame = gateway.next() => turn.on_frame(frame?),
                () = sleep_until(last_progress + LOST_AFTER), if resend.is_some() && !turn.has_started() => {
                    Step::Answer(resend.take().cloned().unwrap_or_default())
                }
                () = sleep_until(last_progress + patience), if !turn.is_running_a_tool() => {
                    return self.cancel(gateway, mapping, silent_for(patience)).await;
                }
            };
            self.output.send(&mut turn.reply);
            if let Some(last_id) = undelivered.take_if(|_| turn.has_started()) {
                (mapping.delivered, mapping.cancelled_at) = (last_id, None);
                if let Err(error) = self.save(mapping).await {
                    turn.reply.activity(&error.to_string());
                }
            }
            match step {
                Step::Unrelated => continue,
                Step::Continue => {}
                Step::Answer(fields) => {
                    let request = self.chat_send(mapping, &fields)?;
                    gateway.send(&request).await?;
                    turn.follow(&request.id);
                }
                Step::Done(outcome) => return Ok(outcome),
            }
            last_progress = Instant::now();
        }
    }

    /// Ends the gateway's turn, which a closed socket would leave running.
    async fn cancel<T>(&self, gateway: &mut Gateway, mapping: &mut Mapping, why: Error) -> Result<T> {
        let confirmed = async {
            gateway
                .send(&Request::new(
                    "chat.interrupt",
                    &json!({ "session_id": mapping.jiuwen_session, "intent": "cancel" }),
                ))
                .await?;
            while !matches!(gateway.next().await?, Frame::Event(event) if event.name == "chat.interrupt_result") {}
            Ok::<_, Error>(())
        };
        // The caller needs the reason for stopping, more than any trouble in doing so.
        let _ = timeout(CANCEL_TIMEOUT, confirmed).await;
        mapping.cancelled_at = Some(Timestamp::now().as_millisecond());
        let _ = self.save(mapping).await;
        Err(why)
    }

    async fn save(&self, mapping: &Mapping) -> Result<()> {
        if self.request.session_id.is_some() { self.sessions.save(mapping).await } else { Ok(()) }
    }

    fn is_team(&self) -> bool {
        self.call.settings.jiuwen.mode_of(self.model).starts_with("team")
    }

    fn chat_send(&self, mapping: &Mapping, fields: &Value) -> Result<Request> {
        let settings = &self.call.settings.jiuwen;
        let folder = Some(&settings.project_dir).filter(|folder| !folder.is_empty()).or(self.request.cwd.as_ref());
        let mut params = json!({
            "session_id": mapping.jiuwen_session,
            "mode": settings.mode_of(self.model),
            "project_dir": folder,
            "cwd": folder,
            "model_name": self.model.model_name,
            "agent_template_name": self.model.agent_template_name,
            "agent_group_name": self.model.agent_group_name,
            "supports_user_interaction": false,
        });
        if let (Some(params), Some(fields)) = (params.as_object_mut(), fields.as_object()) {
            params.retain(|_, value| !value.is_null());
            params.extend(fields.clone());
        }
        let request = Request::new("chat.send", &params);
        if request.text.len() > MAX_MESSAGE_BYTES {
            return Err(GatewayFault::TooLarge.error("The message is over the gateway's limit of 3 MiB, and was not sent. Save it as a file and name its path."));
        }
        Ok(request)
    }
}

/// Waits out a recent cancel. Returns whether a message could still be lost to it.
async fn settle(mapping: &Mapping) -> Result<bool> {
    let Some(elapsed) = mapping.cancelled_at.map(|at| Timestamp::now().as_millisecond().saturating_sub(at)) else {
        return Ok(false);
    };
    sleep(Duration::from_millis(
        SETTLE_AFTER_CANCEL_MS.saturating_sub(elapsed).clamp(0, SETTLE_AFTER_CANCEL_MS).unsigned_abs(),
    ))
    .await;
    Ok(elapsed < AT_RISK_AFTER_CANCEL_MS)
}

fn silent_for(patience: Duration) -> Error {
    let ms = patience.as_millis();
    GatewayFault::Timeout.error(format!(
        "JiuwenSwarm was silent for {ms} ms, so the turn was cancelled. The limit is jiuwen.requestTimeoutMs."
    ))
}

fn failed(refusal: &Refusal) -> Error {
    GatewayFault::Failed.error(format!("JiuwenSwarm reported an error: {}", text::shorten(&refusal.message, 2000)))
}
