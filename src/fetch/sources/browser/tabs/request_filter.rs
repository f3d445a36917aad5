//! Decides what to do with each paused request of a tab.

use std::{collections::HashSet, sync::Arc};

use serde_json::Value;
use url::Url;

use crate::{
    fetch::{sign_in::SignIn, sources::browser::cdp::connection::string_of},
    net::address,
};

#[derive(Debug, PartialEq)]
pub enum RequestAction {
    /// The browser makes the request, which is still subject to the address guard.
    Pass,
    Refuse,
    /// Our own client makes the request, with the browser's cookies.
    Relay,
    RelayWithoutCookies,
    /// The page moves to a host that gets no sign-in, so it must be read in a tab that has none.
    Leave,
}

#[derive(Default)]
pub struct RequestFilter {
    pub sign_in: Option<Arc<SignIn>>,
    /// A server whose TLS the browser refuses. Our own client makes the requests to it.
    pub relayed: Option<Url>,
    /// The ids of the requests that have passed through a host that is not listed, which may
    /// redirect them anywhere.
    tainted: HashSet<String>,
}

impl RequestFilter {
    pub fn new(sign_in: Option<Arc<SignIn>>, relayed: Option<Url>) -> Self {
        Self {
            sign_in,
            relayed,
            tainted: HashSet::new(),
        }
    }

    pub fn has_rules(&self) -> bool {
        self.sign_in.is_some() || self.relayed.is_some()
    }

    /// No document of an unlisted host is loaded in a tab with a sign-in, and no request that such
    /// a host has redirected carries the cookies.
    pub fn decide(&mut self, url: &Url, paused: &Value, main_frame: &str) -> RequestAction {
        let is_relayed = self
            .relayed
            .as_ref()
            .is_some_and(|server| server.origin() == url.origin());
        let usual = if is_relayed {
            RequestAction::Relay
        } else {
            RequestAction::Pass
        };
        let Some(sign_in) = self
            .sign_in
            .as_ref()
            .filter(|_| address::web_page(url.clone()).is_ok())
        else {
            return usual;
        };
        let is_tainted = self
            .tainted
            .contains(&string_of(&paused["redirectedRequestId"]));
        let is_listed = sign_in.is_listed(url);
        if is_tainted || !is_listed {
            self.tainted.insert(string_of(&paused["requestId"]));
        }
        match (is_listed, paused["resourceType"] == "Document") {
            (true, _) if is_tainted => RequestAction::RelayWithoutCookies,
            (false, true) if paused["frameId"] == main_frame => RequestAction::Leave,
            (false, true) => RequestAction::Refuse,
            (false, false) if sign_in.would_leak_to(url) => RequestAction::RelayWithoutCookies,
            _ => usual,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{
        RequestAction::{Leave, Pass, Refuse, RelayWithoutCookies},
        *,
    };
    use crate::fetch::sign_in::{Cookie, logins::Login};

    #[test]
    fn only_what_a_listed_page_asks_of_a_listed_host_carries_the_sign_in() {
        let wiki = Url::parse("https://wiki.example.com/").unwrap();
        let cookies = Cookie::parse("id=1; Domain=example.com", &wiki)
            .into_iter()
            .collect();
        let hosts = vec!["wiki.example.com:443".to_owned().try_into().unwrap()];
        let mut filter = RequestFilter::new(
            Some(Arc::new(SignIn::new(
                hosts,
                Login {
                    cookies,
                    ..Login::new(&wiki)
                },
            ))),
            None,
        );
        let requests = [
            ("https://wiki.example.com/", "Document", "main", None, Pass),
            ("https://wiki.example.com/api", "Fetch", "main", None, Pass),
            ("https://cdn.net/app.js", "Script", "main", None, Pass),
            (
                "https://wiki.example.com/delete",
                "Script",
                "main",
                Some(2),
                RelayWithoutCookies,
            ),
            (
                "https://wiki.example.com/again",
                "Script",
                "main",
                Some(3),
                RelayWithoutCookies,
            ),
            (
                "https://wiki.example.com/moved",
                "Fetch",
                "main",
                Some(1),
                Pass,
            ),
            (
                "https://static.example.com/app.js",
                "Script",
                "main",
                None,
                RelayWithoutCookies,
            ),
            (
                "https://wiki.example.com:8443/",
                "Image",
                "main",
                None,
                RelayWithoutCookies,
            ),
            ("https://ads.net/", "Document", "inner", None, Refuse),
            ("https://ads.net/", "Document", "main", None, Leave),
        ];
        for (id, (url, kind, frame, from, expected)) in requests.into_iter().enumerate() {
            let from = from.map(|from: u32| from.to_string());
            let paused = json!({
                "requestId": id.to_string(),
                "resourceType": kind,
                "frameId": frame,
                "redirectedRequestId": from,
            });
            assert_eq!(
                filter.decide(&Url::parse(url).unwrap(), &paused, "main"),
                expected,
                "{url}"
            );
        }
    }
}
