//! Drives one turn: finds the Jiuwen session, sends the message, and feeds frames to the state machine.

mod busy;
mod consult;
mod follow;
mod message;
mod recover;

use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use super::{
    choice,
    gateway::Gateway,
    host::Host,
    reply::Reply,
    sessions::{Delivery, Mapping, Sessions, Stored},
    turn::Turn,
    wire::{Frame, Refusal, Request},
};
use crate::{
    call::Call,
    config::{Choice, JiuwenSettings},
    error::{Error, GatewayFault, Result},
    text,
};

/// A larger message breaks the gateway's internal link, and with it other people's turns.
const MAX_MESSAGE_BYTES: usize = 3 << 20;
const CANCEL_TIMEOUT: Duration = Duration::from_secs(3);

struct Driver<'a> {
    call: &'a Call,
    settings: &'a JiuwenSettings,
    sessions: &'a Sessions,
    /// Replaced when a steering message takes the turn over.
    host: &'a mut Host,
    gateway: Gateway,
    choice: Choice,
    mapping: Mapping,
    /// The Jiuwen session has had no turn yet.
    is_new: bool,
    turn: Turn,
    /// The last message or answer, in case it must be sent again, and the id of the request that began the turn.
    last_sent: Value,
    first_request: Option<String>,
    /// What the session will have once the agent starts on the last message.
    undelivered: Option<Delivery>,
    /// When to stop waiting and make way for the person's new message.
    yield_at: Option<Instant>,
    /// Whether the gateway may be working for us.
    is_running: bool,
}

/// How a turn ended, short of an error.
enum Ending {
    Finished,
    /// The gateway is gone, and the reply says so.
    CutOff,
    Refused(Refusal),
    /// A person's new message ends it.
    Interrupted,
}

pub async fn run(call: &Call, sessions: &Sessions, host: &mut Host) -> Result<()> {
    let (stop, id) = (host.stop.clone(), host.request.session_id.clone());
    let open = async {
        let lock = match &id {
            Some(id) => Some(sessions.lock(id).await),
            None => None,
        };
        Ok::<_, Error>((lock, Driver::open(call, sessions, host).await?))
    };
    let (_lock, mut driver) = stop.run_until_cancelled(open).await.ok_or(Error::Aborted)??;
    let outcome = Box::pin(driver.converse()).await;
    if outcome.is_err() {
        driver.cancel().await;
    }
    driver.gateway.close().await;
    outcome
}

impl<'a> Driver<'a> {
    async fn open(call: &'a Call, sessions: &'a Sessions, host: &'a mut Host) -> Result<Self> {
        let (settings, mut reply) = (&call.settings.jiuwen, Reply::default());
        let id = host.request.session_id.clone();
        let stored = match &id {
            Some(id) => sessions.load(id).await?,
            None => Stored::Nothing,
        };
        let (mut mapping, mut is_new) = (Mapping::new(id.as_deref().unwrap_or("")), true);
        match stored {
            Stored::Mapping(stored) => (mapping, is_new) = (*stored, false),
            Stored::SetAside(path) => {
                reply.activity(&format!(
                    "The session map was damaged, and is kept as {}. A new Jiuwen session starts.",
                    path.display()
                ));
            }
            Stored::Nothing => {}
        }
        let mut choice = choice::resolve(settings, &host.request, &mapping.chosen)?;
        let mut gateway = Gateway::connect(call).await?;
        if let Some(name) = &mut choice.model_name {
            *name = choice::known_model(&mut gateway, settings, name).await?;
        }
        // A gateway that does not know an id would start it afresh, with no history and no complaint.
        let session = json!({ "session_id": mapping.jiuwen_session });
        is_new = is_new
            || mapping.team != choice.is_team()
            || gateway
                .ask("session.get_metadata", &session)
                .await?
                .is_err_and(|refusal| refusal.means_session_is_gone());
        if is_new {
            mapping = mapping.renewed(choice.is_team());
        }
        let turn = Turn::new(reply, &mapping.jiuwen_session, mapping.team, settings.trajectory_detail);
        let (last_sent, first_request, undelivered, yield_at) = Default::default();
        Ok(Self {
            call,
            settings,
            sessions,
            host,
            gateway,
            choice,
            mapping,
            is_new,
            turn,
            last_sent,
            first_request,
            undelivered,
            yield_at,
            is_running: false,
        })
    }

    async fn converse(&mut self) -> Result<()> {
        let mut is_live = false;
        loop {
            let stop = self.host.stop.clone();
            let ending = stop.run_until_cancelled(self.exchange(is_live)).await.ok_or(Error::Aborted)??;
            is_live = false;
            match ending {
                Ending::Finished => {
                    (self.is_running, self.mapping.unfinished) = (false, false);
                    self.save_or_warn().await;
                    self.make_way();
                    return Ok(());
                }
                Ending::CutOff => {
                    self.make_way();
                    self.cancel().await;
                    return Ok(());
                }
                Ending::Interrupted if self.hand_over().await => is_live = true,
                Ending::Interrupted => return Ok(()),
                Ending::Refused(refusal)
                    if refusal.means_session_is_gone() && !self.is_new && self.undelivered.is_some() =>
                {
                    (self.mapping, self.is_new) = (self.mapping.renewed(self.mapping.team), true);
                    self.restart_turn();
                }
                Ending::Refused(refusal) => {
                    self.is_running = false;
                    let reason = text::shorten(&refusal.message, 2000);
                    return Err(GatewayFault::Failed.error(format!("JiuwenSwarm reported an error: {reason}")));
                }
            }
        }
    }

    /// `is_live` if the gateway's turn is already running, and the message is to steer it.
    async fn exchange(&mut self, is_live: bool) -> Result<Ending> {
        if !is_live {
            self.close_open_prompts().await?;
        }
        let mut message = self.compose().await?;
        let is_at_risk = self.outlast_cancel().await;
        if is_live {
            message["input_mode"] = "steer".into();
            let request = self.transmit(message).await?;
            self.turn.steer(&request);
        } else if self.is_interrupted() {
            return Ok(Ending::Interrupted);
        } else {
            self.mapping.unfinished = true;
            self.save().await?;
            self.send(message).await?;
        }
        self.follow(is_at_risk && !is_live).await
    }

    fn restart_turn(&mut self) {
        let reply = std::mem::take(&mut self.turn.reply);
        self.turn = Turn::new(reply, &self.mapping.jiuwen_session, self.mapping.team, self.settings.trajectory_detail);
        self.first_request = None;
    }

    /// Sends a message or an answer, and follows its request.
    async fn send(&mut self, fields: Value) -> Result<()> {
        let is_answer = fields["answers"].is_array();
        let request = self.transmit(fields).await?;
        self.turn.follow(&request, is_answer);
        if !is_answer {
            self.first_request = Some(request);
        }
        Ok(())
    }

    async fn transmit(&mut self, fields: Value) -> Result<String> {
        let folder =
            Some(&self.settings.project_dir).filter(|folder| !folder.is_empty()).or(self.host.request.cwd.as_ref());
        let mut params = json!({
            "session_id": self.mapping.jiuwen_session,
            "mode": self.choice.mode(),
            "project_dir": folder,
            "cwd": folder,
            "model_name": self.choice.model_name,
            "agent_template_name": self.choice.agent_template_name,
            "agent_group_name": self.choice.agent_group_name,
            "skills": Some(&self.settings.skills).filter(|skills| !skills.is_empty()),
            "supports_user_interaction": self.can_ask(),
        });
        if let (Some(params), Some(fields)) = (params.as_object_mut(), fields.as_object()) {
            params.retain(|_, value| !value.is_null());
            params.extend(fields.clone());
        }
        let request = Request::new("chat.send", &params);
        if request.text.len() > MAX_MESSAGE_BYTES {
            return Err(GatewayFault::TooLarge.error("The message is over the gateway's limit of 3 MiB, and was not sent. Save it as a file and name its path."));
        }
        (self.last_sent, self.is_running) = (fields, true);
        // If this fails, so does the next read, and recovery finds out whether the request got through.
        let _ = self.gateway.send(&request).await;
        Ok(request.id)
    }

    /// Ends the gateway's turn, which a closed socket would leave running.
    async fn cancel(&mut self) {
        if !std::mem::take(&mut self.is_running) {
            return;
        }
        let params =
            json!({ "session_id": self.mapping.jiuwen_session, "intent": "cancel", "mode": self.choice.mode() });
        let confirmed = async {
            if self.gateway.is_lost() {
                self.gateway = Gateway::connect(self.call).await?;
            }
            self.gateway.send(&Request::new("chat.interrupt", &params)).await?;
            while !matches!(self.gateway.next().await?, Frame::Event(event) if event.name == "chat.interrupt_result") {}
            Ok::<_, Error>(())
        };
        // The caller needs the reason for stopping, more than any trouble in doing so.
        let _ = timeout(CANCEL_TIMEOUT, confirmed).await;
        self.mapping.cancelled_at = Some(Timestamp::now().as_millisecond());
        self.save_or_warn().await;
    }

    async fn save(&mut self) -> Result<()> {
        if self.host.request.session_id.is_some() { self.sessions.save(&self.mapping).await } else { Ok(()) }
    }

    /// A turn that is under way is worth more than its record.
    async fn save_or_warn(&mut self) {
        if std::mem::take(&mut self.turn.was_compacted) {
            self.mapping.forget_briefing();
        }
        if let Err(error) = self.save().await {
            self.turn.reply.activity(&error.to_string());
        }
    }
}
