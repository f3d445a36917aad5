//! What the phases of a turn work with, and the steps that several of them take.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use uuid::Uuid;

use super::{
    connection::TurnConnection,
    recovery::Recovery,
    session_state::SessionState,
    tools::{SideCallLease, TurnTools},
    tracker::Tracker,
};
use crate::{
    call::Call,
    config::{Interaction, JiuwenSettings, ModelChoice},
    error::Result,
    jiuwen::{
        dsh::{Access, Host, HostRequest, INTERRUPTED, Reply},
        gateway::wire::message::{ChatMessage, ChatTarget},
        shared::SharedState,
    },
};

/// An agent whose tool call is answered before the cancel has taken hold goes on to its next step.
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
    /// When to stop waiting and make way for a message that came during a dialog.
    pub interrupt_at: Option<Instant>,
}

impl<'a> Turn<'a> {
    pub fn settings(&self) -> &'a JiuwenSettings {
        &self.call.settings.jiuwen
    }

    pub fn poll_interruption(&mut self) -> bool {
        self.host.poll_interruption(&self.call.settings.jiuwen)
    }

    /// By the session's preset as it is now.
    pub fn access(&self) -> Access {
        self.host.request.access(self.settings())
    }

    /// Whether the person has chosen a stricter preset since the request began.
    pub fn is_preset_stricter(&self) -> bool {
        self.access() > self.tools.access
    }

    /// What the turn's lease on the gateway is kept under.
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

    /// Adds a paragraph to the activity.
    pub fn add_activity(&mut self, markdown: &str) {
        self.tracker.reply.activity(markdown);
    }

    /// For a failure that the turn survives.
    pub fn report_failure(&mut self, what: &str, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.add_activity(&format!("⚠ {what} failed: {error}"));
        }
    }

    /// In the activity, the first time that the session meets it.
    pub fn warn_once(&mut self, warning: &str) {
        if self.mark_warning_shown(warning) {
            self.add_activity(&format!("⚠ {warning}"));
        }
    }

    /// The same in the text, for what is grave, since DSH folds the activity away.
    pub fn warn_in_reply(&mut self, warning: &str) {
        if self.mark_warning_shown(warning) {
            self.tracker.reply.add_notice(&format!("⚠ {warning}"));
        }
    }

    /// Another plugin's call has no person to read a warning.
    fn mark_warning_shown(&self, warning: &str) -> bool {
        let session = self.host.request.synced_session();
        session.is_some_and(|session| self.shared.warnings.mark_warning_shown(&session, warning))
    }

    /// Hands the chunks so far to DSH.
    pub fn flush(&mut self) {
        self.host.show(&mut self.tracker.reply);
    }

    /// Ends the stream normally. DSH then delivers what has arrived, which it is asked to do in one
    /// step.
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
        self.tracker.reply = self.host.new_reply();
        // The message that waited has been delivered with this stream.
        self.interrupt_at = None;
    }

    /// Forgets the gateway's requests so far, but not the reply.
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
            self.save_or_warn().await;
        }
        self.session
            .note_reply_kept(self.tracker.reply.kept_chars());
    }

    /// A turn that is under way is worth more than its record.
    pub async fn save_or_warn(&mut self) {
        if self.tracker.take_compaction() {
            self.session.mapping.forget_instructions();
        }
        if let Err(error) = self.session.save().await {
            self.add_activity(&error.to_string());
        }
    }

    /// Cancels the gateway's turn for a person's new message.
    pub async fn interrupt(&mut self) {
        if self.connection.is_running() {
            self.cancel().await;
            self.session.mapping.cut_short |= !self.session.awaits_delivery();
        }
    }

    /// In the reply itself, since DSH shows the turn as completed and folds the activity away.
    pub fn show_interruption(&mut self) {
        self.tracker.reply.add_notice(INTERRUPTED);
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

    pub async fn wait_after_cancel(&mut self) {
        let wait = self.session.cancel_delay_left();
        if !wait.is_zero() {
            self.connection.gateway.read_during(sleep(wait)).await;
        }
    }
}
