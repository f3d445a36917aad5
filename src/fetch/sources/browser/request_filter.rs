//! Rules on each request of a tab whose requests are paused. Pure.

use std::{collections::HashSet, sync::Arc};

use serde_json::Value;
use url::Url;

use super::tab::text;
use crate::{fetch::sign_in::SignIn, net::address};

#[derive(Debug, PartialEq)]
pub enum Ruling {
    /// Still subject to the address guard.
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
    /// A server whose TLS the browser refuses, and our own client takes.
    pub relayed: Option<Url>,
    /// The requests that have been at a host that is not listed, and may be redirected from there.
    strayed: HashSet<String>,
}

impl RequestFilter {
    pub fn new(sign_in: Option<Arc<SignIn>>, relayed: Option<Url>) -> Self {
        Self {
            sign_in,
            relayed,
            strayed: HashSet::new(),
        }
    }

    pub fn has_rules(&self) -> bool {
        self.sign_in.is_some() || self.relayed.is_some()
    }

    /// No page of another host runs beside the sign-in, and no request that another host has
    /// steered carries it.
    pub fn rule(&mut self, url: &Url, paused: &Value, main_frame: &str) -> Ruling {
        let is_relayed = self
            .relayed
            .as_ref()
            .is_some_and(|server| server.origin() == url.origin());
        let usual = if is_relayed {
            Ruling::Relay
        } else {
            Ruling::Pass
        };
        let Some(sign_in) = self
            .sign_in
            .as_ref()
            .filter(|_| address::web_page(url.clone()).is_ok())
        else {
            return usual;
        };
        let was_steered = self.strayed.contains(&text(&paused["redirectedRequestId"]));
        let is_listed = sign_in.is_listed(url);
        if was_steered || !is_listed {
            self.strayed.insert(text(&paused["requestId"]));
        }
        match (is_listed, paused["resourceType"] == "Document") {
            (true, _) if was_steered => Ruling::RelayWithoutCookies,
            (false, true) if paused["frameId"] == main_frame => Ruling::Leave,
            (false, true) => Ruling::Refuse,
            (false, false) if sign_in.would_leak_to(url) => Ruling::RelayWithoutCookies,
            _ => usual,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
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
            (
                "https://wiki.example.com/",
                "Document",
                "main",
                None,
                Ruling::Pass,
            ),
            (
                "https://wiki.example.com/api",
                "Fetch",
                "main",
                None,
                Ruling::Pass,
            ),
            (
                "https://cdn.net/app.js",
                "Script",
                "main",
                None,
                Ruling::Pass,
            ),
            (
                "https://wiki.example.com/delete",
                "Script",
                "main",
                Some(2),
                Ruling::RelayWithoutCookies,
            ),
            (
                "https://wiki.example.com/again",
                "Script",
                "main",
                Some(3),
                Ruling::RelayWithoutCookies,
            ),
            (
                "https://wiki.example.com/moved",
                "Fetch",
                "main",
                Some(1),
                Ruling::Pass,
            ),
            (
                "https://static.example.com/app.js",
                "Script",
                "main",
                None,
                Ruling::RelayWithoutCookies,
            ),
            (
                "https://wiki.example.com:8443/",
                "Image",
                "main",
                None,
                Ruling::RelayWithoutCookies,
            ),
            (
                "https://ads.net/",
                "Document",
                "inner",
                None,
                Ruling::Refuse,
            ),
            ("https://ads.net/", "Document", "main", None, Ruling::Leave),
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
                filter.rule(&Url::parse(url).unwrap(), &paused, "main"),
                expected,
                "{url}"
            );
        }
    }
}
