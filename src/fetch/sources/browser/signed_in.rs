//! Lends a sign-in to one tab, and takes back what the site renewed.

use std::sync::Arc;

use serde_json::json;
use url::Url;

use super::tab::Tab;
use crate::{
    error::{Error, Result, SetupFault},
    fetch::sign_in::{Cookie, SignIn},
};

/// Leaves alone what the page has set since.
const RESTORE_STORAGE: &str = "(stored) => {
  for (const [key, value] of Object.entries(stored[location.origin] ?? {})) {
    if (localStorage.getItem(key) === null) localStorage.setItem(key, value)
  }
}";

/// Returns how many of the page's cookies the browser would not take.
pub async fn lend(tab: &Tab, sign_in: &Arc<SignIn>, page: &Url) -> Result<usize> {
    let (Some(proxy), Some(context)) = (&tab.proxy, &tab.context) else {
        return Err(Error::Unavailable(SetupFault::SignInWithRemoteBrowser));
    };
    proxy.protect(sign_in.clone());
    // One at a time, since the browser refuses a whole list for one cookie that it dislikes.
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
        // As a string within JSON, so that no stored text is ever code.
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

pub async fn take_back(tab: &Tab, sign_in: &SignIn, page: &Url) {
    let held = tab
        .connection
        .call(
            "",
            "Storage.getCookies",
            &json!({ "browserContextId": tab.context }),
        )
        .await;
    sign_in.update_from_browser(Cookie::all_in(&held.unwrap_or_default()), page);
}
