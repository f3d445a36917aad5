//! Downloads and converts a page, with one source after another if need be.

use std::{sync::Arc, time::Duration};

use document::{Content, Conversion, Obstacle};
use tracing::debug;

use super::{escalation, file_page, login_wall};
use crate::{
    diagnostic::{Diagnostic, FrontEnd},
    error::{Attempt, Error, Escalation, Result, ServiceFault},
    fetch::{
        cache::Cache,
        download::Download,
        job::Job,
        page::Page,
        request::SourceChoice,
        sources::{self, Source, Sources, github::Github, http::Http},
    },
    note::{FetchNote, Note},
};

pub struct Loader<'a> {
    pub sources: &'a Sources,
    pub cache: &'a Cache,
}

impl Loader<'_> {
    /// Loads the page from the source that the caller chose, or else from the first that gives it.
    pub async fn page(
        &self,
        job: &Job<'_>,
        choice: SourceChoice,
        conversion: Conversion,
    ) -> Result<Page> {
        match self.sources.chosen(choice) {
            Some(source) => self.with_chosen(source, job, conversion).await,
            // The API gives the content of a page, and not its menus, its source or its links.
            None if wants_content(job, conversion) && Github.serves(job) => {
                Box::pin(self.with_github(job, conversion)).await
            }
            None => match Box::pin(self.raw_file(job, conversion)).await {
                Some(file) => file,
                None => Box::pin(self.with_http_first(job.clone(), conversion)).await,
            },
        }
    }

    /// Reads the file that a code host's page shows. Returns `None` if the page is to be read.
    async fn raw_file(&self, job: &Job<'_>, conversion: Conversion) -> Option<Result<Page>> {
        let for_file = Job {
            url: file_page::raw_url(&job.url).filter(|_| wants_content(job, conversion))?,
            deadline: job.deadline.before_fallback(),
            ..job.clone()
        };
        let download = sources::download(&Http, &for_file).await.ok()?;
        // Code hosts never serve a file as a page, so a page is their login or their error.
        let is_page = download
            .content_type
            .as_ref()
            .is_some_and(|label| label.contains("html"));
        if download.status != 200 || is_page {
            return None;
        }
        // The file's own address may hold a token.
        let download = Download {
            url: job.url.clone(),
            ..download
        };
        Some(Page::convert_selected(job, Arc::new(download), conversion).await)
    }

    /// Gets the download from the cache, or else from the source.
    pub async fn download(&self, source: &dyn Source, job: &Job<'_>) -> Result<Arc<Download>> {
        let load = |job| async move { sources::download(source, &job).await };
        self.cache.download(source.name(), job, load).await
    }

    /// No other source is tried, but a note says if the browser would do better than plain HTTP.
    async fn with_chosen(
        &self,
        source: &dyn Source,
        job: &Job<'_>,
        conversion: Conversion,
    ) -> Result<Page> {
        let mut page = self.read(source, job.clone(), conversion).await?;
        let reason = escalation::reason(&page, &job.url).filter(|_| page.source == Http.name());
        page.notes.extend(reason.map(|reason| match reason {
            Escalation::Shell => document::Note::Shell.into(),
            reason => Note::NotEscalated(reason),
        }));
        Ok(page)
    }

    /// If GitHub's API fails, its raw file or its web page is read instead.
    async fn with_github(&self, job: &Job<'_>, conversion: Conversion) -> Result<Page> {
        let for_api = Job {
            deadline: job.deadline_for_extras().before_fallback(),
            sign_in: None,
            ..job.clone()
        };
        let cause = match Box::pin(self.download(&Github, &for_api)).await {
            Ok(download) => return Page::convert_selected(job, download, conversion).await,
            Err(error) => Box::new(error),
        };
        if let Some(file) = Box::pin(self.raw_file(job, conversion)).await {
            return file;
        }
        let mut page = Box::pin(self.with_http_first(job.clone(), conversion)).await?;
        // The API may answer the next call in full.
        page.is_partial |= matches!(cause.service_fault(), Some(ServiceFault::Server(_)));
        Ok(page.after_notes(vec![FetchNote::GithubPage { cause }.into()]))
    }

    /// Reads over plain HTTP, and tries the other sources only if that leaves a doubt.
    async fn with_http_first(&self, mut job: Job<'_>, conversion: Conversion) -> Result<Page> {
        let deadline = job.deadline_for_extras();
        let plain = self.read(&Http, job.clone(), conversion).await;
        job.deadline = deadline;
        match plain {
            Ok(page) => match escalation::reason(&page, &job.url) {
                None => Ok(page),
                Some(reason @ Escalation::Shell) => {
                    self.with_fallbacks(job, conversion, reason, Some(page))
                        .await
                }
                Some(reason) => Ok(self.with_browser(job, conversion, reason, page).await),
            },
            Err(Error::Challenged { by, status }) => {
                let reason = Escalation::Challenged { by, status };
                self.with_fallbacks(job, conversion, reason, None).await
            }
            failure => failure,
        }
    }

    /// Tries the browser for a page that is worth having as it is if the browser does no better.
    async fn with_browser(
        &self,
        job: Job<'_>,
        conversion: Conversion,
        reason: Escalation,
        mut plain: Page,
    ) -> Page {
        debug!(
            reason = reason.message(FrontEnd::Tools),
            "trying the browser"
        );
        let browser = &self.sources.browser;
        let name = browser.name();
        let attempt = match self.read(browser, job.clone(), conversion).await {
            Ok(page) if page.status >= 400 => Attempt::Status {
                name,
                status: page.status,
            },
            Ok(page) if page.is_shell() && reason != Escalation::Route => Attempt::Empty { name },
            // A script may also take away what plain HTTP gave, as a paywall does.
            Ok(page)
                if escalation::is_for_more(reason) && page.text.len() < plain.text.len() / 2 =>
            {
                let attempt = Attempt::Shorter { name };
                return plain
                    .after_notes(vec![FetchNote::BrowserNoHelp { reason, attempt }.into()]);
            }
            Ok(page) => return page.after_notes(vec![Note::Escalated(reason)]),
            Err(error) => Attempt::Failed {
                name,
                cause: Box::new(error),
            },
        };
        plain.is_partial |= browser.available(job.call).is_ok();
        plain.after_notes(vec![FetchNote::BrowserNoHelp { reason, attempt }.into()])
    }

    /// Tries each fallback source after plain HTTP gave a shell, or a challenge and so no page.
    async fn with_fallbacks(
        &self,
        mut job: Job<'_>,
        conversion: Conversion,
        reason: Escalation,
        shell: Option<Page>,
    ) -> Result<Page> {
        debug!(
            reason = reason.message(FrontEnd::Tools),
            "trying the other sources"
        );
        let was_challenged = shell.is_none();
        let mut longest_shell = shell;
        let mut error_page = None;
        let mut attempts = Vec::new();
        let with_notes = |page: Page, attempts: Vec<Attempt>| {
            let attempts = attempts.into_iter().map(Note::from);
            page.after_notes(
                [Note::Escalated(reason)]
                    .into_iter()
                    .chain(attempts)
                    .collect(),
            )
        };
        let deadline = job.deadline;
        let fallbacks = self.sources.fallbacks();
        for (place, source) in fallbacks.into_iter().enumerate() {
            let name = source.name();
            let mut later = fallbacks[place + 1..].iter();
            job.deadline = if later.any(|next| next.available(job.call).is_ok()) {
                deadline.before_fallback()
            } else {
                deadline
            };
            match self.read(source, job.clone(), conversion).await {
                // No other source gets past a login wall.
                Ok(page) if page.status >= 400 && page.obstacle != Some(Obstacle::LoginWall) => {
                    attempts.push(Attempt::Status {
                        name,
                        status: page.status,
                    });
                    error_page = Some(page);
                }
                Ok(page) if !page.is_shell() => return Ok(with_notes(page, attempts)),
                Ok(page) => {
                    attempts.push(Attempt::Empty { name });
                    longest_shell = longest_shell
                        .filter(|earlier| earlier.text.len() > page.text.len())
                        .or(Some(page));
                }
                Err(error) => attempts.push(Attempt::Failed {
                    name,
                    cause: Box::new(error),
                }),
            }
        }
        longest_shell
            .take_if(|page| was_challenged || page.text.is_empty() && page.title.is_none());
        match error_page.or(longest_shell) {
            Some(page) => Ok(with_notes(page, attempts)),
            None => Err(Error::NoSource { reason, attempts }),
        }
    }

    /// Downloads and converts with one source, and follows any refresh that the page asks for.
    async fn read(
        &self,
        source: &dyn Source,
        mut job: Job<'_>,
        conversion: Conversion,
    ) -> Result<Page> {
        source.available(job.call)?;
        let asked = job.url.clone();
        // Refreshes share one timeout, as redirects do.
        let timeout = Duration::from_millis(job.call.settings.fetch.timeout_ms);
        let refresh_deadline = job.deadline.within(timeout);
        let mut latest = self.download(source, &job).await?;
        loop {
            let mut page = Page::convert_selected(&job, latest.clone(), conversion).await?;
            let Some(target) = page.redirect.take() else {
                if login_wall::is_login_wall(&page, &asked) {
                    page.obstacle = Some(Obstacle::LoginWall);
                }
                job.sign_in.take_if(|_| !latest.is_signed_in);
                return Ok(Box::pin(with_embedded_file(page, job, conversion)).await);
            };
            job.actions = Arc::default();
            job.deadline = refresh_deadline;
            job.redirects = job.redirects.max(latest.redirects);
            job.sign_in.take_if(|_| !latest.is_signed_in);
            job.redirect_to(target)?;
            latest = Arc::new(sources::download(source, &job).await?);
        }
    }
}

/// The source of a file's page is the file.
fn wants_content(job: &Job, conversion: Conversion) -> bool {
    match conversion.content() {
        Content::Main => true,
        Content::Raw => file_page::raw_url(&job.url).is_some(),
        Content::Full | Content::Links => false,
    }
}

/// Adds the text of the file that is the page's real content, if there is one.
async fn with_embedded_file(mut page: Page, mut job: Job<'_>, conversion: Conversion) -> Page {
    let Some(url) = page.embedded_file.take().filter(|_| page.status < 400) else {
        return page;
    };
    // The page itself must still arrive in time if its file does not.
    let deadline = job.deadline;
    let read = async {
        job.redirect_to(url)?;
        let download = sources::download(&Http, &job).await?;
        if download.status >= 400 {
            return Err(Error::BadStatus(download.status));
        }
        // The address may give a viewer or a login page in place of the file.
        if !download.input().is_binary() {
            return Err(Error::NotAFile);
        }
        Page::convert(job.call, Arc::new(download), conversion).await
    };
    let seconds = deadline.remaining().as_secs();
    match deadline
        .run(read)
        .await
        .unwrap_or(Err(Error::Overdue(seconds)))
    {
        Ok(file) => page.with_file(file),
        Err(error) => {
            page.is_partial |= error.is_timeout();
            page.notes.push(
                FetchNote::EmbeddedFileFailed {
                    cause: Box::new(error),
                }
                .into(),
            );
            page
        }
    }
}
