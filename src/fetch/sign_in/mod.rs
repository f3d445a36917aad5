//! Reads a page as the person who signed in.
//!
//! `dsh-uplink login` saves the cookies and the `localStorage` of a browser as a [`Login`].
//! [`Logins`] is the file that holds them, and `truncated_json` recovers what it can if that file
//! is damaged. [`logout`] removes logins from it.
//!
//! A fetch gets a [`SignIn`] only if it starts on a host in `fetch.signedInHosts`, which is called a
//! listed host here. The sign-in is the cookie jar of plain HTTP, and the browser copies it into a
//! tab. After the download, [`SignIn::finish`] saves each [`Cookie`] that the site renewed, and has
//! `redact` mask any secret that the page repeats. `escapes` finds a secret however it is escaped.

mod cookie;
mod escapes;
pub mod logins;
mod logout;
mod redact;
mod truncated_json;

use std::sync::{Arc, Mutex};

use reqwest::{cookie::CookieStore, header::HeaderValue};
use url::Url;

use self::logins::{Login, Logins, Storage};
pub use self::{
    cookie::Cookie,
    logout::{LoggedOut, logout},
};
use super::download::Download;
use crate::{
    call::Call,
    error::Result,
    net::HostRule,
    note::{Note, SignInNote},
    runtime::lock::MutexExt,
};

/// The most cookies that a login keeps. No site needs more to keep a session alive.
const MAX_COOKIES: usize = 3000;

/// Whether the URL's host is in `fetch.signedInHosts`.
pub fn is_listed(call: &Call, url: &Url) -> bool {
    call.settings
        .fetch
        .signed_in_hosts
        .iter()
        .any(|rule| rule.covers_url(url))
}

/// Returns the note for a fetch on a listed host that has no saved login. It is needed because many
/// sites show a guest a different page, with no login wall.
pub(super) async fn absence_note(call: &Call, url: &Url) -> Result<Option<Note>> {
    if !is_listed(call, url) {
        return Ok(None);
    }
    let has_damage = Logins::new(&call.data_folder).has_damage().await?;
    let note = if has_damage {
        SignInNote::Lost
    } else {
        SignInNote::Absent
    };
    Ok(Some(note.into()))
}

/// One login, as one fetch uses it.
pub struct SignIn {
    hosts: Vec<HostRule>,
    saved: Login,
    /// The saved cookies, with any that the site has set during this fetch.
    cookies: Mutex<Vec<Cookie>>,
}

impl SignIn {
    pub fn new(hosts: Vec<HostRule>, saved: Login) -> Self {
        Self {
            hosts,
            cookies: Mutex::new(saved.cookies.clone()),
            saved,
        }
    }

    /// Finds the login for a page. The file is read for each fetch, so that `login` and `logout`
    /// take effect in a DSH that is running.
    pub async fn for_page(call: &Call, url: &Url) -> Result<Option<Arc<Self>>> {
        if !is_listed(call, url) {
            return Ok(None);
        }
        let logins = Logins::new(&call.data_folder).read().await?;
        // A login that began at this host is preferred to the latest one that passed through it.
        let best = logins
            .into_iter()
            .filter(|login| login.reaches(url))
            .max_by_key(|login| login.began_at(url));
        Ok(best.map(|login| {
            Arc::new(Self::new(
                call.settings.fetch.signed_in_hosts.clone(),
                login,
            ))
        }))
    }

    pub fn login_id(&self) -> &str {
        &self.saved.id
    }

    pub fn is_listed(&self, url: &Url) -> bool {
        self.hosts.iter().any(|rule| rule.covers_url(url))
    }

    /// Whether a browser that holds these cookies would send some to a host that is not listed.
    pub fn would_leak_to(&self, url: &Url) -> bool {
        !self.is_listed(url)
            && self
                .cookies
                .locked()
                .iter()
                .any(|cookie| cookie.reaches_host_of(url))
    }

    pub fn live_cookies(&self) -> Vec<Cookie> {
        self.cookies
            .locked()
            .iter()
            .filter(|cookie| !cookie.is_expired())
            .cloned()
            .collect()
    }

    /// Returns the saved `localStorage` of the listed origins.
    pub fn storage(&self) -> Storage {
        let mut storage = self.saved.storage.clone();
        storage.retain(|origin, _| Url::parse(origin).is_ok_and(|url| self.is_listed(&url)));
        storage
    }

    /// Takes over the cookies that a browser holds for a page's host after a visit.
    pub fn update_from_browser(&self, browser_cookies: Vec<Cookie>, page: &Url) {
        let mut cookies = self.cookies.locked();
        for cookie in browser_cookies
            .into_iter()
            .filter(|cookie| cookie.reaches_host_of(page))
        {
            set_cookie(&mut cookies, cookie);
        }
    }

    /// Saves the cookies that the site renewed, even after a failure. It also masks secrets in the
    /// download, and adds the notes about the sign-in.
    pub(super) async fn finish(&self, call: &Call, outcome: Result<Download>) -> Result<Download> {
        let current = Login {
            cookies: self.cookies.locked().clone(),
            ..self.saved.clone()
        };
        let save_result = self.save_renewed(call, &current).await;
        let mut download =
            outcome.map_err(|error| redact::redact_error(error, [&self.saved, &current]))?;
        if download.is_signed_in {
            download.notes.insert(0, SignInNote::ReadSignedIn.into());
            download
                .notes
                .extend(self.invalid_login_note(&download.url));
        }
        if redact::redact(&mut download, [&self.saved, &current]) {
            download.notes.push(SignInNote::SecretMasked.into());
        }
        download.notes.extend(save_result.err().map(|error| {
            SignInNote::Unsaved {
                cause: Box::new(error),
            }
            .into()
        }));
        Ok(download)
    }

    /// Returns a note if the login is incomplete or expired, since the site may then have shown the
    /// page for a guest.
    fn invalid_login_note(&self, url: &Url) -> Option<Note> {
        if self.saved.is_incomplete {
            return Some(SignInNote::Incomplete.into());
        }
        let mut usable = self.saved.clone();
        usable.cookies.retain(|cookie| !cookie.is_expired());
        (self.saved.reaches(url) && !usable.reaches(url)).then(|| SignInNote::Expired.into())
    }

    /// Saves only the cookies that changed, since another process may have renewed others. A login
    /// that was removed meanwhile is not restored.
    async fn save_renewed(&self, call: &Call, current: &Login) -> Result<()> {
        let renewed: Vec<_> = current
            .cookies
            .iter()
            .filter(|cookie| !self.saved.cookies.contains(cookie))
            .collect();
        if renewed.is_empty() {
            return Ok(());
        }
        let apply = |logins: &mut Vec<Login>| {
            let Some(login) = logins.iter_mut().find(|login| login.id == current.id) else {
                return;
            };
            for cookie in renewed {
                set_cookie(&mut login.cookies, cookie.clone());
            }
            login.cookies.retain(|cookie| !cookie.is_expired());
        };
        Logins::new(&call.data_folder).change(apply).await
    }
}

fn set_cookie(cookies: &mut Vec<Cookie>, cookie: Cookie) {
    match cookies.iter().position(|other| other.has_same_key(&cookie)) {
        Some(index) => cookies[index] = cookie,
        None if cookies.len() < MAX_COOKIES => cookies.push(cookie),
        None => {}
    }
}

impl CookieStore for SignIn {
    fn set_cookies(&self, lines: &mut dyn Iterator<Item = &HeaderValue>, url: &Url) {
        let mut cookies = self.cookies.locked();
        for cookie in
            lines.filter_map(|line| Cookie::parse(str::from_utf8(line.as_bytes()).ok()?, url))
        {
            set_cookie(&mut cookies, cookie);
        }
    }

    fn cookies(&self, url: &Url) -> Option<HeaderValue> {
        let header = Cookie::header(&self.cookies.locked(), url);
        // Browsers send a value that is not ASCII as UTF-8.
        let mut value = HeaderValue::from_bytes(header.as_bytes())
            .ok()
            .filter(|value| self.is_listed(url) && !value.is_empty())?;
        value.set_sensitive(true);
        Some(value)
    }
}
