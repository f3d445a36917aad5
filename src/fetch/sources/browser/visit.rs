//! One visit: navigate, answer what the page asks, wait until it has settled, and read it.

use std::time::Duration;

use document::{Conversion, Input, Obstacle};
use serde_json::json;
use tokio::{
    sync::{mpsc, watch},
    time::{Instant, sleep, sleep_until, timeout},
};
use url::Url;

use super::{
    activity::{Activity, Progress},
    connection::{CLOSED, CRASHED, Fault},
    failure,
    outcome::Outcome,
    read::{Probe, Scrolled, World},
    request_filter::RequestFilter,
    responder::Responder,
    screenshot,
    settle::Settling,
    signed_in,
    tab::Tab,
};
use crate::error::ArgumentFault;
use crate::error::Result;
use crate::fetch::converter::Converter;
use crate::fetch::converter::{self};
use crate::fetch::download::Download;
use crate::fetch::job::Job;
use crate::net::address;
use crate::note::BrowserNote;
use crate::note::Note;
use crate::text;

const PROBE_INTERVAL: Duration = Duration::from_millis(30);
/// A page that ignores us for this long is in an endless script.
const STUCK_AFTER: Duration = Duration::from_secs(5);
/// Each step makes the browser lay the page out, so one that rests is not asked at every probe.
const SCROLL_INTERVAL: Duration = Duration::from_millis(400);
const SCROLL_PATIENCE: Duration = Duration::from_millis(750);
const MAX_HOST_LIST_CHARS: usize = 200;

struct Visit<'a> {
    job: &'a Job<'a>,
    tab: &'a Tab,
    activity: &'a watch::Sender<Activity>,
    /// When to stop waiting and read.
    read_by: Instant,
    /// Our world in the main frame, and in which of its documents.
    world: Option<(u32, World)>,
    scrolled: Scrolled,
    /// The length of the text at the last step of scrolling, and when that was.
    scrolled_at: Option<(u64, Instant)>,
    has_stopped_scripts: bool,
    /// Of the sign-in.
    refused_cookies: usize,
}

pub async fn run(
    job: &Job<'_>,
    tab: &mut Tab,
    filter: RequestFilter,
    read_by: Instant,
) -> Result<Outcome> {
    let mut events = std::mem::replace(&mut tab.events, mpsc::unbounded_channel().1);
    while events.try_recv().is_ok() {}
    let refused_cookies = match &job.sign_in {
        Some(sign_in) => signed_in::lend(tab, sign_in, &job.url).await?,
        None => 0,
    };
    if filter.has_rules() {
        tab.connection
            .call(&tab.session, "Fetch.enable", &json!({}))
            .await?;
    }
    let activity = watch::Sender::new(Activity::new(&tab.target, Instant::now()));
    let mut responder = Responder {
        call: job.call,
        tab,
        filter,
    };
    let respond = async {
        while let Some(event) = events.recv().await {
            if event.method == "Inspector.targetCrashed" && event.session == tab.session {
                return Err(CRASHED.into());
            }
            activity.send_modify(|activity| activity.on_event(&event, Instant::now()));
            if let Some(next) = responder.answer(event) {
                return Ok(Outcome::Left(next));
            }
        }
        Err(CLOSED.into())
    };
    let scrolled = Scrolled::Resting;
    let visit = Visit {
        job,
        tab,
        activity: &activity,
        read_by,
        world: None,
        scrolled,
        scrolled_at: None,
        has_stopped_scripts: false,
        refused_cookies,
    };
    let outcome = tokio::select! {
        biased;
        interruption = respond => interruption,
        outcome = visit.run() => outcome,
    };
    if let Some(sign_in) = &job.sign_in {
        signed_in::take_back(tab, sign_in, &job.url).await;
    }
    outcome
}

impl Visit<'_> {
    async fn run(mut self) -> Result<Outcome> {
        let Tab {
            connection,
            session,
            ..
        } = self.tab;
        connection.send(
            session,
            "Page.setLifecycleEventsEnabled",
            &json!({ "enabled": true }),
        );
        let navigated = connection
            .call(
                session,
                "Page.navigate",
                &json!({ "url": self.job.url.as_str() }),
            )
            .await?;
        if let Some(error) = navigated["errorText"]
            .as_str()
            .filter(|error| !error.is_empty())
        {
            return self.failure(error);
        }
        let _ = self
            .activity
            .subscribe()
            .wait_for(|activity| activity.documents > 0)
            .await;
        let mut settling = Settling::new(Instant::now());
        let mut extra_wait = Some(self.job.call.settings.fetch.cdp_wait_ms).filter(|ms| *ms > 0);
        // The text length at which the page was last found to wait for more.
        let mut unfilled_at = None;
        loop {
            if let Some(outcome) = self.dead_end() {
                return outcome;
            }
            let Some(probe) = self.probe().await? else {
                sleep(PROBE_INTERVAL).await;
                continue;
            };
            self.scroll(&probe).await;
            let now = Instant::now();
            if self.scrolled == Scrolled::Moved {
                settling.on_scroll(now);
            }
            let (has_rested, may_fill) = {
                let activity = self.activity.borrow();
                (
                    settling.has_rested(&activity, &probe, now),
                    probe.is_scripted && settling.may_fill(&activity, now),
                )
            };
            let is_late = now >= self.read_by;
            if is_late || has_rested && !(may_fill && unfilled_at == Some(probe.text_length)) {
                if let Some(ms) = extra_wait.take() {
                    sleep_until(self.read_by.min(now + Duration::from_millis(ms))).await;
                    continue;
                }
                let Some((download, mut shortfalls)) = self.read(&probe).await? else {
                    sleep(PROBE_INTERVAL).await;
                    continue;
                };
                let obstacle = if probe.is_scripted && !is_late {
                    self.obstacle(&download).await?
                } else {
                    None
                };
                if !may_fill || obstacle.is_none() {
                    shortfalls.extend(
                        (obstacle == Some(Obstacle::Placeholder))
                            .then_some(BrowserNote::Placeholder),
                    );
                    let is_restless = probe.is_scripted && settling.is_changing(now);
                    shortfalls.extend(is_restless.then_some(BrowserNote::StillChanging));
                    return self.finish(download, &shortfalls).await;
                }
                unfilled_at = Some(probe.text_length);
            }
            if self.scrolled != Scrolled::Moved {
                sleep(PROBE_INTERVAL).await;
            }
        }
    }

    async fn finish(&self, mut download: Download, shortfalls: &[BrowserNote]) -> Result<Outcome> {
        download.notes = shortfalls.iter().cloned().map(Note::from).collect();
        download.is_partial = shortfalls.iter().any(BrowserNote::is_transient);
        if let Some((page, (_, world))) = self.job.screenshot.zip(self.world.as_ref()) {
            world.scroll_back().await;
            download.screenshot = Some(screenshot::take(self.tab, page).await?);
        }
        Ok(Outcome::Page(Box::new(download)))
    }

    /// Starts as soon as there is a document, so that on most pages it is over before they have
    /// settled.
    async fn scroll(&mut self, probe: &Probe) {
        let has_just_looked = self.scrolled_at.is_some_and(|(text_length, when)| {
            text_length == probe.text_length && when.elapsed() < SCROLL_INTERVAL
        });
        if self.scrolled == Scrolled::Resting && has_just_looked {
            return;
        }
        let is_useful =
            probe.is_scripted && !self.has_stopped_scripts && self.activity.borrow().is_parsed();
        self.scrolled_at = is_useful.then(|| (probe.text_length, Instant::now()));
        self.scrolled = match self.world.as_ref().filter(|_| is_useful) {
            // A busy page is left to the next probe.
            Some((_, world)) => timeout(SCROLL_PATIENCE, world.scroll())
                .await
                .unwrap_or(Ok(Scrolled::Moved)),
            None => Ok(Scrolled::Resting),
        }
        .unwrap_or_default();
    }

    /// The outcome, if the main frame shows something other than a web page.
    fn dead_end(&self) -> Option<Result<Outcome>> {
        let activity = self.activity.borrow();
        let error = activity.shows_error_page.then(|| {
            activity
                .error
                .clone()
                .unwrap_or_else(|| "an error page".into())
        });
        let is_page = |media_type: &str| {
            let is_drawn = media_type == "image/svg+xml" || media_type == "text/plain";
            media_type.contains("html") || is_drawn && self.job.screenshot.is_some()
        };
        let is_other = activity
            .response
            .as_ref()
            .is_some_and(|response| !is_page(&response.mime_type));
        drop(activity);
        error
            .map(|error| self.failure(&error))
            .or(is_other.then_some(Ok(Outcome::NotAPage)))
    }

    /// `None` while one document gives way to the next.
    async fn probe(&mut self) -> Result<Option<Probe>> {
        let Tab {
            connection,
            session,
            target,
            ..
        } = self.tab;
        let documents = self.activity.borrow().documents;
        let known = self.world.take().filter(|(own, _)| *own == documents);
        let selector = self.job.wait_for.as_deref();
        let mut look = std::pin::pin!(async {
            let world = match known {
                Some((_, world)) => world,
                None => World::enter(connection, session, target).await?,
            };
            Ok((world.probe(selector).await?, world))
        });
        let patience = STUCK_AFTER
            .min(self.read_by.saturating_duration_since(Instant::now()))
            .max(Duration::from_millis(250));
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
                Err(ArgumentFault::BadSelector.into())
            }
            Ok((mut probe, world)) => {
                let response = &self.activity.borrow().response;
                probe.is_scripted |= response
                    .as_ref()
                    .is_some_and(|response| response.headers.refresh.is_some());
                self.world = Some((documents, world));
                Ok(Some(probe))
            }
            Err(Fault::Refused(_)) => Ok(None),
            Err(gone) => Err(gone.into()),
        }
    }

    fn stop_scripts(&mut self) {
        self.tab
            .connection
            .send(&self.tab.session, "Runtime.terminateExecution", &json!({}));
        self.tab.connection.send(
            &self.tab.session,
            "Emulation.setScriptExecutionDisabled",
            &json!({ "value": true }),
        );
        self.has_stopped_scripts = true;
    }

    /// `None` if the page moved on or hung meanwhile.
    async fn read(&self, probe: &Probe) -> Result<Option<(Download, Vec<BrowserNote>)>> {
        let Some((documents, world)) = self.world.clone() else {
            return Ok(None);
        };
        let sessions = self.activity.borrow().frame_sessions.clone();
        let limit = self.job.call.settings.fetch.max_bytes;
        let patience = STUCK_AFTER + Duration::from_micros(probe.text_length);
        let Ok(outcome) = timeout(
            patience,
            world.html_with_frames(&self.tab.target, &sessions, limit),
        )
        .await
        else {
            return Ok(None);
        };
        let activity = self.activity.borrow();
        if activity.documents != documents {
            return Ok(None);
        }
        let (html, unread_frames) = outcome?;
        let url = Url::parse(&activity.shown)
            .ok()
            .and_then(|url| address::web_page(url).ok())
            .unwrap_or_else(|| self.job.url.clone());
        let response = activity.response.clone();
        let download = Download {
            status: response.as_ref().map_or(200, |response| response.status),
            headers: response
                .map(|response| response.headers)
                .unwrap_or_default(),
            is_signed_in: self.job.sign_in.is_some(),
            redirects: self.job.redirects,
            ..Download::rendered("cdp", url, "text/html", html)
        };
        Ok(Some((
            download,
            self.shortfalls(&activity, probe, unread_frames),
        )))
    }

    fn shortfalls(
        &self,
        activity: &Activity,
        probe: &Probe,
        unread_frames: Option<usize>,
    ) -> Vec<BrowserNote> {
        let mut blocked = self.tab.failures.blocked_hosts();
        blocked.sort();
        let is_loading = !activity.is_parsed() || activity.is_navigating();
        let open = activity.open_requests();
        let broken = activity.broken_requests;
        let possible = [
            (activity.progress == Progress::Cut, BrowserNote::Cut),
            (self.has_stopped_scripts, BrowserNote::ScriptStopped),
            (
                probe.is_found == Some(false),
                BrowserNote::SelectorUnmatched,
            ),
            (is_loading, BrowserNote::StillLoading),
            (
                !is_loading && open > 0,
                BrowserNote::OpenRequests { count: open },
            ),
            (
                broken > 0 && blocked.is_empty(),
                BrowserNote::BrokenRequests { count: broken },
            ),
            (
                matches!(self.scrolled, Scrolled::Moved | Scrolled::Bounded),
                BrowserNote::ScrollBound,
            ),
            (
                self.scrolled == Scrolled::Windowed,
                BrowserNote::OnlyPartInView,
            ),
            (unread_frames.is_none(), BrowserNote::SilentFrame),
            (
                unread_frames > Some(0),
                BrowserNote::UnreadFrames {
                    count: unread_frames.unwrap_or(0),
                },
            ),
            (
                self.refused_cookies > 0,
                BrowserNote::RefusedCookies {
                    count: self.refused_cookies,
                },
            ),
            (
                !blocked.is_empty(),
                BrowserNote::BlockedHosts {
                    hosts: text::shorten(&blocked.join(", "), MAX_HOST_LIST_CHARS),
                },
            ),
            (self.tab.context.is_none(), BrowserNote::SharedCookies),
        ];
        possible
            .into_iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, shortfall)| shortfall)
            .collect()
    }

    /// What a script may yet clear away. A caller's selector says better than we can whether the
    /// page is filled.
    async fn obstacle(&self, download: &Download) -> Result<Option<Obstacle>> {
        if download.headers.challenger.is_some() || self.job.wait_for.is_some() {
            return Ok(download.headers.challenger.map(Obstacle::Challenge));
        }
        let bytes = download.bytes.clone();
        let url = download.url.clone();
        let converter = Converter::of(self.job.call);
        let examine = move |cancel: &_| {
            let input = Input {
                bytes: &bytes,
                is_decoded: true,
                content_type: Some("text/html"),
                url: Some(&url),
            };
            let obstacle = converter
                .convert(&input, Conversion::default(), cancel)?
                .obstacle;
            Ok(obstacle.filter(|obstacle| *obstacle != Obstacle::LoginWall))
        };
        self.job
            .call
            .tasks
            .convert(converter::workload(&download.input()), examine)
            .await
    }

    fn failure(&self, code: &str) -> Result<Outcome> {
        let url =
            Url::parse(&self.activity.borrow().requested).unwrap_or_else(|_| self.job.url.clone());
        failure::outcome(self.tab, url, code)
    }
}
