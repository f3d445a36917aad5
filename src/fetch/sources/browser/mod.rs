//! A browser as a source, over the Chrome DevTools Protocol.

mod activity;
mod connection;
mod failure;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod launch;
mod locate;
mod login;
mod outcome;
mod pool;
mod read;
mod remote;
mod request_filter;
mod responder;
mod screenshot;
mod settle;
mod signed_in;
mod tab;
mod tab_proxy;
mod visit;

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use tokio::time::Instant;

pub use self::{
    locate::{VARIABLES, browser as local_browser},
    login::{LoggedIn, login},
};
use self::{
    outcome::{Outcome, failed},
    pool::{Place, Pool},
    request_filter::RequestFilter,
};
use crate::{
    call::Call,
    deadline::Deadline,
    error::{Error, Result, SetupFault},
    fetch::{
        download::Download,
        job::Job,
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
            locate::browser(call).map(drop)
        }
    }

    fn fetch<'a>(&'a self, job: &'a Job) -> BoxFuture<'a, Result<Download>> {
        Box::pin(async move {
            let time = job.time_left(job.call.settings.fetch.cdp_timeout_ms);
            let deadline = Deadline::after(time);
            let render = |place| async move {
                deadline
                    .run(self.render(job.clone(), &place, deadline.instant(), time))
                    .await
                    .unwrap_or_else(|| Err(job.timed_out(time)))
            };
            let place = self.pool.place(job.call);
            let rendered = queue::wait_and_run("the browser", deadline, place, render).await;
            let masked = |error| match error {
                Error::Browser(said) => failed(secrets::SecretMasker::of(job.call).mask(&said)),
                other => other,
            };
            if let Some(download) = rendered.map_err(masked)? {
                return Ok(download);
            }
            let mut download = Http.fetch(job).await?;
            download.notes.push(FetchNote::NotRendered.into());
            Ok(download)
        })
    }
}

impl Browser {
    /// `None` if it is not a web page.
    async fn render(
        &self,
        mut job: Job<'_>,
        place: &Place,
        deadline: Instant,
        time: Duration,
    ) -> Result<Option<Download>> {
        // The last part of the time is for reading whatever the page has by then.
        let read_by = deadline - (time / 4).min(Duration::from_secs(3));
        let mut relayed = None;
        loop {
            job.call.network.screen(&job.url).await?;
            let mut tab = self.pool.tab(place).await?;
            let filter = RequestFilter::new(job.sign_in.clone(), relayed.clone());
            match visit::run(&job, &mut tab, filter, read_by).await? {
                Outcome::Page(download) => return Ok(Some(*download)),
                Outcome::Left(url) => job.redirect_to(url)?,
                // Our client checks the certificate for itself, and its error says what is wrong
                // with it.
                Outcome::TlsRefused(url) if relayed.is_none() => relayed = Some(url),
                Outcome::TlsRefused(_) | Outcome::NotAPage => return Ok(None),
            }
        }
    }
}
