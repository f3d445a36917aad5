//! Reads a page with a real browser, for pages that need their scripts.
//!
//! [`Browser`] is the source. For each fetch it takes a tab from the pool and runs one visit in it.
//! If the URL proves to be no web page, plain HTTP downloads it instead. Each folder has one job:
//!
//! - `cdp` launches or connects to a browser, and speaks the Chrome DevTools Protocol with it.
//! - `tabs` opens isolated tabs, and applies the address guard and the sign-in to their requests.
//! - `page` observes the page in a tab, decides when it is ready, works its controls, and gets its HTML or its picture.
//! - `visit` drives those steps for one URL, and gives a `Download` with notes on what it may lack.
//!
//! [`login`] is apart from fetching. It opens a visible browser, in which a person signs in.

mod cdp;
mod error;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod login;
mod page;
mod tabs;
mod visit;

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use futures_util::future::BoxFuture;

pub use self::{
    cdp::locate::{VARIABLES, browser as local_browser},
    login::{LoggedIn, login},
};
use self::{
    tabs::{
        pool::{Pool, TabPermit},
        request_filter::RequestFilter,
    },
    visit::Outcome,
};
use crate::{
    call::Call,
    deadline::Deadline,
    error::{ActionFault, Error, Result, SetupFault, StepFailure},
    fetch::{
        download::Download,
        job::Job,
        sign_in,
        sources::{http::Http, source::Source},
    },
    note::FetchNote,
    runtime::queue,
    secrets,
};

#[derive(Default)]
pub struct Browser {
    pool: Arc<Pool>,
}

impl Source for Browser {
    fn name(&self) -> &'static str {
        "cdp"
    }

    fn available(&self, call: &Call) -> Result<()> {
        let settings = &call.settings.fetch;
        if !settings.cdp_enabled {
            return Err(Error::Unavailable(SetupFault::BrowserOff));
        }
        if settings.cdp_endpoint.is_some() {
            Ok(())
        } else {
            local_browser(call).map(drop)
        }
    }

    fn fetch<'a>(&'a self, job: &'a Job) -> BoxFuture<'a, Result<Download>> {
        Box::pin(async move {
            let acts_as_person = !job.actions.is_empty() && sign_in::is_listed(job.call, &job.url);
            if acts_as_person && !job.call.may_act_signed_in {
                return Err(ActionFault::NotApproved.into());
            }
            let time = job.time_left(job.call.settings.fetch.cdp_timeout_ms);
            let deadline = Deadline::after(time);
            // The last part of the time is kept for reading whatever the page has by then.
            let read_deadline = deadline.reserving((time / 4).min(Duration::from_secs(3)));
            let render = |permit| async move {
                deadline
                    .run(Box::pin(self.render(job.clone(), &permit, read_deadline)))
                    .await
                    .unwrap_or_else(|| Err(job.timed_out(time)))
            };
            let permit = self.pool.acquire(job.call);
            let rendered = queue::wait_and_run("the browser", deadline, permit, render).await;
            let masked = |error| match error {
                Error::Browser { reason, remedy } => Error::Browser {
                    reason: secrets::SecretMasker::of(job.call).mask(&reason),
                    remedy,
                },
                other => other,
            };
            let for_file = match rendered.map_err(masked)? {
                Rendered::Page(download) => return Ok(*download),
                Rendered::File(for_file) => for_file,
            };
            let mut download = Http.fetch(&for_file).await?;
            download.notes.push(FetchNote::NotRendered.into());
            Ok(download)
        })
    }
}

enum Rendered<'a> {
    Page(Box<Download>),
    /// The browser cannot show this job's URL as a web page.
    File(Box<Job<'a>>),
}

impl Browser {
    /// Visits the URL, in a new tab each time that the visit must start again.
    async fn render<'a>(
        &self,
        mut job: Job<'a>,
        permit: &TabPermit,
        read_deadline: Deadline,
    ) -> Result<Rendered<'a>> {
        let mut relayed = None;
        let steps_taken = AtomicUsize::new(0);
        loop {
            job.call.network.check_url(&job.url).await?;
            let mut tab = self.pool.tab(permit).await?;
            let filter = RequestFilter::new(job.sign_in.clone(), relayed.clone());
            let outcome = visit::run(&job, &mut tab, filter, read_deadline, &steps_taken).await?;
            let taken = steps_taken.load(Ordering::Relaxed);
            match outcome {
                Outcome::Page(download) => return Ok(Rendered::Page(download)),
                Outcome::Left(url) => {
                    job.redirect_to(url)?;
                    continue;
                }
                // The next visit relays requests through our own client, which checks the
                // certificate itself and gives a clearer error.
                Outcome::TlsRefused(url) if relayed.is_none() => {
                    if taken > 0 {
                        job.redirect_to(url.clone())?;
                    }
                    relayed = Some(url);
                    continue;
                }
                Outcome::TlsRefused(url) if taken > 0 => job.redirect_to(url)?,
                Outcome::LedToFile(url) => job.redirect_to(url)?,
                Outcome::TlsRefused(_) | Outcome::NotAPage => {}
            }
            return match job.actions.get(taken) {
                Some(action) => Err(action.failed(taken, StepFailure::NotAPage)),
                None => Ok(Rendered::File(Box::new(job))),
            };
        }
    }
}
