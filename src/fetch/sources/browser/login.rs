//! Implements `dsh-uplink login`. It opens a visible browser in which the person signs in, and saves
//! the cookies and the storage that the browser holds when they close it.

use std::{collections::HashMap, time::Duration};

use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use url::Url;

use super::{
    cdp::{
        connection::{CdpError, Connection, string_of},
        launch::{self, Purpose},
    },
    tabs::proxy::{HostFailures, TabProxy},
};
use crate::{
    call::Call,
    error::{Error, Result, SetupFault},
    fetch::sign_in::{
        self, Cookie,
        logins::{Login, Logins},
    },
    net::{Trust, address},
};

/// The browser is polled this often, because it may be quit at any moment and its session cookies
/// go with it.
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// How long to wait for a page's storage. A page does not answer while it shows a dialog or
/// navigates.
const STORAGE_TIMEOUT: Duration = Duration::from_millis(300);
/// A longer value in `localStorage` is a cache, and no part of a sign-in.
const MAX_STORED_VALUE_CHARS: usize = 32_768;

pub struct LoggedIn {
    pub host: String,
    /// The hosts that must still be added to `fetch.signedInHosts`.
    pub unlisted: Vec<String>,
    /// Whether the host must be added to `fetch.allowHosts` too.
    pub is_blocked: bool,
}

pub async fn login(call: &Call, typed: &str) -> Result<LoggedIn> {
    let url = address::web_page(address::parse_typed(typed)?)?;
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY"]
        .iter()
        .any(|name| call.environment.variable(name).is_some());
    if cfg!(target_os = "linux") && !has_display {
        return Err(Error::Unavailable(SetupFault::NoDisplay));
    }
    let logins = Logins::new(&call.data_folder);
    // A file that cannot be changed should stop this before the person has typed a password.
    logins.change(|_| ()).await?;
    let LoginRecorder {
        login, last_page, ..
    } = record_login(call, &logins, &url).await?;
    if login.is_empty() {
        return Err(Error::Unavailable(SetupFault::NothingToSave));
    }
    let host = login.host.clone();
    let replace = |saved: &mut Vec<Login>| {
        saved.retain(|earlier| earlier.host != login.host);
        saved.push(login);
    };
    logins.change(replace).await?;
    // The site may have moved to a subdomain, as from example.com to www.example.com.
    let moved_to = last_page.filter(|page| address::authority(page).ends_with(&format!(".{host}")));
    let unlisted = std::iter::once(&url)
        .chain(&moved_to)
        .filter(|page| !sign_in::is_listed(call, page));
    Ok(LoggedIn {
        unlisted: unlisted
            .map(|page| address::authority(page).into())
            .collect(),
        is_blocked: matches!(
            call.network.check_url(&url).await,
            Err(Error::Blocked { .. })
        ),
        host,
    })
}

struct LoginRecorder {
    connection: Connection,
    login: Login,
    last_page: Option<Url>,
    /// The CDP session of each tab, by the id of the tab.
    sessions: HashMap<String, String>,
}

async fn record_login(call: &Call, logins: &Logins, url: &Url) -> Result<LoginRecorder> {
    // A site may tie the session to the address that fetches will come from.
    let proxy = match call.network.policy.proxies.for_url(url)? {
        Some(_) => Some(TabProxy::open(call, Trust::Configured, HostFailures::default()).await?),
        None => None,
    };
    let closed = call.tasks.token();
    let _close_at_end = closed.clone().drop_guard();
    let address = proxy.as_ref().map(|proxy| proxy.address.as_str());
    let purpose = Purpose::SigningIn {
        folder: logins.private_folder()?,
        proxy: address,
    };
    let connection = launch::start(call, &purpose, closed).await?;
    connection
        .call(
            "",
            "Target.createTarget",
            &json!({ "url": url.as_str(), "newWindow": true }),
        )
        .await?;
    let mut recorder = LoginRecorder {
        connection,
        login: Login::new(url),
        last_page: None,
        sessions: HashMap::new(),
    };
    while recorder.poll().await == Ok(true) {
        sleep(POLL_INTERVAL).await;
    }
    Ok(recorder)
}

impl LoginRecorder {
    /// Records the browser's cookies and storage, and returns whether a window is still open.
    async fn poll(&mut self) -> Result<bool, CdpError> {
        let cookies = self
            .connection
            .call("", "Storage.getCookies", &json!({}))
            .await?;
        let targets = self
            .connection
            .call("", "Target.getTargets", &json!({}))
            .await?;
        let all = targets["targetInfos"].as_array().into_iter().flatten();
        let tabs: Vec<_> = all.filter(|target| target["type"] == "page").collect();
        // The session cookies are dropped when the last window closes, so cookies that were read
        // after that must not be saved.
        if tabs.is_empty() {
            return Ok(false);
        }
        self.login.cookies = Cookie::all_in(&cookies);
        for tab in &tabs {
            let Some(page) = string_of(&tab["url"])
                .parse()
                .ok()
                .and_then(|url| address::web_page(url).ok())
            else {
                continue;
            };
            self.last_page = Some(page);
            // The tab may have been closed meanwhile.
            let _ = timeout(
                STORAGE_TIMEOUT,
                self.read_storage(string_of(&tab["targetId"])),
            )
            .await;
        }
        Ok(true)
    }

    async fn read_storage(&mut self, tab: String) -> Result<(), CdpError> {
        if !self.sessions.contains_key(&tab) {
            let attach = json!({ "targetId": tab, "flatten": true });
            let attached = self
                .connection
                .call("", "Target.attachToTarget", &attach)
                .await?;
            self.sessions
                .insert(tab.clone(), string_of(&attached["sessionId"]));
        }
        let session = &self.sessions[&tab];
        // The connection sends commands only to a session that has a listener.
        let _listener = self.connection.listen(session);
        let read_storage = format!(
            "[location.origin, Object.fromEntries(Object.entries(localStorage)\
             .filter(([, value]) => value.length <= {MAX_STORED_VALUE_CHARS}))]"
        );
        let evaluate = json!({ "expression": read_storage, "returnByValue": true });
        let mut reply = self
            .connection
            .call(session, "Runtime.evaluate", &evaluate)
            .await?;
        let value = reply
            .pointer_mut("/result/value")
            .map(Value::take)
            .unwrap_or_default();
        if let Ok((origin, items)) = serde_json::from_value(value) {
            self.login.storage.insert(origin, items);
            self.login.storage.retain(|_, items| !items.is_empty());
        }
        Ok(())
    }
}
