//! The sources, and the choice among them.

use std::{sync::Arc, time::Duration};

use reqwest::cookie::Jar;
use tokio::time::Instant;

use super::{
    Fetched, SourceChoice,
    cache::{Cache, Wanted},
    cdp::Browser,
    http::Http,
    page::Page,
    picture,
    source::{Job, Source},
    tavily::Tavily,
};
use crate::{
    call::Call,
    config::FetchSettings,
    document::{Mode, Obstacle},
    error::{Error, Result},
};

/// DSH's `web_fetch` gives up at 30 s with a bare timeout, so ours must answer first.
pub const AUTO_BUDGET: Duration = Duration::from_secs(28);
/// What a source leaves of that for the next one.
const RESERVE: Duration = Duration::from_secs(9);

pub struct Fetcher {
    cache: Cache,
    /// In the order in which `auto` tries them.
    sources: Vec<Box<dyn Source>>,
}

impl Fetcher {
    pub fn new(settings: &FetchSettings) -> Self {
        Self {
            cache: Cache::new(Duration::from_millis(settings.cache_ttl_ms)),
            sources: vec![Box::new(Http), Box::<Browser>::default(), Box::new(Tavily)],
        }
    }

    pub fn available(&self, call: &Call, choice: SourceChoice) -> Result<()> {
        self.named(choice).map_or(Ok(()), |source| source.available(call))
    }

    fn named(&self, choice: SourceChoice) -> Option<&dyn Source> {
        self.sources.iter().map(Box::as_ref).find(|source| serde_json::json!(choice) == source.name())
    }

    pub(super) async fn forget(&self, wanted: &Wanted) {
        self.cache.forget(wanted, self.sources.iter().map(|source| source.name())).await;
    }

    pub(super) async fn page(
        &self,
        call: &Call,
        wanted: &Wanted,
        mode: Mode,
        budget: Option<Duration>,
    ) -> Result<Arc<Page>> {
        let (started, cookies) = (Instant::now(), Jar::default());
        let job = Job::new(call, wanted, budget, &cookies);
        let load = async {
            match self.named(wanted.source) {
                Some(source) => self.read(source, job, mode).await.map(with_shell_note),
                None => self.auto(job, mode, started + AUTO_BUDGET).await,
            }
        };
        let page = self.cache.page(wanted, mode, Box::pin(load)).await;
        if page.is_err() {
            self.forget(wanted).await;
        }
        page
    }

    /// A file comes over HTTP, and from the cache for each further page. A web page needs the browser.
    pub(super) async fn picture(
        &self,
        call: &Call,
        wanted: &Wanted,
        page: usize,
        budget: Option<Duration>,
    ) -> Result<Fetched> {
        let cookies = Jar::default();
        let job = Job { screenshot: Some(page), ..Job::new(call, wanted, budget, &cookies) };
        let is_allowed = |choice| [SourceChoice::Auto, choice].contains(&wanted.source);
        if is_allowed(SourceChoice::Http) {
            let download = self.cache.download(Http.name(), &job, Http.fetch(&job)).await?;
            let has_failed = download.status >= 400;
            let drawn = picture::of_download(call, download, page).await;
            if has_failed {
                self.forget(wanted).await;
            }
            if let Some(drawn) = drawn? {
                return Ok(drawn);
            }
        }
        let Some(browser) = self.named(SourceChoice::Cdp).filter(|_| is_allowed(SourceChoice::Cdp)) else {
            return Err(Error::InvalidArgument(
                "A screenshot needs the browser, so source must be auto or cdp.".into(),
            ));
        };
        browser.available(call)?;
        let shot = picture::of_download(call, Arc::new(browser.fetch(&job).await?), page).await?;
        shot.ok_or_else(|| {
            Error::UnsupportedContent("A browser does not show this. Read it without mode \"image\".".into())
        })
    }

    /// Only a script shell or a challenge is a reason to go past the first source.
    async fn auto(&self, mut job: Job<'_>, mode: Mode, deadline: Instant) -> Result<Page> {
        let (mut best, mut challenge, mut story) = (None, None, Vec::new());
        match self.read(&*self.sources[0], job.clone(), mode).await {
            Ok(page) if page.is_shell => {
                story.push("Plain HTTP gave a page that is nearly empty until its scripts run.".to_owned());
                best = Some(page);
            }
            Err(Error::Challenged { by, status }) => {
                story.push(format!("Plain HTTP got a bot challenge from {by} (HTTP {status})."));
                challenge = Some((by, status));
            }
            outcome => return outcome,
        }
        for (place, source) in self.sources.iter().enumerate().skip(1) {
            let has_next = self.sources[place + 1..].iter().any(|next| next.available(job.call).is_ok());
            let left = deadline.saturating_duration_since(Instant::now());
            job.deadline = Some(deadline - if has_next { RESERVE.min(left / 2) } else { Duration::ZERO });
            match self.read(&**source, job.clone(), mode).await {
                Ok(mut page) if !page.is_shell => {
                    page.notes.splice(0..0, story);
                    return Ok(page);
                }
                Ok(page) => {
                    story.push(format!("Source {}: the page stayed nearly empty.", source.name()));
                    best = best.filter(|earlier| earlier.text.len() > page.text.len()).or(Some(page));
                }
                Err(error) => story.push(format!("Source {}: {error}", source.name())),
            }
        }
        match (best, challenge) {
            (Some(page), None) if page.text.len() > 0 || page.title.is_some() => {
                Ok(Page { notes: [story, page.notes].concat(), ..page })
            }
            (_, challenge) => Err(Error::NoSource { was_challenged: challenge.is_some(), reasons: story.join("\n") }),
        }
    }

    /// Downloads and converts, following any meta refresh.
    async fn read(&self, source: &dyn Source, mut job: Job<'_>, mode: Mode) -> Result<Page> {
        source.available(job.call)?;
        let started = Instant::now();
        let mut download = self.cache.download(source.name(), &job, source.fetch(&job)).await?;
        loop {
            let page = Page::convert(job.call, download.clone(), mode).await?;
            let Some(target) = &page.redirect else { return Ok(page) };
            let own_deadline = started + Duration::from_millis(job.call.settings.fetch.timeout_ms);
            job.deadline = Some(job.deadline.map_or(own_deadline, |deadline| deadline.min(own_deadline)));
            (job.url, job.redirects) = (target.clone(), download.redirects + 1);
            download = Arc::new(source.fetch(&job).await?);
        }
    }
}

fn with_shell_note(mut page: Page) -> Page {
    page.notes.extend((page.is_shell && page.source == Http.name()).then(|| Obstacle::Shell.to_string()));
    page
}
