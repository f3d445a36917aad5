//! Navigates to a page, waits until it has settled, and reads it.

use std::time::Duration;

use document::Obstacle;
use serde_json::json;
use tokio::{
    sync::watch,
    time::{Instant, sleep, sleep_until, timeout},
};
use url::Url;

use super::{
    notes::LoadReport,
    obstacle,
    outcome::{self, Outcome},
};
use crate::{
    deadline::Deadline,
    error::{ArgumentFault, Result},
    fetch::{
        download::Download,
        job::Job,
        sources::browser::{
            cdp::connection::CdpError,
            page::{
                activity::Activity,
                screenshot,
                settle::SettleDetector,
                world::{IsolatedWorld, Probe, ScrollResult},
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
/// Each scroll step makes the browser lay the page out, so an idle page is scrolled only this
/// often.
const SCROLL_INTERVAL: Duration = Duration::from_millis(400);
const SCROLL_TIMEOUT: Duration = Duration::from_millis(750);

pub struct PageLoad<'a> {
    job: &'a Job<'a>,
    tab: &'a BrowserTab,
    activity: &'a watch::Sender<Activity>,
    /// The time at which to stop waiting, and read the page as it is.
    read_deadline: Deadline,
    /// Our isolated world in the main frame, with the number of the document that it belongs to.
    world: Option<(u32, IsolatedWorld)>,
    scrolled: ScrollResult,
    /// The length of the text at the last step of scrolling, and when that was.
    scrolled_at: Option<(u64, Instant)>,
    has_stopped_scripts: bool,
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
    ) -> Self {
        Self {
            job,
            tab,
            activity,
            read_deadline,
            world: None,
            scrolled: ScrollResult::Idle,
            scrolled_at: None,
            has_stopped_scripts: false,
            refused_cookies,
        }
    }

    pub async fn run(mut self) -> Result<Outcome> {
        let BrowserTab {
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
            return self.navigation_failure(error);
        }
        let _ = self
            .activity
            .subscribe()
            .wait_for(|activity| activity.documents > 0)
            .await;
        let mut detector = SettleDetector::new(Instant::now());
        let mut extra_wait = Some(self.job.call.settings.fetch.cdp_wait_ms).filter(|ms| *ms > 0);
        // This is the length of the text when the page was last read and found incomplete. It is
        // not read again until that changes.
        let mut incomplete_at = None;
        loop {
            if let Some(outcome) = self.non_page_outcome() {
                return outcome;
            }
            let Some(probe) = self.probe().await? else {
                sleep(PROBE_INTERVAL).await;
                continue;
            };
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
                if let Some(ms) = extra_wait.take() {
                    sleep_until(
                        self.read_deadline
                            .within(Duration::from_millis(ms))
                            .instant(),
                    )
                    .await;
                    continue;
                }
                let Some((download, mut notes)) = self.read(&probe).await? else {
                    sleep(PROBE_INTERVAL).await;
                    continue;
                };
                let obstacle = if probe.is_scripted && !is_late {
                    obstacle::find(self.job, &download).await?
                } else {
                    None
                };
                if !may_fill || obstacle.is_none() {
                    notes.extend(
                        (obstacle == Some(Obstacle::Placeholder))
                            .then_some(BrowserNote::Placeholder),
                    );
                    let is_changing = probe.is_scripted && detector.is_changing(now);
                    notes.extend(is_changing.then_some(BrowserNote::StillChanging));
                    return self.finish(download, &notes).await;
                }
                incomplete_at = Some(probe.text_length);
            }
            if self.scrolled != ScrollResult::Moved {
                sleep(PROBE_INTERVAL).await;
            }
        }
    }

    async fn finish(&self, mut download: Download, notes: &[BrowserNote]) -> Result<Outcome> {
        download.notes = notes.iter().cloned().map(Note::from).collect();
        download.is_partial = notes.iter().any(BrowserNote::is_transient);
        if let Some((page, (_, world))) = self.job.screenshot.zip(self.world.as_ref()) {
            world.scroll_back().await;
            download.screenshot = Some(screenshot::take(self.tab, page).await?);
        }
        Ok(Outcome::Page(Box::new(download)))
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
    async fn probe(&mut self) -> Result<Option<Probe>> {
        let BrowserTab {
            connection,
            session,
            target,
            ..
        } = self.tab;
        let documents = self.activity.borrow().documents;
        let known = self.world.take().filter(|(own, _)| *own == documents);
        let selector = self.job.wait_for.as_deref();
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
    async fn read(&self, probe: &Probe) -> Result<Option<(Download, Vec<BrowserNote>)>> {
        let Some((documents, world)) = self.world.clone() else {
            return Ok(None);
        };
        let sessions = self.activity.borrow().frame_sessions.clone();
        let limit = self.job.call.settings.fetch.max_bytes;
        let time_limit = STUCK_AFTER + Duration::from_micros(probe.text_length);
        let Ok(outcome) = timeout(
            time_limit,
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
        let report = LoadReport {
            tab: self.tab,
            activity: &activity,
            probe,
            scrolled: self.scrolled,
            has_stopped_scripts: self.has_stopped_scripts,
            refused_cookies: self.refused_cookies,
            unread_frames,
        };
        Ok(Some((download, report.notes())))
    }

    fn navigation_failure(&self, code: &str) -> Result<Outcome> {
        let url =
            Url::parse(&self.activity.borrow().requested).unwrap_or_else(|_| self.job.url.clone());
        outcome::of_navigation_error(self.tab, url, code)
    }
}
