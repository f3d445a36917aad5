//! `dsh-uplink login`: a visible browser in which the person signs in, and what it holds when they
//! close it.

use std::{collections::HashMap, time::Duration};

use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use url::Url;

use super::{
    connection::{Connection, Fault},
    launch::{self, Purpose},
    tab::text,
    tab_proxy::{Failures, TabProxy},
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

/// The browser may be quit at any moment, and its session cookies go with it.
const LOOK_INTERVAL: Duration = Duration::from_millis(200);
/// A page does not answer while it shows a dialog or waits for the next one.
const PAGE_PATIENCE: Duration = Duration::from_millis(300);
/// A longer value in `localStorage` is a cache, and no part of a sign-in.
const MAX_STORED_VALUE_CHARS: usize = 32_768;

pub struct LoggedIn {
    pub host: String,
    /// What `fetch.signedInHosts` still lacks.
    pub unlisted: Vec<String>,
    /// `fetch.allowHosts` must have it too.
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
    let Watch {
        login, last_page, ..
    } = watch(call, &logins, &url).await?;
    if login.is_empty() {
        return Err(Error::Unavailable(SetupFault::NothingToSave));
    }
    let host = login.host.clone();
    let replace = |saved: &mut Vec<Login>| {
        saved.retain(|earlier| earlier.host != login.host);
        saved.push(login);
    };
    logins.change(replace).await?;
    // As from example.com to www.example.com.
    let moved_to = last_page.filter(|page| address::authority(page).ends_with(&format!(".{host}")));
    let unlisted = std::iter::once(&url)
        .chain(&moved_to)
        .filter(|page| !sign_in::is_listed(call, page));
    Ok(LoggedIn {
        unlisted: unlisted
            .map(|page| address::authority(page).into())
            .collect(),
        is_blocked: matches!(call.network.screen(&url).await, Err(Error::Blocked { .. })),
        host,
    })
}

struct Watch {
    connection: Connection,
    login: Login,
    last_page: Option<Url>,
    /// By tab.
    sessions: HashMap<String, String>,
}

async fn watch(call: &Call, logins: &Logins, url: &Url) -> Result<Watch> {
    // A site may tie the session to the address that fetches will come from.
    let proxy = match call.network.policy.proxies.for_url(url)? {
        Some(_) => Some(TabProxy::open(call, Trust::Configured, Failures::default()).await?),
        None => None,
    };
    let closed = call.tasks.token();
    let _close_at_end = closed.clone().drop_guard();
    let address = proxy.as_ref().map(|proxy| proxy.address.as_str());
    let purpose = Purpose::SigningIn {
        folder: logins.private_folder()?,
        proxy: address,
    };
    let connection = launch::start(call, &purpose, closed)
        .await
        .map_err(|error| match error {
            Error::Browser(said)
                if said.contains("DISPLAY") || said.contains("platform failed") =>
            {
                Error::Unavailable(SetupFault::NoDisplay)
            }
            other => other,
        })?;
    connection
        .call(
            "",
            "Target.createTarget",
            &json!({ "url": url.as_str(), "newWindow": true }),
        )
        .await?;
    let mut watch = Watch {
        connection,
        login: Login::new(url),
        last_page: None,
        sessions: HashMap::new(),
    };
    while watch.look().await == Ok(true) {
        sleep(LOOK_INTERVAL).await;
    }
    Ok(watch)
}

impl Watch {
    /// Returns whether a window is still open.
    async fn look(&mut self) -> Result<bool, Fault> {
        let held = self
            .connection
            .call("", "Storage.getCookies", &json!({}))
            .await?;
        let targets = self
            .connection
            .call("", "Target.getTargets", &json!({}))
            .await?;
        let all = targets["targetInfos"].as_array().into_iter().flatten();
        let tabs: Vec<_> = all.filter(|target| target["type"] == "page").collect();
        // The session cookies go with the last window, so what was read after that is not the
        // sign-in.
        if tabs.is_empty() {
            return Ok(false);
        }
        self.login.cookies = Cookie::all_in(&held);
        for tab in &tabs {
            let Some(page) = text(&tab["url"])
                .parse()
                .ok()
                .and_then(|url| address::web_page(url).ok())
            else {
                continue;
            };
            self.last_page = Some(page);
            // The tab may have been closed meanwhile.
            let _ = timeout(PAGE_PATIENCE, self.read_storage(text(&tab["targetId"]))).await;
        }
        Ok(true)
    }

    async fn read_storage(&mut self, tab: String) -> Result<(), Fault> {
        if !self.sessions.contains_key(&tab) {
            let attach = json!({ "targetId": tab, "flatten": true });
            let attached = self
                .connection
                .call("", "Target.attachToTarget", &attach)
                .await?;
            self.sessions
                .insert(tab.clone(), text(&attached["sessionId"]));
        }
        let session = &self.sessions[&tab];
        let _replies_reach_us = self.connection.listen(session);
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
