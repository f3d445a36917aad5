//! Reading a page as the person who signed in. Only a fetch that starts on a listed host has a
//! sign-in at all.

mod conceal;
mod cookie;
pub mod logins;
mod logout;
mod salvage;
mod spellings;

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
    net::guard::HostRule,
    note::{Note, SignInNote},
    runtime::lock::MutexExt,
};

/// A site that sets more is not keeping a session alive.
const MAX_COOKIES: usize = 3000;

pub fn is_listed(call: &Call, url: &Url) -> bool {
    call.settings
        .fetch
        .signed_in_hosts
        .iter()
        .any(|rule| rule.covers_url(url))
}

/// For a fetch on a listed host that has no sign-in. Many sites show a guest another page, and no
/// login wall.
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
    /// With what the site has set since.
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

    /// Read anew for each fetch, so that `login` and `logout` take effect in a DSH that is running.
    pub async fn for_page(call: &Call, url: &Url) -> Result<Option<Arc<Self>>> {
        if !is_listed(call, url) {
            return Ok(None);
        }
        let logins = Logins::new(&call.data_folder).read().await?;
        // The one that began at this host, else the latest that passed through it.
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

    /// That of the listed origins.
    pub fn storage(&self) -> Storage {
        let mut storage = self.saved.storage.clone();
        storage.retain(|origin, _| Url::parse(origin).is_ok_and(|url| self.is_listed(&url)));
        storage
    }

    /// Takes in what a browser holds for a page's host after a visit.
    pub fn update_from_browser(&self, held: Vec<Cookie>, page: &Url) {
        let mut cookies = self.cookies.locked();
        for cookie in held
            .into_iter()
            .filter(|cookie| cookie.reaches_host_of(page))
        {
            put(&mut cookies, cookie);
        }
    }

    /// Saves the cookies that the site renewed, even after a failure, and marks the download as
    /// what it is.
    pub(super) async fn finish(&self, call: &Call, outcome: Result<Download>) -> Result<Download> {
        let now = Login {
            cookies: self.cookies.locked().clone(),
            ..self.saved.clone()
        };
        let kept = self.save_renewed(call, &now).await;
        let mut download = outcome?;
        if download.is_signed_in {
            download.notes.insert(0, SignInNote::ReadSignedIn.into());
            download.notes.extend(self.defect_note(&download.url));
        }
        if conceal::conceal(&mut download, [&self.saved, &now]) {
            download.notes.push(SignInNote::SecretMasked.into());
        }
        download.notes.extend(kept.err().map(|error| {
            SignInNote::Unsaved {
                cause: Box::new(error),
            }
            .into()
        }));
        Ok(download)
    }

    /// Why the site may have taken this sign-in for a guest.
    fn defect_note(&self, url: &Url) -> Option<Note> {
        if self.saved.is_incomplete {
            return Some(SignInNote::Incomplete.into());
        }
        let mut usable = self.saved.clone();
        usable.cookies.retain(|cookie| !cookie.is_expired());
        (self.saved.reaches(url) && !usable.reaches(url)).then(|| SignInNote::Expired.into())
    }

    /// Only the differences, since another process may have renewed others. A login that is gone
    /// stays gone.
    async fn save_renewed(&self, call: &Call, now: &Login) -> Result<()> {
        let renewed: Vec<_> = now
            .cookies
            .iter()
            .filter(|cookie| !self.saved.cookies.contains(cookie))
            .collect();
        if renewed.is_empty() {
            return Ok(());
        }
        let apply = |logins: &mut Vec<Login>| {
            let Some(login) = logins.iter_mut().find(|login| login.id == now.id) else {
                return;
            };
            for cookie in renewed {
                put(&mut login.cookies, cookie.clone());
            }
            login.cookies.retain(|cookie| !cookie.is_expired());
        };
        Logins::new(&call.data_folder).change(apply).await
    }
}

fn put(cookies: &mut Vec<Cookie>, cookie: Cookie) {
    match cookies.iter().position(|other| other.has_place_of(&cookie)) {
        Some(place) => cookies[place] = cookie,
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
            put(&mut cookies, cookie);
        }
    }

    fn cookies(&self, url: &Url) -> Option<HeaderValue> {
        let header = Cookie::header(&self.cookies.locked(), url);
        // Browsers send a value in any script as its UTF-8.
        let mut value = HeaderValue::from_bytes(header.as_bytes())
            .ok()
            .filter(|value| self.is_listed(url) && !value.is_empty())?;
        value.set_sensitive(true);
        Some(value)
    }
}
