//! One tab in a browser context of its own. Dropping it disposes of both.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::{sync::mpsc, time::timeout};
use tokio_util::sync::CancellationToken;

use super::proxy::{HostFailures, TabProxy};
use crate::{
    call::Call,
    config::FetchSettings,
    error::Result,
    fetch::sources::browser::cdp::connection::{CdpError, CdpEvent, Connection, string_of},
    net::Trust,
};

pub struct BrowserTab {
    pub connection: Connection,
    /// The id of the tab, which is also the id of its main frame.
    pub target: String,
    pub session: String,
    pub events: mpsc::UnboundedReceiver<CdpEvent>,
    pub failures: HostFailures,
    /// Whether the browser is one that we did not launch. Such a browser cannot reach our proxy, so
    /// its requests are paused and checked one by one.
    pub is_remote: bool,
    /// The id of the tab's browser context. It is `None` if the browser offers only its shared
    /// context.
    pub context: Option<String>,
    pub proxy: Option<TabProxy>,
    /// This is cancelled when the tab closes, and ends the work that is done for the tab's
    /// requests.
    pub closed: CancellationToken,
    /// The parameters that override the user agent, if the browser's default is not used.
    user_agent_override: Option<Value>,
}

impl BrowserTab {
    pub async fn open(call: Call, connection: Connection) -> Result<Self> {
        let mut tab = Self {
            connection: connection.clone(),
            target: String::new(),
            session: String::new(),
            events: mpsc::unbounded_channel().1,
            failures: HostFailures::default(),
            is_remote: call.settings.fetch.cdp_endpoint.is_some(),
            context: None,
            proxy: None,
            closed: call.tasks.token(),
            user_agent_override: None,
        };
        let mut options = json!({ "disposeOnDetach": true });
        if !tab.is_remote {
            let proxy = tab
                .proxy
                .insert(TabProxy::open(&call, Trust::Fetched, tab.failures.clone()).await?);
            // Without the bypass list, requests to loopback would skip the tab's proxy.
            options["proxyServer"] = proxy.address.as_str().into();
            options["proxyBypassList"] = "<-loopback>".into();
        }
        let version = connection.call("", "Browser.getVersion", &json!({}));
        let mut target = json!({ "url": "about:blank" });
        match connection
            .call("", "Target.createBrowserContext", &options)
            .await
        {
            Ok(created) => {
                let context = tab.context.insert(string_of(&created["browserContextId"]));
                target["browserContextId"] = context.as_str().into();
                connection.send(
                    "",
                    "Browser.setDownloadBehavior",
                    &json!({ "behavior": "deny", "browserContextId": context }),
                );
            }
            Err(CdpError::Refused(_)) if tab.is_remote => {}
            Err(fault) => return Err(fault.into()),
        }
        tab.target =
            string_of(&connection.call("", "Target.createTarget", &target).await?["targetId"]);
        let attach = json!({ "targetId": tab.target, "flatten": true });
        tab.session = string_of(
            &connection
                .call("", "Target.attachToTarget", &attach)
                .await?["sessionId"],
        );
        tab.events = connection.listen(&tab.session);
        if tab.context.is_none() {
            connection.send(
                &tab.session,
                "Page.setDownloadBehavior",
                &json!({ "behavior": "deny" }),
            );
        }
        let own_agent = string_of(&version.await.unwrap_or_default()["userAgent"]);
        tab.user_agent_override = user_agent_override(&call.settings.fetch, &own_agent);
        tab.subscribe(&tab.session, tab.is_remote).await?;
        Ok(tab)
    }

    /// Subscribes to the events of the page, or of one of its frames or workers, and then lets it
    /// run.
    pub fn subscribe(
        &self,
        session: &str,
        pauses_requests: bool,
    ) -> impl Future<Output = Result<Value, CdpError>> + use<> {
        let send = |method, params| self.connection.send(session, method, &params);
        // The browser keeps the latest answers, among which we look for the source of a list.
        send(
            "Network.enable",
            json!({ "maxTotalBufferSize": 16 << 20, "maxResourceBufferSize": 4 << 20, "maxPostDataSize": 0 }),
        );
        if let Some(user_agent_override) = &self.user_agent_override {
            send("Network.setUserAgentOverride", user_agent_override.clone());
        }
        if pauses_requests {
            send("Fetch.enable", json!({}));
        }
        send("Inspector.enable", json!({}));
        send(
            "Target.setAutoAttach",
            json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true }),
        );
        let enabled = self.connection.call(session, "Page.enable", &json!({}));
        send("Runtime.runIfWaitingForDebugger", json!({}));
        enabled
    }

    /// Whether a tab that was opened a while ago still works.
    pub async fn responds(&self) -> bool {
        let reply = timeout(
            Duration::from_secs(5),
            self.connection
                .call(&self.session, "Page.getFrameTree", &json!({})),
        )
        .await;
        if reply.is_err() {
            self.connection.close();
        }
        matches!(reply, Ok(Ok(_) | Err(CdpError::Refused(_))))
    }
}

impl Drop for BrowserTab {
    fn drop(&mut self) {
        match &self.context {
            Some(context) => {
                self.connection.send(
                    "",
                    "Target.disposeBrowserContext",
                    &json!({ "browserContextId": context }),
                );
            }
            None => self.connection.send(
                "",
                "Target.closeTarget",
                &json!({ "targetId": self.target }),
            ),
        }
        self.closed.cancel();
        self.events.close();
        self.connection.prune();
    }
}

/// Chooses the user agent: the one in the settings, or else the browser's own without "Headless",
/// since many sites serve a headless browser no page.
fn user_agent_override(settings: &FetchSettings, own: &str) -> Option<Value> {
    let chosen = settings.user_agent.as_str();
    if chosen != FetchSettings::default().user_agent.as_str() {
        return Some(json!({ "userAgent": chosen }));
    }
    let platforms = [("Windows", "Windows"), ("Macintosh", "macOS")];
    let platform = platforms
        .iter()
        .find(|(token, _)| own.contains(token))
        .map_or("Linux", |(_, name)| name);
    let architecture = if cfg!(target_arch = "aarch64") {
        "arm"
    } else {
        "x86"
    };
    // Without this metadata the browser sends no client hints, which no ordinary Chrome does. The
    // browser fills in the brands itself.
    let headers = json!({
        "platform": platform,
        "platformVersion": "",
        "architecture": architecture,
        "model": "",
        "mobile": false,
    });
    let ordinary = own.replace("HeadlessChrome", "Chrome");
    (ordinary != own).then(|| json!({ "userAgent": ordinary, "userAgentMetadata": headers }))
}
