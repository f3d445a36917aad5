//! Implements `dsh-uplink logout`, which forgets what is saved for one host or for all.

use url::Url;

use super::logins::{Login, Logins};
use crate::{
    call::Call,
    error::{Error, Result, UrlFault},
    net::{HostRule, address},
};

pub struct LoggedOut {
    pub forgotten: Vec<String>,
    pub remaining: Vec<String>,
}

/// Forgets the logins of a host, or all logins. `host` is written as in `fetch.signedInHosts`, or
/// is any URL on the host.
pub async fn logout(call: &Call, host: Option<&str>) -> Result<LoggedOut> {
    let target = host.map(str::trim).map(LogoutHost::parse).transpose()?;
    let logins = Logins::new(&call.data_folder);
    let forget = |saved: &mut Vec<Login>| {
        let is_selected = |login: &mut Login| {
            target
                .as_ref()
                .is_none_or(|target| target.is_host_of(login))
        };
        let mut forgotten: Vec<_> = saved
            .extract_if(.., is_selected)
            .map(|login| login.host)
            .collect();
        if let Some(target) = &target {
            // Signing in to one site may have signed in to this one on the way.
            let has_stripped = saved
                .iter_mut()
                .fold(false, |any, login| target.strip(login) | any);
            forgotten
                .extend((has_stripped && forgotten.is_empty()).then(|| target.rule.clone().into()));
            saved.retain(|login| !login.is_empty());
        }
        LoggedOut {
            forgotten,
            remaining: saved.iter().map(|login| login.host.clone()).collect(),
        }
    };
    let outcome = logins.change(forget).await?;
    logins.remove_damaged()?;
    Ok(outcome)
}

struct LogoutHost {
    rule: HostRule,
    url: Url,
}

impl LogoutHost {
    fn parse(typed: &str) -> Result<Self> {
        let is_wildcard = typed.starts_with(['*', '.']);
        let url = address::web_page(address::parse_typed(typed.trim_start_matches(['*', '.']))?)?;
        let rule = HostRule::try_from(format!(
            "{}{}",
            if is_wildcard { "*." } else { "" },
            address::authority(&url)
        ));
        Ok(Self {
            rule: rule.map_err(|_| Error::InvalidUrl(UrlFault::BadHost))?,
            url,
        })
    }

    fn covers(&self, address: &str) -> bool {
        address::parse_typed(address).is_ok_and(|url| self.rule.covers_url(&url))
    }

    /// Whether the login began at this host. A leading "www." is ignored, since people type it
    /// either way.
    fn is_host_of(&self, login: &Login) -> bool {
        let bare = login.host.trim_start_matches("www.");
        self.covers(bare) || self.covers(&format!("www.{bare}"))
    }

    /// Removes this host's cookies and storage from a login, and returns whether it had any.
    fn strip(&self, login: &mut Login) -> bool {
        let before = (login.cookies.len(), login.storage.len());
        login.cookies.retain(|cookie| {
            !cookie.reaches_host_of(&self.url)
                && !self.covers(cookie.domain.trim_start_matches('.'))
        });
        login.storage.retain(|origin, _| !self.covers(origin));
        let has_changed = before != (login.cookies.len(), login.storage.len());
        if has_changed {
            login.renew_id();
        }
        has_changed
    }
}
