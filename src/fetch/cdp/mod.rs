//! A browser as a source, over the Chrome DevTools Protocol.

mod activity;
mod connection;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod gate;
mod launch;
mod locate;
mod pool;
mod read;
mod remote;
mod screenshot;
mod settle;
mod tab;
mod visit;

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use tokio::time::{Instant, timeout_at};

pub use self::locate::{VARIABLES, browser as local_browser};
use self::{pool::Pool, visit::Outcome};
use super::{
    http::Http,
    source::{Download, Job, Source},
};
use crate::{
    call::Call,
    error::{Error, Result},
    net::address,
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
            return Err(Error::Unavailable("The browser is off. The user can turn on fetch.cdpEnabled.".into()));
        }
        if settings.cdp_endpoint.is_some() { Ok(()) } else { locate::browser(call).map(drop) }
    }

    fn fetch<'a>(&'a self, job: &'a Job) -> BoxFuture<'a, Result<Download>> {
        Box::pin(async move {
            let time = job.time_left(job.call.settings.fetch.cdp_timeout_ms);
            let deadline = Instant::now() + time;
            let outcome = timeout_at(deadline, self.render(job, deadline, time)).await;
            let masked = |error| match error {
                Error::Browser(said) => failed(secrets::Known::of(job.call).mask(&said)),
                other => other,
            };
            match outcome.map_err(|_| Error::timed_out(address::authority(&job.url), time))?.map_err(masked)? {
                Outcome::Page(download) => Ok(*download),
                Outcome::NotAPage => {
                    let mut download = Http.fetch(job).await?;
                    download
                        .notes
                        .push("This is not a page that a browser renders, so it came over plain HTTP.".into());
                    Ok(download)
                }
            }
        })
    }
}

impl Browser {
    async fn render(&self, job: &Job<'_>, deadline: Instant, time: Duration) -> Result<Outcome> {
        job.call.network.screen(&job.url).await?;
        let mut lease = self.pool.lease(job.call).await?;
        // The last part of the time is for reading whatever the page has by then.
        visit::run(job, &mut lease.tab, deadline - (time / 4).min(Duration::from_secs(3))).await
    }
}

fn failed(what: impl std::fmt::Display) -> Error {
    Error::Browser(what.to_string())
}
