//! Navigates to a page, waits until it has settled, and reads it.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use document::{Obstacle, rendered};
use serde_json::json;
use tokio::{
    sync::watch,
    time::{Instant, sleep, sleep_until, timeout},
};
use url::Url;

use super::{
    examination::{self, Examination},
    notes::LoadReport,
    outcome::{self, Outcome},
};
use crate::{
    deadline::Deadline,
    error::{ArgumentFault, Error, Result, StepFailure},
    fetch::{
        download::Download,
        job::Job,
        sources::browser::{
            cdp::connection::CdpError,
            page::{
                activity::Activity,
                capture, screenshot,
                settle::SettleDetector,
                world::{Gathered, IsolatedWorld, Probe, ScrollResult},
            },
            tabs::tab::BrowserTab,
        },
    },
    net::address,
    note::{BrowserNote, Note},
};

const PROBE_INTERVAL: Duration = Duration::from_millis(30);
/// A page that does not answer for this long is taken to be in an endless script.
const STUCK_AFTER: Duration = Duration::from_secs(5);
/// A page that is not captured in this time is probed again, to learn whether it hangs.
const CAPTURE_TIME: Duration = Duration::from_secs(10);
/// Each scroll step makes the browser lay the page out, so an idle page is scrolled only this
/// often.
const SCROLL_INTERVAL: Duration = Duration::from_millis(400);
const SCROLL_TIMEOUT: Duration = Duration::from_millis(750);
/// The longest that the rows of virtual lists are gathered.
const MAX_GATHER_TIME: Duration = Duration::from_secs(12);

/// The page as it was at one moment.
pub struct Reading {
    pub download: Download,
    pub notes: Vec<BrowserNote>,
    pub examination: Examination,
    /// The number of the main frame's document.
    pub document: u32,
}

/// The end of a visit that gives no page.
pub struct Stop(Box<Result<Outcome>>);

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self(Box::new(Err(error)))
    }
}

pub struct PageLoad<'a> {
    pub(super) job: &'a Job<'a>,
    pub(super) tab: &'a BrowserTab,
    pub(super) activity: &'a watch::Sender<Activity>,
    /// The time at which to stop waiting, and read the page as it is.
    pub(super) read_deadline: Deadline,
    pub(super) steps_taken: &'a AtomicUsize,
    /// Our isolated world in the main frame, with the number of the document that it belongs to.
    world: Option<(u32, IsolatedWorld)>,
    scrolled: ScrollResult,
    /// The length of the text at the last step of scrolling, and when that was.
    scrolled_at: Option<(u64, Instant)>,
    has_stopped_scripts: bool,
    /// The wait of the setting `fetch.cdpWaitMs`, until it has been made.
    extra_wait: Option<u64>,
    /// How many cookies of the sign-in the browser refused.
    refused_cookies: usize,
}

impl<'a> PageLoad<'a> {
    pub fn new(
        job: &'a Job<'a>,
        tab: &'a BrowserTab,
        activity: &'a watch::Sender<Activity>,
        read_deadline: Deadline,
        refused_cookies: usize,
        steps_taken: &'a AtomicUsize,
    ) -> Self {
        Self {
            job,
            tab,
            activity,
            read_deadline,
            steps_taken,
            extra_wait: Some(job.call.settings.fetch.cdp_wait_ms).filter(|ms| *ms > 0),
            world: None,
            scrolled: ScrollResult::Idle,
            scrolled_at: None,
            has_stopped_scripts: false,
            refused_cookies,
        }
    }

    pub async fn run(mut self) -> Result<Outcome> {
        match self.load().await {
            Ok(reading) => self.finish(reading).await,
            Err(Stop(outcome)) => *outcome,
        }
    }

    async fn load(&mut self) -> Result<Reading, Stop> {
        let events = json!({ "enabled": true });
        self.tab
            .connection
            .send(&self.tab.session, "Page.setLifecycleEventsEnabled", &events);
        self.navigate(self.job.url.as_str()).await?;
        let on_steps = self.take_steps().await?;
        let mut reading = self.read_when_settled().await?;
        if self.may_press() {
            reading = self.press_controls(reading).await;
        }
        reading.notes.extend(on_steps);
        Ok(reading)
    }

    pub(super) async fn navigate(&self, url: &str) -> Result<(), Stop> {
        let documents = self.activity.borrow().documents;
        let params = json!({ "url": url });
        let navigated = self
            .tab
            .connection
            .call(&self.tab.session, "Page.navigate", &params)
            .await;
        let navigated = navigated.map_err(Error::from)?;
        if let Some(error) = navigated["errorText"]
            .as_str()
            .filter(|error| !error.is_empty())
        {
            return Err(self.stop(self.navigation_failure(error)));
        }
        // A move to a fragment of the same document has no loader.
        if documents == 0 || navigated["loaderId"].is_string() {
            let mut changes = self.activity.subscribe();
            let _ = changes
                .wait_for(|activity| activity.documents > documents)
                .await;
        }
        Ok(())
    }

    /// Our world in the document that was last probed.
    pub(super) fn world(&self) -> Option<IsolatedWorld> {
        self.world.as_ref().map(|(_, world)| world.clone())
    }

    /// Probes the page as soon as it has a document.
    async fn next_probe(&mut self, selector: Option<&str>) -> Result<Probe, Stop> {
        loop {
            if let Some(outcome) = self.non_page_outcome() {
                return Err(self.stop(outcome));
            }
            match self.probe(selector).await? {
                Some(probe) => return Ok(probe),
                None => sleep(PROBE_INTERVAL).await,
            }
        }
    }

    /// Waits, without scrolling, until the page has come to rest. Returns the length of its text.
    pub(super) async fn wait_until_settled(&mut self) -> Result<u64, Stop> {
        let mut detector = SettleDetector::new(Instant::now());
        loop {
            sleep(PROBE_INTERVAL).await;
            let probe = self.next_probe(None).await?;
            let has_settled = detector.has_settled(&self.activity.borrow(), &probe, Instant::now());
            if has_settled || self.read_deadline.has_passed() {
                return Ok(probe.text_length);
            }
        }
    }

    pub(super) async fn read_when_settled(&mut self) -> Result<Reading, Stop> {
        let job = self.job;
        let mut detector = SettleDetector::new(Instant::now());
        // This is the length of the text when the page was last read and found incomplete. It is
        // not read again until that changes.
        let mut incomplete_at = None;
        loop {
            let probe = self.next_probe(job.wait_for.as_deref()).await?;
            self.scroll(&probe).await;
            let now = Instant::now();
            if self.scrolled == ScrollResult::Moved {
                detector.on_scroll(now);
            }
            let (has_settled, may_fill) = {
                let activity = self.activity.borrow();
                (
                    detector.has_settled(&activity, &probe, now),
                    probe.is_scripted && detector.may_fill(&activity, now),
                )
            };
            let is_late = self.read_deadline.has_passed();
            if is_late || has_settled && !(may_fill && incomplete_at == Some(probe.text_length)) {
                if let Some(ms) = self.extra_wait.take() {
                    let wait = self.read_deadline.within(Duration::from_millis(ms));
                    sleep_until(wait.instant()).await;
                    continue;
                }
                let Some(mut reading) = self.read(&probe).await? else {
                    sleep(PROBE_INTERVAL).await;
                    continue;
                };
                if probe.is_scripted && !is_late {
                    reading.examination = examination::examine(job, &reading.download).await?;
                }
                let obstacle = reading.examination.obstacle;
                if !may_fill || obstacle.is_none() {
                    let is_changing = probe.is_scripted && detector.is_changing(now);
                    reading.notes.extend(
                        (obstacle == Some(Obstacle::Placeholder))
                            .then_some(BrowserNote::Placeholder),
                    );
                    reading
                        .notes
                        .extend(is_changing.then_some(BrowserNote::StillChanging));
                    return Ok(reading);
                }
                incomplete_at = Some(probe.text_length);
            }
            if self.scrolled != ScrollResult::Moved {
                sleep(PROBE_INTERVAL).await;
            }
        }
    }

    async fn finish(&self, reading: Reading) -> Result<Outcome> {
        let Reading {
            mut download,
            mut notes,
            examination,
            ..
        } = reading;
        notes.extend(self.list_source_note(&examination.markdown).await);
        download.is_partial = notes.iter().any(BrowserNote::is_transient);
        download.notes = notes.into_iter().map(Note::from).collect();
        if let Some((page, (_, world))) = self.job.screenshot.zip(self.world.as_ref()) {
            world.scroll_back().await;
            download.screenshot = Some(screenshot::take(self.tab, page).await?);
        }
        Ok(Outcome::Page(Box::new(download)))
    }

    /// Gathers the rows of the page's virtual lists, for as long as there is time.
    async fn gather(&self, world: &IsolatedWorld) -> Option<Gathered> {
        let deadline = self.read_deadline.within(MAX_GATHER_TIME);
        let mut gathered = None;
        while !deadline.has_passed() && gathered.is_none_or(|own: Gathered| !own.is_done) {
            match deadline.run(world.gather("scroll")).await.flatten() {
                Some(further) => gathered = Some(further),
                None => break,
            }
        }
        gathered
    }

    /// Ends the visit. If the page has led to a file, it is that file that plain HTTP must read.
    fn stop(&self, outcome: Result<Outcome>) -> Stop {
        let activity = self.activity.borrow();
        let taken = self.steps_taken.load(Ordering::Relaxed);
        let has_moved_on = activity.documents > 1
            || activity.documents == 1
                && activity.requested != activity.shown.split('#').next().unwrap_or("");
        Stop(Box::new(match (outcome, Url::parse(&activity.requested)) {
            (Ok(Outcome::NotAPage), _) if taken > 0 && !activity.is_repeatable => {
                Err(self.job.actions[taken - 1].failed(taken - 1, StepFailure::NotAPage))
            }
            (Ok(Outcome::NotAPage), Ok(url)) if has_moved_on && activity.is_repeatable => {
                Ok(Outcome::LedToFile(url))
            }
            (outcome, _) => outcome,
        }))
    }

    /// Returns the end of the visit if a step has asked for a file that the browser would download.
    pub(super) fn download_outcome(&self) -> Option<Stop> {
        let is_download = self.activity.borrow().is_downloading;
        is_download.then(|| self.stop(Ok(Outcome::NotAPage)))
    }

    /// Takes one scroll step. Scrolling starts as soon as there is a document, so on most pages it
    /// is over before they have settled.
    async fn scroll(&mut self, probe: &Probe) {
        let has_just_scrolled = self.scrolled_at.is_some_and(|(text_length, when)| {
            text_length == probe.text_length && when.elapsed() < SCROLL_INTERVAL
        });
        if self.scrolled == ScrollResult::Idle && has_just_scrolled {
            return;
        }
        let is_useful =
            probe.is_scripted && !self.has_stopped_scripts && self.activity.borrow().is_parsed();
        self.scrolled_at = is_useful.then(|| (probe.text_length, Instant::now()));
        self.scrolled = match self.world.as_ref().filter(|_| is_useful) {
            // If the page is too busy to answer, the next probe deals with it.
            Some((_, world)) => timeout(SCROLL_TIMEOUT, world.scroll())
                .await
                .unwrap_or(Ok(ScrollResult::Moved)),
            None => Ok(ScrollResult::Idle),
        }
        .unwrap_or_default();
    }

    /// Returns the outcome of the visit if the main frame shows something other than a web page.
    fn non_page_outcome(&self) -> Option<Result<Outcome>> {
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
            .map(|error| self.navigation_failure(&error))
            .or(is_other.then_some(Ok(Outcome::NotAPage)))
    }

    /// Measures the page. The result is `None` while the frame changes from one document to the
    /// next.
    pub(super) async fn probe(&mut self, selector: Option<&str>) -> Result<Option<Probe>> {
        let BrowserTab {
            connection,
            session,
            target,
            ..
        } = self.tab;
        let documents = self.activity.borrow().documents;
        let known = self.world.take().filter(|(own, _)| *own == documents);
        let mut probing = std::pin::pin!(async {
            let world = match known {
                Some((_, world)) => world,
                None => IsolatedWorld::enter(connection, session, target).await?,
            };
            Ok((world.probe(selector).await?, world))
        });
        let time_limit = STUCK_AFTER
            .min(self.read_deadline.remaining())
            .max(Duration::from_millis(250));
        let result = loop {
            match timeout(time_limit, &mut probing).await {
                Ok(result) => break result,
                // The browser holds our calls back while it waits for the next document.
                Err(_) if self.activity.borrow().is_navigating() => {}
                Err(_) => self.stop_scripts(),
            }
        };
        match result {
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
            Err(CdpError::Refused(_)) => Ok(None),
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

    /// Reads the page. The result is `None` if it navigated or hung meanwhile.
    async fn read(&self, probe: &Probe) -> Result<Option<Reading>> {
        let Some((documents, world)) = self.world.clone() else {
            return Ok(None);
        };
        let may_have_lists =
            probe.is_scripted && !self.has_stopped_scripts && self.job.screenshot.is_none();
        let gathered = if may_have_lists {
            self.gather(&world).await
        } else {
            None
        };
        let has_rows = gathered.is_some_and(|gathered| gathered.rows > 0);
        let sessions = self.activity.borrow().frame_sessions.clone();
        let capture = async {
            if has_rows {
                world.gather("show").await;
            }
            let captured = capture::page(self.job.call, &world, &sessions).await;
            if has_rows {
                world.gather("restore").await;
            }
            captured
        };
        let time_limit = CAPTURE_TIME + Duration::from_micros(probe.text_length);
        let Ok(outcome) = timeout(time_limit, Box::pin(capture)).await else {
            return Ok(None);
        };
        let activity = self.activity.borrow();
        if activity.documents != documents {
            return Ok(None);
        }
        let captured = outcome?;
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
            ..Download::rendered("cdp", url, rendered::MEDIA_TYPE, captured.html)
        };
        let report = LoadReport {
            tab: self.tab,
            activity: &activity,
            probe,
            scrolled: self.scrolled,
            has_stopped_scripts: self.has_stopped_scripts,
            refused_cookies: self.refused_cookies,
            unread_frames: captured.unread_frames,
            is_styled: captured.is_styled,
            gathered,
        };
        Ok(Some(Reading {
            download,
            notes: report.notes(),
            examination: Examination::default(),
            document: documents,
        }))
    }

    fn navigation_failure(&self, code: &str) -> Result<Outcome> {
        let url =
            Url::parse(&self.activity.borrow().requested).unwrap_or_else(|_| self.job.url.clone());
        outcome::of_navigation_error(self.tab, url, code)
    }
}
