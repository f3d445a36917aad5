//! One tab in a browser context of its own. Dropping it disposes of both.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::{sync::mpsc, time::timeout};

use super::{
    connection::{Connection, Event, Fault},
    gate::{Failures, Gate},
};
use crate::{call::Call, config::FetchSettings, error::Result};

pub struct Tab {
    pub connection: Connection,
    /// Also the id of its main frame.
    pub target: String,
    pub session: String,
    pub events: mpsc::UnboundedReceiver<Event>,
    pub failures: Failures,
    /// A browser that we did not launch cannot reach our gate, so its requests are paused and judged one by one.
    pub is_remote: bool,
    /// `None` if the browser offers only its shared context.
    pub context: Option<String>,
    gate: Option<Gate>,
}

impl Tab {
    pub async fn open(call: Call, connection: Connection) -> Result<Self> {
        let mut tab = Self {
            connection: connection.clone(),
            target: String::new(),
            session: String::new(),
            events: mpsc::unbounded_channel().1,
            failures: Failures::default(),
            is_remote: call.settings.fetch.cdp_endpoint.is_some(),
            context: None,
            gate: None,
        };
        let mut options = json!({ "disposeOnDetach": true });
        if !tab.is_remote {
            let gate = tab.gate.insert(Gate::open(&call, tab.failures.clone()).await?);
            // Without the second, loopback would bypass the gate.
            (options["proxyServer"], options["proxyBypassList"]) = (gate.address.as_str().into(), "<-loopback>".into());
        }
        let version = connection.call("", "Browser.getVersion", &json!({}));
        let mut target = json!({ "url": "about:blank" });
        match connection.call("", "Target.createBrowserContext", &options).await {
            Ok(created) => {
                let context = tab.context.insert(text(&created["browserContextId"]));
                target["browserContextId"] = context.as_str().into();
                connection.send(
                    "",
                    "Browser.setDownloadBehavior",
                    &json!({ "behavior": "deny", "browserContextId": context }),
                );
            }
            Err(Fault::Refused(_)) if tab.is_remote => {}
            Err(fault) => return Err(fault.into()),
        }
        tab.target = text(&connection.call("", "Target.createTarget", &target).await?["targetId"]);
        let attach = json!({ "targetId": tab.target, "flatten": true });
        tab.session = text(&connection.call("", "Target.attachToTarget", &attach).await?["sessionId"]);
        tab.events = connection.listen(&tab.session);
        if tab.context.is_none() {
            connection.send(&tab.session, "Page.setDownloadBehavior", &json!({ "behavior": "deny" }));
        }
        let own_agent = text(&version.await.unwrap_or_default()["userAgent"]);
        if let Some(agent) = user_agent(&call.settings.fetch, &own_agent) {
            connection.send(&tab.session, "Emulation.setUserAgentOverride", &json!({ "userAgent": agent }));
        }
        watch(&connection, &tab.session, tab.is_remote).await?;
        Ok(tab)
    }

    /// Whether a tab that was opened a while ago still works.
    pub async fn responds(&self) -> bool {
        let reply =
            timeout(Duration::from_secs(5), self.connection.call(&self.session, "Page.getFrameTree", &json!({}))).await;
        if reply.is_err() {
            self.connection.close();
        }
        matches!(reply, Ok(Ok(_) | Err(Fault::Refused(_))))
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        match &self.context {
            Some(context) => {
                self.connection.send("", "Target.disposeBrowserContext", &json!({ "browserContextId": context }));
            }
            None => self.connection.send("", "Target.closeTarget", &json!({ "targetId": self.target })),
        }
        self.events.close();
        self.connection.tidy();
    }
}

/// Subscribes to a page's, frame's or worker's events, and then lets it run.
pub fn watch(
    connection: &Connection,
    session: &str,
    pauses_requests: bool,
) -> impl Future<Output = Result<Value, Fault>> + use<> {
    let send = |method, params| connection.send(session, method, &params);
    send("Network.enable", json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 0 }));
    if pauses_requests {
        send("Fetch.enable", json!({}));
    }
    send("Inspector.enable", json!({}));
    send("Target.setAutoAttach", json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true }));
    let enabled = connection.call(session, "Page.enable", &json!({}));
    send("Runtime.runIfWaitingForDebugger", json!({}));
    enabled
}

/// The user's choice, else a launched browser's own without the word at which many sites serve no page.
fn user_agent(settings: &FetchSettings, own: &str) -> Option<String> {
    let chosen =
        Some(settings.user_agent.as_str()).filter(|agent| *agent != FetchSettings::default().user_agent.as_str());
    chosen
        .map(str::to_owned)
        .or_else(|| settings.cdp_endpoint.is_none().then(|| own.replace("HeadlessChrome", "Chrome")))
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or("").into()
}
