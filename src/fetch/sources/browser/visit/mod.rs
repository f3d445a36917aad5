//! Runs one visit to a URL in one tab.
//!
//! [`run`] installs any sign-in, and then does two things at once. It passes the tab's events to
//! the `Activity` and the `Responder`. Meanwhile a [`PageLoad`] navigates, takes the caller's `steps`,
//! waits until the page has settled, and reads it. It waits longer if an `examination` finds that
//! the content is still to come, and `presses` the controls that cut it short. `notes` says what the
//! page may lack, and `list_source` where a list came from. The result is an [`Outcome`].

mod examination;
mod list_source;
mod notes;
mod outcome;
mod page_load;
mod presses;
mod steps;

use std::sync::atomic::AtomicUsize;

use serde_json::json;
use tokio::{
    sync::{mpsc, watch},
    time::Instant,
};

pub use self::outcome::Outcome;
use self::page_load::PageLoad;
use super::{
    cdp::connection::{CLOSED, CRASHED},
    page::activity::Activity,
    tabs::{self, request_filter::RequestFilter, responder::Responder, tab::BrowserTab},
};
use crate::{deadline::Deadline, error::Result, fetch::job::Job};

/// Visits the job's URL. A page that has not settled by `read_deadline` is read as it is then.
/// `steps_taken` counts the job's steps over all its visits.
pub async fn run(
    job: &Job<'_>,
    tab: &mut BrowserTab,
    filter: RequestFilter,
    read_deadline: Deadline,
    steps_taken: &AtomicUsize,
) -> Result<Outcome> {
    let mut events = std::mem::replace(&mut tab.events, mpsc::unbounded_channel().1);
    while events.try_recv().is_ok() {}
    let refused_cookies = match &job.sign_in {
        Some(sign_in) => tabs::sign_in::install(tab, sign_in, &job.url).await?,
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
    let load = PageLoad::new(
        job,
        tab,
        &activity,
        read_deadline,
        refused_cookies,
        steps_taken,
    );
    let outcome = tokio::select! {
        biased;
        interruption = respond => interruption,
        outcome = Box::pin(load.run()) => outcome,
    };
    if let Some(sign_in) = &job.sign_in {
        tabs::sign_in::collect_cookies(tab, sign_in, &job.url).await;
    }
    outcome
}
