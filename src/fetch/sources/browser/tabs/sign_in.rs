//! Copies a sign-in into one tab, and afterwards collects the cookies that the site renewed.

use std::sync::Arc;

use serde_json::json;
use url::Url;

use super::tab::BrowserTab;
use crate::{
    error::{Error, Result, SetupFault},
    fetch::sign_in::{Cookie, SignIn},
};

/// A script that restores `localStorage`. It keeps any item that the page has set since.
const RESTORE_STORAGE: &str = "(stored) => {
  for (const [key, value] of Object.entries(stored[location.origin] ?? {})) {
    if (localStorage.getItem(key) === null) localStorage.setItem(key, value)
  }
}";

/// Gives the tab the cookies and the storage of a sign-in. It returns how many of the page's
/// cookies the browser refused.
pub async fn install(tab: &BrowserTab, sign_in: &Arc<SignIn>, page: &Url) -> Result<usize> {
    let (Some(proxy), Some(context)) = (&tab.proxy, &tab.context) else {
        return Err(Error::Unavailable(SetupFault::SignInWithRemoteBrowser));
    };
    proxy.protect(sign_in.clone());
    // Each cookie is set by itself, since the browser refuses a whole list if one cookie is
    // invalid.
    let set = |cookie| json!({ "cookies": [cookie], "browserContextId": context });
    let cookies = sign_in.live_cookies();
    let replies = futures_util::future::join_all(
        cookies
            .iter()
            .map(|cookie| tab.connection.call("", "Storage.setCookies", &set(cookie))),
    )
    .await;
    let refused = (cookies.iter().zip(replies))
        .filter(|(cookie, reply)| reply.is_err() && cookie.goes_to(page))
        .count();
    let storage = sign_in.storage();
    if !storage.is_empty() {
        // The storage is passed as a JSON string, so that no stored text ever runs as code.
        let source = format!(
            "({RESTORE_STORAGE})(JSON.parse({}))",
            json!(json!(storage).to_string())
        );
        let script = json!({ "source": source, "worldName": "sign-in" });
        tab.connection
            .call(
                &tab.session,
                "Page.addScriptToEvaluateOnNewDocument",
                &script,
            )
            .await?;
    }
    Ok(refused)
}

pub async fn collect_cookies(tab: &BrowserTab, sign_in: &SignIn, page: &Url) {
    let reply = tab
        .connection
        .call(
            "",
            "Storage.getCookies",
            &json!({ "browserContextId": tab.context }),
        )
        .await;
    sign_in.update_from_browser(Cookie::all_in(&reply.unwrap_or_default()), page);
}
