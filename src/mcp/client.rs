//! Asks the client for what a call needs: its roots, or the person's approval.
//!
//! Up to the protocol's revision 2025-11-25, the server sends a request of its own. From 2026-07-28
//! on, it ends the call with that request, and the client repeats the call with the answer.
#![expect(
    deprecated,
    reason = "the protocol has deprecated roots, but they are how clients name their folders"
)]

use std::time::Duration;

use rmcp::{
    RoleServer,
    model::{
        CancelledNotificationParam, ElicitRequest, ElicitRequestParams, ElicitationSchema,
        InputRequest, InputRequiredResult, InputResponses, ListRootsRequest, ListRootsResult,
        ProtocolVersion, ServerRequest,
    },
    service::{PeerRequestOptions, RequestContext},
};
use serde_json::Value;

use crate::{
    call::Call,
    locale::{Phrase, phrase},
};

const ROOTS_TIMEOUT: Duration = Duration::from_secs(10);
const APPROVAL_TIMEOUT: Duration = Duration::from_mins(10);
const ROOTS_KEY: &str = "roots";
const APPROVAL_KEY: &str = "approval";

/// The client, as one call sees it.
pub struct Client<'a> {
    pub context: &'a RequestContext<RoleServer>,
    /// The answers with which the client has repeated the call.
    pub responses: InputResponses,
}

/// The error is the result with which the call must end, so that the client can answer.
type Answer<T> = Result<T, Box<InputRequiredResult>>;

impl Client<'_> {
    /// Each call asks anew, so a root that the client has taken away is never used.
    pub async fn root_uris(&self) -> Answer<Vec<String>> {
        let capabilities = self.context.client_capabilities();
        if capabilities.and_then(|all| all.roots).is_none() {
            return Ok(Vec::new());
        }
        let request = ListRootsRequest::default();
        let forms = (InputRequest::ListRoots(request.clone()), request.into());
        let answer = self.ask(ROOTS_KEY, forms, ROOTS_TIMEOUT).await?;
        let listed: ListRootsResult = serde_json::from_value(answer).unwrap_or_default();
        Ok(listed.roots.into_iter().map(|root| root.uri).collect())
    }

    /// The answer is no if the client cannot show a form.
    pub async fn is_approved(&self, call: &Call, question: &Phrase) -> Answer<bool> {
        let capabilities = self.context.client_capabilities();
        let modes = capabilities.and_then(|all| all.elicitation);
        // A client that names no mode has forms.
        if !modes.is_some_and(|modes| modes.form.is_some() || modes.url.is_none()) {
            return Ok(false);
        }
        // The form has a box to tick, since a client may accept an empty form without showing it.
        let label = call.say(&phrase!("dialogs.allowOnce"));
        let form = ElicitationSchema::builder()
            .required_bool_property("allow", |field| field.title(label).with_default(false));
        let request = ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: call.say(question),
            requested_schema: form.build_unchecked(),
        });
        let forms = (InputRequest::Elicitation(request.clone()), request.into());
        let answer = self.ask(APPROVAL_KEY, forms, APPROVAL_TIMEOUT).await?;
        Ok(answer["action"] == "accept" && answer["content"]["allow"] == true)
    }

    /// Takes one request in the forms of the new and the old revisions. Gives null if no answer came.
    async fn ask(
        &self,
        key: &str,
        (embedded, separate): (InputRequest, ServerRequest),
        timeout: Duration,
    ) -> Answer<Value> {
        let version = self.context.protocol_version();
        if version.is_none_or(|version| version < ProtocolVersion::V_2026_07_28) {
            return Ok(self.send(separate, timeout).await.unwrap_or_default());
        }
        self.responses.get(key).cloned().ok_or_else(|| {
            let requests = [(key.to_owned(), embedded)].into();
            Box::new(InputRequiredResult::from_input_requests(requests))
        })
    }

    async fn send(&self, request: ServerRequest, timeout: Duration) -> Option<Value> {
        let RequestContext { peer, ct, .. } = self.context;
        let options = PeerRequestOptions::with_timeout(timeout);
        let sent = peer.send_cancellable_request(request, options).await.ok()?;
        let withdrawal = CancelledNotificationParam::new(Some(sent.id.clone()), None);
        let Some(answer) = ct.run_until_cancelled(sent.await_response()).await else {
            // This closes the dialog of a call that was cancelled.
            let _ = peer.notify_cancelled(withdrawal).await;
            return None;
        };
        serde_json::to_value(answer.ok()?).ok()
    }
}
