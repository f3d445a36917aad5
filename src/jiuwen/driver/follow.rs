//! Follows a running request to the end of the turn.

use std::{
    ops::ControlFlow::{self, Break, Continue},
    time::Duration,
};

use serde_json::json;
use tokio::time::{Instant, sleep_until};

use super::{
    Driver, Ending,
    recover::{self, POLL_INTERVAL, Recovery},
};
use crate::{
    error::{Error, GatewayFault, Result},
    jiuwen::{
        turn::Step,
        wire::{Event, Frame},
    },
};

/// After a cancel, a message on which the agent has not started by now was killed with the old turn.
const LOST_AFTER: Duration = Duration::from_secs(10);

/// What a silence means.
#[derive(Clone, Copy)]
enum Silence {
    Poll,
    TeamIsDone,
    MessageWasLost,
    Timeout,
}

impl Driver<'_> {
    pub(super) async fn follow(&mut self, mut is_at_risk: bool, recovery: &mut Recovery) -> Result<Ending> {
        let mut last_progress = Instant::now();
        loop {
            let outcome = match self.next_step(last_progress, &mut is_at_risk, recovery).await {
                Ok(Continue(Step::Unrelated)) => continue,
                Ok(Continue(step)) => self.take(step, recovery).await,
                Ok(Break(ending)) => return Ok(ending),
                Err(error) => Err(error),
            };
            self.host.show(&mut self.turn.reply);
            match outcome {
                Ok(Some(ending)) => return Ok(ending),
                Ok(None) => {}
                Err(error) if self.gateway.is_lost() => {
                    if !self.reattach(recovery).await {
                        return self.cut_off(error);
                    }
                }
                Err(error) => return self.cut_off(error),
            }
            self.note_delivery().await;
            last_progress = Instant::now();
        }
    }

    /// Breaks when it is time to make way for a new message, or for tools.
    async fn next_step(
        &mut self,
        last_progress: Instant,
        is_at_risk: &mut bool,
        recovery: &mut Recovery,
    ) -> Result<ControlFlow<Ending, Step>> {
        if self.is_interrupted() && self.yield_at.is_none_or(|due| due <= Instant::now()) {
            return Ok(Break(Ending::Interrupted));
        }
        let silence = self.silence(*is_at_risk);
        let (wait, meaning) = silence.unwrap_or((Duration::ZERO, Silence::Timeout));
        let frame = tokio::select! {
            biased;
            frame = self.gateway.next() => frame?,
            () = self.calls.ready() => return Ok(Break(Ending::ToolCalls)),
            _ = self.host.listen() => return Ok(Continue(Step::Unrelated)),
            () = sleep_until(self.yield_at.unwrap_or(last_progress)), if self.yield_at.is_some() => return Ok(Break(Ending::Interrupted)),
            () = sleep_until(last_progress + wait), if silence.is_some() => return match meaning {
                Silence::Poll => self.poll(recovery).await.map(Continue),
                Silence::TeamIsDone => Ok(Continue(Step::Done(Ok(())))),
                Silence::MessageWasLost => {
                    *is_at_risk = false;
                    Ok(Continue(Step::Unsent))
                }
                Silence::Timeout => Err(silent_for(wait)),
            },
        };
        let step = self.turn.on_frame(&frame);
        if let Frame::Event(event) = &frame
            && step != Step::Unrelated
        {
            recovery.on_event(event);
            self.publish(event);
        }
        Ok(Continue(step))
    }

    fn silence(&self, is_at_risk: bool) -> Option<(Duration, Silence)> {
        if self.turn.has_gap() {
            return Some((POLL_INTERVAL, Silence::Poll));
        }
        if is_at_risk && self.undelivered.is_some() {
            return Some((LOST_AFTER, Silence::MessageWasLost));
        }
        let patience = Duration::from_millis(self.settings.request_timeout_ms);
        let quiet = self.turn.quiet_needed().map(|quiet| (quiet, Silence::TeamIsDone));
        quiet.or((!self.turn.is_working()).then_some((patience, Silence::Timeout)))
    }

    async fn take(&mut self, mut step: Step, recovery: &mut Recovery) -> Result<Option<Ending>> {
        if step == Step::CatchUp {
            step = self.catch_up(false).await?;
        }
        match step {
            Step::Ask(asking) => {
                self.note_delivery().await;
                let answer = self.consult(&asking).await;
                self.send(answer).await?;
            }
            Step::Unsent => {
                let again = self.last_sent.take();
                self.send(again).await?;
            }
            Step::Abandoned => return self.cut_off(recover::abandoned()).map(Some),
            Step::Done(Err(refusal)) if refusal.means_agent_died() => {
                return self.cut_off(recover::abandoned()).map(Some);
            }
            Step::Done(outcome) => {
                self.note_delivery().await;
                if recovery.has_reattached() {
                    self.turn.reply.activity("The connection to the gateway dropped. This reply was recovered.");
                }
                return Ok(Some(outcome.map_or_else(Ending::Refused, |()| Ending::Finished)));
            }
            Step::Unrelated | Step::Continue | Step::CatchUp => {}
        }
        Ok(None)
    }

    /// Lets other plugins see what Jiuwen does. Text is left out, since DSH streams that itself.
    fn publish(&mut self, event: &Event) {
        let typed = match event.name.as_str() {
            "chat.tool_call" | "chat.tool_result" => Some("jiuwen/tool"),
            "todo.updated" | "plan.mode_exited" => Some("jiuwen/plan"),
            "chat.ask_user_question" => Some("jiuwen/approval"),
            "chat.subtask_update" | "chat.subagent_activity" | "team.member" | "team.message" | "team.task" => {
                Some("jiuwen/swarm")
            }
            "chat.final" | "chat.error" | "chat.usage_summary" => None,
            _ => return,
        };
        let names: Vec<_> =
            std::iter::once("jiuwen/event").chain(typed.filter(|_| self.settings.typed_events)).collect();
        let data = json!({ "sessionId": self.host.request.session_id, "event": event.name, "payload": event.payload });
        self.host.post("emit", json!({ "names": names, "data": data }));
    }
}

pub(super) fn silent_for(patience: Duration) -> Error {
    let ms = patience.as_millis();
    GatewayFault::Timeout.error(format!(
        "JiuwenSwarm was silent for {ms} ms, so the turn was cancelled. The limit is jiuwen.requestTimeoutMs."
    ))
}
