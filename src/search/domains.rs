//! The domains that a search is held to, or kept from.

use url::Url;

use super::request::SearchRequest;
use crate::error::{Error, Result};

/// Each is a host in lower case, and perhaps a path.
pub struct Domains {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

impl Domains {
    pub fn read(request: &SearchRequest) -> Result<Self> {
        Ok(Self {
            include: bare("includeDomains", request.include_domains.as_deref(), 300)?,
            exclude: bare("excludeDomains", request.exclude_domains.as_deref(), 150)?,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.include.is_empty() && self.exclude.is_empty()
    }

    pub fn admit(&self, url: &Url) -> bool {
        let is_in = |domains: &[String]| domains.iter().any(|domain| covers(domain, url));
        (self.include.is_empty() || is_in(&self.include)) && !is_in(&self.exclude)
    }

    /// As words of a query: `site:a OR site:b -site:c`.
    pub fn as_operators(&self) -> String {
        let included: Vec<_> = hosts(&self.include)
            .map(|host| format!("site:{host}"))
            .collect();
        let excluded = whole_hosts(&self.exclude).map(|host| format!(" -site:{host}"));
        let operators = included.join(" OR ") + &excluded.collect::<String>();
        operators.trim_start().into()
    }
}

/// For an engine that knows no paths. We apply those.
pub fn hosts(domains: &[String]) -> impl Iterator<Item = &str> {
    let is_in_host = |c: char| c.is_alphanumeric() || matches!(c, '.' | '-');
    let hosts = domains
        .iter()
        .map(|domain| domain.trim_start_matches(['*', '.']));
    hosts.filter_map(move |domain| {
        domain
            .split(|c| !is_in_host(c))
            .next()
            .filter(|host| !host.is_empty())
    })
}

/// Those with no path, which an engine can exclude without excluding too much.
pub fn whole_hosts(domains: &[String]) -> impl Iterator<Item = &str> {
    let whole = domains.iter().filter(|domain| !domain.contains('/'));
    whole.flat_map(|domain| hosts(std::slice::from_ref(domain)))
}

/// They are often given as URLs.
fn bare(name: &str, typed: Option<&[String]>, limit: usize) -> Result<Vec<String>> {
    let typed = typed.unwrap_or_default();
    if typed.len() > limit {
        return Err(Error::InvalidArgument(format!(
            "{name} takes at most {limit} domains."
        )));
    }
    let bare = |typed: &String| {
        let rest = typed
            .split_once("://")
            .map_or(typed.as_str(), |(_, rest)| rest)
            .trim_end_matches('/');
        let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        host.to_lowercase() + path
    };
    Ok(typed.iter().map(bare).collect())
}

fn covers(domain: &str, url: &Url) -> bool {
    let domain = domain
        .trim_start_matches(['*', '.'])
        .trim_start_matches("www.");
    let Ok(rule) = Url::parse(&format!("http://{domain}")) else {
        return false;
    };
    let subdomain = url
        .host_str()
        .zip(rule.host_str())
        .and_then(|(host, own)| host.strip_suffix(own));
    subdomain.is_some_and(|lead| lead.is_empty() || lead.ends_with('.'))
        && url.path().starts_with(rule.path())
}
