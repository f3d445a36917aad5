//! The sources, and the choice among them.

use std::{sync::Arc, time::Duration};

use tokio::time::Instant;
use tracing::debug;

use super::{
    cache::{Cache, Purpose},
    cdp::Browser,
    download::Download,
    escalation::Escalation,
    fetched::Fetched,
    github,
    http::Http,
    login_wall,
    page::Page,
    picture,
    readings::Readings,
    request::{SourceChoice, Wanted},
    sign_in, site,
    source::{Job, Source},
    tavily::Tavily,
};
use crate::note::{self, Note, note};
use crate::{
    call::Call,
    config::FetchSettings,
    document::{Form, Mode, Obstacle},
    error::{Error, Family, Result, ServiceFault},
};

/// DSH's `web_fetch` gives up at 30 s with a bare timeout, so ours must answer first.
pub const AUTO_BUDGET: Duration = Duration::from_secs(28);
/// What a source leaves of that for the next.
const RESERVE: Duration = Duration::from_secs(9);

pub struct Fetcher {
    cache: Cache,
    pub(super) readings: Readings,
    browser: Browser,
}

impl Fetcher {
    pub fn new(settings: &FetchSettings, readings: Readings) -> Self {
        Self {
            cache: Cache::new(Duration::from_millis(settings.cache_ttl_ms)),
            readings,
            browser: Browser::default(),
        }
    }

    pub fn available(&self, call: &Call, choice: SourceChoice) -> Result<()> {
        self.named(choice)
            .map_or(Ok(()), |source| source.available(call))
    }

    /// In the order in which `auto` tries them.
    fn sources(&self) -> [&dyn Source; 3] {
        [&Http, &self.browser, &Tavily]
    }

    fn named(&self, choice: SourceChoice) -> Option<&dyn Source> {
        self.sources()
            .into_iter()
            .find(|source| Some(source.name()) == choice.name())
    }

    pub(super) async fn forget(&self, wanted: &Wanted) {
        self.forget_downloads(wanted).await;
        self.cache.forget_pages(wanted).await;
    }

    async fn forget_downloads(&self, wanted: &Wanted) {
        self.cache
            .forget_downloads(wanted, &self.sources().map(Source::name))
            .await;
    }

    pub(super) async fn page(
        &self,
        job: Job<'_>,
        wanted: &Wanted,
        form: Form,
        purpose: Purpose,
    ) -> Result<Arc<Page>> {
        let load = |job| Box::pin(self.load_anew(job, wanted, form));
        self.cache.page(&job, wanted, form, purpose, load).await
    }

    async fn load_anew(&self, job: Job<'_>, wanted: &Wanted, form: Form) -> Result<Page> {
        let outcome = if form.mode == Mode::Site {
            let links = Form {
                mode: Mode::Links,
                ..Form::default()
            };
            let own_links = Box::pin(self.load(&job, wanted.source, links));
            site::list(&job, form.link_style, own_links).await
        } else {
            self.load(&job, wanted.source, form).await
        };
        // A download that looked good may prove, once converted, to be a challenge or a stand-in.
        if !outcome
            .as_ref()
            .is_ok_and(|page| !page.is_partial && !page.is_stand_in())
        {
            self.forget_downloads(wanted).await;
        }
        let mut page = login_wall::with_advice(outcome?, &job);
        // A wall has its own advice, and the API needs no sign-in.
        if page.obstacle != Some(Obstacle::LoginWall) && page.source != github::NAME {
            page.notes.extend(sign_in::absence_note(&job).await?);
        }
        Ok(page)
    }

    async fn cached_download(&self, source: &dyn Source, job: &Job<'_>) -> Result<Arc<Download>> {
        let load = |job| async move { download(source, &job).await };
        self.cache.download(source.name(), job, load).await
    }

    async fn load(&self, job: &Job<'_>, choice: SourceChoice, form: Form) -> Result<Page> {
        if let Some(source) = self.named(choice) {
            let page = self.read(source, job.clone(), form).await?;
            return Ok(with_advice_to_escalate(page, job));
        }
        let refusal = match form.mode {
            Mode::Main => match Box::pin(github::read(job)).await {
                Some(Ok(download)) => {
                    return Page::convert(job.call, Arc::new(download), form).await;
                }
                other => other.and_then(Result::err),
            },
            _ => None,
        };
        let mut page = Box::pin(self.auto(job.clone(), form)).await?;
        // The API may answer the next call in full.
        let fault = refusal.as_ref().and_then(Error::service_fault);
        page.is_partial |= matches!(fault, Some(ServiceFault::Server(_)));
        let note = refusal.map(|error| {
            let note = note!("githubPage", "This is GitHub's page, which may hide part of a long thread or file, as its API did \
                 not serve.");
            note.because(&error)
        });
        Ok(with_reasons(page, note.into_iter().collect()))
    }

    /// A file comes over HTTP, and from the cache for each further page. A web page needs the
    /// browser.
    pub(super) async fn picture(
        &self,
        job: Job<'_>,
        wanted: &Wanted,
        page: usize,
    ) -> Result<Fetched> {
        let job = Job {
            screenshot: Some(page),
            ..job
        };
        let is_allowed = |choice| [SourceChoice::Auto, choice].contains(&wanted.source);
        if is_allowed(SourceChoice::Http) {
            let download = self.cached_download(&Http, &job).await?;
            if let Some(drawn) = picture::of_download(job.call, download, page).await? {
                return Ok(drawn);
            }
            // Nothing has checked that it is no challenge.
            self.forget_downloads(wanted).await;
        }
        if !is_allowed(SourceChoice::Cdp) {
            return Err(Error::InvalidArgument(
                "A screenshot needs the browser, so source must be auto or cdp.".into(),
            ));
        }
        self.browser.available(job.call)?;
        let shot = picture::of_download(
            job.call,
            Arc::new(download(&self.browser, &job).await?),
            page,
        )
        .await?;
        shot.ok_or_else(|| {
            Error::UnsupportedContent(
                "A browser does not show this. Read it without mode \"image\".".into(),
            )
        })
    }

    /// Plain HTTP, and the other sources only if that leaves a doubt.
    async fn auto(&self, mut job: Job<'_>, form: Form) -> Result<Page> {
        let deadline = Instant::now() + AUTO_BUDGET;
        let deadline = job.deadline.map_or(deadline, |own| own.min(deadline));
        let plain = self.read(&Http, job.clone(), form).await;
        job.deadline = Some(deadline);
        match plain {
            Ok(page) => match Escalation::about(&page, &job.url) {
                None => Ok(page),
                Some(Escalation::Shell) => {
                    self.try_others(job, form, Escalation::Shell.note(), Some(page))
                        .await
                }
                Some(escalation) => Ok(self.ask_browser(job, form, escalation, page).await),
            },
            Err(Error::Challenged { by, status }) => {
                let reason = note!(
                    "httpChallenged",
                    "Plain HTTP got a bot challenge from {by} (HTTP {status}).",
                    by,
                    status
                );
                self.try_others(job, form, reason, None).await
            }
            failure => failure,
        }
    }

    /// For a page that is worth having as it is, if the browser does no better.
    async fn ask_browser(
        &self,
        job: Job<'_>,
        form: Form,
        escalation: Escalation,
        mut plain: Page,
    ) -> Page {
        debug!(reason = escalation.note().text, "trying the browser");
        let doubt = escalation.note();
        let unhelped = |ending: &str| {
            let text = format!(
                "{doubt} What a person sees may be missing here. The browser did not help:{ending}"
            );
            Note::new("browserNoHelp", text)
        };
        let note = match self.read(&self.browser, job.clone(), form).await {
            Ok(page) if page.status >= 400 => unhelped(&format!(" it got status {}.", page.status)),
            Ok(page) if page.is_shell() && escalation != Escalation::Route => {
                unhelped(" the page stayed nearly empty.")
            }
            Ok(page) => return with_reasons(page, vec![doubt]),
            Err(error) => unhelped("").because(&error),
        };
        plain.is_partial |= self.browser.available(job.call).is_ok();
        with_reasons(plain, vec![note])
    }

    /// For a shell, or with none for a challenge.
    async fn try_others(
        &self,
        mut job: Job<'_>,
        form: Form,
        reason: Note,
        shell: Option<Page>,
    ) -> Result<Page> {
        debug!(reason = reason.text, "trying the other sources");
        let was_challenged = shell.is_none();
        let mut best = shell;
        let mut error_page = None;
        let mut reasons = vec![reason];
        let deadline = job.deadline;
        let reserve = RESERVE.min(job.time_left(u64::MAX) / 2);
        let sources = self.sources();
        for (place, source) in sources.into_iter().enumerate().skip(1) {
            let name = source.name();
            let has_successor = sources[place + 1..]
                .iter()
                .any(|next| next.available(job.call).is_ok());
            job.deadline = deadline.map(|deadline| {
                if has_successor {
                    deadline - reserve
                } else {
                    deadline
                }
            });
            match self.read(source, job.clone(), form).await {
                // No other source gets past a login wall.
                Ok(page) if page.status >= 400 && page.obstacle != Some(Obstacle::LoginWall) => {
                    let status = page.status;
                    reasons.push(note!(
                        "sourceStatus",
                        "Source {name}: it got status {status}.",
                        name,
                        status
                    ));
                    error_page = Some(page);
                }
                Ok(page) if !page.is_shell() => return Ok(with_reasons(page, reasons)),
                Ok(page) => {
                    reasons.push(note!(
                        "sourceEmpty",
                        "Source {name}: the page stayed nearly empty.",
                        name
                    ));
                    best = best
                        .filter(|earlier| earlier.text.len() > page.text.len())
                        .or(Some(page));
                }
                Err(error) => {
                    reasons.push(note!("sourceFailed", "Source {name}:", name).because(&error));
                }
            }
        }
        best.take_if(|page| was_challenged || page.text.len() == 0 && page.title.is_none());
        match error_page.or(best) {
            Some(page) => Ok(with_reasons(page, reasons)),
            None => Err(Error::NoSource {
                was_challenged,
                reasons: note::texts(reasons).join("\n"),
            }),
        }
    }

    /// Downloads and converts, following any refresh.
    async fn read(&self, source: &dyn Source, mut job: Job<'_>, form: Form) -> Result<Page> {
        source.available(job.call)?;
        let asked = job.url.clone();
        let started = Instant::now();
        let mut latest = self.cached_download(source, &job).await?;
        loop {
            let mut page = Page::convert(job.call, latest.clone(), form).await?;
            let Some(target) = page.redirect.take() else {
                if login_wall::stands_before(&page, &asked) {
                    page.obstacle = Some(Obstacle::LoginWall);
                }
                return Ok(page);
            };
            let own_deadline = started + Duration::from_millis(job.call.settings.fetch.timeout_ms);
            job.deadline = Some(
                job.deadline
                    .map_or(own_deadline, |deadline| deadline.min(own_deadline)),
            );
            job.redirects = job.redirects.max(latest.redirects);
            job.sign_in.take_if(|_| !latest.is_signed_in);
            job.redirect_to(target)?;
            latest = Arc::new(download(source, &job).await?);
        }
    }
}

async fn download(source: &dyn Source, job: &Job<'_>) -> Result<Download> {
    let started = Instant::now();
    let outcome = source.fetch(job).await;
    let ms = started.elapsed().as_millis();
    match &outcome {
        Ok(got) => debug!(
            source = source.name(),
            got.status,
            bytes = got.bytes.len(),
            ms,
            "downloaded"
        ),
        Err(error) => debug!(
            source = source.name(),
            error = error.code(Family::Web),
            ms,
            "not downloaded"
        ),
    }
    match &job.sign_in {
        Some(sign_in) => sign_in.wind_up(job.call, outcome).await,
        None => outcome,
    }
}

fn with_reasons(page: Page, reasons: Vec<Note>) -> Page {
    Page {
        notes: [reasons, page.notes].concat(),
        ..page
    }
}

/// For a caller who chose the source.
fn with_advice_to_escalate(mut page: Page, job: &Job) -> Page {
    let note = match Escalation::about(&page, &job.url).filter(|_| page.source == Http.name()) {
        Some(Escalation::Shell) => Some(Obstacle::Shell.note()),
        Some(escalation) => {
            let doubt = escalation.note();
            let text = format!(
                "{doubt} For what a person sees, read it with the browser: source \"cdp\"."
            );
            Some(Note { text, ..doubt })
        }
        None => None,
    };
    page.notes.extend(note);
    page
}
