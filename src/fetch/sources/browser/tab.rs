//! One tab in a browser context of its own. Dropping it disposes of both.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::{sync::mpsc, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{
    connection::{Connection, Event, Fault},
    tab_proxy::{Failures, TabProxy},
};
use crate::{call::Call, config::FetchSettings, error::Result, net::Trust};

pub struct Tab {
    pub connection: Connection,
    /// Also the id of its main frame.
    pub target: String,
    pub session: String,
    pub events: mpsc::UnboundedReceiver<Event>,
    pub failures: Failures,
    /// A browser that we did not launch cannot reach our proxy, so its requests are paused and
    /// judged one by one.
    pub is_remote: bool,
    /// `None` if the browser offers only its shared context.
    pub context: Option<String>,
    pub proxy: Option<TabProxy>,
    /// Ends the work that is done for its requests.
    pub closed: CancellationToken,
    /// What it says that it is, if that is not the browser's default.
    identity: Option<Value>,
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
            proxy: None,
            closed: call.tasks.token(),
            identity: None,
        };
        let mut options = json!({ "disposeOnDetach": true });
        if !tab.is_remote {
            let proxy = tab
                .proxy
                .insert(TabProxy::open(&call, Trust::Fetched, tab.failures.clone()).await?);
            // Without the second, loopback would bypass the tab's proxy.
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
        tab.session = text(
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
        let own_agent = text(&version.await.unwrap_or_default()["userAgent"]);
        tab.identity = identity(&call.settings.fetch, &own_agent);
        tab.watch(&tab.session, tab.is_remote).await?;
        Ok(tab)
    }

    /// Subscribes to the events of the page, or of one of its frames or workers, and then lets that
    /// run.
    pub fn watch(
        &self,
        session: &str,
        pauses_requests: bool,
    ) -> impl Future<Output = Result<Value, Fault>> + use<> {
        let send = |method, params| self.connection.send(session, method, &params);
        send(
            "Network.enable",
            json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 0 }),
        );
        if let Some(identity) = &self.identity {
            send("Network.setUserAgentOverride", identity.clone());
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
        matches!(reply, Ok(Ok(_) | Err(Fault::Refused(_))))
    }
}

impl Drop for Tab {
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
        self.connection.tidy();
    }
}

/// The user's choice, else the browser's own name without the word at which many sites serve no
/// page.
fn identity(settings: &FetchSettings, own: &str) -> Option<Value> {
    let chosen = settings.user_agent.as_str();
    if chosen != FetchSettings::default().user_agent.as_str() {
        return Some(json!({ "userAgent": chosen }));
    }
    let platforms = [("Windows", "Windows"), ("Macintosh", "macOS")];
    let platform = platforms
        .iter()
        .find(|(mark, _)| own.contains(mark))
        .map_or("Linux", |(_, name)| name);
    let architecture = if cfg!(target_arch = "aarch64") {
        "arm"
    } else {
        "x86"
    };
    // Without these the browser drops its client headers, as no ordinary Chrome does. It adds its own
    // brands.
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

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or("").into()
}
