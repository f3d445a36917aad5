//! The state of one page's download, which passes from source to source.

use std::{sync::Arc, time::Duration};

use reqwest::cookie::Jar;
use tracing::debug;
use url::Url;

use super::{actions::Action, selection::Selection, sign_in::SignIn};
use crate::{
    call::Call,
    deadline::Deadline,
    error::{Error, RedirectFault, Result},
    net::address,
    net::body::BodyLimit,
    site_index::Validators,
};

pub const MAX_REDIRECTS: usize = 10;
/// The sources leave this much of a call's time for converting what they got.
const CONVERSION_TIME: Duration = Duration::from_secs(1);

/// The time by which the sources must answer, in a fetch with this deadline.
pub fn source_deadline(deadline: Deadline) -> Deadline {
    deadline.reserving(CONVERSION_TIME)
}

pub fn body_limit(call: &Call) -> BodyLimit {
    let settings = &call.settings.fetch;
    BodyLimit {
        usual: settings.max_bytes,
        document: settings.max_document_bytes(),
    }
}

#[derive(Clone)]
pub struct Job<'a> {
    pub call: &'a Call,
    pub url: Url,
    /// The CSS selector that the browser is to wait for.
    pub wait_for: Option<String>,
    /// The steps that the browser is to take before it reads the page.
    pub actions: Arc<[Action]>,
    /// Whether the browser may press a control such as "Load more" of its own accord.
    pub may_press: bool,
    pub selection: Selection,
    /// The page of a screenshot that the browser is to take.
    pub screenshot: Option<usize>,
    /// The time by which the source must answer. Each source also has a timeout in the settings.
    pub deadline: Deadline,
    /// How long the job has waited for another call's download of the same page. That counts
    /// against a source's own timeout.
    pub waited: Duration,
    /// The number of redirects that led to `url`.
    pub redirects: usize,
    /// The cookies that those redirects set.
    pub cookies: Arc<Jar>,
    /// The sign-in is dropped as soon as a redirect leaves the signed-in hosts, even if another
    /// leads back.
    pub sign_in: Option<Arc<SignIn>>,
    /// The URL of a copy that the caller has, and its validators. That URL is asked for only if it
    /// has changed.
    pub known_copy: Option<(Url, Validators)>,
    /// Plain HTTP follows no redirect to another page, and gives the redirect itself.
    pub stays_on_page: bool,
    pub body_limit: BodyLimit,
}

impl<'a> Job<'a> {
    /// `deadline` is that of the whole call.
    pub fn new(
        call: &'a Call,
        url: Url,
        wait_for: Option<String>,
        sign_in: Option<Arc<SignIn>>,
        deadline: Deadline,
    ) -> Self {
        Self {
            call,
            url,
            wait_for,
            actions: Arc::default(),
            may_press: true,
            selection: Selection::default(),
            screenshot: None,
            deadline: source_deadline(deadline),
            waited: Duration::ZERO,
            redirects: 0,
            cookies: Arc::default(),
            sign_in,
            known_copy: None,
            stays_on_page: false,
            body_limit: body_limit(call),
        }
    }

    /// The deadline for attempts that we make of our own accord, such as trying another source.
    /// They take no longer for a caller with no deadline than for one with the usual deadline.
    pub fn deadline_for_extras(&self) -> Deadline {
        self.deadline.min(source_deadline(Deadline::for_fetch()))
    }

    /// The time that a source with this timeout has.
    pub fn time_left(&self, timeout_ms: u64) -> Duration {
        let own = Duration::from_millis(timeout_ms).saturating_sub(self.waited);
        own.min(self.deadline.remaining())
    }

    /// The deadline of a source with this timeout.
    pub fn deadline_within(&self, timeout_ms: u64) -> Deadline {
        Deadline::after(self.time_left(timeout_ms))
    }

    /// The error of a source that had this much time, and used it up.
    pub fn timed_out(&self, time: Duration) -> Error {
        Error::timed_out(address::authority(&self.url), time + self.waited)
    }

    pub fn login_id(&self) -> Option<String> {
        let sign_in = self.sign_in.as_ref()?;
        Some(sign_in.login_id().to_owned())
    }

    pub fn redirect_to(&mut self, url: Url) -> Result<()> {
        if self.redirects >= MAX_REDIRECTS {
            return Err(Error::Redirect(RedirectFault::TooMany {
                limit: MAX_REDIRECTS,
            }));
        }
        self.redirects += 1;
        self.url = address::web_page(url)
            .map_err(|error| Error::Redirect(RedirectFault::Refused(Box::new(error))))?;
        // A site may put a part of the sign-in into a path.
        let path_is_safe = self.sign_in.is_none();
        let target = || {
            if path_is_safe {
                address::for_log(&self.url)
            } else {
                address::authority(&self.url).into()
            }
        };
        debug!(to = target(), "redirect");
        self.sign_in
            .take_if(|sign_in| !sign_in.is_listed(&self.url));
        Ok(())
    }
}
