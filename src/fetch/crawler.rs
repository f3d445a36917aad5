//! Downloads the pages and the files of a site that is crawled.
//!
//! A crawl passes the cache by, which it would only flush. It asks for a known page only if that has
//! changed, and leaves a redirect to its caller, who knows the site's scope and its `robots.txt`.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use document::{Content, Conversion, LinkStyle, Obstacle};
use reqwest::cookie::Jar;
use url::Url;

use super::{
    download::Download,
    fallback,
    fetcher::Fetcher,
    job::Job,
    page::{Consumer, Page},
    request::PageKind,
    sign_in::{self, SignIn},
    site::{self, RobotsRules, SiteListing, SiteScope, files, listing},
    sources::{self, Source, http::Http, tavily::TavilyExtract},
};
use crate::{
    call::Call,
    deadline::Deadline,
    error::{Attempt, Error, Escalation, RedirectFault, Result, SiteFileFault},
    net::address,
    note::{Note, SignInNote},
    site_index::{Docsify, FileRecord, PageSource, Validators},
};

/// A page that hangs must fail while the call still has time, or every call would wait for it.
const PAGE_TIMEOUT: Duration = Duration::from_secs(12);
/// Tavily charges for each page, so it reads no more in a crawl than in other research.
const MAX_TAVILY_PAGES: usize = 5;

/// A site may have hundreds of short pages with scripts, which all look like shells. After this many
/// in a row that the browser did not add to, a short page is taken as it is.
const MAX_NEEDLESS_RENDERS: usize = 3;

/// The downloads of one site in one call.
pub struct Crawler<'a> {
    pub call: &'a Call,
    pub fetcher: &'a Fetcher,
    /// The style in which pages are converted. It always has the links' addresses.
    pub link_style: LinkStyle,
    /// The id of the login that the site is read with. With none, no page is read signed in.
    pub login_id: Option<String>,
    cookies: Arc<Jar>,
    tavily_pages: AtomicUsize,
    /// The number of pages in a row to which the browser added nothing.
    needless_renders: AtomicUsize,
}

pub struct PageRequest {
    pub url: Url,
    /// The URL and the validators of the copy that is indexed.
    pub known_copy: Option<(Url, Validators)>,
    /// The caller gave this URL, so all its redirects are followed.
    pub is_root: bool,
    /// The browser is tried if the site refuses plain HTTP.
    pub may_use_browser: bool,
}

pub enum Crawled {
    Unchanged,
    Moved(Url),
    Page(Box<CrawledPage>),
}

pub struct CrawledPage {
    /// It may be an error page, a login wall or an empty shell.
    pub page: Page,
    download: Arc<Download>,
    /// Plain HTTP was refused, and another source got the page.
    pub was_refused: bool,
}

impl CrawledPage {
    /// The bytes that the page was converted from.
    pub fn source(&self) -> document::Input<'_> {
        self.download.input()
    }

    /// A page that a browser has built can change while its HTML does not, so it has none.
    pub fn validators(&self) -> Validators {
        let is_plain = self.download.source == Http.name() && self.page.is_complete();
        if is_plain {
            self.download.headers.validators.clone()
        } else {
            Validators::default()
        }
    }

    /// Whether a link to a `#/route` may lead to another page.
    pub fn has_scripts(&self) -> bool {
        self.download.is_rendered || self.page.consumer == Consumer::Browser
    }
}

impl<'a> Crawler<'a> {
    pub async fn new(
        call: &'a Call,
        fetcher: &'a Fetcher,
        root: &Url,
        link_style: LinkStyle,
    ) -> Result<Self> {
        let sign_in = SignIn::for_page(call, root).await?;
        Ok(Self {
            call,
            fetcher,
            link_style: if link_style == LinkStyle::None {
                LinkStyle::Short
            } else {
                link_style
            },
            login_id: sign_in.map(|sign_in| sign_in.login_id().to_owned()),
            cookies: Arc::default(),
            tavily_pages: AtomicUsize::new(0),
            needless_renders: AtomicUsize::new(0),
        })
    }

    /// Says that the site is read signed in, or that it is not although its host is listed.
    pub async fn sign_in_note(&self, root: &Url) -> Result<Option<Note>> {
        match self.login_id {
            Some(_) => Ok(Some(SignInNote::ReadSignedIn.into())),
            None => sign_in::absence_note(self.call, root).await,
        }
    }

    /// Drops the cached lists of `mode: 'site'`, as a crawl has found out more.
    pub async fn forget_list(&self, root: &Url) -> Result<()> {
        let job = self.job(root.clone(), Deadline::never()).await?;
        let key = super::cache::PageKey::of(&job, super::SourceChoice::Auto);
        self.fetcher
            .cache
            .forget_kinds(&key, LinkStyle::ALL.map(PageKind::site_list))
            .await;
        Ok(())
    }

    async fn job(&self, url: Url, deadline: Deadline) -> Result<Job<'a>> {
        let sign_in = match self.login_id {
            Some(_) => SignIn::for_page(self.call, &url).await?,
            None => None,
        };
        Ok(Job {
            may_press: false,
            cookies: self.cookies.clone(),
            deadline,
            ..Job::new(self.call, url, None, sign_in, deadline)
        })
    }

    /// Returns the text of the `robots.txt` for this URL. As RFC 9309 has it, one that is refused or
    /// missing is empty, and a failure of the server is an error.
    pub async fn robots(&self, page: &Url, deadline: Deadline) -> Result<String> {
        let url = SiteScope::of(page).robots_url();
        let job = self.job(url.clone(), deadline.within(PAGE_TIMEOUT)).await?;
        match files::get(&job, url).await {
            Ok(Some(file)) if file.is_cut => Err(Error::NoRobotsRules(Box::new(Error::SiteFile(
                SiteFileFault::Cut,
            )))),
            Ok(Some(file)) => Ok(RobotsRules::head(&file.text).into()),
            Ok(None) | Err(Error::Redirect(_) | Error::Challenged { .. }) => Ok(String::new()),
            // The file led to a host that we may not ask, such as that of a login.
            Err(Error::Blocked { host, .. }) if host != address::authority(page) => {
                Ok(String::new())
            }
            Err(error @ (Error::BadStatus(_) | Error::TooLarge { .. })) => {
                Err(Error::NoRobotsRules(Box::new(error)))
            }
            Err(error) => Err(error),
        }
    }

    pub async fn listing(
        &self,
        file: &FileRecord,
        docsify: Option<&Docsify>,
        deadline: Deadline,
    ) -> Result<SiteListing> {
        let job = self
            .job(file.url.clone(), deadline.within(PAGE_TIMEOUT))
            .await?;
        listing::read(&job, file, docsify).await
    }

    pub async fn page(&self, request: &PageRequest, deadline: Deadline) -> Result<Crawled> {
        let mut job = self.job(request.url.clone(), deadline).await?;
        job.known_copy.clone_from(&request.known_copy);
        job.stays_on_page = !request.is_root;
        if !request.is_root {
            // A crawl holds many downloads at once.
            job.body_limit = job.body_limit.usual.into();
        }
        loop {
            let download = self.download(&job).await?;
            if let Some(error) = download
                .request_for_pause()
                .filter(|_| download.headers.challenger.is_none())
            {
                return Err(error);
            }
            match (download.status, &download.headers.location) {
                (304, _) => return Ok(Crawled::Unchanged),
                (300..400, Some(location)) => {
                    let malformed = |_| Error::Redirect(RedirectFault::Malformed);
                    return Ok(Crawled::Moved(
                        download.url.join(location).map_err(malformed)?,
                    ));
                }
                _ => {}
            }
            let mut plain = self.convert(download).await;
            match plain
                .as_mut()
                .ok()
                .and_then(|plain| plain.page.redirect.take())
            {
                Some(target) if request.is_root => job.redirect_to(target)?,
                Some(target) if !site::is_same_page(&job.url, &target) => {
                    return Ok(Crawled::Moved(target));
                }
                _ => {
                    return Ok(Crawled::Page(Box::new(
                        self.with_fallbacks(job, request, plain).await?,
                    )));
                }
            }
        }
    }

    async fn download(&self, job: &Job<'_>) -> Result<Download> {
        // The `async` block keeps the timeout from starting while the download waits in the queue.
        let download = async {
            let job = Job {
                deadline: job.deadline.within(PAGE_TIMEOUT),
                ..job.clone()
            };
            sources::download(&Http, &job).await
        };
        let host_limiter = &self.call.network.host_limiter;
        host_limiter
            .run(address::authority(&job.url), job.deadline, download)
            .await
    }

    async fn convert(&self, download: Download) -> Result<CrawledPage> {
        let download = Arc::new(download);
        let conversion = Conversion::new(Content::Main, self.link_style).with_outgoing_links();
        Ok(CrawledPage {
            page: Page::convert(self.call, download.clone(), conversion).await?,
            download,
            was_refused: false,
        })
    }

    /// Tries the other sources if plain HTTP did not give the page. A page that only has a
    /// placeholder is taken as it is, since a browser would make the whole crawl many times slower.
    async fn with_fallbacks(
        &self,
        job: Job<'_>,
        request: &PageRequest,
        mut plain: Result<CrawledPage>,
    ) -> Result<CrawledPage> {
        let reason = match &mut plain {
            Ok(plain)
                if plain.page.obstacle == Some(Obstacle::LoginWall)
                    || fallback::is_login_wall(&plain.page, &request.url) =>
            {
                plain.page.obstacle = Some(Obstacle::LoginWall);
                plain.page.notes = vec![fallback::login_wall_note(&plain.page, &job)];
                plain.page.is_signed_in.then_some(Escalation::SignInIgnored)
            }
            Ok(plain) if is_docsify_app(plain) => None,
            Ok(plain) => fallback::escalation_reason(&plain.page, &job.url),
            Err(Error::Challenged { by, status }) => Some(Escalation::Challenged {
                by,
                status: *status,
            }),
            Err(_) => None,
        };
        let was_refused = !matches!(reason, Some(Escalation::Shell | Escalation::Route));
        let reason = reason.filter(|reason| {
            !fallback::is_for_more(*reason) && (request.may_use_browser || !was_refused)
        });
        let Some(reason) = reason else {
            return plain;
        };
        let plain_chars = plain.as_ref().map_or(0, |plain| plain.page.text.len());
        let is_short_page = reason == Escalation::Shell && plain_chars > 0;
        if is_short_page && self.needless_renders.load(Ordering::Relaxed) >= MAX_NEEDLESS_RENDERS {
            return plain;
        }
        let mut attempts = Vec::new();
        for source in self.fetcher.sources.fallbacks() {
            let name = source.name();
            let is_tavily = name == TavilyExtract.name();
            if is_tavily
                && (source.available(self.call).is_err()
                    || self.tavily_pages.fetch_add(1, Ordering::Relaxed) >= MAX_TAVILY_PAGES)
            {
                continue;
            }
            let read = async {
                source.available(self.call)?;
                self.convert(sources::download(source, &job).await?).await
            };
            attempts.push(match read.await {
                Ok(mut other)
                    if !other.page.is_stand_in()
                        || other.page.status < 400
                            && other.page.is_shell()
                            && !other.page.text.is_empty() =>
                {
                    // Its scripts have run, so the page is only short.
                    other
                        .page
                        .obstacle
                        .take_if(|obstacle| *obstacle == Obstacle::Shell);
                    if is_short_page && other.page.text.len() <= plain_chars {
                        self.needless_renders.fetch_add(1, Ordering::Relaxed);
                    } else {
                        self.needless_renders.store(0, Ordering::Relaxed);
                    }
                    return Ok(CrawledPage {
                        was_refused,
                        ..other
                    });
                }
                Ok(other) if other.page.status >= 400 => Attempt::Status {
                    name,
                    status: other.page.status,
                },
                Ok(_) => Attempt::Empty { name },
                Err(cause) => Attempt::Failed {
                    name,
                    cause: Box::new(cause),
                },
            });
        }
        match plain {
            // The start page of an app is not the page of a route.
            Ok(mut plain) if reason != Escalation::Route => {
                plain.page.notes.push(Note::Escalated(reason));
                plain
                    .page
                    .notes
                    .extend(attempts.into_iter().map(Note::from));
                Ok(plain)
            }
            _ => Err(Error::NoSource { reason, attempts }),
        }
    }
}

fn is_docsify_app(crawled: &CrawledPage) -> bool {
    let is_app = crawled.page.is_shell() || crawled.page.url.fragment().is_some();
    is_app
        && site::docsify::detect(
            &crawled.page.url,
            &String::from_utf8_lossy(crawled.source().bytes),
        )
        .is_some()
}

/// Converts bytes that were not downloaded in this call, as the page at this URL.
pub async fn convert_source(
    call: &Call,
    url: Url,
    source: PageSource,
    conversion: Conversion,
) -> Result<Page> {
    let download = Download {
        content_type: source.content_type,
        bytes: source.bytes,
        is_rendered: source.is_decoded,
        ..Download::rendered(Http.name(), url, "", String::new())
    };
    Page::convert(call, Arc::new(download), conversion).await
}
