//! Putting the gateway's prompts to the person, and closing those that an earlier turn left open.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until, timeout};

use super::Driver;
use crate::{
    config::Interaction,
    error::Result,
    jiuwen::{
        asking::{Answer, Asking, Kind},
        builtins::{FULL_ACCESS, Level},
        history::History,
        reply::Reply,
        turn::{Step, Turn},
    },
};

/// How long a new message waits for an open dialog, and then for the work that the answer set off.
const SETTLE: Duration = Duration::from_secs(8);
const CLOSING_TIMEOUT: Duration = Duration::from_mins(1);
const MOVED_ON: &str = "The user has moved on and did not answer. Call no more tools and end your turn now.";

impl Driver<'_> {
    pub(super) fn can_ask(&self) -> bool {
        match self.settings.supports_user_interaction {
            Interaction::Auto => self.facts().is_some_and(|facts| facts.can_ask),
            chosen => chosen == Interaction::On,
        }
    }

    /// The parameters of the answer. Whatever goes wrong, that is a refusal.
    pub(super) async fn consult(&mut self, asking: &Asking) -> Value {
        let is_permission = asking.kind() == Kind::Permission;
        if is_permission && self.turn.activity.is_the_hosts(asking.first_word()) {
            // DSH's own policy decides when it runs the tool.
            return asking.allow("").params;
        }
        let (title, text) = asking.announcement();
        let step = self.turn.activity.shown(&title, &text, "");
        self.turn.reply.activity(&step);
        self.host.show(&mut self.turn.reply);
        let permission = self.facts().and_then(|facts| facts.permission.as_deref());
        let answer = if self.yield_at.is_some() {
            asking.refuse(MOVED_ON)
        } else if is_permission
            && [asking.tool(), asking.first_word()]
                .iter()
                .any(|tool| self.equipment.levels.get(*tool) == Some(&Level::Deny))
        {
            asking
                .refuse("This tool is not allowed in this session. Use the host's tools, if it offers one for the job.")
        } else if is_permission && permission == Some(FULL_ACCESS) {
            // The person chose not to be asked. DSH's own dialog would reject it unseen.
            asking.allow("Allowed, as the session has full access.")
        } else if self.host.request.host.is_none() {
            asking.refuse(&self.settings.no_ui_answer)
        } else {
            self.show_dialog(asking).await
        };
        if self.is_interrupted() {
            self.yield_at.get_or_insert(Instant::now() + SETTLE);
        }
        self.turn.reply.activity(&answer.summary);
        answer.params
    }

    async fn show_dialog(&mut self, asking: &Asking) -> Answer {
        let (kind, payload) = asking.dialog();
        let id = self.host.post(kind, payload);
        let limit = if asking.kind() == Kind::Permission {
            self.settings.approval_timeout_ms
        } else {
            self.settings.question_timeout_ms
        };
        let (expires, mut yields) = (Instant::now() + Duration::from_millis(limit), None);
        let reason = loop {
            if self.is_interrupted() {
                yields.get_or_insert(Instant::now() + SETTLE);
            }
            tokio::select! {
                told = self.host.listen() => if let Some((_, outcome)) = told.filter(|(answered, _)| *answered == id) {
                    return asking.answer(&outcome).unwrap_or_else(|| asking.refuse(&self.settings.no_ui_answer));
                },
                // The gateway hangs up on a client that stops reading.
                _ = self.gateway.next(), if !self.gateway.is_lost() => {}
                () = sleep_until(expires), if limit > 0 => break "The user did not answer in time.",
                () = sleep_until(yields.unwrap_or(expires)), if yields.is_some() => break MOVED_ON,
            }
        };
        self.host.post("withdraw", json!({ "id": id }));
        asking.refuse(reason)
    }

    /// An open prompt would swallow our message, and neither a cancel nor a restart of DSH closes it.
    pub(super) async fn close_open_prompts(&mut self) -> Result<()> {
        if !self.mapping.unfinished {
            return Ok(());
        }
        let open = History::read(&mut self.gateway, &self.mapping.jiuwen_session, None).await?.open_prompts();
        if open.is_empty() {
            return Ok(());
        }
        self.outlast_cancel().await;
        self.turn.reply.activity("Refused what an earlier turn was still asking.");
        self.host.show(&mut self.turn.reply);
        // If the agent goes on working, our message will cancel that.
        timeout(CLOSING_TIMEOUT, self.refuse_all(open)).await.unwrap_or(Ok(()))
    }

    /// Only one of several can be answered, and a wrong try does no harm. What the agent says to it is not shown.
    async fn refuse_all(&mut self, mut open: Vec<Asking>) -> Result<()> {
        let mut turn = Turn::new(
            Reply::default(),
            &self.mapping.jiuwen_session,
            self.mapping.team,
            self.settings.trajectory_detail,
        );
        // After a cancel the gateway takes no answer, yet would take the next message for one. So it gets a spare.
        let mut spare = Some(json!({ "content": MOVED_ON }));
        while let Some(fields) = open.pop().map(|asking| asking.refuse(MOVED_ON).params).or_else(|| spare.take()) {
            let is_answer = fields["answers"].is_array();
            turn.follow(&self.transmit(fields).await?, is_answer);
            loop {
                match turn.on_frame(&self.gateway.next().await?) {
                    Step::Ask(next) => open = vec![next],
                    Step::Done(Err(_)) => {}
                    Step::Done(Ok(())) => (open, spare) = (Vec::new(), None),
                    _ if turn.quiet_needed().is_some() => (open, spare) = (Vec::new(), None),
                    _ => continue,
                }
                break;
            }
        }
        self.is_running = false;
        Ok(())
    }
}
