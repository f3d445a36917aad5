//! One visit: navigate, answer what the page asks, wait until it has settled, and read it.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::{
    sync::{mpsc, watch},
    time::{Instant, sleep, sleep_until, timeout},
};
use url::Url;

use super::{
    activity::Activity,
    connection::{CLOSED, CRASHED, Connection, Event, Fault},
    failed,
    read::{Probe, World},
    screenshot,
    settle::Settling,
    tab::{self, Tab},
};
use crate::{
    document::{Input, Mode},
    error::{Cause, Error, Result},
    fetch::source::{Download, Job},
    net::address,
    text,
};

const PROBE_INTERVAL: Duration = Duration::from_millis(30);
/// A page that ignores us for this long is in an endless script.
const STUCK_AFTER: Duration = Duration::from_secs(5);

pub enum Outcome {
    Page(Box<Download>),
    /// A download, a PDF or plain text, which HTTP reads better.
    NotAPage,
}

struct Visit<'a> {
    job: &'a Job<'a>,
    tab: &'a Tab,
    activity: &'a watch::Sender<Activity>,
    /// When to stop waiting and read.
    read_by: Instant,
    /// Our world in the main frame, and in which of its documents.
    world: Option<(u32, World)>,
    notes: Vec<String>,
}

pub async fn run(job: &Job<'_>, tab: &mut Tab, read_by: Instant) -> Result<Outcome> {
    let mut events = std::mem::replace(&mut tab.events, mpsc::unbounded_channel().1);
    while events.try_recv().is_ok() {}
    let activity = watch::Sender::new(Activity::new(&tab.target, Instant::now()));
    let attend = async {
        while let Some(event) = events.recv().await {
            if event.method == "Inspector.targetCrashed" && event.session == tab.session {
                return CRASHED;
            }
            activity.send_modify(|activity| activity.on_event(&event, Instant::now()));
            answer(job, tab, event);
        }
        CLOSED
    };
    let visit = Visit { job, tab, activity: &activity, read_by, world: None, notes: Vec::new() };
    tokio::select! {
        biased;
        fault = attend => Err(fault.into()),
        outcome = visit.run() => outcome,
    }
}

/// Whatever waits for us gets its answer.
fn answer(job: &Job, tab: &Tab, Event { session, method, params }: Event) {
    match method.as_str() {
        "Page.javascriptDialogOpening" => {
            // Nothing is confirmed on the user's behalf, but a page may always be left.
            tab.connection.send(
                &session,
                "Page.handleJavaScriptDialog",
                &json!({ "accept": params["type"] == "beforeunload" }),
            );
        }
        "Target.attachedToTarget" => drop(tab::watch(&tab.connection, &tab::text(&params["sessionId"]), tab.is_remote)),
        "Fetch.requestPaused" => {
            let (network, connection, failures) =
                (Arc::clone(&job.call.network), tab.connection.clone(), tab.failures.clone());
            let judge = async move {
                let url = Url::parse(&tab::text(&params["request"]["url"])).ok().filter(Url::has_host);
                let refusal = match &url {
                    Some(url) => network.screen(url).await.inspect_err(|error| failures.record(url, error)).err(),
                    None => None,
                };
                release(&connection, &session, &params["requestId"], refusal.is_none());
            };
            job.call.tasks.spawn(job.call.tasks.token().run_until_cancelled_owned(judge));
        }
        _ => {}
    }
}

fn release(connection: &Connection, session: &str, request: &Value, is_allowed: bool) {
    if is_allowed {
        connection.send(session, "Fetch.continueRequest", &json!({ "requestId": request }));
    } else {
        connection.send(
            session,
            "Fetch.failRequest",
            &json!({ "requestId": request, "errorReason": "AddressUnreachable" }),
        );
    }
}

impl Visit<'_> {
    async fn run(mut self) -> Result<Outcome> {
        let Tab { connection, session, .. } = self.tab;
        connection.send(session, "Page.setLifecycleEventsEnabled", &json!({ "enabled": true }));
        let navigated = connection.call(session, "Page.navigate", &json!({ "url": self.job.url.as_str() })).await?;
        if let Some(error) = navigated["errorText"].as_str().filter(|error| !error.is_empty()) {
            return self.failure(error);
        }
        let _ = self.activity.subscribe().wait_for(|activity| activity.documents > 0).await;
        let mut settling = Settling::new(Instant::now());
        let mut extra_wait = Some(self.job.call.settings.fetch.cdp_wait_ms).filter(|ms| *ms > 0);
        // The text length at which the page was last found to be empty.
        let mut empty_at = None;
        loop {
            if let Some(outcome) = self.dead_end() {
                return outcome;
            }
            let Some(probe) = self.probe().await? else {
                sleep(PROBE_INTERVAL).await;
                continue;
            };
            let now = Instant::now();
            let (has_rested, may_fill) = {
                let activity = self.activity.borrow();
                (settling.has_rested(&activity, &probe, now), probe.is_scripted && settling.may_fill(&activity, now))
            };
            let is_late = now >= self.read_by;
            if is_late || has_rested && !(may_fill && empty_at == Some(probe.text_length)) {
                if let Some(ms) = extra_wait.take() {
                    sleep_until(self.read_by.min(now + Duration::from_millis(ms))).await;
                    continue;
                }
                match self.read(&probe, !has_rested).await? {
                    Some(mut download) if is_late || !may_fill || !self.is_unfilled(&download).await? => {
                        if let Some(page) = self.job.screenshot {
                            download.screenshot = Some(screenshot::take(self.tab, page).await?);
                        }
                        return Ok(Outcome::Page(Box::new(download)));
                    }
                    Some(_) => empty_at = Some(probe.text_length),
                    None => {}
                }
            }
            sleep(PROBE_INTERVAL).await;
        }
    }

    /// The outcome, if the main frame shows something other than a web page.
    fn dead_end(&self) -> Option<Result<Outcome>> {
        let activity = self.activity.borrow();
        let error = activity.shows_error_page.then(|| activity.error.clone().unwrap_or_else(|| "an error page".into()));
        let is_page = |media_type: &str| {
            let is_drawn = media_type == "image/svg+xml" || media_type == "text/plain";
            media_type.contains("html") || is_drawn && self.job.screenshot.is_some()
        };
        let is_other = activity.response.as_ref().is_some_and(|response| !is_page(&response.mime_type));
        drop(activity);
        error.map(|error| self.failure(&error)).or(is_other.then_some(Ok(Outcome::NotAPage)))
    }

    /// `None` while one document gives way to the next.
    async fn probe(&mut self) -> Result<Option<Probe>> {
        let Tab { connection, session, target, .. } = self.tab;
        let documents = self.activity.borrow().documents;
        let (known, selector) = (self.world.take().filter(|(own, _)| *own == documents), self.job.wait_for);
        let mut look = std::pin::pin!(async {
            let world = match known {
                Some((_, world)) => world,
                None => World::enter(connection, session, target).await?,
            };
            Ok((world.probe(selector).await?, world))
        });
        let patience =
            STUCK_AFTER.min(self.read_by.saturating_duration_since(Instant::now())).max(Duration::from_millis(250));
        let seen = loop {
            match timeout(patience, &mut look).await {
                Ok(seen) => break seen,
                // The browser holds our calls back while it waits for the next document.
                Err(_) if self.activity.borrow().is_navigating() => {}
                Err(_) => self.stop_scripts(),
            }
        };
        match seen {
            Ok((Probe { is_found: None, .. }, _)) if selector.is_some() => {
                Err(Error::InvalidArgument("waitFor must be a CSS selector, such as \"#results li\".".into()))
            }
            Ok((probe, world)) => {
                self.world = Some((documents, world));
                Ok(Some(probe))
            }
            Err(Fault::Refused(_)) => Ok(None),
            Err(gone) => Err(gone.into()),
        }
    }

    fn stop_scripts(&mut self) {
        self.tab.connection.send(&self.tab.session, "Runtime.terminateExecution", &json!({}));
        self.tab.connection.send(&self.tab.session, "Emulation.setScriptExecutionDisabled", &json!({ "value": true }));
        self.notes = vec!["A script on the page never ended and was stopped, so the page may be incomplete.".into()];
    }

    /// `None` if the page moved on or hung meanwhile.
    async fn read(&mut self, probe: &Probe, is_early: bool) -> Result<Option<Download>> {
        let Some((documents, world)) = self.world.clone() else { return Ok(None) };
        let sessions = self.activity.borrow().frame_sessions.clone();
        let limit = self.job.call.settings.fetch.max_bytes;
        let patience = STUCK_AFTER + Duration::from_micros(probe.text_length);
        let Ok(outcome) = timeout(patience, world.html_with_frames(&self.tab.target, &sessions, limit)).await else {
            return Ok(None);
        };
        let activity = self.activity.borrow();
        if activity.documents != documents {
            return Ok(None);
        }
        let (html, has_all_frames) = outcome?;
        let url = Url::parse(&activity.shown)
            .ok()
            .and_then(|url| address::web_page(url).ok())
            .unwrap_or_else(|| self.job.url.clone());
        let response = activity.response.clone();
        let mut blocked = self.tab.failures.blocked_hosts();
        blocked.sort();
        let blocked = text::shorten(&blocked.join(", "), 200);
        let remarks = [
            (
                probe.is_found == Some(false),
                "Nothing matched waitFor in time, so this is the page without it.".to_owned(),
            ),
            (is_early && probe.is_found == Some(true), "The page was still loading when the time ran out.".into()),
            (!has_all_frames, "A frame did not answer, and is left out.".into()),
            (
                !blocked.is_empty(),
                format!("The page's requests to {blocked} were refused: not public, and not in fetch.allowHosts."),
            ),
            (
                self.tab.context.is_none(),
                "This browser offers no separate context, so the page had its cookies.".into(),
            ),
        ];
        Ok(Some(Download {
            status: response.as_ref().map_or(200, |response| response.status),
            challenger: response.and_then(|response| response.challenger),
            notes: self
                .notes
                .iter()
                .cloned()
                .chain(remarks.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note))
                .collect(),
            ..Download::rendered("cdp", url, "text/html", html)
        }))
    }

    /// Whether this is still an empty shell or a challenge. A caller's selector says better than we can.
    async fn is_unfilled(&self, download: &Download) -> Result<bool> {
        if download.challenger.is_some() || self.job.wait_for.is_some() {
            return Ok(download.challenger.is_some());
        }
        let (bytes, converter) = (download.bytes.clone(), self.job.call.converter.clone());
        let examine = move |cancel: &_| {
            let input = Input { bytes: &bytes, is_decoded: true, content_type: Some("text/html"), url: None };
            Ok(converter.convert(&input, Mode::Full, cancel)?.obstacle.is_some())
        };
        self.job.call.tasks.compute(examine).await
    }

    /// The gate knows best why a host could not be reached. Else the browser's own code tells.
    fn failure(&self, code: &str) -> Result<Outcome> {
        let url = Url::parse(&self.activity.borrow().requested).unwrap_or_else(|_| self.job.url.clone());
        if let Some(error) = self.tab.failures.of(&url) {
            return Err(error);
        }
        let name = text::shorten(code.trim_start_matches("net::"), 80);
        let cause = match name.as_str() {
            // A download, or a status with no page to show.
            "ERR_ABORTED"
            | "ERR_HTTP_RESPONSE_CODE_FAILURE"
            | "ERR_INVALID_AUTH_CREDENTIALS"
            | "ERR_INVALID_RESPONSE" => {
                return Ok(Outcome::NotAPage);
            }
            "ERR_TOO_MANY_REDIRECTS" | "ERR_UNSAFE_REDIRECT" => {
                return Err(Error::Redirect(format!("The browser gave up on the page's redirects ({name}).")));
            }
            "ERR_UNSAFE_PORT" => return Err(failed("browsers refuse that port")),
            "ERR_CONNECTION_REFUSED" => Cause::Refused,
            "ERR_NAME_NOT_RESOLVED" => Cause::Dns(name),
            _ if name.contains("CERT") || name.contains("SSL") => Cause::BrowserTls(name),
            _ => Cause::Other(name),
        };
        Err(Error::Unreachable { target: address::authority(&url).into(), cause })
    }
}
