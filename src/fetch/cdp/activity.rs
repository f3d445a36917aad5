//! What a tab is doing, as told by its events. Pure.

use std::{collections::HashMap, time::Duration};

use serde_json::Value;
use tokio::time::Instant;

use super::{connection::Event, tab::text};
use crate::fetch::source;

/// A path that is requested this often, one request after another, is being polled.
const POLLING_AFTER: u32 = 3;
const MAX_TRACKED: usize = 2000;

#[derive(Default, Clone)]
pub struct Response {
    pub status: u16,
    pub mime_type: String,
    pub challenger: Option<&'static str>,
}

pub struct Activity {
    main_frame: String,
    /// The address last asked for in the main frame, and the one that it shows.
    pub requested: String,
    pub shown: String,
    /// How many documents the main frame has had.
    pub documents: u32,
    pub is_parsed: bool,
    pub has_script_files: bool,
    pub response: Option<Response>,
    /// The browser's name for why the main document did not load.
    pub error: Option<String>,
    pub shows_error_page: bool,
    /// The session of each frame that runs in another process.
    pub frame_sessions: Vec<String>,
    main_request: String,
    next_response: Option<Response>,
    /// By request: its path until it is answered, and when it began.
    open: HashMap<String, (String, Instant)>,
    rounds: HashMap<String, u32>,
    last_busy: Instant,
}

impl Activity {
    pub fn new(main_frame: &str, now: Instant) -> Self {
        Self {
            main_frame: main_frame.into(),
            requested: String::new(),
            shown: String::new(),
            documents: 0,
            is_parsed: false,
            has_script_files: false,
            response: None,
            error: None,
            shows_error_page: false,
            frame_sessions: Vec::new(),
            main_request: String::new(),
            next_response: None,
            open: HashMap::new(),
            rounds: HashMap::new(),
            last_busy: now,
        }
    }

    pub fn on_event(&mut self, event: &Event, now: Instant) {
        let params = &event.params;
        let id = params["requestId"].as_str().unwrap_or("");
        let is_main = params["frameId"] == self.main_frame;
        match event.method.as_str() {
            "Network.requestWillBeSent" => self.on_request(id, params, is_main, now),
            "Network.responseReceived" => {
                if id == self.main_request {
                    self.next_response = Some(response(&params["response"]));
                }
                // A poll asks again as soon as it has the headers.
                self.open.entry(id.into()).and_modify(|(path, _)| path.clear());
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                if id == self.main_request {
                    self.error = params["errorText"].as_str().map(str::to_owned);
                    self.main_request.clear();
                }
                if self.open.remove(id).is_some() {
                    self.last_busy = now;
                }
            }
            "Page.frameNavigated" if params["frame"]["id"] == self.main_frame => {
                let frame = &params["frame"];
                self.shown = text(&frame["url"]) + frame["urlFragment"].as_str().unwrap_or("");
                self.shows_error_page = frame["unreachableUrl"].is_string();
                self.response = self.next_response.take();
                self.open.retain(|id, _| *id == self.main_request);
                self.rounds.clear();
                (self.documents, self.is_parsed, self.last_busy) = (self.documents + 1, false, now);
            }
            "Page.navigatedWithinDocument" if is_main => self.shown = text(&params["url"]),
            "Page.lifecycleEvent" if is_main && params["name"] == "DOMContentLoaded" => {
                (self.is_parsed, self.last_busy) = (true, now);
            }
            "Target.attachedToTarget" if params["targetInfo"]["type"] == "iframe" => {
                self.frame_sessions.push(text(&params["sessionId"]));
            }
            "Target.detachedFromTarget" => self.frame_sessions.retain(|session| params["sessionId"] != *session),
            _ => {}
        }
    }

    fn on_request(&mut self, id: &str, params: &Value, is_main: bool, now: Instant) {
        let (url, kind) = (params["request"]["url"].as_str().unwrap_or(""), params["type"].as_str().unwrap_or(""));
        if is_main && kind == "Document" {
            (self.main_request, self.requested, self.error, self.next_response) = (id.into(), url.into(), None, None);
        }
        self.has_script_files |= kind == "Script";
        if !matches!(kind, "Document" | "Script" | "XHR" | "Fetch")
            || self.open.len().max(self.rounds.len()) >= MAX_TRACKED
        {
            return;
        }
        let path = crate::text::head(url.split('?').next().unwrap_or(url), 200);
        let rounds = self.rounds.entry(path.into()).or_default();
        *rounds += u32::from(self.open.values().all(|(other, _)| other != path));
        if *rounds <= POLLING_AFTER || id == self.main_request {
            self.open.insert(id.into(), (path.into(), now));
            self.last_busy = now;
        }
    }

    /// Whether the main frame has asked for a new document and not yet got it.
    pub fn is_navigating(&self) -> bool {
        !self.main_request.is_empty() && (self.is_parsed || self.documents == 0)
    }

    /// How long no request that could bring content has been open. One older than `patience` does not count.
    pub fn quiet_for(&self, now: Instant, patience: Duration) -> Duration {
        let is_busy = self.open.values().any(|(_, started)| now - *started < patience);
        if is_busy { Duration::ZERO } else { now - self.last_busy }
    }
}

fn response(response: &Value) -> Response {
    let headers = response["headers"].as_object();
    let header = |name: &str| headers?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1.as_str();
    Response {
        status: response["status"].as_u64().and_then(|status| status.try_into().ok()).unwrap_or(200),
        mime_type: text(&response["mimeType"]),
        challenger: source::challenger(header),
    }
}
