//! The state that the phases of a turn share, and the steps that several of them take.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use uuid::Uuid;

use super::{
    connection::TurnConnection,
    recovery::Recovery,
    session_state::SessionState,
    tools::{SideCallLease, TurnTools},
    tracker::{LoggedCall, Tracker},
};
use crate::{
    call::Call,
    config::{Interaction, JiuwenSettings, ModelChoice, is_code_mode},
    error::Result,
    jiuwen::{
        dsh::{Access, Host, HostRequest, Reply},
        gateway::wire::message::{ChatMessage, ChatTarget},
        shared::SharedState,
    },
    locale::{Phrase, phrase},
};

/// How long after a cancel the open tool calls are answered. If a call is answered before the
/// cancel has taken effect, the agent goes on to its next step.
const ANSWER_AFTER_CANCEL: Duration = Duration::from_millis(500);

pub struct Turn<'a> {
    pub call: &'a Call,
    pub shared: &'a SharedState,
    pub choice: ModelChoice,
    pub host: &'a mut Host,
    pub connection: TurnConnection,
    pub session: SessionState<'a>,
    pub tracker: Tracker,
    pub tools: TurnTools,
    pub recovery: Recovery,
    /// The time at which a message that arrived during a dialog interrupts the turn.
    pub interrupt_at: Option<Instant>,
}

impl<'a> Turn<'a> {
    pub fn settings(&self) -> &'a JiuwenSettings {
        &self.call.settings.jiuwen
    }

    /// Handles the host's pending events, and returns whether a new message should interrupt the
    /// turn. See [`Host::poll_interruption`].
    pub fn poll_interruption(&mut self) -> bool {
        self.host.poll_interruption(&self.call.settings.jiuwen)
    }

    /// Returns the access that the session's preset allows now.
    pub fn access(&self) -> Access {
        self.host.request.access(self.settings())
    }

    /// Whether the person has chosen a stricter preset since the request began.
    pub fn is_preset_stricter(&self) -> bool {
        self.access() > self.tools.access
    }

    /// Returns the key under which the turn's lease is kept.
    pub fn lease_key(&self) -> Option<String> {
        let own = self.tools.side_call_lease.as_ref();
        own.map(|lease| lease.key.clone())
            .or_else(|| self.host.request.synced_session())
    }

    pub async fn lease_for_side_call(&mut self) {
        if self.lease_key().is_some() {
            return;
        }
        let key = format!("side-call-{}", Uuid::new_v4().simple());
        let lock = self.shared.sessions.lock_in_process(&key).await;
        self.shared.leases.renew(self.call, &key).await;
        self.tools.side_call_lease = Some(SideCallLease { key, _lock: lock });
    }

    /// Adds a notice to the activity, which DSH shows as reasoning.
    pub fn report(&mut self, notice: &Phrase) {
        self.tracker.reply.report(notice);
    }

    /// Shows a notice of a loss in the reply's text. In a DSH chat it goes at the end of the reply,
    /// because DSH collapses the activity and the text of a turn's earlier steps.
    pub fn announce(&mut self, text: Phrase) {
        match self.host.request.synced_session() {
            Some(session) => self.shared.warnings.announce(&session, text),
            None => self
                .tracker
                .reply
                .add_notice(&phrase!("layout.remark", text)),
        }
    }

    /// Shows a failure that does not end the turn in the activity.
    pub fn report_failure(&mut self, what: Phrase, outcome: Result<()>) {
        if let Err(error) = outcome {
            let text = phrase!("notices.failed", what, error = error.phrase());
            self.report(&phrase!("layout.warning", text));
        }
    }

    /// Shows a warning in the activity, once for each session.
    pub fn warn_once(&mut self, text: &Phrase) {
        if self.mark_warning_shown(text) {
            self.report(&phrase!("layout.warning", text));
        }
    }

    /// Shows a serious warning in the reply's text, once for each session. DSH collapses the
    /// activity, so a warning there is easy to miss.
    pub fn warn_in_reply(&mut self, text: &Phrase) {
        if self.mark_warning_shown(text) {
            self.tracker
                .reply
                .add_notice(&phrase!("layout.warning", text));
        }
    }

    /// Records a warning as shown, and returns whether it is new. A side call shows no warnings,
    /// because no person reads it.
    fn mark_warning_shown(&self, warning: &Phrase) -> bool {
        let session = self.host.request.synced_session();
        session.is_some_and(|session| self.shared.warnings.mark_warning_shown(&session, warning))
    }

    /// Hands the chunks so far to DSH.
    pub fn flush(&mut self) {
        self.host.show(&mut self.tracker.reply);
    }

    /// Ends the stream normally. DSH then delivers the new messages, and is asked to deliver them
    /// in one step.
    pub fn end_stream(&mut self) {
        if self.poll_interruption() && self.host.new_messages().len() > 1 {
            let ids = self.host.new_message_ids();
            self.host.post(HostRequest::Gather { ids });
        }
        self.tracker.reply.finish();
        self.flush();
    }

    pub fn continue_in(&mut self, next_stream: Host) {
        *self.host = next_stream;
        self.tracker.reply = self.host.new_reply(self.call.locale);
        // The message that waited has been delivered with this stream.
        self.interrupt_at = None;
    }

    /// Forgets the gateway's requests so far, but keeps the reply.
    pub fn restart_tracker(&mut self) {
        let reply = std::mem::take(&mut self.tracker.reply);
        self.tracker = self.new_tracker(reply);
        self.connection.begin_at(None);
    }

    pub fn new_tracker(&self, reply: Reply) -> Tracker {
        Tracker::new(
            reply,
            self.session.id(),
            self.session.mapping.team,
            self.settings().trajectory_detail,
        )
    }

    pub fn renew_session(&mut self) {
        let folder = self.host.request.folder(self.settings());
        self.session.renew(self.choice.is_team(), folder);
        self.tools.attached.clear();
        self.restart_tracker();
    }

    pub fn target(&self) -> ChatTarget {
        let settings = self.settings();
        let can_ask = match settings.supports_user_interaction {
            Interaction::Auto => self
                .host
                .request
                .host
                .as_ref()
                .is_some_and(|facts| facts.can_ask),
            chosen => chosen == Interaction::On,
        };
        ChatTarget {
            session_id: self.session.id().into(),
            mode: Some(self.choice.mode()),
            project_dir: self.session.mapping.project.clone(),
            cwd: self.host.request.folder(settings).map(str::to_owned),
            model_name: self.choice.model_name.clone(),
            agent_template_name: self.choice.agent_template_name.clone(),
            agent_group_name: self.choice.agent_group_name.clone(),
            skills: settings.skills.clone(),
            supports_user_interaction: Some(can_ask),
        }
    }

    /// Sends a message or an answer, and follows its request.
    pub async fn send(&mut self, message: ChatMessage) -> Result<()> {
        let is_answer = message.is_answer();
        let request = self.connection.send(&self.target(), message).await?;
        self.tracker.follow(&request, is_answer);
        if !is_answer {
            self.connection.begin_at(Some(request));
        }
        Ok(())
    }

    /// Records a message as delivered only once the agent has started on it, so that a lost one is
    /// sent again.
    pub async fn note_delivery(&mut self) {
        if self.tracker.has_started() && self.session.confirm_delivery() {
            self.end_tool_round();
            self.session.mapping.tool_rounds.note_message();
            self.save_or_warn().await;
        }
        self.count_tool_rounds();
        self.session
            .note_reply_kept(self.tracker.reply.kept_chars());
    }

    fn count_tool_rounds(&mut self) {
        let calls = self.tracker.calls.take();
        // The gateway's single agent for code does not look for loops.
        if is_code_mode(&self.choice.mode()) && !self.choice.is_team() {
            return;
        }
        for call in calls {
            match call {
                LoggedCall::Model => self.end_tool_round(),
                LoggedCall::Tool(call) => {
                    // A model call that reports no usage and writes no text leaves no event.
                    if self.session.mapping.tool_rounds.is_repeat(&call) {
                        self.end_tool_round();
                    }
                    self.session.mapping.tool_rounds.note_call(call);
                }
            }
        }
    }

    /// Ends a round of tool calls, and tells the person if the gateway deletes messages for it.
    pub fn end_tool_round(&mut self) {
        if !self.session.mapping.tool_rounds.end_round() {
            return;
        }
        self.session.mapping.forget_instructions();
        self.announce(if self.host.request.is_from_dsh() {
            phrase!("notices.loopDeletedAndResent")
        } else {
            phrase!("notices.loopDeleted")
        });
    }

    /// Saves the session's entry. A failure is only shown, because the running turn matters more
    /// than its record.
    pub async fn save_or_warn(&mut self) {
        if self.tracker.take_compaction() {
            self.session.mapping.forget_instructions();
        }
        if let Err(error) = self.session.save().await {
            self.report(&error.phrase());
        }
    }

    /// Cancels the gateway's turn for a person's new message. Returns whether that cut the agent's
    /// work off, which it does not before the agent has started or after its last answer.
    pub async fn interrupt(&mut self) -> bool {
        if !self.connection.is_running() {
            return false;
        }
        self.cancel().await;
        if self.session.awaits_delivery() {
            return false;
        }
        if self.tracker.has_answered() {
            self.session.note_whole_reply();
            return false;
        }
        self.session.mapping.cut_short = true;
        true
    }

    pub async fn cancel(&mut self) {
        if !self.connection.is_running() {
            return;
        }
        let last_frames = self
            .connection
            .cancel(self.call, self.session.id(), &self.choice.mode())
            .await;
        self.tracker.on_cancel(&last_frames);
        self.note_delivery().await;
        let unanswered = self.tools.take_calls();
        self.call.tasks.spawn_until_closed(async move {
            sleep(ANSWER_AFTER_CANCEL).await;
            drop(unanswered);
        });
        self.session.note_cancel();
        self.save_or_warn().await;
    }

    /// Waits until a recent cancel can no longer kill the next message.
    pub async fn wait_after_cancel(&mut self) {
        let wait = self.session.cancel_delay_left();
        if !wait.is_zero() {
            self.connection.gateway.read_during(sleep(wait)).await;
        }
    }
}
