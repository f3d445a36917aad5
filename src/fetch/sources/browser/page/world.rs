//! Runs our scripts in a page. They run in an isolated world, which shares the page's DOM but not
//! its JavaScript, so the page's scripts cannot interfere.

use serde::Deserialize;
use serde_json::{Value, json};

use super::targets::Candidate;
use crate::fetch::sources::browser::cdp::connection::{CdpError, Connection};

const PROBE: &str = include_str!("probe.js");
const DIGEST: &str = include_str!("digest.js");
const SCROLL: &str = include_str!("scroll.js");
const GATHER: &str = include_str!("gather.js");
const LIST_CONTROLS: &str = include_str!("controls.js");
const ACT: &str = include_str!("act.js");

/// The measurements that `probe.js` takes of a page.
pub struct Probe {
    pub text_length: u64,
    /// Whether the caller's selector matches. It is `None` if the selector is invalid.
    pub is_found: Option<bool>,
    pub is_scripted: bool,
}

/// The result of one step of `scroll.js`.
#[derive(Clone, Copy, PartialEq, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScrollResult {
    Moved,
    #[default]
    Idle,
    /// The page is longer than we scroll.
    Bounded,
    /// The page removes what leaves the view, so it was scrolled back to its top.
    Virtualized,
}

/// How far `gather.js` has come with a page's virtual lists.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Gathered {
    pub is_done: bool,
    pub rows: usize,
    pub is_whole: bool,
}

/// The result of `act.js`.
#[derive(Deserialize)]
#[serde(tag = "outcome", rename_all = "camelCase")]
pub enum ActOutcome {
    Done,
    /// The element has left the page since it was found.
    Gone,
    Refused,
    NoSuchChoice {
        choices: Vec<String>,
    },
}

/// An isolated world in one frame's document. It is valid until that frame navigates.
#[derive(Clone)]
pub struct IsolatedWorld {
    pub(super) connection: Connection,
    pub(super) session: String,
    pub(super) frame: String,
    context: Value,
}

impl IsolatedWorld {
    pub async fn enter(
        connection: &Connection,
        session: &str,
        frame: &str,
    ) -> Result<Self, CdpError> {
        let created = connection
            .call(
                session,
                "Page.createIsolatedWorld",
                &json!({ "frameId": frame }),
            )
            .await?;
        Ok(Self {
            connection: connection.clone(),
            session: session.into(),
            frame: frame.into(),
            context: created["executionContextId"].clone(),
        })
    }

    pub(super) async fn call(&self, method: &str, params: Value) -> Result<Value, CdpError> {
        self.connection.call(&self.session, method, &params).await
    }

    /// Calls a function in the page. Text from outside is passed as an argument, and never as code.
    pub(super) async fn run(
        &self,
        function: &str,
        argument: impl Into<Value>,
        by_value: bool,
    ) -> Result<Value, CdpError> {
        let params = json!({
            "functionDeclaration": function,
            "arguments": [{ "value": argument.into() }],
            "executionContextId": self.context,
            "returnByValue": by_value,
            "awaitPromise": true,
        });
        Ok(self.call("Runtime.callFunctionOn", params).await?["result"]
            [if by_value { "value" } else { "objectId" }]
        .clone())
    }

    pub async fn probe(&self, selector: Option<&str>) -> Result<Probe, CdpError> {
        let result = self.run(PROBE, selector.unwrap_or(""), true).await?;
        Ok(Probe {
            text_length: result["textLength"].as_u64().unwrap_or(0),
            is_found: result["isFound"].as_bool(),
            is_scripted: result["isScripted"] == true,
        })
    }

    /// Returns a hash of what the page shows, or `None` if the page could not make one.
    pub async fn digest(&self) -> Option<i64> {
        self.run(DIGEST, "", true).await.ok()?.as_i64()
    }

    pub async fn scroll(&self) -> Result<ScrollResult, CdpError> {
        Ok(ScrollResult::deserialize(self.run(SCROLL, "", true).await?).unwrap_or_default())
    }

    /// Scrolls to the top, so that a screenshot shows a fixed header where a person first sees it.
    pub async fn scroll_back(&self) {
        let _ = self
            .run(
                "function () { scrollTo({ top: 0, behavior: 'instant' }) }",
                "",
                true,
            )
            .await;
    }

    /// Runs a command of `gather.js`. The result is `None` if the page could not run it.
    pub async fn gather(&self, command: &str) -> Option<Gathered> {
        Gathered::deserialize(self.run(GATHER, command, true).await.ok()?).ok()
    }

    pub async fn list_controls(&self, target: &str) -> Result<Vec<Candidate>, CdpError> {
        Ok(Vec::deserialize(self.run(LIST_CONTROLS, target, true).await?).unwrap_or_default())
    }

    /// Takes a step on one of the controls that were last listed.
    pub async fn act(&self, step: Value) -> Result<ActOutcome, CdpError> {
        Ok(
            ActOutcome::deserialize(self.run(ACT, step, true).await?)
                .unwrap_or(ActOutcome::Refused),
        )
    }

    /// Clicks an element so that no form is submitted and no other page loads. Returns whether the
    /// element was still there.
    pub async fn expand(&self, node: u64) -> Result<bool, CdpError> {
        let result = self
            .run_on(node.into(), ACT, json!({ "verb": "expand" }))
            .await?;
        Ok(matches!(
            ActOutcome::deserialize(result),
            Ok(ActOutcome::Done)
        ))
    }

    /// Calls a function with one of the browser's nodes as `this`.
    pub(super) async fn run_on(
        &self,
        node: Value,
        function: &str,
        argument: Value,
    ) -> Result<Value, CdpError> {
        let node = json!({ "backendNodeId": node, "executionContextId": self.context });
        let element = self.call("DOM.resolveNode", node).await?;
        let params = json!({
            "functionDeclaration": function,
            "objectId": element["object"]["objectId"],
            "arguments": [{ "value": argument }],
            "returnByValue": true,
        });
        Ok(self.call("Runtime.callFunctionOn", params).await?["result"]["value"].take())
    }
}
