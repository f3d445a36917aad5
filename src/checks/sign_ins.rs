//! Compares the saved sign-ins with the hosts that `fetch.signedInHosts` lists. A host is read
//! signed in only if it has both.

use url::Url;

use super::{
    finding::{Finding, Level},
    observation::Observation,
};
use crate::{
    call::Call,
    fetch::sign_in::logins::{Login, Logins},
    net::{HostRule, address},
};

pub async fn state(call: &Call) -> Vec<Finding> {
    let stored = Logins::new(&call.data_folder);
    let logins = match stored.read().await {
        Ok(logins) => logins,
        Err(error) => {
            return vec![Finding::failure(&error)];
        }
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
    let served = host_list(served.iter().copied().map(name));
    let unserved = host_list(unserved.map(name));
    let unlisted = host_list(unlisted.map(|login| login.host.clone()));
    let has_damage = stored.has_damage().await == Ok(true);
    let findings = [
        served.map(|hosts| Level::Ok.of(Observation::SignedIn { hosts })),
        unserved.map(|hosts| Level::Warning.of(Observation::SignInMissing { hosts })),
        unlisted.map(|hosts| Level::Note.of(Observation::SignInUnlisted { hosts })),
        has_damage.then(|| Level::Warning.of(Observation::SignInDamaged)),
    ];
    findings.into_iter().flatten().collect()
}

/// Joins the hosts with commas, or returns `None` if there are none.
fn host_list(hosts: impl Iterator<Item = String>) -> Option<String> {
    let hosts: Vec<_> = hosts.collect();
    (!hosts.is_empty()).then(|| hosts.join(", "))
}

/// Returns whether some page that the rule covers would be read with this sign-in.
fn serves(login: &Login, rule: &HostRule) -> bool {
    let named = String::from(rule.clone());
    let hosts = [login.host.as_str(), &named]
        .into_iter()
        .chain(login.cookies.iter().map(|cookie| &*cookie.domain));
    let mut pages =
        hosts.filter_map(|host| address::parse_typed(host.trim_start_matches(['*', '.'])).ok());
    pages.any(|page: Url| rule.covers_url(&page) && login.reaches(&page))
}
