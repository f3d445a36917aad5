//! Answers the events for which a tab waits on us: dialogs, new frames and workers, and paused
//! requests.

use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::{
    Method,
    header::{self, HeaderName},
};
use serde_json::{Value, json};
use url::Url;

use super::{
    request_filter::{RequestAction, RequestFilter},
    tab::BrowserTab,
};
use crate::{
    call::Call,
    error::{Error, Result},
    fetch::sources::browser::{
        cdp::connection::{CdpEvent, string_of},
        error::browser_error,
    },
    net::{Trust, body},
};

pub struct Responder<'a> {
    pub call: &'a Call,
    pub tab: &'a BrowserTab,
    pub filter: RequestFilter,
}

impl Responder<'_> {
    /// Answers one event. It returns the page's next address if that must be read in another tab.
    pub fn answer(
        &mut self,
        CdpEvent {
            session,
            method,
            params,
        }: CdpEvent,
    ) -> Option<Url> {
        match method.as_str() {
            "Page.javascriptDialogOpening" => {
                // Nothing is confirmed on the user's behalf, but a page may always be left.
                let choice = json!({ "accept": params["type"] == "beforeunload" });
                self.tab
                    .connection
                    .send(&session, "Page.handleJavaScriptDialog", &choice);
            }
            "Target.attachedToTarget" => {
                drop(self.tab.subscribe(
                    &string_of(&params["sessionId"]),
                    self.tab.is_remote || self.filter.has_rules(),
                ));
            }
            "Fetch.requestPaused" => {
                let url = Url::parse(&string_of(&params["request"]["url"]))
                    .ok()
                    .filter(Url::has_host);
                let action = url.as_ref().map_or(RequestAction::Pass, |url| {
                    self.filter.decide(url, &params, &self.tab.target)
                });
                if action == RequestAction::Leave {
                    return url;
                }
                self.resolve_request(session, params, url, action);
            }
            _ => {}
        }
        None
    }

    fn resolve_request(
        &self,
        session: String,
        paused: Value,
        url: Option<Url>,
        action: RequestAction,
    ) {
        let call = self.call.clone();
        let connection = self.tab.connection.clone();
        let failures = self.tab.failures.clone();
        let is_remote = self.tab.is_remote;
        let tab_closed = self.tab.closed.clone();
        let decide = async move {
            let pass = || ("Fetch.continueRequest", json!({}));
            let refuse = || {
                (
                    "Fetch.failRequest",
                    json!({ "errorReason": "AddressUnreachable" }),
                )
            };
            let outcome = match (&url, &action) {
                (Some(url), RequestAction::Relay | RequestAction::RelayWithoutCookies) => {
                    let response = relay(
                        &call,
                        url,
                        &paused["request"],
                        action == RequestAction::Relay,
                    )
                    .await;
                    response.map(|response| ("Fetch.fulfillRequest", response))
                }
                // Only a remote browser needs this check, since a launched one goes through the
                // tab's proxy.
                (Some(url), RequestAction::Pass) if is_remote => {
                    call.network.check_url(url).await.map(|()| pass())
                }
                (_, RequestAction::Pass) => Ok(pass()),
                _ => Ok(refuse()),
            };
            if let (Some(url), Err(error)) = (&url, &outcome) {
                failures.record(url, error);
            }
            let (method, mut params) = outcome.unwrap_or_else(|_| refuse());
            params["requestId"] = paused["requestId"].clone();
            connection.send(&session, method, &params);
        };
        self.call
            .tasks
            .spawn(tab_closed.run_until_cancelled_owned(decide));
    }
}

/// Makes a browser's request for it, and returns the response in the browser's terms.
async fn relay(call: &Call, url: &Url, request: &Value, has_cookies: bool) -> Result<Value> {
    let route = call.network.route(url, Trust::Fetched)?;
    let mut builder = route.request(
        Method::from_bytes(string_of(&request["method"]).as_bytes()).map_err(browser_error)?,
    );
    for (name, value) in request["headers"].as_object().into_iter().flatten() {
        if has_cookies || !name.eq_ignore_ascii_case("cookie") {
            builder = builder.header(name, string_of(value));
        }
    }
    let parts = request["postDataEntries"].as_array().into_iter().flatten();
    // The browser leaves out the bytes of an uploaded file, and the request must not be sent
    // without them.
    let upload = parts
        .map(|part| BASE64_STANDARD.decode(part["bytes"].as_str()?).ok())
        .collect::<Option<Vec<_>>>()
        .ok_or_else(|| browser_error("a request's body could not be passed on"))?
        .concat();
    let response = route
        .send(if upload.is_empty() {
            builder
        } else {
            builder.body(upload)
        })
        .await?;
    let is_passed_on = |name: &HeaderName| match *name {
        header::CONTENT_ENCODING | header::CONTENT_LENGTH | header::TRANSFER_ENCODING => false,
        header::SET_COOKIE => has_cookies,
        _ => true,
    };
    let headers: Vec<_> = (response.headers().iter().filter(|(name, _)| is_passed_on(name)))
        .map(|(name, value)| json!({ "name": name.as_str(), "value": String::from_utf8_lossy(value.as_bytes()) }))
        .collect();
    let status = response.status();
    let limit = call.settings.fetch.max_bytes;
    let body = body::read(&route, response, limit)
        .await?
        .ok_or(Error::TooLarge { limit })?;
    if body.is_cut {
        return Err(browser_error("an answer was cut short"));
    }
    Ok(json!({
        "responseCode": status.as_u16(),
        "responsePhrase": status.canonical_reason().unwrap_or("Unknown"),
        "responseHeaders": headers,
        "body": BASE64_STANDARD.encode(body.bytes),
    }))
}
