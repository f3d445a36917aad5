//! Which hosts are read signed in, and which lack their login or their entry in the settings.

use url::Url;

use super::finding::{Finding, Level};
use crate::{
    call::Call,
    fetch::sign_in::logins::{Login, Logins},
    net::{HostRule, address},
};

pub async fn state(call: &Call) -> Vec<Finding> {
    let stored = Logins::new(&call.data_folder);
    let logins = match stored.read().await {
        Ok(logins) => logins,
        Err(error) => return vec![Level::Error.of("verbatim").with("text", error.to_string())],
    };
    let rules = &call.settings.fetch.signed_in_hosts;
    let served: Vec<_> = rules
        .iter()
        .filter(|rule| logins.iter().any(|login| serves(login, rule)))
        .collect();
    let unserved = rules.iter().filter(|rule| !served.contains(rule));
    let unlisted = logins
        .iter()
        .filter(|login| !rules.iter().any(|rule| serves(login, rule)));
    let name = |rule: &HostRule| {
        String::from(rule.clone())
            .trim_end_matches("/32")
            .to_owned()
    };
    let groups: [(_, Vec<_>); 3] = [
        (
            Level::Ok.of("signedIn"),
            served.iter().copied().map(name).collect(),
        ),
        (
            Level::Warning.of("signInMissing"),
            unserved.map(name).collect(),
        ),
        (
            Level::Note.of("signInUnlisted"),
            unlisted.map(|login| login.host.clone()).collect(),
        ),
    ];
    let has_damage = stored.has_damage().await == Ok(true);
    let damage = has_damage.then(|| Level::Warning.of("signInDamaged"));
    let filled = groups.into_iter().filter(|(_, hosts)| !hosts.is_empty());
    filled
        .map(|(finding, hosts)| finding.with("hosts", hosts.join(", ")))
        .chain(damage)
        .collect()
}

/// Whether some page that the rule covers would be read with this login.
fn serves(login: &Login, rule: &HostRule) -> bool {
    let named = String::from(rule.clone());
    let hosts = [login.host.as_str(), &named]
        .into_iter()
        .chain(login.cookies.iter().map(|cookie| &*cookie.domain));
    let mut pages =
        hosts.filter_map(|host| address::parse_typed(host.trim_start_matches(['*', '.'])).ok());
    pages.any(|page: Url| rule.covers_url(&page) && login.reaches(&page))
}
