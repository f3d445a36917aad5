//! Tracks a tab's navigations and open requests from its events. It does no I/O.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use crate::fetch::{
    download::HeaderFacts,
    sources::browser::cdp::connection::{CdpEvent, string_of},
};

/// A path that is requested this often, one request after another, is being polled.
const POLLING_AFTER: u32 = 3;
const MAX_TRACKED: usize = 2000;
/// Requests whose addresses share this many leading characters count as going to one path.
const COMPARED_PATH_CHARS: usize = 200;

/// How many of the latest JSON answers are remembered.
const MAX_JSON_REQUESTS: usize = 12;
/// A note gives no longer address than this.
const MAX_ADDRESS_BYTES: usize = 1000;

/// A `GET` request that a script made, and that got JSON.
#[derive(Clone)]
pub struct JsonRequest {
    pub id: String,
    pub url: String,
}

#[derive(Default, Clone)]
pub struct Response {
    pub status: u16,
    pub mime_type: String,
    pub headers: HeaderFacts,
}

/// A request that could bring content, or change which of it is shown.
struct Request {
    /// The address without its query. It is cleared once the response starts.
    path: String,
    started: Instant,
    /// Whether the request goes to the page's own host.
    is_own: bool,
    /// Whether the request is for data, and not for a script or a frame.
    is_for_data: bool,
    is_for_styles: bool,
}

/// How far the main frame's document has loaded.
#[derive(Clone, Copy, PartialEq)]
pub enum LoadState {
    Arriving,
    Parsed,
    /// The transfer failed after the start of the document was shown.
    Cut,
}

#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct Activity {
    main_frame: String,
    /// The address that the main frame last requested.
    pub requested: String,
    /// Whether that request can be made again, as it sent no form.
    pub is_repeatable: bool,
    /// The address that the page has tried to open in a new window since the last step.
    pub opened_window: Option<String>,
    /// Whether the page has asked for a download since the last step, which the browser denies.
    pub is_downloading: bool,
    pub json_requests: Vec<JsonRequest>,
    /// The ids of the open `GET` requests for data.
    data_gets: HashSet<String>,
    /// The address that the main frame shows.
    pub shown: String,
    /// How many documents the main frame has had.
    pub documents: u32,
    pub load_state: LoadState,
    pub has_script_files: bool,
    pub response: Option<Response>,
    /// The browser's name for why the main document did not load.
    pub error: Option<String>,
    pub shows_error_page: bool,
    /// How many of the document's requests to its own host broke off.
    pub broken_requests: usize,
    /// The session of each frame that runs in another process.
    pub frame_sessions: Vec<String>,
    main_request: String,
    /// The request that brought the document which is shown.
    shown_request: String,
    next_response: Option<Response>,
    open: HashMap<String, Request>,
    /// How many requests in a row each path has had, which reveals polling.
    request_counts: HashMap<String, u32>,
    last_busy: Instant,
}

impl Activity {
    pub fn new(main_frame: &str, now: Instant) -> Self {
        Self {
            main_frame: main_frame.into(),
            requested: String::new(),
            is_repeatable: true,
            opened_window: None,
            is_downloading: false,
            json_requests: Vec::new(),
            data_gets: HashSet::new(),
            shown: String::new(),
            documents: 0,
            load_state: LoadState::Arriving,
            has_script_files: false,
            response: None,
            error: None,
            shows_error_page: false,
            broken_requests: 0,
            frame_sessions: Vec::new(),
            main_request: String::new(),
            shown_request: String::new(),
            next_response: None,
            open: HashMap::new(),
            request_counts: HashMap::new(),
            last_busy: now,
        }
    }

    pub fn on_event(&mut self, event: &CdpEvent, now: Instant) {
        let params = &event.params;
        let id = params["requestId"].as_str().unwrap_or("");
        let is_main = params["frameId"] == self.main_frame;
        match event.method.as_str() {
            "Network.requestWillBeSent" => self.on_request(id, params, is_main, now),
            "Network.responseReceived" => {
                if id == self.main_request {
                    self.next_response = Some(response(&params["response"]));
                }
                self.remember_json(id, &params["response"]);
                // A polling script may ask again as soon as it has the headers, so the request ends
                // here for the count.
                self.open
                    .entry(id.into())
                    .and_modify(|request| request.path.clear());
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                self.on_end(id, params, now);
            }
            "Page.frameNavigated" if params["frame"]["id"] == self.main_frame => {
                let frame = &params["frame"];
                self.shown = string_of(&frame["url"]) + frame["urlFragment"].as_str().unwrap_or("");
                self.shows_error_page = frame["unreachableUrl"].is_string();
                self.response = self.next_response.take();
                self.open.retain(|id, _| *id == self.main_request);
                self.request_counts.clear();
                self.json_requests.clear();
                self.shown_request = string_of(&frame["loaderId"]);
                self.broken_requests = 0;
                // The browser may report the failure before it reports the document.
                let is_cut = self.main_request.is_empty() && self.error.is_some();
                self.load_state = if is_cut {
                    LoadState::Cut
                } else {
                    LoadState::Arriving
                };
                self.documents += 1;
                self.last_busy = now;
            }
            "Page.downloadWillBegin" if is_main => {
                self.is_repeatable |= params["url"] != self.requested;
                self.requested = string_of(&params["url"]);
                self.is_downloading = self.requested.starts_with("http");
            }
            "Page.windowOpen" => self.opened_window = Some(string_of(&params["url"])),
            "Page.navigatedWithinDocument" if is_main => self.shown = string_of(&params["url"]),
            "Page.lifecycleEvent" if is_main && params["name"] == "DOMContentLoaded" => {
                if self.load_state == LoadState::Arriving {
                    self.load_state = LoadState::Parsed;
                }
                self.last_busy = now;
            }
            "Target.attachedToTarget" if params["targetInfo"]["type"] == "iframe" => {
                self.frame_sessions.push(string_of(&params["sessionId"]));
            }
            "Target.detachedFromTarget" => self
                .frame_sessions
                .retain(|session| params["sessionId"] != *session),
            _ => {}
        }
    }

    /// Records that we have just worked a control. What the page then asks for is no polling, however
    /// often it has asked before.
    pub fn on_step(&mut self, now: Instant) {
        self.request_counts.clear();
        self.opened_window = None;
        self.is_downloading = false;
        self.last_busy = now;
    }

    fn remember_json(&mut self, id: &str, response: &Value) {
        let url = string_of(&response["url"]);
        let is_json =
            string_of(&response["mimeType"]).contains("json") && response["status"] == 200;
        let is_address = url.starts_with("http") && url.len() <= MAX_ADDRESS_BYTES;
        if self.data_gets.remove(id) && is_json && is_address {
            self.json_requests.push(JsonRequest { id: id.into(), url });
            let surplus = self.json_requests.len().saturating_sub(MAX_JSON_REQUESTS);
            self.json_requests.drain(..surplus);
        }
    }

    fn on_request(&mut self, id: &str, params: &Value, is_main: bool, now: Instant) {
        let url = params["request"]["url"].as_str().unwrap_or("");
        let kind = params["type"].as_str().unwrap_or("");
        let is_get = params["request"]["method"] == "GET";
        if is_get && matches!(kind, "XHR" | "Fetch") && self.data_gets.len() < MAX_TRACKED {
            self.data_gets.insert(id.into());
        }
        if is_main && kind == "Document" {
            self.is_repeatable = is_get;
            self.main_request = id.into();
            self.requested = url.into();
            self.error = None;
            self.next_response = None;
        }
        self.has_script_files |= kind == "Script";
        // A page with no script is parsed before its stylesheets have come.
        if !matches!(kind, "Document" | "Script" | "Stylesheet" | "XHR" | "Fetch")
            || self.open.len().max(self.request_counts.len()) >= MAX_TRACKED
        {
            return;
        }
        let path = crate::text::head(url.split('?').next().unwrap_or(url), COMPARED_PATH_CHARS);
        let count = self.request_counts.entry(path.into()).or_default();
        *count += u32::from(self.open.values().all(|other| other.path != path));
        if *count <= POLLING_AFTER || id == self.main_request {
            let host = |url: &str| Url::parse(url).ok()?.host_str().map(str::to_owned);
            // A worker's script has no loader, and the browser may never report its end.
            let is_for_worker = kind == "Script" && params["loaderId"] == "";
            let is_own = host(url) == host(&self.requested) && !is_for_worker;
            let is_for_data = matches!(kind, "XHR" | "Fetch");
            self.open.insert(
                id.into(),
                Request {
                    path: path.into(),
                    started: now,
                    is_own,
                    is_for_data,
                    is_for_styles: kind == "Stylesheet",
                },
            );
            self.last_busy = now;
        }
    }

    fn on_end(&mut self, id: &str, params: &Value, now: Instant) {
        let error = params["errorText"].as_str();
        if id == self.main_request {
            self.error = error.map(str::to_owned);
            self.main_request.clear();
        }
        // A request has not broken if the page cancelled it, or if the browser blocked it by
        // policy.
        let has_broken = error.is_some_and(|error| {
            !["ERR_ABORTED", "ERR_BLOCKED"]
                .iter()
                .any(|own| error.contains(own))
        }) && params["corsErrorStatus"].is_null()
            && params["blockedReason"].is_null();
        let request = self.open.remove(id);
        if has_broken && id == self.shown_request {
            self.load_state = LoadState::Cut;
        } else if has_broken && request.as_ref().is_some_and(|request| request.is_own) {
            self.broken_requests += 1;
        }
        if request.is_some() {
            self.last_busy = now;
        }
    }

    /// Counts the open requests that may still bring content. Another host's scripts and frames do
    /// not count, because behind a firewall trackers hang on most pages.
    pub fn open_requests(&self) -> usize {
        self.open
            .values()
            .filter(|request| request.is_own || request.is_for_data)
            .count()
    }

    pub fn awaits_stylesheet(&self) -> bool {
        self.open.values().any(|request| request.is_for_styles)
    }

    pub fn is_parsed(&self) -> bool {
        self.load_state != LoadState::Arriving
    }

    /// Whether the main frame has asked for a new document and not yet got it.
    pub fn is_navigating(&self) -> bool {
        !self.main_request.is_empty() && (self.is_parsed() || self.documents == 0)
    }

    /// Returns how long no request that could bring content has been open. A request older than
    /// `max_age` does not count.
    pub fn quiet_for(&self, now: Instant, max_age: Duration) -> Duration {
        let is_busy = self
            .open
            .values()
            .any(|request| now - request.started < max_age);
        if is_busy {
            Duration::ZERO
        } else {
            now - self.last_busy
        }
    }
}

fn response(response: &Value) -> Response {
    let headers = response["headers"].as_object();
    let header = |name: &str| {
        headers?
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))?
            .1
            .as_str()
            .map(str::to_owned)
    };
    Response {
        status: response["status"]
            .as_u64()
            .and_then(|status| status.try_into().ok())
            .unwrap_or(200),
        mime_type: string_of(&response["mimeType"]),
        headers: HeaderFacts::read(header),
    }
}
