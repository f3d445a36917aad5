//! The context in which a subcommand runs: the DSH session, the arguments, and access to the
//! gateway.

use std::time::Duration;

use serde::de::DeserializeOwned;
use tokio::time::timeout;

use super::arguments::ArgumentValues;
use crate::{
    call::Call,
    config::ModelChoice,
    error::{ChatInputFault, Result},
    jiuwen::{
        dsh::{ChatRequest, SessionFacts},
        gateway::{
            Gateway,
            wire::{GatewayRefusal, GatewayRequest, replies::OperationOutcome},
        },
        session::{Mapping, SessionLock, choice},
        shared::SharedState,
        tolerant::decode,
    },
};

/// The timeout is long because some requests call a model.
const REPLY_TIMEOUT: Duration = Duration::from_mins(3);
const SECOND_REPLY_TIMEOUT: Duration = Duration::from_secs(3);
const WAIT_FOR_TURN: Duration = Duration::from_secs(5);

pub struct Invocation {
    pub session_id: String,
    /// The text that follows `/jiuwen`.
    pub input: String,
    /// The model that is selected, if it is one of ours.
    pub model: Option<String>,
    /// Whether DSH is running a turn of the session.
    pub is_running: bool,
    pub facts: SessionFacts,
}

pub struct Context<'a> {
    pub call: &'a Call,
    pub shared: &'a SharedState,
    pub invocation: &'a Invocation,
    pub args: ArgumentValues,
}

impl Context<'_> {
    /// Returns the id of the Jiuwen session. It fails if that session has not started, because some
    /// requests would create an empty session for an unknown id.
    pub async fn own_session(&self) -> Result<String> {
        match self.shared.sessions.peek(&self.invocation.session_id).await {
            Some(mapping) if mapping.has_started() => Ok(mapping.jiuwen_session),
            _ => Err(ChatInputFault::NoSession.into()),
        }
    }

    /// Sends a request on a new connection. Each of the ways in which the gateway reports a failure
    /// becomes an error.
    pub async fn ask<Reply: DeserializeOwned + Default>(
        &self,
        request: GatewayRequest<Reply>,
    ) -> Result<Reply> {
        let mut gateway = Gateway::connect(self.call).await?;
        gateway.send(&request).await?;
        gateway.reply_timeout = REPLY_TIMEOUT;
        let mut outcome = gateway.response_to(&request).await?;
        // For some methods the gateway first replies that the method is unknown, and then its agent
        // answers after all.
        if outcome
            .as_ref()
            .is_err_and(GatewayRefusal::means_unknown_method)
        {
            gateway.reply_timeout = SECOND_REPLY_TIMEOUT;
            outcome = gateway.response_to(&request).await.unwrap_or(outcome);
        }
        gateway.close().await;
        let reply = outcome.map_err(|refusal| refusal.error(request.method))?;
        let operation: OperationOutcome = decode(&reply);
        if operation.success == Some(false) {
            return Err(GatewayRefusal::read(&reply).error(request.method));
        }
        operation.first_failure()?;
        Ok(decode(&reply))
    }

    /// Whether DSH is running a turn of this session with one of our models.
    pub fn has_running_turn(&self) -> bool {
        self.invocation.is_running && self.invocation.model.is_some()
    }

    /// Locks the session, so that no turn starts until the lock is dropped.
    pub async fn lock_between_turns(&self) -> Result<SessionLock> {
        let lock = self.shared.sessions.lock(&self.invocation.session_id);
        let busy = |_| ChatInputFault::TurnRunning;
        timeout(WAIT_FOR_TURN, lock).await.map_err(busy)?
    }

    /// Returns the model and mode that the next turn would use if the session's own choice were
    /// `chosen`.
    pub fn next_choice(&self, chosen: &ModelChoice) -> Result<ModelChoice> {
        let request = ChatRequest {
            session_id: Some(self.invocation.session_id.clone()),
            model: self.invocation.model.clone(),
            host: Some(self.invocation.facts.clone()),
            ..ChatRequest::default()
        };
        choice::resolve(&self.call.settings.jiuwen, &request, chosen)
    }

    /// Returns the choice that was made with `/jiuwen mode` and `/jiuwen model`.
    pub async fn chosen(&self) -> ModelChoice {
        let mapping = self.shared.sessions.peek(&self.invocation.session_id).await;
        mapping.map(|mapping| mapping.chosen).unwrap_or_default()
    }

    pub async fn edit_mapping(&self, edit: impl FnOnce(&mut Mapping)) -> Result<()> {
        let _lock = self.lock_between_turns().await?;
        let session = &self.invocation.session_id;
        let stored = self.shared.sessions.load(session).await?.found();
        let mut mapping = stored.unwrap_or_else(|| Mapping::new(session));
        edit(&mut mapping);
        self.shared.sessions.save(&mapping).await
    }
}
