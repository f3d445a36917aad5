//! Drives one turn: finds the Jiuwen session, sends the message, and feeds frames to the state machine.

mod busy;
mod consult;
mod equip;
mod follow;
mod message;
mod open;
mod recover;
mod sync;
mod tools;

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use self::{equip::Equipment, recover::Recovery, tools::Calls};
use super::{
    Shared,
    gateway::Gateway,
    host::Host,
    messages::HostFacts,
    sessions::{Delivery, Mapping},
    turn::Turn,
    wire::{Frame, Refusal, Request},
};
use crate::{
    call::Call,
    config::{Choice, JiuwenSettings, Synced},
    error::{Error, GatewayFault, Result},
    text,
};

/// A larger message breaks the gateway's internal link, and with it other people's turns.
const MAX_MESSAGE_BYTES: usize = 3 << 20;
const CANCEL_TIMEOUT: Duration = Duration::from_secs(3);
/// An agent whose tool call is answered before the cancel has taken hold goes on to its next step.
const ANSWER_AFTER_CANCEL: Duration = Duration::from_millis(500);

struct Driver<'a> {
    call: &'a Call,
    settings: &'a JiuwenSettings,
    shared: &'a Arc<Shared>,
    /// Replaced when another stream takes the turn over, with tool results or a steering message.
    host: &'a mut Host,
    gateway: Gateway,
    choice: Choice,
    mapping: Mapping,
    /// The Jiuwen session has had no turn yet.
    is_new: bool,
    turn: Turn,
    equipment: Equipment,
    calls: Calls,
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
    /// It failed after some text, and the reply says so.
    CutOff,
    Refused(Refusal),
    /// A person's new message ends it.
    Interrupted,
    /// Only this stream ends, so that DSH can run the tools that Jiuwen has called.
    ToolCalls,
}

/// What a stream does with the gateway's turn.
#[derive(Clone, Copy, PartialEq)]
enum Opening {
    Begin,
    Steer,
    Follow,
}

pub async fn run(call: &Call, shared: &Arc<Shared>, host: &mut Host) -> Result<()> {
    let (stop, id) = (host.stop.clone(), host.request.session_id.clone());
    let open = async {
        let lock = match &id {
            Some(id) => Some(shared.sessions.lock(id).await),
            None => None,
        };
        Ok::<_, Error>((lock, Box::pin(Driver::open(call, shared, host)).await?))
    };
    let (_lock, mut driver) = stop.run_until_cancelled(open).await.ok_or(Error::Aborted)??;
    let outcome = Box::pin(driver.converse()).await;
    if outcome.is_err() && (outcome != Err(Error::Aborted) || driver.settings.sync.has(Synced::Stop)) {
        driver.cancel().await;
    }
    driver.calls = Calls::default();
    if let Some(session) = driver.synced_session() {
        shared.renew(call, &session).await;
    }
    driver.gateway.close().await;
    outcome
}

impl Driver<'_> {
    async fn converse(&mut self) -> Result<()> {
        let (mut next, mut recovery) = (Opening::Begin, Recovery::default());
        loop {
            let (stop, opening) = (self.host.stop.clone(), std::mem::replace(&mut next, Opening::Begin));
            let ending =
                stop.run_until_cancelled(self.exchange(opening, &mut recovery)).await.ok_or(Error::Aborted)??;
            match ending {
                Ending::Finished => {
                    (self.is_running, self.mapping.unfinished) = (false, false);
                    stop.run_until_cancelled(self.sync_after_turn()).await;
                    self.save_or_warn().await;
                    self.make_way();
                    return Ok(());
                }
                Ending::CutOff => {
                    self.make_way();
                    self.cancel().await;
                    return Ok(());
                }
                Ending::Interrupted if self.hand_over().await => next = Opening::Steer,
                Ending::ToolCalls => next = self.run_tools().await?,
                Ending::Interrupted => return Ok(()),
                Ending::Refused(refusal)
                    if refusal.means_session_is_gone() && !self.is_new && self.undelivered.is_some() =>
                {
                    self.renew_session();
                }
                Ending::Refused(refusal) => {
                    self.is_running = false;
                    let reason = text::shorten(&refusal.message, 2000);
                    self.cut_off(GatewayFault::Failed.error(format!("JiuwenSwarm reported an error: {reason}")))?;
                    self.make_way();
                    return Ok(());
                }
            }
        }
    }

    async fn exchange(&mut self, opening: Opening, recovery: &mut Recovery) -> Result<Ending> {
        match opening {
            Opening::Follow => return self.follow(false, recovery).await,
            Opening::Begin => {
                self.close_open_prompts().await?;
                self.equip().await;
            }
            Opening::Steer => {}
        }
        let is_live = opening == Opening::Steer;
        let mut message = self.compose().await?;
        let is_at_risk = self.outlast_cancel().await;
        if is_live {
            let request = self.transmit(super::prompt::steering(message["content"].as_str().unwrap_or(""))).await?;
            self.last_sent = message;
            self.turn.steer(&request);
        } else if self.is_interrupted() {
            return Ok(Ending::Interrupted);
        } else {
            self.mapping.unfinished = true;
            self.save().await?;
            self.attend_desk(&mut message);
            self.send(message).await?;
        }
        self.follow(is_at_risk && !is_live, recovery).await
    }

    fn facts(&self) -> Option<&HostFacts> {
        self.host.request.host.as_ref()
    }

    /// The DSH session, if this is one of its own turns.
    fn synced_session(&self) -> Option<String> {
        let request = &self.host.request;
        request.session_id.clone().filter(|_| request.host.is_some() && !request.is_side_call)
    }

    /// Goes on in a new Jiuwen session, which is sent the history.
    fn renew_session(&mut self) {
        (self.mapping, self.is_new) = (self.mapping.renewed(self.choice.is_team()), true);
        self.mapping.project = sync::folder(self.settings, &self.host.request).map(str::to_owned);
        self.equipment.attached.clear();
        self.restart_turn();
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
        let mut params = json!({
            "session_id": self.mapping.jiuwen_session,
            "mode": self.choice.mode(),
            "project_dir": self.mapping.project,
            "cwd": sync::folder(self.settings, &self.host.request),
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
        let waiting = std::mem::take(&mut self.calls);
        self.call.tasks.spawn_until_closed(async move {
            sleep(ANSWER_AFTER_CANCEL).await;
            drop(waiting);
        });
        self.mapping.cancelled_at = Some(Timestamp::now().as_millisecond());
        self.save_or_warn().await;
    }

    async fn save(&mut self) -> Result<()> {
        if self.host.request.session_id.is_some() { self.shared.sessions.save(&self.mapping).await } else { Ok(()) }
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
